//! Numbers that depend only on the seed, the pixel, the sample and what they are for.

mod distribution;
mod pixel;
mod sampler;
mod warp;

pub use distribution::DiscreteDistribution;
pub use pixel::PixelPattern;
pub use sampler::{Dimension, Sampler, pixel_keys, to_unit};
pub use warp::{cone, cosine_hemisphere, disk, spherical_rectangle};
