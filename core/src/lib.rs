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
pub mod shape;
#[doc(hidden)]
pub mod simd;

#[doc(hidden)]
#[inline(always)]
pub fn tune(index: usize, default: f32) -> f32 {
    static T: std::sync::LazyLock<[f32; 16]> = std::sync::LazyLock::new(|| {
        std::array::from_fn(|i| std::env::var(format!("K{i}")).map_or(f32::NAN, |v| v.parse().unwrap()))
    });
    if T[index].is_nan() { default } else { T[index] }
}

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
