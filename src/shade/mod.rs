//! Materials, textures and lights, eight points at a time.

mod emitters;
mod lamp;
mod material;
mod medium;
mod microfacet;
mod prepared;
mod scatter;
mod sky;
mod texture;

pub use emitters::Emitters;
pub use lamp::Lamp;
pub use material::{Look, Materials};
pub use medium::{Interface, Media};
pub use prepared::Prepared;
pub use scatter::Scatter;
pub use sky::Sky;
