//! Light transport, one stage at a time over a whole batch of rays: a wavefront. The wavefront does
//! the work that all integrators share, and an integrator only decides what to ask of it.

mod aov;
mod choice;
mod classic;
mod counts;
mod describer;
mod direct;
mod escape;
mod light_plan;
mod mis;
mod path;
mod points;
mod queue;
mod shadows;
mod terminator;
mod wavefront;
mod whitted;

pub use choice::integrator;
pub use counts::RayCounts;
pub use queue::{PathState, RayQueue};
pub use wavefront::{Wavefront, WavefrontIntegrator};
