//! The commands whose arguments are all numbers.

use super::budget::steps;
use super::fault::Outcome;
use super::state::Interpreter;
use crate::input::warnings::Concern;
use crate::language::command::Command;
use crate::scene::{Camera, Edges, Light, Material, Spot, limits};
use glam::{DAffine3, DMat3, DVec3, Vec2};
use octaray_core::{Operation, Solid, require};

impl Interpreter<'_> {
    /// `numbers` are as many as the command takes.
    pub(super) fn apply(&mut self, command: Command, numbers: &[f64]) -> Outcome {
        let vector = |first: usize| DVec3::from_slice(&numbers[first..]);
        let colour = |first: usize| vector(first).as_vec3();
        let between_ends =
            || Solid::along(vector(0).midpoint(vector(3)), (vector(3) - vector(0)) / 2.0, numbers[6]);
        self.count_work(command)?;
        let (lists, builder) = (&self.lists, &mut self.parsed.scene.builder);
        match command {
            Command::MaxVerts | Command::MaxVertNorms => {}
            Command::Sphere => self.add_spheres(numbers)?,
            Command::Vertex => lists.add_vertices(builder, numbers, vector(0).abs().max_element())?,
            Command::VertexColor => lists.add_coloured_vertex(builder, vector(0), colour(3))?,
            Command::VertexNormal => lists.add_smooth_vertex(builder, vector(0), vector(3))?,
            Command::TextureCoord => {
                lists.add_uv(builder, Vec2::new(numbers[0] as f32, numbers[1] as f32))?
            }
            Command::Tri | Command::TriNormal | Command::TexturedTri => {
                self.add_triangle(command, numbers)?
            }
            Command::Plane => {
                self.add_solid(Solid::Plane, Solid::along(vector(0), vector(3).normalize_or_zero(), 1.0)?)?
            }
            Command::Disk => {
                let thickness = if numbers[6] == 0.0 { 1.0 } else { numbers[6].abs() };
                self.add_solid(
                    Solid::Disk,
                    Solid::along(vector(0), vector(3).normalize_or_zero() * thickness, numbers[6])?,
                )?;
            }
            Command::Box => {
                let halves = DMat3::from_diagonal((vector(3) - vector(0)).abs() / 2.0);
                self.add_solid(
                    Solid::Box,
                    DAffine3::from_mat3_translation(halves, vector(0).midpoint(vector(3))),
                )?;
            }
            Command::Cylinder => self.add_solid(Solid::Cylinder, between_ends()?)?,
            Command::Cone => self.add_solid(Solid::Cone, between_ends()?)?,
            Command::Union => self.begin_operation(Operation::Union)?,
            Command::Intersection => self.begin_operation(Operation::Intersection)?,
            Command::Difference => self.begin_operation(Operation::Difference)?,
            Command::End => self.end_block()?,

            Command::Translate => self.transform_by(DAffine3::from_translation(vector(0)))?,
            Command::Scale => self.transform_by(DAffine3::from_scale(vector(0)))?,
            Command::Rotate => {
                let axis = vector(0)
                    .try_normalize()
                    .ok_or_else(|| "the axis of rotation must not be zero".to_owned())?;
                self.transform_by(DAffine3::from_axis_angle(axis, (numbers[3] % 360.0).to_radians()))?;
            }
            Command::PushTransform => {
                let (saved, most) = (&mut self.graphics.saved_transforms, limits::SAVED_TRANSFORMS);
                require!(
                    self.graphics.saved_outside + saved.len() < most,
                    "at most {most} transforms can be saved"
                );
                saved.push(self.graphics.transform);
            }
            Command::PopTransform => match self.graphics.saved_transforms.pop() {
                Some(saved) => (self.graphics.transform, self.graphics.placement) = (saved, None),
                None => self.warn(Concern::NothingToPop, || "there is no pushTransform to undo".into()),
            },

            Command::Point | Command::Spot => {
                let spot = (command == Command::Spot)
                    .then(|| Spot { at: vector(3), angles: [numbers[9], numbers[10]] });
                let colour = colour(if spot.is_some() { 6 } else { 3 });
                self.add_light(Light::Point {
                    position: vector(0),
                    colour,
                    attenuation: self.attenuation,
                    spot,
                })?;
            }
            Command::Directional => {
                self.add_light(Light::Directional { towards: vector(0), colour: colour(3) })?
            }
            Command::QuadLight => self.add_light(Light::Quad {
                corner: vector(0),
                edges: [vector(3), vector(6)],
                colour: colour(9),
            })?,
            Command::Attenuation => {
                Light::check_attenuation(vector(0))?;
                self.attenuation = vector(0);
            }
            Command::Background => {
                self.parsed.scene.background.colour = colour(0);
                self.note_given(command);
            }

            Command::TurnEnvironment => self.parsed.scene.background.turn = numbers[0],
            Command::Floor => self.parsed.scene.background.floor = Some(numbers[0]),
            Command::Backdrop => {
                self.parsed.scene.background.backdrop = Some(colour(0));
                self.note_given(command);
            }

            Command::Ambient => {
                (self.material().ambient, self.material().ambient_is_meant) = (colour(0), true)
            }
            Command::Emission => self.material().emission = colour(0),
            Command::Diffuse => self.material().diffuse = colour(0),
            Command::Specular => self.material().specular = colour(0),
            Command::Mirror => self.material().mirror = Some(colour(0)),
            Command::Transmission => self.material().transmission = Some(colour(0)),
            Command::Shininess | Command::Ior | Command::Roughness | Command::Metallic => {
                let (material, value) = (self.material(), numbers[0] as f32);
                match command {
                    Command::Shininess => material.shininess = value,
                    Command::Ior => material.refractive_index = value,
                    Command::Roughness => material.roughness = Some(value),
                    _ => material.metallic = value,
                }
                material.validate()?;
            }
            _ => self.apply_to_view(command, numbers)?,
        }
        Ok(())
    }

    /// Counts what a command takes beyond an ordinary line's time, and what it keeps out of the
    /// scene's sight.
    fn count_work(&mut self, command: Command) -> Outcome {
        use Command::*;
        let (steps, bytes) = match command {
            Tri | TriNormal | TexturedTri if self.parsed.scene.builder.is_combining() => (steps::OBJECT, 400),
            TexturedTri => (steps::SLOW_LINE, 96),
            Vertex | VertexColor | VertexNormal | TextureCoord => (0, 36),
            Union | Intersection | Difference => (0, 64),
            Rotate | Plane | Disk | Box | Cylinder | Cone | TriNormal => (steps::SLOW_LINE, 0),
            _ => return Ok(()),
        };
        self.listed += bytes;
        self.budget.count_steps(steps)
    }

    fn apply_to_view(&mut self, command: Command, numbers: &[f64]) -> Outcome {
        self.budget.count_steps(steps::SLOW_LINE)?;
        let (view, vector) =
            (&mut self.parsed.scene.view, |first: usize| DVec3::from_slice(&numbers[first..]));
        match command {
            Command::Size => view.size = limits::check_size([numbers[0], numbers[1]])?,
            Command::Camera => {
                self.auto_camera = None;
                view.camera = Camera {
                    from: vector(0),
                    at: vector(3),
                    up: vector(6),
                    field_of_view: numbers[9],
                    ..view.camera
                };
            }
            Command::MaxDepth => view.max_depth = limits::check_depth(numbers[0])?,
            Command::Spp => {
                view.samples = limits::check_count("the number of samples", numbers[0], 1, limits::SAMPLES)?
            }
            Command::LightSamples => {
                view.light_samples =
                    limits::check_count("lightsamples", numbers[0], 1, limits::LIGHT_SAMPLES)?
            }
            Command::Gamma => (view.gamma, view.srgb) = (numbers[0] as f32, false),
            Command::Exposure => view.exposure = numbers[0] as f32,
            Command::Noise => view.noise = (numbers[0] != 0.0).then_some(numbers[0] as f32),
            Command::Clamp => view.clamp = (numbers[0] != 0.0).then_some(numbers[0] as f32),
            Command::Cartoon if numbers[0] == 0.0 => view.cartoon = None,
            Command::Cartoon => {
                view.cartoon = Some(limits::check_count("the number of levels", numbers[0], 2, 256)?)
            }
            Command::Edges => {
                view.edges = (numbers[0] != 0.0)
                    .then(|| Edges { width: numbers[0] as f32, colour: vector(1).as_vec3() })
            }
            _ => unreachable!("{command:?} takes words"),
        }
        view.validate()?;
        self.note_single(command);
        Ok(())
    }

    pub(super) fn note_single(&mut self, command: Command) {
        if self.note_given(command) && matches!(command, Command::Size | Command::Camera) {
            let keyword = command.description().keyword;
            self.warn(Concern::Repeated, || format!("`{keyword}` is given again; the last one counts"));
        }
    }

    /// Says whether it had been given before.
    fn note_given(&mut self, command: Command) -> bool {
        let before = self.given.contains(&command);
        self.given.extend((!before).then_some(command));
        before
    }

    pub(super) fn material(&mut self) -> &mut Material {
        self.graphics.placement = None;
        &mut self.graphics.material
    }

    fn transform_by(&mut self, step: DAffine3) -> Outcome {
        self.graphics.transform *= step;
        self.graphics.placement = None;
        Ok(limits::check_magnitudes(self.graphics.transform.to_cols_array())?)
    }

    fn add_light(&mut self, light: Light) -> Outcome {
        self.parsed.scene.add_light(light)?;
        if self.blocks.is_in_object() || !self.graphics.transform.abs_diff_eq(DAffine3::IDENTITY, 1e-12) {
            self.warn(Concern::IgnoredTransform, || {
                "lights ignore transforms and instances, so this one stays where its numbers put it".into()
            });
        }
        Ok(())
    }
}
