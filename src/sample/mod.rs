//! Numbers that depend only on the seed, the pixel, the sample and what they are for.

mod choice;
mod numbers;
mod pixel;
mod warp;

pub use choice::Choice;
pub use numbers::{Numbers, Purpose, pixel_keys};
pub use pixel::PixelPattern;
pub use warp::{cone, cosine_hemisphere, disk};
