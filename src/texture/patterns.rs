//! Textures that are formulas.

use glam::Vec3;
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{F32, Simd};

#[inline(always)]
pub fn checker<S: Simd>(u: F32<S>, v: F32<S>, count: f32, [even, odd]: [Vec3; 2]) -> Vector<S> {
    let half = ((u * count).floor() + (v * count).floor()) * 0.5;
    half.greater(half.floor()).select(Vector::from(odd), even.into())
}

#[inline(always)]
pub fn mandelbrot<S: Simd>(u: F32<S>, v: F32<S>, iterations: u32) -> Vector<S> {
    const ESCAPE: f32 = 256.0;
    let (real, imaginary) = (u.mul_add(3.0, -2.25), v.mul_add(3.0, -1.5));
    // The main cardioid and the large bulb never escape, and would take every iteration.
    let (shifted, height) = (real - 0.25, imaginary * imaginary);
    let radius = shifted.mul_add(shifted, height);
    let trapped = (radius * (radius + shifted)).less(height * 0.25)
        | (real + 1.0).mul_add(real + 1.0, height).less(0.0625);
    let (mut x, mut y, mut steps, mut size) = (real, imaginary, F32::default(), F32::default());
    let mut going = !trapped;
    for _ in 0..iterations {
        going.set(&mut size, x.mul_add(x, y * y));
        going &= size.less(ESCAPE);
        if !going.any() {
            break;
        }
        steps += F32::splat(1.0).only(going);
        (x, y) = (x.mul_add(x, (-y).mul_add(y, real)), (x + x).mul_add(y, imaginary));
    }
    // A count that runs smoothly from one band to the next, through a cycle of hues.
    let phase = (steps + 4.0 - size.clamp(ESCAPE, 1e30).log2().log2()).max(0.0).sqrt() * 0.3;
    each_axis!(i => (phase + [0.1, 0.2, 0.35][i]).sine_cosine().1.mul_add(0.45, 0.5)).only(!(going | trapped))
}
