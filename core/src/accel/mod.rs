//! The acceleration structure: a bottom-level BVH (BLAS) for each object, and a top-level one (TLAS)
//! over their instances.

mod blas;
mod build;
mod cache;
mod cast;
mod csg;
mod csg_tree;
mod extents;
mod instances;
mod junctions;
mod lowering;
mod queries;
mod sources;
mod space;
mod structure;
mod surface;
mod tlas;

pub use build::BuildOptions;
pub use cache::SoupCache;
pub use cast::{Effort, Hit, Ray, Tracer};
pub use extents::{Extent, PrimitiveExtent};
pub use junctions::{Junctions, Transmission};
pub use queries::PacketTracer;
pub use sources::{Quad, TexturePeriod};
pub use space::Viewpoint;
pub use structure::Accel;
