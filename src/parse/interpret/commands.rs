//! What each command does.

use super::line::Arguments;
use super::warnings::Concern;
use super::{Interpreter, Outcome};
use crate::parse::command::Command;
use crate::scene::{Camera, InvalidScene, Light, Material, limits, require};
use glam::{DAffine3, DVec3};
use std::mem::replace;

impl Interpreter<'_> {
    /// Carries out a command whose arguments are all numbers, and all there.
    pub(super) fn apply(&mut self, command: Command, numbers: &[f64]) -> Outcome {
        let vector = |first: usize| DVec3::from_slice(&numbers[first..]);
        let colour = |first: usize| vector(first).as_vec3();
        match command {
            Command::Size => {
                self.scene.view.size = limits::check_size([numbers[0], numbers[1]])?;
                if replace(&mut self.has_size, true) {
                    self.warn_repeated(command);
                }
            }
            Command::Camera => {
                let camera =
                    Camera { from: vector(0), at: vector(3), up: vector(6), field_of_view: numbers[9] };
                self.set_camera(camera)?;
            }
            Command::MaxDepth => self.scene.view.max_depth = limits::check_depth(numbers[0])?,

            Command::MaxVerts | Command::MaxVertNorms => {}
            Command::Sphere => self.add_spheres(numbers)?,
            Command::Vertex => self.add_vertices(numbers, vector(0).abs().max_element())?,
            Command::Tri => self.add_triangle(numbers)?,
            Command::VertexNormal => self.add_smooth_vertex(vector(0), vector(3)),
            Command::TriNormal => self.add_smooth_triangle(numbers)?,

            Command::Translate => self.transform_by(DAffine3::from_translation(vector(0)))?,
            Command::Scale => self.transform_by(DAffine3::from_scale(vector(0)))?,
            Command::Rotate => {
                let axis = vector(0).try_normalize();
                let axis = axis.ok_or(InvalidScene("the axis of rotation must not be zero".into()))?;
                self.transform_by(DAffine3::from_axis_angle(axis, (numbers[3] % 360.0).to_radians()))?;
            }
            Command::PushTransform => {
                let most = limits::SAVED_TRANSFORMS;
                require!(self.saved_transforms.len() < most, "at most {most} transforms can be saved");
                self.saved_transforms.push(self.transform);
            }
            Command::PopTransform => match self.saved_transforms.pop() {
                Some(saved) => (self.transform, self.placement) = (saved, None),
                None => self.warn(Concern::NothingToPop, || "there is no pushTransform to undo".into()),
            },

            Command::Point => {
                let attenuation = self.attenuation;
                self.add_light(Light::Point { position: vector(0), colour: colour(3), attenuation })?;
            }
            Command::Directional => {
                self.add_light(Light::Directional { towards: vector(0), colour: colour(3) })?
            }
            Command::Attenuation => {
                Light::check_attenuation(vector(0))?;
                self.attenuation = vector(0);
            }

            Command::Ambient => self.material().ambient = colour(0),
            Command::Emission => self.material().emission = colour(0),
            Command::Diffuse => self.material().diffuse = colour(0),
            Command::Specular => self.material().specular = colour(0),
            Command::Shininess => {
                self.material().shininess = numbers[0] as f32;
                self.material.validate()?;
            }
            _ => unreachable!("{command:?} takes words"),
        }
        Ok(())
    }

    /// Carries out a command that takes words, or a varying number of arguments.
    pub(super) fn apply_words(&mut self, command: Command, arguments: &mut Arguments) -> Outcome {
        match command {
            Command::Output => self.output = Some((arguments.file_name()?.into(), self.offset)),
            _ => unreachable!("{command:?} takes numbers"),
        }
        Ok(())
    }

    fn material(&mut self) -> &mut Material {
        self.placement = None;
        &mut self.material
    }

    fn transform_by(&mut self, step: DAffine3) -> Outcome {
        self.transform *= step;
        self.placement = None;
        limits::check_magnitudes(self.transform.to_cols_array())
    }

    fn set_camera(&mut self, camera: Camera) -> Outcome {
        camera.validate()?;
        self.scene.view.camera = camera;
        if replace(&mut self.has_camera, true) {
            self.warn_repeated(Command::Camera);
        }
        Ok(())
    }

    fn add_light(&mut self, light: Light) -> Outcome {
        light.validate()?;
        require!(
            self.scene.lights.len() < limits::LIGHTS,
            "a scene may have at most {} lights",
            limits::LIGHTS
        );
        if !self.transform.abs_diff_eq(DAffine3::IDENTITY, 1e-12) {
            self.warn(Concern::IgnoredTransform, || {
                "lights ignore transforms, so this one stays where its numbers put it".into()
            });
        }
        self.scene.lights.push(light);
        Ok(())
    }

    fn warn_repeated(&mut self, command: Command) {
        let keyword = command.description().keyword;
        self.warn(Concern::Repeated, || format!("`{keyword}` is given again; the last one counts"));
    }
}
