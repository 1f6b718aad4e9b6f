//! Walks a tree with a batch of rays. Rays that travel together go down as a bundle, for as long
//! as enough of them agree; the others, and the bundle's strays, go down in a stream.

mod bundle;
mod frustum;
mod group;
mod leaves;
mod memory;
mod rays;
mod slab;
mod stream;
mod traverser;
mod visits;

pub use frustum::Frustum;
pub use leaves::{BundleRays, LeafIntersector, StreamRays};
pub use rays::{live_packets, packet_flags};
pub use slab::enter as enter_box;
pub use traverser::Traverser;
pub use visits::Visits;
