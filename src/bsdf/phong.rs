//! The normalised Phong lobe (Lafortune and Willems, "Using the modified Phong reflectance model for
//! physically based rendering", 1994): `f = specular (s + 2) / (2 pi) cos^s`, where the cosine is
//! with the mirror direction. `cos^s` integrates to `2 pi / (s + 1)` about it, which gives the pdf.

use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame, positive};
use crate::sampling;
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::TAU;

#[derive(Clone, Copy, Default)]
pub struct PhongLobe<S: Simd> {
    colour: Vector<S>,
    exponent: F32<S>,
}

impl<S: Simd> Lobe<S> for PhongLobe<S> {
    const IS_GLOSSY: bool = true;

    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.material.specular.largest().greater(0.0)
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, _: &Layers<S>) -> Self {
        let colour = positive(input.material.specular).only(input.is_front & input.material.is(Brdf::Phong));
        Self { colour, exponent: input.material.shininess }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.colour.largest()
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        self.colour * (self.falloff(frame, wi) * self.exponent.mul_add(0.5, 1.0) * frame.normal.dot(wi))
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        self.falloff(frame, wi) * (self.exponent + 1.0) * (1.0 / TAU)
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, _: Mask<S>, _: F32<S>, point: [F32<S>; 2]) -> LobeSample<S> {
        let drop = -point[0].power((self.exponent + 1.0).reciprocal()) + 1.0;
        LobeSample::scattered(sampling::cone((-frame.wo).reflect(frame.normal), drop, point[1]))
    }
}

impl<S: Simd> PhongLobe<S> {
    #[inline(always)]
    fn falloff(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        let cosine = (-frame.wo).reflect(frame.normal).dot(wi);
        cosine.min(1.0).power(self.exponent).only(cosine.greater(0.0) & frame.normal.dot(wi).greater(0.0))
    }
}
