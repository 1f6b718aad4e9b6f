//! Rough reflection, after Cook and Torrance: `f = F D G / (4 cos_i cos_o)`, with GGX's `D` and `G`
//! and Schlick's `F`. `ggx.rs` derives the terms.

use super::fresnel::schlick;
use super::ggx::Ggx;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame, positive};
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};

#[derive(Clone, Copy, Default)]
pub struct MicrofacetLobe<S: Simd> {
    /// The reflectance when seen face on.
    f0: Vector<S>,
    ggx: Ggx<S>,
    weight: F32<S>,
}

impl<S: Simd> Lobe<S> for MicrofacetLobe<S> {
    const IS_GLOSSY: bool = true;

    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        !input.material.is(Brdf::Phong)
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>) -> Self {
        let (f0, ShadingFrame { normal, wo }) = (positive(input.material.specular), input.frame);
        // Facets reflect more than their colour says near the horizon, so they keep a fair share.
        let least = (positive(input.material.diffuse).largest() * 0.25).max(0.01);
        let is_present = input.has_specular() & !input.material.is(Brdf::Phong) & !input.is_smooth();
        Self {
            f0,
            ggx: Ggx::new(input.pbr.alpha),
            weight: schlick(f0, normal.dot(wo)).largest().max(least).only(is_present),
        }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.weight
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        let path = self.ggx.path(frame, wi, 1.0.into());
        (schlick(self.f0, path.cosine) * path.value).only(self.reflects(frame, wi))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        self.ggx.path(frame, wi, 1.0.into()).pdf.only(self.reflects(frame, wi))
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, _: Mask<S>, _: F32<S>, point: [F32<S>; 2]) -> LobeSample<S> {
        LobeSample::scattered((-frame.wo).reflect(self.ggx.sample_visible(frame, point)))
    }
}

impl<S: Simd> MicrofacetLobe<S> {
    #[inline(always)]
    fn reflects(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Mask<S> {
        self.weight.greater(0.0) & frame.normal.dot(wi).greater(0.0)
    }
}
