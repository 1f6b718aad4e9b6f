//! Building and walking 8-wide bounding volume hierarchies. This module knows only boxes.

mod build;
mod tree;
mod walk;

pub use build::{Cells, SubtreeBuilder, packed_box};
pub use tree::{Leaf, Tree};
pub use walk::{Arrivals, Frustum, Leaves, Party, Visits, Walker, enter_box, live_packets, packet_flags};
