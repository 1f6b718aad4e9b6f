//! Materials and lights, eight points at a time.

mod lamp;
mod material;

pub use lamp::Lamp;
pub use material::{Look, Materials};
