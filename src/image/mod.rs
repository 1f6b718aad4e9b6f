//! Finished pixels, and their files.

mod decode;
mod difference;
mod encode;
mod file;
mod format;
mod movie;
mod pixels;
mod png;
mod region;

pub use difference::Difference;
pub(crate) use difference::heat;
pub use file::{Draft, check_writable, real_path, write_whole};
pub use format::Format;
pub use movie::Movie;
pub use pixels::{Image, Pixels};
pub(crate) use pixels::{to_byte, to_bytes};
pub use png::Png;
pub(crate) use png::{STRIP_ROWS, Strip};
pub use region::Region;
