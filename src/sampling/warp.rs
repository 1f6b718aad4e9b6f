//! From the unit square to other shapes, keeping areas in proportion.

use octaray_core::math::Vector;
use octaray_core::simd::{F32, Simd};
use std::f32::consts::TAU;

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

/// A point of a rectangle, chosen uniformly by solid angle, and that solid angle (after Ureña, Fajardo
/// and King, "An area-preserving parametrization for spherical rectangles", 2013). The rectangle spans
/// `xs` and `ys`, at `height` above the origin.
///
/// Let `a` and `b` be the sines of the angles at which an `x` and a `y` are seen. The rectangle from the
/// origin's foot to that corner fills `asin(a b)`, so the strip from 0 to `x` fills
/// `t = asin(a b1) - asin(a b0)`. That solves to `a = sin t / sqrt(b0^2 + b1^2 - 2 b0 b1 cos t)`.
#[inline(always)]
pub fn spherical_rectangle<S: Simd>(
    xs: [F32<S>; 2],
    ys: [F32<S>; 2],
    height: F32<S>,
    [u, v]: [F32<S>; 2],
) -> ([F32<S>; 2], F32<S>) {
    let (b0, b1) = (sine_towards(ys[0], height), sine_towards(ys[1], height));
    let mut strips = xs;
    for strip in &mut strips {
        let a = sine_towards(*strip, height);
        *strip = (a * b1).turns_from(cosine_of(a * b1)) - (a * b0).turns_from(cosine_of(a * b0));
    }
    let (sine, cosine) = (strips[1] - strips[0]).mul_add(u, strips[0]).sine_cosine();
    let a = sine / (b0 * b1 * cosine).mul_add(-2.0, b0.mul_add(b0, b1 * b1)).max(1e-12).sqrt();
    let x = (a * height / cosine_of(a)).clamp(xs[0], xs[1]);
    // Along that line, solid angle is in proportion to the sine.
    let distance = x.mul_add(x, height * height).sqrt();
    let (low, high) = (sine_towards(ys[0], distance), sine_towards(ys[1], distance));
    let b = (high - low).mul_add(v, low);
    ([x, (b * distance / cosine_of(b)).clamp(ys[0], ys[1])], (strips[1] - strips[0]) * TAU)
}

#[inline(always)]
fn sine_towards<S: Simd>(across: F32<S>, ahead: F32<S>) -> F32<S> {
    across / across.mul_add(across, ahead * ahead).sqrt()
}

#[inline(always)]
fn cosine_of<S: Simd>(sine: F32<S>) -> F32<S> {
    (-sine).mul_add(sine, 1.0).max(1e-14).sqrt()
}

#[inline(always)]
pub fn cosine_hemisphere<S: Simd>(normal: Vector<S>, [u, v]: [F32<S>; 2]) -> Vector<S> {
    cone(normal, -(-u + 1.0).sqrt() + 1.0, v)
}
