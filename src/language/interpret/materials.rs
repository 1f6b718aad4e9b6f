//! The material's commands that take words, or a varying number of arguments.

use super::arguments::Arguments;
use super::fault::Outcome;
use super::state::Interpreter;
use crate::language::command::Command;
use crate::scene::MaterialExtras;
use glam::Vec3;
use octaray_core::require;

/// The roughness of a sheen that gives none: velvet's.
const SHEEN_ALPHA: f32 = 0.25;

impl Interpreter<'_> {
    pub(super) fn set_material(&mut self, command: Command, arguments: &mut Arguments) -> Outcome {
        match command {
            Command::Brdf => self.material().brdf = arguments.choice()?,
            Command::Highlight => self.material().highlight = arguments.choice()?,
            Command::TwoSided => self.material().two_sided = arguments.switch()?,
            _ => {
                let extras = self.changed_extras(command, arguments)?;
                let material = self.material();
                material.extras = (extras != MaterialExtras::default()).then(|| extras.into());
                material.validate()?;
            }
        }
        Ok(())
    }

    fn changed_extras(&mut self, command: Command, arguments: &mut Arguments) -> Outcome<MaterialExtras> {
        let (mut extras, usual) = (self.graphics.material.extras().clone(), MaterialExtras::default());
        match command {
            Command::SingleSided => extras.single_sided = arguments.switch()?,
            Command::CameraOnly => extras.camera_only = arguments.switch()?,
            Command::Unlit => extras.unlit = arguments.switch()?,
            Command::ThinWalled => extras.thin_walled = arguments.switch()?,
            Command::Clearness => extras.clearness = self.float(arguments)?,
            Command::Opacity => {
                extras.opacity = self.float(arguments)?;
                extras.alpha_cutoff = self.optional_number(arguments)?.map(|cutoff| cutoff as f32);
            }
            Command::Absorption => {
                let (left, distance) = (self.colour(arguments)?, self.float_or(arguments, 1.0)?);
                require!(
                    left.min_element() >= 0.0 && left.max_element() <= 1.0,
                    "the colour must be between 0 and 1"
                );
                require!(distance > 0.0, "the distance must be above 0");
                extras.absorb(left, distance);
            }
            Command::Reflectance => {
                extras.specular_factor = self.float(arguments)?;
                extras.specular_tint =
                    if arguments.is_empty() { usual.specular_tint } else { self.colour(arguments)? };
            }
            Command::Clearcoat => {
                (extras.clearcoat, extras.clearcoat_roughness) =
                    (self.float(arguments)?, self.float_or(arguments, 0.0)?)
            }
            Command::Sheen => {
                (extras.sheen, extras.sheen_roughness) =
                    (self.colour(arguments)?, self.float_or(arguments, SHEEN_ALPHA)?)
            }
            Command::Anisotropy => {
                extras.anisotropy = self.float(arguments)?;
                extras.anisotropy_rotation = self.float_or(arguments, 0.0)?.to_radians();
            }
            Command::Iridescence => {
                extras.iridescence = self.float(arguments)?;
                extras.iridescence_ior = self.float_or(arguments, usual.iridescence_ior)?;
                extras.iridescence_thickness[1] = self.float_or(arguments, usual.iridescence_thickness[1])?;
                extras.iridescence_thickness[0] = self.float_or(arguments, usual.iridescence_thickness[0])?;
            }
            _ => unreachable!("{command:?} takes numbers"),
        }
        Ok(extras)
    }

    pub(super) fn float(&mut self, arguments: &mut Arguments) -> Outcome<f32> {
        Ok(self.number(arguments)? as f32)
    }

    fn float_or(&mut self, arguments: &mut Arguments, usual: f32) -> Outcome<f32> {
        Ok(self.optional_number(arguments)?.map_or(usual, |number| number as f32))
    }

    pub(super) fn colour(&mut self, arguments: &mut Arguments) -> Outcome<Vec3> {
        Ok(Vec3::new(self.float(arguments)?, self.float(arguments)?, self.float(arguments)?))
    }
}
