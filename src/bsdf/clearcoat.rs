//! A coat of lacquer: a GGX reflection with a roughness and a normal of its own.

use super::fresnel::schlick;
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, SMOOTH_ALPHA, ShadingFrame};
use super::microfacet::MicrofacetLobe;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};

#[derive(Clone, Copy, Default)]
pub struct ClearcoatLobe<S: Simd> {
    frame: ShadingFrame<S>,
    rough: MicrofacetLobe<S>,
    /// What it reflects where it is smooth.
    mirror: F32<S>,
}

impl<S: Simd> Lobe<S> for ClearcoatLobe<S> {
    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.is_layered()
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        let Some(finish) = input.finish else { return Self::default() };
        let (frame, alpha, fresnel) =
            (input.clearcoat_frame(), finish.layers.clearcoat_alpha, layers.clearcoat.fresnel);
        let is_smooth = alpha.less(SMOOTH_ALPHA);
        let rough = MicrofacetLobe::of(&frame, fresnel, alpha, finish.layers.clearcoat * 0.2, !is_smooth);
        Self { frame, rough, mirror: schlick(fresnel, frame.normal.dot(frame.wo))[0].only(is_smooth) }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        // A sharp reflection shows more than its share of the light suggests.
        self.rough.weight() + self.mirror * 3.0
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        self.rough.eval(&self.frame, wi).only(frame.normal.dot(wi).greater(0.0))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        self.rough.pdf(&self.frame, wi).only(frame.normal.dot(wi).greater(0.0))
    }

    #[inline(always)]
    fn sample(
        &self,
        _: &ShadingFrame<S>,
        lanes: Mask<S>,
        choice: F32<S>,
        point: [F32<S>; 2],
    ) -> LobeSample<S> {
        let (is_delta, rough) =
            (self.mirror.greater(0.0), self.rough.sample(&self.frame, lanes, choice, point));
        let wi = is_delta.select((-self.frame.wo).reflect(self.frame.normal), rough.wi);
        LobeSample { wi, is_delta, delta_weight: self.mirror.into(), ..rough }
    }
}
