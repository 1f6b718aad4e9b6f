//! Shapes, under the transform and material in force.

use super::fault::Outcome;
use super::state::Interpreter;
use crate::input::warnings::Concern;
use crate::language::command::Command;
use glam::DAffine3;
use octaray_core::geometry::flattens;
use octaray_core::{Placement, Solid};

impl Interpreter<'_> {
    pub(super) fn add_triangles(&mut self, faces: &[[u32; 3]], last: f64) -> Outcome {
        let placement = self.placement()?;
        Ok(self.lists.add_triangles(&mut self.parsed.scene.builder, faces, last, placement)?)
    }

    pub(super) fn add_triangle(&mut self, command: Command, numbers: &[f64]) -> Outcome {
        let placement = self.placement()?;
        Ok(self.lists.add_triangle(&mut self.parsed.scene.builder, command, numbers, placement)?)
    }

    pub(super) fn add_spheres(&mut self, numbers: &[f64]) -> Outcome {
        if !self.is_flattened(&self.graphics.transform.clone()) {
            let placement = self.placement()?;
            self.builder().add_spheres(numbers.as_chunks().0, placement)?;
        }
        Ok(())
    }

    pub(super) fn add_solid(&mut self, solid: Solid, local: DAffine3) -> Outcome {
        if let Some(placement) = self.place_unless_flat(local)? {
            self.builder().add_solid(solid, placement)?;
        }
        Ok(())
    }

    /// Under `local`, and then the transform in force.
    pub(super) fn place_unless_flat(&mut self, local: DAffine3) -> Outcome<Option<Placement>> {
        let transform = self.graphics.transform * local;
        if self.is_flattened(&transform) {
            return Ok(None);
        }
        Ok(Some(self.parsed.scene.placement(transform, &self.graphics.material)?))
    }

    fn is_flattened(&mut self, transform: &DAffine3) -> bool {
        let is_flat = flattens(&transform.matrix3);
        if is_flat {
            self.warn(Concern::FlatShape, || {
                "a zero size or scale flattens this shape, so it is skipped".into()
            });
        }
        is_flat
    }
}
