//! The file that holds one shard's work, or a render's saved state. `docs/formats.md` describes it.

mod header;
mod label;
mod read;
mod write;

pub use header::Header;
pub use read::Part;
pub use write::PartWriter;
