//! The commands that take words, or a varying number of arguments.

use super::arguments::Arguments;
use super::budget::steps;
use super::fault::Outcome;
use super::state::Interpreter;
use crate::language::command::Command;
use crate::language::parsed::{AutoCamera, Shutter};
use crate::scene::framing::FIELD_OF_VIEW;
use crate::scene::{Background, Lens, Projection, limits};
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

            Command::Denoise => view.denoiser = arguments.choice()?,
            Command::Gamma => view.srgb = arguments.take("srgb"),
            Command::Camera => self.set_auto_camera(arguments)?,
            Command::Environment | Command::Sky => self.set_environment(command, arguments)?,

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

    fn set_auto_camera(&mut self, arguments: &mut Arguments) -> Outcome {
        arguments.take("auto");
        let angles = match self.optional_number(arguments)? {
            Some(_) if arguments.is_empty() => {
                return Err("`camera auto` takes both an azimuth and an elevation, or neither"
                    .to_owned()
                    .into());
            }
            Some(azimuth) => Some([azimuth, self.number(arguments)?]),
            None => None,
        };
        require!(
            angles.is_none_or(|[_, elevation]| elevation.abs() <= 90.0),
            "the elevation must be between -90 and 90 degrees"
        );
        (self.auto_camera, self.parsed.scene.view.camera.field_of_view) =
            (Some(AutoCamera(angles)), FIELD_OF_VIEW);
        self.note_single(Command::Camera);
        Ok(())
    }

    /// Keeps what the scene's other lines say of the background, whether they come before or after.
    fn set_environment(&mut self, command: Command, arguments: &mut Arguments) -> Outcome {
        let new = if command == Command::Sky {
            self.budget.count_steps(steps::SKY)?;
            let angles = [self.number(arguments)?, self.number(arguments)?];
            Background::daylight(angles, self.optional_number(arguments)?.unwrap_or(2.5) as f32)?
        } else {
            match arguments.file_name()? {
                name if name.eq_ignore_ascii_case("studio") => Background::studio(),
                name => Background {
                    colour: Vec3::ONE,
                    map: Some(self.files.image(&self.program.source, name)?),
                    ..Background::default()
                },
            }
        };
        let (old, has) = (&mut self.parsed.scene.background, |command| self.given.contains(&command));
        *old = Background {
            colour: if has(Command::Background) { old.colour } else { new.colour },
            backdrop: if has(Command::Backdrop) { old.backdrop } else { new.backdrop },
            turn: old.turn,
            floor: old.floor,
            ..new
        };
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
