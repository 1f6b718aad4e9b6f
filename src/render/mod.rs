//! Renders a world, a tile at a time on every thread.

mod at_once;
mod camera_sample;
mod exposure;
mod outline;
mod tile;
mod workers;

pub use at_once::{Options, PngRendering, Rendering};
pub use exposure::Exposure;
pub use workers::{Progress, RenderError};
