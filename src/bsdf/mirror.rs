//! Perfect reflection: a material's `mirror`, and microfacets that are all level.

use super::fresnel::schlick;
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, SMOOTH_ALPHA, ShadingFrame, positive};
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};

#[derive(Clone, Copy, Default)]
pub struct MirrorLobe<S: Simd> {
    reflectance: Vector<S>,
}

impl<S: Simd> Lobe<S> for MirrorLobe<S> {
    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.pbr.mirror.largest().greater(0.0) | !input.material.is(Brdf::Phong)
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        let is_polished = layers.alpha.less(SMOOTH_ALPHA);
        let polish = schlick(layers.specular.fresnel, input.frame.normal.dot(input.frame.wo));
        Self { reflectance: positive(input.pbr.mirror).only(input.is_front) + polish.only(is_polished) }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.reflectance.largest()
    }

    #[inline(always)]
    fn eval(&self, _: &ShadingFrame<S>, _: Vector<S>) -> Vector<S> {
        Vector::default()
    }

    #[inline(always)]
    fn pdf(&self, _: &ShadingFrame<S>, _: Vector<S>) -> F32<S> {
        F32::default()
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, lanes: Mask<S>, _: F32<S>, _: [F32<S>; 2]) -> LobeSample<S> {
        let wi = (-frame.wo).reflect(frame.normal);
        LobeSample { is_delta: lanes, delta_weight: self.reflectance, ..LobeSample::scattered(wi) }
    }
}
