//! The GGX, or Trowbridge-Reitz, distribution of microfacets (Walter and others, 2007).
//!
//! It is the distribution of normals on a sphere that has been flattened by `alpha`. For a facet `m`
//! at an angle `t` from the normal `n`, and a direction `w` whose cosine with `n` is `c`:
//!
//! ```text
//! D(m)  = alpha^2 / (pi (alpha^2 cos^2 t + sin^2 t)^2)
//! G1(w) = 2 c / (c + sqrt(alpha^2 + (1 - alpha^2) c^2))     Smith's share of facets that w sees
//! ```
//!
//! The facets that `wo` sees cover its view of the surface exactly, so they have the density
//! `Dv(m) = G1(wo) D(m) (wo . m) / cos_o` (Heitz, "Understanding the masking-shadowing function in
//! microfacet-based BRDFs", 2014). That is what is sampled.
//!
//! By Snell's law, the facet that takes `wo` to `wi` lies along `h = wo + eta wi`, where `eta` is
//! the index of refraction on `wi`'s side over that on `wo`'s, and so 1 for a reflection. Turning `wi`
//! through a small solid angle moves the end of `h` over an area `eta^2` times as large, which is
//! tilted by `wi . m` and seen from `|h| = |wo . m + eta wi . m|` away. So
//!
//! ```text
//! pdf(wi) = Dv(m) eta^2 |wi . m| / (wo . m + eta wi . m)^2       = Dv(m) / (4 wo . m) if reflected
//! ```
//!
//! All of that light leaves but what other facets stop, so `f cos_i = pdf G1(wi)`, times Fresnel's
//! share. For a reflection this is the familiar `F D G1(wo) G1(wi) / (4 cos_o)`. Refracted
//! radiance is also scaled by `1 / eta^2`, which `dielectric.rs` applies.

use super::lobe::{SMOOTH_ALPHA, ShadingFrame};
use crate::sampling;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Simd};
use std::f32::consts::PI;

#[derive(Clone, Copy, Default)]
pub struct Ggx<S: Simd> {
    alpha: F32<S>,
}

/// The way from `wo` to `wi` by one facet, before Fresnel's share.
#[derive(Clone, Copy)]
pub struct FacetPath<S: Simd> {
    /// `wo . m`.
    pub cosine: F32<S>,
    pub pdf: F32<S>,
    /// `pi f cos_i`.
    pub value: F32<S>,
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn new(alpha: F32<S>) -> Self {
        Self { alpha: alpha.max(SMOOTH_ALPHA) }
    }

    #[inline(always)]
    pub fn path(
        self,
        &ShadingFrame { normal, wo }: &ShadingFrame<S>,
        wi: Vector<S>,
        eta: F32<S>,
    ) -> FacetPath<S> {
        let facet = wi.mul_add(eta, wo).unit();
        let facet = facet * F32::splat(1.0).times_sign(facet.dot(normal));
        let (inward, outward, cosine) = (facet.dot(wo), facet.dot(wi), normal.dot(wi));
        let length = outward.mul_add(eta, inward);
        let jacobian = inward * outward.abs() * eta * eta / (length * length).max(1e-20);
        let is_possible = inward.greater(0.0) & (outward * cosine).greater(0.0);
        let pdf = (self.visible(normal, facet, normal.dot(wo).max(1e-4)) * jacobian).only(is_possible);
        FacetPath { cosine: inward, pdf, value: pdf * self.g1(cosine) * PI }
    }

    /// A facet from `Dv`. With the flattening undone, it is halfway between `wo` and a uniform point
    /// on a cap (Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023).
    #[inline(always)]
    pub fn sample_visible(
        self,
        &ShadingFrame { normal, wo }: &ShadingFrame<S>,
        [u, v]: [F32<S>; 2],
    ) -> Vector<S> {
        let wo = self.stretch(normal, wo);
        self.stretch(normal, sampling::cone(normal, u * (wo.dot(normal).max(0.0) + 1.0), v) + wo)
    }

    #[inline(always)]
    fn g1(self, cosine: F32<S>) -> F32<S> {
        let (cosine, squared) = (cosine.abs(), self.alpha * self.alpha);
        cosine * 2.0 / (cosine + (cosine * cosine).mul_add(-squared + 1.0, squared).sqrt())
    }

    /// `Dv(m) / (wo . m)`.
    #[inline(always)]
    fn visible(self, normal: Vector<S>, facet: Vector<S>, cos_o: F32<S>) -> F32<S> {
        // The sine comes from a cross product, which keeps its digits when alpha is tiny.
        let (cosine, tilt, squared) = (normal.dot(facet), normal.cross(facet), self.alpha * self.alpha);
        let spread = (cosine * cosine).mul_add(squared, tilt.dot(tilt));
        (squared * self.g1(cos_o) / (spread * spread * PI * cos_o)).only(cosine.greater(0.0))
    }

    #[inline(always)]
    fn stretch(self, normal: Vector<S>, vector: Vector<S>) -> Vector<S> {
        let upright = normal * normal.dot(vector);
        (vector - upright).mul_add(self.alpha, upright).unit()
    }
}
