#![doc = include_str!("../README.md")]

// The renderer in the `octaray` crate works on packets, through these modules. They are not stable.
#[doc(hidden)]
pub mod accel;
#[doc(hidden)]
pub mod bvh;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod shape;
#[doc(hidden)]
pub mod simd;

pub use glam;
#[doc(inline)]
pub use {
    accel::{Accel, Effort, Hit, Ray, Tracer},
    geometry::{
        Attribute, Geometry, GeometryBuilder, InstanceId, InvalidScene, Mesh, MeshId, ObjectId, Operation,
        Placement, Primitive, SharedMesh, Solid, limits,
    },
    math::Bounds,
    simd::Backend,
};
