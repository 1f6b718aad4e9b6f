//! Finished pixels.

mod image;

pub(crate) use image::BYTE_BIAS;
pub use image::{Image, Pixels, Region, to_byte};
