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
//!
//! What other facets stop is not really lost. A lobe keeps it in one of two ways. It is scaled up by its
//! tabulated albedo (`albedo.rs`); or it leaves `G1(wi)` out and *folds* any ray that a facet sends to the
//! wrong side back across the surface, so that `f cos_i` is the sum of the pdfs of `wi` and its image.
//!
//! With two alphas the sphere is flattened by one along each tangent.

use super::lobe::{SMOOTH_ALPHA, ShadingFrame};
use crate::sampling;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::PI;

#[derive(Clone, Copy, Default)]
pub struct Ggx<S: Simd> {
    /// Along each of two tangents.
    alphas: [F32<S>; 2],
    tangents: [Vector<S>; 2],
}

/// The way from `wo` to `wi` by one facet, before Fresnel's share and any masking of `wi`.
#[derive(Clone, Copy)]
pub struct FacetPath<S: Simd> {
    /// `wo . m`.
    pub cosine: F32<S>,
    pub pdf: F32<S>,
}

/// `w` or its image in the surface, whichever is below the surface in the lanes of `is_below` and above it in the others.
#[inline(always)]
pub fn folded<S: Simd>(normal: Vector<S>, w: Vector<S>, is_below: Mask<S>) -> Vector<S> {
    (normal.dot(w).less(0.0) ^ is_below).select(w.reflect(normal), w)
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn new(alpha: F32<S>, normal: Vector<S>) -> Self {
        Self::stretched([alpha; 2], normal.tangents())
    }

    #[inline(always)]
    pub fn stretched([along, across]: [F32<S>; 2], tangents: [Vector<S>; 2]) -> Self {
        Self { alphas: [along.max(SMOOTH_ALPHA), across.max(SMOOTH_ALPHA)], tangents }
    }

    #[inline(always)]
    pub fn reflection(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> FacetPath<S> {
        self.path(frame, wi, 1.0.into(), !Mask::default())
    }

    /// `wi` may be on either side of the surface, whether or not the facet reflects it.
    #[inline(always)]
    pub fn path(
        &self,
        &ShadingFrame { normal, wo }: &ShadingFrame<S>,
        wi: Vector<S>,
        eta: F32<S>,
        is_reflected: Mask<S>,
    ) -> FacetPath<S> {
        let facet = wi.mul_add(eta, wo).unit();
        let facet = facet * F32::splat(1.0).times_sign(facet.dot(normal));
        let (inward, outward) = (facet.dot(wo), facet.dot(wi));
        let length = outward.mul_add(eta, inward);
        let jacobian = inward * outward.abs() * eta * eta / (length * length).max(1e-20);
        let is_possible = inward.greater(0.0) & !(outward.greater(0.0) ^ is_reflected);
        FacetPath { cosine: inward, pdf: (self.visible(normal, facet, wo) * jacobian).only(is_possible) }
    }

    /// The share of facets that others hide from `wo`.
    #[inline(always)]
    pub fn hidden(&self, frame: &ShadingFrame<S>) -> F32<S> {
        -self.g1(frame.normal, frame.normal.mul_add(1e-4, frame.wo)) + 1.0
    }

    /// The share of the facets that `wo` sees which `wi` sees too. High facets tend to be seen by both
    /// (Heitz 2014, section 6). A `hidden` of zero ignores that, and gives `G1(wi)`.
    #[inline(always)]
    pub fn unmasked(&self, normal: Vector<S>, wi: Vector<S>, hidden: F32<S>) -> F32<S> {
        let seen = self.g1(normal, wi);
        seen / (seen - 1.0).mul_add(hidden, 1.0)
    }

    /// A facet from `Dv`. With the flattening undone, it is halfway between `wo` and a uniform point
    /// on a cap (Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023).
    #[inline(always)]
    pub fn sample_visible(
        &self,
        &ShadingFrame { normal, wo }: &ShadingFrame<S>,
        [u, v]: [F32<S>; 2],
    ) -> Vector<S> {
        let wo = self.stretch(normal, wo);
        self.stretch(normal, sampling::cone(normal, u * (wo.dot(normal).max(0.0) + 1.0), v) + wo)
    }

    #[inline(always)]
    pub fn sample_reflection(&self, frame: &ShadingFrame<S>, point: [F32<S>; 2]) -> Vector<S> {
        (-frame.wo).reflect(self.sample_visible(frame, point))
    }

    #[inline(always)]
    fn g1(&self, normal: Vector<S>, w: Vector<S>) -> F32<S> {
        let cosine = normal.dot(w).max(0.0);
        cosine * self.g1_over_cosine(cosine, w)
    }

    #[inline(always)]
    fn g1_over_cosine(&self, cosine: F32<S>, w: Vector<S>) -> F32<S> {
        let (x, y) = (self.tangents[0].dot(w) * self.alphas[0], self.tangents[1].dot(w) * self.alphas[1]);
        F32::splat(2.0) / (cosine + cosine.mul_add(cosine, x.mul_add(x, y * y)).sqrt())
    }

    /// `Dv(m) / (wo . m)`.
    #[inline(always)]
    fn visible(&self, normal: Vector<S>, facet: Vector<S>, wo: Vector<S>) -> F32<S> {
        let ([along, across], cosine) = (self.alphas, normal.dot(facet));
        let (x, y, area) =
            (self.tangents[0].dot(facet) * across, self.tangents[1].dot(facet) * along, along * across);
        let spread = (cosine * cosine).mul_add(area, x.mul_add(x, y * y) / area);
        (area * self.g1_over_cosine(normal.dot(wo).max(1e-4), wo) / (spread * spread * PI))
            .only(cosine.greater(0.0))
    }

    #[inline(always)]
    fn stretch(&self, normal: Vector<S>, vector: Vector<S>) -> Vector<S> {
        let ([first, second], upright) = (self.tangents, normal * normal.dot(vector));
        first
            .mul_add(
                first.dot(vector) * self.alphas[0],
                second.mul_add(second.dot(vector) * self.alphas[1], upright),
            )
            .unit()
    }
}
