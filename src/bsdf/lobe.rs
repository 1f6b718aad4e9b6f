//! What every lobe of a BSDF provides.

use super::medium::MediumInterface;
use crate::material::{MaterialParams, PbrParams};
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd};

/// A smaller alpha is a perfect mirror, or a perfect window.
pub const SMOOTH_ALPHA: f32 = 2e-4;

/// A packet's points, each seen from one direction.
#[derive(Clone, Copy, Default)]
pub struct ShadingFrame<S: Simd> {
    /// The shading normal, on the viewer's side.
    pub normal: Vector<S>,
    /// The unit vector towards the viewer.
    pub wo: Vector<S>,
}

/// What a lobe is made from.
pub struct BsdfInput<'a, S: Simd> {
    pub frame: ShadingFrame<S>,
    pub material: &'a MaterialParams<S>,
    pub pbr: &'a PbrParams<S>,
    /// The lanes that see a side which reflects. From the other, only glass scatters.
    pub is_front: Mask<S>,
    /// What lies on either side, if the world has glass.
    pub interface: Option<&'a MediumInterface<S>>,
}

/// A direction that a lobe has chosen.
pub struct LobeSample<S: Simd> {
    pub wi: Vector<S>,
    /// The lanes where it was the only possible one, which `eval` and `pdf` know nothing of; and
    /// there, the share of light that it carries over the chance of choosing it within the lobe.
    pub is_delta: Mask<S>,
    pub delta_weight: Vector<S>,
    pub is_transmitted: Mask<S>,
}

/// One term of a BSDF, at a packet's points. Lanes that do not have it give zeros.
pub trait Lobe<S: Simd> {
    /// Whether directions from the diffuse lobe can stand in for its own, as `importancesampling
    /// cosine` asks.
    const IS_GLOSSY: bool = false;

    /// A cheap test, which must hold in every lane that has it. A packet where only the diffuse lobe
    /// passes makes no other.
    fn may_be_present(input: &BsdfInput<S>) -> Mask<S>;

    fn new(input: &BsdfInput<S>) -> Self;

    /// Roughly its albedo, which sets how often it is sampled.
    fn weight(&self) -> F32<S>;

    /// The BSDF times the cosine at `wi`, times pi: so a white, matt surface gives that cosine.
    fn eval(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> Vector<S>;

    /// The density with which `sample` chooses `wi`, for each steradian.
    fn pdf(&self, frame: &ShadingFrame<S>, wi: Vector<S>) -> F32<S>;

    /// `choice` and `point` are uniform from 0 to 1. Only `lanes` matter.
    fn sample(
        &self,
        frame: &ShadingFrame<S>,
        lanes: Mask<S>,
        choice: F32<S>,
        point: [F32<S>; 2],
    ) -> LobeSample<S>;
}

impl<S: Simd> LobeSample<S> {
    /// A reflection in one of many directions.
    #[inline(always)]
    pub fn scattered(wi: Vector<S>) -> Self {
        Self {
            wi,
            is_delta: Mask::default(),
            delta_weight: Vector::default(),
            is_transmitted: Mask::default(),
        }
    }
}

impl<S: Simd> BsdfInput<'_, S> {
    /// The lanes where `specular` is the colour of a reflection. Glass has its own.
    #[inline(always)]
    pub fn has_specular(&self) -> Mask<S> {
        let is_clear_gltf =
            self.material.is(Brdf::MetallicRoughness) & self.pbr.transmission.largest().greater(0.0);
        self.is_front & !(self.material.is(Brdf::Glass) | is_clear_gltf)
    }

    #[inline(always)]
    pub fn is_smooth(&self) -> Mask<S> {
        self.pbr.alpha.less(SMOOTH_ALPHA)
    }
}

/// A negative colour reflects nothing.
#[inline(always)]
pub fn positive<S: Simd>(colour: Vector<S>) -> Vector<S> {
    Vector([colour[0].max(0.0), colour[1].max(0.0), colour[2].max(0.0)])
}
