//! Textures, ready to be looked up a packet at a time.

mod mip_map;
mod patterns;
mod per_image;
mod table;
mod texels;

pub use mip_map::{MipMaps, neighbours};
pub use per_image::PerImage;
pub use table::{TextureIds, TextureSite, TextureTable};
