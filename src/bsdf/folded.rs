//! GGX lobes of one colour that lose no light, by folding (see `ggx.rs`): a reflection that is stretched
//! along a grain, and what passes through a thin wall, which is the image of a reflection.

use super::ggx::{Ggx, folded};
use super::layers::Layers;
use super::lobe::{BsdfInput, Lobe, LobeSample, ShadingFrame, positive};
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::PI;

pub type AnisotropicLobe<S> = FoldedLobe<S, false>;
pub type ThinWallLobe<S> = FoldedLobe<S, true>;

#[derive(Clone, Copy, Default)]
pub struct FoldedLobe<S: Simd, const TRANSMITS: bool> {
    colour: Vector<S>,
    ggx: Ggx<S>,
    is_smooth: Mask<S>,
}

impl<S: Simd, const TRANSMITS: bool> Lobe<S> for FoldedLobe<S, TRANSMITS> {
    const IS_GLOSSY: bool = !TRANSMITS;

    #[inline(always)]
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S> {
        if TRANSMITS { input.pbr.clearness.greater(0.0) } else { input.is_layered() }
    }

    #[inline(always)]
    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self {
        let (normal, alpha) = (input.frame.normal, input.pbr.alpha);
        if TRANSMITS {
            let colour = (positive(input.pbr.transmission) * layers.beneath_specular).only(input.is_thin());
            return Self { colour, ggx: Ggx::new(alpha, normal), is_smooth: input.is_smooth() };
        }
        let Some(finish) = input.finish.filter(|_| layers.stretched.largest().greater(0.0).any()) else {
            return Self::default();
        };
        let across = normal.cross(finish.grain);
        let across = across.dot(across).greater(1e-12).select(across.unit(), normal.tangents()[0]);
        Self {
            colour: layers.stretched,
            ggx: Ggx::stretched(layers.stretched_alphas, [across.cross(normal), across]),
            is_smooth: Mask::default(),
        }
    }

    #[inline(always)]
    fn weight(&self) -> F32<S> {
        self.colour.largest()
    }

    #[inline(always)]
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S> {
        self.colour * (self.pdf(frame, wi) * PI)
    }

    #[inline(always)]
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S> {
        let is_above = frame.normal.dot(wi).greater(0.0);
        let lanes =
            !self.is_smooth & self.weight().greater(0.0) & if TRANSMITS { !is_above } else { is_above };
        if !lanes.any() {
            return F32::default();
        }
        (self.ggx.reflection(frame, wi).pdf + self.ggx.reflection(frame, wi.reflect(frame.normal)).pdf)
            .only(lanes)
    }

    #[inline(always)]
    fn sample(
        &self,
        frame: &ShadingFrame<S>,
        lanes: Mask<S>,
        _: F32<S>,
        point: [F32<S>; 2],
    ) -> LobeSample<S> {
        let is_transmitted = if TRANSMITS { lanes } else { Mask::default() };
        let wi = self.is_smooth.select(
            -frame.wo,
            folded(frame.normal, self.ggx.sample_reflection(frame, point), is_transmitted),
        );
        LobeSample { wi, is_delta: self.is_smooth, delta_weight: self.colour, is_transmitted }
    }
}
