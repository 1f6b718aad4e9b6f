//! The tree is built in three steps. [`Cells`] divides the primitives by a tree made from a
//! sample. Each cell becomes a [`Subtree`] on its own thread, within that core's cache. A last,
//! small tree joins them, and the whole is collapsed from binary to 8-wide.

mod cells;
mod collapse;
mod morton;
mod split;
mod subtree;

pub use cells::{CENTRES_AT_ONCE, Cells, Centres};
pub use split::packed_box;
pub use subtree::{Quality, SubtreeBuilder};
