//! Shapes, their transforms and their nesting, in double precision.

mod builder;
mod csg;
mod csg_builder;
mod error;
mod extent;
mod handle;
mod hull;
pub mod limits;
mod mesh;
mod object;
mod shell;
mod solid;

pub use builder::GeometryBuilder;
pub use csg::{CsgNode, CsgRole, Operation};
pub use error::InvalidScene;
pub use handle::{Handle, InstanceId, Issuer, MeshId, ObjectId};
pub use hull::{Measure, largest};
pub use mesh::{Attribute, Mesh, SharedMesh};
pub use object::{Geometry, Item, ItemKind, Object, Placement, Primitive, flattens};
pub use solid::Solid;
