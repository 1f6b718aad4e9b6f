//! Finished pixels.

mod difference;
mod image;
mod open;

pub use difference::Difference;
pub(crate) use difference::heat;
pub(crate) use image::BYTE_BIAS;
pub use image::{Image, Pixels, Region};
