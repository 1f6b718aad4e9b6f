//! How much light a smooth boundary reflects. `eta` is the index of refraction beyond it, over the
//! one before it.

use octaray_core::math::Vector;
use octaray_core::simd::{F32, Simd};

/// In Schlick's approximation, how far the reflectance has gone from its value face on to that at a graze.
#[inline(always)]
pub fn grazing_share<S: Simd>(cosine: F32<S>) -> F32<S> {
    let rest = (-cosine + 1.0).clamp(0.0, 1.0);
    rest * rest * rest * rest * rest
}

/// Schlick's approximation, from those two.
#[inline(always)]
pub fn schlick<S: Simd>([f0, f90]: [Vector<S>; 2], cosine: F32<S>) -> Vector<S> {
    (f90 - f0).mul_add(grazing_share(cosine), f0)
}

/// The share that is reflected, by Fresnel's equations, and the cosine of the rest's direction.
#[inline(always)]
pub fn dielectric<S: Simd>(cosine: F32<S>, eta: F32<S>) -> (F32<S>, F32<S>) {
    let cosine = cosine.clamp(1e-7, 1.0);
    let beyond = (cosine.mul_add(cosine, eta.mul_add(eta, -1.0)) / (eta * eta)).max(0.0).sqrt();
    let across = (cosine - eta * beyond) / (cosine + eta * beyond);
    let along = (eta * cosine - beyond) / (eta * cosine + beyond);
    ((across.mul_add(across, along * along) * 0.5).only((eta - 1.0).abs().greater(0.0)), beyond)
}

/// The share that is reflected, and Snell's direction for the rest. `normal` faces the ray.
#[inline(always)]
pub fn refract<S: Simd>(incoming: Vector<S>, normal: Vector<S>, eta: F32<S>) -> (F32<S>, Vector<S>) {
    let cosine = -incoming.dot(normal);
    let (reflected, beyond) = dielectric(cosine, eta);
    let along = normal.mul_add(cosine, incoming) * eta.reciprocal();
    (reflected, normal.mul_add(-beyond, along).unit())
}
