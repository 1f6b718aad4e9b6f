//! Walks a tree with a batch of rays. Packets that share a source go down as a beam. Other rays that
//! travel together go down as a bundle, for as long as enough of them agree. The rest go down in
//! lists, for as long as those are long. The strays of all three go on in a stream.

mod beam;
mod beam_walk;
mod bundle;
mod footprint;
mod frustum;
mod group;
mod leaves;
mod lists;
mod memory;
mod order;
mod pairs;
mod ray_table;
mod rays;
mod slab;
mod stream;
mod traverser;
mod visits;

pub use beam::{BEAM_MARGIN, Beam};
pub use footprint::Footprint;
pub use frustum::Frustum;
pub use leaves::{BeamRays, BundleRays, LeafIntersector, StreamRays};
pub use order::nearest_last;
pub use pairs::{MOST_ROWS, Pair, PairQueue};
pub use ray_table::{BareRays, ListRays, ScatteredPacket};
pub use rays::{live_packets, packet_flags};
pub use slab::enter as enter_box;
pub use traverser::Traverser;
pub use visits::Visits;
