//! Building and traversing wide bounding volume hierarchies (BVHs). This module knows only boxes.

mod build;
mod packet_bounds;
mod shaft;
mod traverse;
mod tree;

pub use build::{CENTRES_AT_ONCE, Cells, Centres, Quality, SubtreeBuilder, packed_box};
pub use packet_bounds::PacketBits;
pub use shaft::{LeafJudge, PacketBoxes, Shadows, ShaftTraversal};
pub use traverse::{
    BEAM_MARGIN, BareRays, Beam, BeamRays, BundleRays, Footprint, Frustum, LeafIntersector, ListRays,
    MOST_ROWS, Pair, PairQueue, ScatteredPacket, StreamRays, Traverser, Visits, enter_box, live_packets,
    packet_flags,
};
pub use tree::{Bvh, LEAF_WIDTH, Leaf, NODE_WIDTH, Scope};
