//! Scenes and rays to measure tracers with.

mod families;
mod features;
mod fractals;
mod rays;
mod surfaces;
mod writer;

pub use families::{SIZES, SUITE_VERSION, Workload};
pub use features::{FEATURES, Feature};
pub use rays::{RayKind, RaySet};
