//! Rough reflection, after Cook and Torrance: `f = F D G / (4 cos_i cos_o)`, with GGX's `D` and `G`
//! and Schlick's `F`. `ggx.rs` derives the terms.

use super::fresnel::schlick;
use super::ggx::Ggx;
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, SMOOTH_ALPHA, ShadingFrame, positive};
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::PI;

#[derive(Clone, Copy, Default)]
pub struct MicrofacetLobe<S: Simd> {
    /// The reflectance face on, and at a graze.
    fresnel: [Vector<S>; 2],
    ggx: Ggx<S>,
    /// For [`Ggx::unmasked`].
    hidden: F32<S>,
    weight: F32<S>,
}

impl<S: Simd> Lobe<S> for MicrofacetLobe<S> {
    const IS_GLOSSY: bool = true;

    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        !input.material.is(Brdf::Phong)
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        // Facets reflect more than their colour says near the horizon, so they keep a fair share.
        let least = (positive(input.material.diffuse).largest() * 0.25).max(0.01);
        let lanes = layers.alpha.at_least(SMOOTH_ALPHA);
        let lobe = Self::of(&input.frame, layers.specular.fresnel, layers.alpha, least, lanes);
        // The course's formula masks each direction by itself.
        Self { hidden: lobe.hidden.only(!input.material.is(Brdf::Ggx)), ..lobe }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.weight
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        let path = self.ggx.reflection(frame, wi);
        (schlick(self.fresnel, path.cosine)
            * (path.pdf * self.ggx.unmasked(frame.normal, wi, self.hidden) * PI))
            .only(self.reflects(frame, wi))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        self.ggx.reflection(frame, wi).pdf.only(self.reflects(frame, wi))
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, _: Mask<S>, _: F32<S>, point: [F32<S>; 2]) -> LobeSample<S> {
        LobeSample::scattered(self.ggx.sample_reflection(frame, point))
    }
}

impl<S: Simd> MicrofacetLobe<S> {
    /// In those of `lanes` that reflect anything, it has at least the weight `least`.
    #[inline(always)]
    pub fn of(
        frame: &ShadingFrame<S>,
        fresnel: [Vector<S>; 2],
        alpha: F32<S>,
        least: F32<S>,
        lanes: Mask<S>,
    ) -> Self {
        let is_present = lanes & (fresnel[0] + fresnel[1]).largest().greater(0.0);
        let weight =
            schlick(fresnel, frame.normal.dot(frame.wo)).largest().min(1.0).max(least).only(is_present);
        let ggx = Ggx::new(alpha, frame.normal);
        Self { fresnel, ggx, hidden: ggx.hidden(frame), weight }
    }

    #[inline(always)]
    fn reflects(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Mask<S> {
        self.weight.greater(0.0) & frame.normal.dot(wi).greater(0.0)
    }
}
