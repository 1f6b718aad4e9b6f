//! The commands that take words, or a varying number of arguments.

use super::arguments::Arguments;
use super::fault::Outcome;
use super::state::Interpreter;
use crate::language::command::Command;
use crate::language::parsed::Shutter;
use crate::scene::{Lens, Projection, limits};
use glam::Vec3;
use octaray_core::require;

impl Interpreter<'_> {
    pub(super) fn apply_words(&mut self, command: Command, arguments: &mut Arguments) -> Outcome {
        let view = &mut self.parsed.scene.view;
        match command {
            Command::Output => {
                self.output = Some((arguments.file_name()?.into(), self.program.clone(), self.offset))
            }
            Command::Integrator => view.integrator = arguments.choice()?,
            Command::LightStratify => view.stratify_lights = arguments.switch()?,
            Command::NextEventEstimation => view.light_sampling = arguments.choice()?,
            Command::ImportanceSampling => view.bounce_sampling = arguments.choice()?,
            Command::RussianRoulette => view.russian_roulette = Some(arguments.switch()?),
            Command::Shading => view.shading = arguments.choice()?,
            Command::Sampler | Command::ToneMap | Command::Lens | Command::Projection => {
                self.set_view(command, arguments)?
            }

            Command::Environment => {
                let map = self.files.image(&self.program.source, arguments.file_name()?)?;
                let background = &mut self.parsed.scene.background;
                background.map = Some(map);
                if !self.given.contains(&Command::Background) {
                    background.colour = Vec3::ONE;
                }
            }

            Command::Mesh => {
                let repaint = arguments.take_last("repaint");
                self.add_model(arguments.file_name()?, repaint)?;
            }
            Command::Pose => self.set_pose(arguments)?,
            Command::Variant => self.set_variant(arguments)?,
            Command::Include => self.include(arguments.file_name()?)?,
            Command::Object => self.begin_object(arguments.word()?)?,
            Command::Instance => self.add_instance(arguments.word()?, arguments.take("repaint"))?,
            Command::Frames => {
                let frames = self.number(arguments)?;
                self.parsed.timing.frames =
                    limits::check_count("the number of frames", frames, 1, limits::FRAMES)?;
                self.parsed.timing.rate = self.optional_number(arguments)?.unwrap_or(self.parsed.timing.rate);
                require!(
                    (0.01..=1000.0).contains(&self.parsed.timing.rate),
                    "there must be from 0.01 to 1000 frames a second"
                );
            }
            Command::Shutter => {
                let (open, steps) =
                    (self.number(arguments)?, self.optional_number(arguments)?.unwrap_or(8.0));
                require!(
                    (0.0..=1.0).contains(&open),
                    "the shutter is open for a share of a frame, from 0 to 1"
                );
                let steps = limits::check_count("the number of steps", steps, 1, limits::SHUTTER_STEPS)?;
                self.parsed.timing.shutter = (open > 0.0).then_some(Shutter { open, steps });
            }
            Command::Texture => self.set_texture(arguments)?,
            Command::Map => self.set_map(arguments)?,
            _ => self.set_material(command, arguments)?,
        }
        Ok(())
    }

    fn set_view(&mut self, command: Command, arguments: &mut Arguments) -> Outcome {
        let mut view = self.parsed.scene.view.clone();
        match command {
            Command::Sampler => {
                (view.pattern, view.grid) = (Some(arguments.choice()?), None);
                if let Some(columns) = self.optional_number(arguments)? {
                    let side =
                        |count| limits::check_count("each side of the grid", count, 1, limits::SAMPLES);
                    view.grid = Some([side(columns)?, side(self.number(arguments)?)?]);
                }
            }
            Command::ToneMap if arguments.take("none") => view.tone_map = None,
            Command::ToneMap => {
                view.tone_map =
                    Some((arguments.choice()?, self.optional_number(arguments)?.unwrap_or(100.0) as f32))
            }
            Command::Lens => {
                view.camera.lens =
                    Some(Lens { radius: self.number(arguments)?, focus: self.optional_number(arguments)? })
            }
            _ if arguments.take("perspective") => view.camera.projection = Projection::Perspective,
            _ if arguments.take("orthographic") => {
                view.camera.projection = Projection::Orthographic(self.number(arguments)?)
            }
            _ if arguments.take("fisheye") => {
                view.camera.projection =
                    Projection::Fisheye([self.number(arguments)?, self.number(arguments)?])
            }
            _ => return Err(arguments.expected("this is not a projection")),
        }
        view.validate()?;
        self.parsed.scene.view = view;
        Ok(())
    }
}
