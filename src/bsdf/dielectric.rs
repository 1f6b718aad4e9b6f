//! Glass, smooth or rough (Walter and others, "Microfacet models for refraction through rough
//! surfaces", 2007). A facet reflects a share `F` and refracts the rest, and is sampled likewise. It
//! loses no light, by folding (see `ggx.rs`).

use super::fresnel::{dielectric, refract};
use super::ggx::{Ggx, folded};
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame, positive};
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::PI;

#[derive(Clone, Copy, Default)]
pub struct DielectricLobe<S: Simd> {
    tint: Vector<S>,
    /// The share of the surface that it is, which is what its reflection is scaled by.
    share: F32<S>,
    /// The index of refraction beyond the surface, over the one before it.
    eta: F32<S>,
    /// What radiance is divided by as it passes through.
    widening: F32<S>,
    ggx: Ggx<S>,
    is_smooth: Mask<S>,
}

impl<S: Simd> Lobe<S> for DielectricLobe<S> {
    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.pbr.clearness.greater(0.0)
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        let eta = input.interface.map_or(
            F32::default(),
            #[inline(always)]
            |interface| interface.eta,
        );
        // With nothing to bend it, light goes straight on through any facet.
        let is_smooth = input.is_smooth() | (eta - 1.0).abs().less(1e-4);
        let lit = layers.beneath_sheen.only(!input.is_thin());
        Self {
            tint: positive(input.pbr.transmission) * lit,
            share: input.pbr.clearness * lit,
            eta,
            // A path may leave by a hole, where nothing would undo it.
            widening: input.material.has_holes().select(1.0.into(), eta * eta),
            ggx: Ggx::new(input.pbr.alpha, input.frame.normal),
            is_smooth,
        }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.share
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        let pdf = self.pdf(frame, wi);
        (self.colour(!frame.normal.dot(wi).greater(0.0)) * (pdf * PI)).only(pdf.greater(0.0))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        let (is_rough, is_reflected) =
            (self.weight().greater(0.0) & !self.is_smooth, frame.normal.dot(wi).greater(0.0));
        let mut pdf = F32::default();
        if is_rough.any() {
            for way in [wi, wi.reflect(frame.normal)] {
                let path = self.ggx.path(frame, way, is_reflected.select(1.0.into(), self.eta), is_reflected);
                let reflected = dielectric(path.cosine, self.eta).0;
                pdf += path.pdf * is_reflected.select(reflected, -reflected + 1.0);
            }
        }
        pdf.only(is_rough)
    }

    #[inline(always)]
    fn sample(
        &self,
        frame: &ShadingFrame<S>,
        lanes: Mask<S>,
        choice: F32<S>,
        point: [F32<S>; 2],
    ) -> LobeSample<S> {
        let mut facet = frame.normal;
        if (lanes & !self.is_smooth).any() {
            (!self.is_smooth).set(&mut facet, self.ggx.sample_visible(frame, point));
        }
        let (reflected, refracted) = refract(-frame.wo, facet, self.eta);
        let is_transmitted = reflected.less(1.0) & choice.at_least(reflected);
        let wi = is_transmitted.select(refracted, (-frame.wo).reflect(facet));
        let wi = self.is_smooth.select(wi, folded(frame.normal, wi, is_transmitted));
        LobeSample { wi, is_delta: self.is_smooth, delta_weight: self.colour(is_transmitted), is_transmitted }
    }
}

impl<S: Simd> DielectricLobe<S> {
    /// Only what passes through is tinted. Its radiance falls by `eta^2` as its beam widens.
    #[inline(always)]
    fn colour(&self, is_transmitted: Mask<S>) -> Vector<S> {
        is_transmitted.select(self.tint * self.widening.reciprocal(), self.share.into())
    }
}
