//! Light transport, one stage at a time over a whole batch of rays.

mod path;
mod queue;
mod shadows;
mod stage;
mod survey;
mod tally;
mod terminator;
mod whitted;

pub use queue::{Paths, Queue};
pub use stage::Stage;
pub use tally::{TILE_PACKETS, Tally};

use crate::scene::{Integrator, Pass, View};
use crate::simd::Simd;

/// Follows the rays in a stage's queue.
pub trait Transport<S: Simd> {
    /// Takes every path at least one bounce further, and leaves in the queue those that go on.
    fn advance(&mut self, stage: &mut Stage<S>, tally: &mut Tally<S>);
}

pub fn transport<S: Simd>(view: &View) -> Box<dyn Transport<S>> {
    match view.integrator {
        _ if view.pass != Pass::Colour => Box::new(survey::Survey),
        Integrator::RayTracer => Box::new(whitted::Whitted),
        _ => Box::<path::PathTracer<S>>::default(),
    }
}

/// Rays traced, by kind. A ray is one live lane in one query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera, counting those that look for edges.
    pub camera: u64,
    /// Towards a light that would add something if nothing were in the way.
    pub shadow: u64,
    /// Onwards from a surface.
    pub bounce: u64,
}

impl RayCounts {
    /// All kinds together.
    pub fn total(self) -> u64 {
        self.camera + self.shadow + self.bounce
    }
}

impl std::ops::Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            camera: self.camera + other.camera,
            shadow: self.shadow + other.shadow,
            bounce: self.bounce + other.bounce,
        }
    }
}
