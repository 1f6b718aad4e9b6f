//! Textures, ready to be looked up a packet at a time.

mod addressing;
mod mip_map;
mod opacity_map;
mod patterns;
mod per_image;
mod table;
mod texels;

pub use addressing::neighbours;
pub use per_image::PerImage;
pub use table::{PreparedImages, TextureIds, TextureSite, TextureTable};
