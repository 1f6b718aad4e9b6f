//! Finished pixels.

mod difference;
mod image;
mod open;

pub use difference::Difference;
pub(crate) use difference::heat;
pub use image::{Blur, Image, Pixels, Region};
pub(crate) use image::{to_byte, to_bytes};
