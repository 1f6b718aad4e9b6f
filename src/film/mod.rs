//! The film: it accumulates samples in named channels, and turns them into images.

mod adaptation;
mod blur;
mod canvas;
mod channels;
mod layout;
pub mod part;
mod png_canvas;
mod stored;
mod sums;
mod tile;
mod tile_sums;
mod tone;
mod tone_curves;
mod words;

pub use blur::Blur;
pub(crate) use canvas::Canvas;
pub use channels::Channels;
pub(crate) use layout::{BLOCKS, TILE_PIXELS, TileLayout, end_of_pass};
pub(crate) use png_canvas::PngCanvas;
pub use sums::{Film, Share};
pub(crate) use tile::{BlockSums, FilmTile, SampleIds};
