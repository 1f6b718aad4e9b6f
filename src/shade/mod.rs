//! Materials, textures and lights, eight points at a time.

mod emitters;
mod lamp;
mod material;
mod medium;
mod microfacet;
mod scatter;
mod sky;
mod texture;

pub use emitters::Emitters;
pub use lamp::Lamp;
pub use material::{Look, Materials};
pub use medium::Media;
pub use scatter::Scatter;
pub use sky::Sky;
