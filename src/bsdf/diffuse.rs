//! Lambert's matt reflection: `f = albedo / pi`.

use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame, positive};
use crate::sampling;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::{FRAC_1_PI, TAU};

#[derive(Clone, Copy, Default)]
pub struct DiffuseLobe<S: Simd> {
    pub albedo: Vector<S>,
    /// Whether directions are chosen uniformly, and not by their cosine.
    pub is_uniform: bool,
}

impl<S: Simd> DiffuseLobe<S> {
    /// With no layer over it.
    #[inline(always)]
    pub fn bare(input: &BsdfInput<S>) -> Self {
        Self { albedo: positive(input.material.diffuse).only(input.is_front), is_uniform: false }
    }
}

impl<S: Simd> Lobe<S> for DiffuseLobe<S> {
    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.is_front
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        Self { albedo: Self::bare(input).albedo * layers.beneath_specular, is_uniform: false }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.albedo.largest()
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        let cosine = frame.normal.dot(wi);
        self.albedo * cosine.only(cosine.greater(0.0))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        let cosine = frame.normal.dot(wi);
        if self.is_uniform { F32::splat(1.0 / TAU) } else { cosine * FRAC_1_PI }.only(cosine.greater(0.0))
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, _: Mask<S>, _: F32<S>, point: [F32<S>; 2]) -> LobeSample<S> {
        LobeSample::scattered(if self.is_uniform {
            sampling::cone(frame.normal, point[0], point[1])
        } else {
            sampling::cosine_hemisphere(frame.normal, point)
        })
    }
}
