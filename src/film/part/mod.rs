//! Part files, each of which holds one shard's work or a render's saved state.
//! `docs/formats.md` describes them.

mod errors;
mod header;
mod label;
mod read;
mod set;
mod write;

pub use header::{Header, Sequence};
pub use read::Part;
pub use set::PartSet;
pub use write::{PartFile, PartWriter};
