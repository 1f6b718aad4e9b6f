//! From the unit square to other shapes, keeping areas in proportion.

use octaray_core::math::Vector;
use octaray_core::simd::{F32, Simd};

#[inline(always)]
pub fn disk<S: Simd>([u, v]: [F32<S>; 2]) -> [F32<S>; 2] {
    let ((sine, cosine), radius) = (v.sine_cosine(), u.sqrt());
    [radius * cosine, radius * sine]
}

/// The direction that is `drop` = 1 - cosine from a unit axis, and `turns` around it. The drop keeps
/// its digits in narrow cones, where a cosine would not.
#[inline(always)]
pub fn cone<S: Simd>(axis: Vector<S>, drop: F32<S>, turns: F32<S>) -> Vector<S> {
    let ([first, second], (sine, cosine)) = (axis.tangents(), turns.sine_cosine());
    let radius = (drop * (-drop + 2.0)).max(0.0).sqrt();
    first.mul_add(radius * cosine, second.mul_add(radius * sine, axis * (-drop + 1.0)))
}

#[inline(always)]
pub fn cosine_hemisphere<S: Simd>(normal: Vector<S>, [u, v]: [F32<S>; 2]) -> Vector<S> {
    cone(normal, -(-u + 1.0).sqrt() + 1.0, v)
}
