//! The glow of fibres that stand on a surface: the "Charlie" distribution of Conty and Kulla (2017), with
//! the visibility of Neubelt and Pettineo (2013), as glTF allows.

use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame};
use crate::sampling;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::TAU;

/// Smoother fibres would show only in the last pixel of an outline.
const LEAST_ALPHA: f32 = 0.04;

#[derive(Clone, Copy, Default)]
pub struct SheenLobe<S: Simd> {
    colour: Vector<S>,
    alpha: F32<S>,
}

/// `pi f cos_i` for white fibres. `D = (2 + 1 / alpha) sin^(1 / alpha) / (2 pi)`, of the half vector's angle.
#[inline(always)]
pub fn charlie<S: Simd>(
    &ShadingFrame { normal, wo }: &ShadingFrame<S>,
    wi: Vector<S>,
    alpha: F32<S>,
) -> F32<S> {
    let (inward, outward, power) =
        (normal.dot(wi).max(0.0), normal.dot(wo).max(1e-4), alpha.max(LEAST_ALPHA).reciprocal());
    let upright = normal.dot((wi + wo).unit());
    (power + 2.0) * (-upright).mul_add(upright, 1.0).power(power * 0.5) * inward
        / ((inward + outward - inward * outward) * 8.0)
}

impl<S: Simd> Lobe<S> for SheenLobe<S> {
    const IS_GLOSSY: bool = true;

    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        input.is_layered()
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        let Some(finish) = input.finish else { return Self::default() };
        Self { colour: layers.sheen, alpha: finish.layers.sheen_alpha }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.colour.largest() * 0.25
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        self.colour * charlie(frame, wi, self.alpha)
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        F32::splat(1.0 / TAU).only(frame.normal.dot(wi).greater(0.0))
    }

    #[inline(always)]
    fn sample(&self, frame: &ShadingFrame<S>, _: Mask<S>, _: F32<S>, [u, v]: [F32<S>; 2]) -> LobeSample<S> {
        LobeSample::scattered(sampling::cone(frame.normal, u, v))
    }
}
