//! Interference in a thin film (after Belcour and Barla, "A practical extension to microfacet theory for
//! the modeling of varying iridescence", 2017).
//!
//! Airy's reflectance is a series of cosines in the optical path difference over the wavelength. Each
//! channel is taken to see a Gaussian band of wavenumbers, whose mean of a cosine has a closed form.

use super::fresnel::schlick;
use glam::Vec3;
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{F32, Simd};
use std::f32::consts::{LOG2_E, PI};

/// The middle of each channel's band in nanometres, and its deviation as a share of that.
const WAVELENGTHS: Vec3 = Vec3::new(615.0, 540.0, 450.0);
const BANDWIDTH: f32 = 0.05;

/// The reflectance of a film with this `ior` and `thickness` in nanometres, over a base that reflects `f0`
/// when it is bare and seen face on.
#[inline(always)]
pub fn thin_film<S: Simd>(f0: Vector<S>, cosine: F32<S>, ior: F32<S>, thickness: F32<S>) -> Vector<S> {
    let inside = (cosine.mul_add(cosine, -1.0) / (ior * ior) + 1.0).max(0.0).sqrt();
    let (top, roots) = ((ior - 1.0) / (ior + 1.0), each_axis!(i => f0[i].clamp(0.0, 0.9999).sqrt()));
    // The amplitude under the film. Its sign says whether the phase turns over there.
    let bottom = each_axis!(i => (roots[i] - top) / (-roots[i]).mul_add(top, 1.0));
    let upper = schlick([(top * top).into(), 1.0.into()], cosine);
    let lower = schlick([bottom * bottom, 1.0.into()], inside);
    each_axis!(i => {
        let (through, echo) = (-upper[i] + 1.0, (upper[i] * lower[i]).min(0.9999));
        let returned = through * through * lower[i] / (-echo + 1.0);
        let (turns, ratio) = (ior * thickness * inside * (2.0 / WAVELENGTHS[i]), -echo.sqrt().times_sign(bottom[i]));
        let (first, fade) = (turns.sine_cosine().1, (turns * turns * (-2.0 * PI * PI * BANDWIDTH * BANDWIDTH * LOG2_E)).exp2());
        let second = (first * first).mul_add(2.0, -1.0) * (fade * fade) * (fade * fade);
        ((returned - through) * ratio * 2.0).mul_add(ratio.mul_add(second, first * fade), upper[i] + returned).clamp(0.0, 1.0)
    })
}
