//! Finished pixels.

mod blur;
mod difference;
mod image;
mod open;
mod words;

pub use blur::Blur;
pub use difference::Difference;
pub(crate) use difference::heat;
pub use image::{Image, Pixels, Region};
pub(crate) use image::{to_byte, to_bytes};
pub(crate) use words::{read_words, write_words};
