//! What every lobe of a BSDF provides.

use super::albedo::AlbedoTable;
use super::layers::Layers;
use super::medium::MediumInterface;
use crate::material::{Finish, MaterialParams, PbrParams};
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
    /// The shading normal before [`ShadingFrame::facing_out`], which a matt surface has no need of.
    pub matt_normal: Vector<S>,
    /// The true surface's normal, on the viewer's side.
    pub upward: Vector<S>,
    pub material: &'a MaterialParams<S>,
    pub pbr: &'a PbrParams<S>,
    /// The lanes that see a side which reflects. From the other, only glass scatters.
    pub is_front: Mask<S>,
    /// What lies on either side, if the world has glass.
    pub interface: Option<&'a MediumInterface<S>>,
    /// If the world has layers.
    pub finish: Option<&'a Finish<S>>,
    pub albedos: Albedos,
}

/// The tables that a world's materials need.
#[derive(Clone, Copy, Default)]
pub struct Albedos {
    pub ggx: Option<&'static AlbedoTable>,
    pub sheen: Option<&'static AlbedoTable>,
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

    fn new(input: &BsdfInput<S>, layers: &Layers<S>) -> Self;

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

impl<S: Simd> ShadingFrame<S> {
    /// With the `untilted` normal wherever a map's would keep all the light inside glass. True bumps
    /// let it out sooner or later, but painted ones can hold it for ever.
    #[inline(always)]
    pub fn letting_out(self, untilted: Vector<S>, eta: F32<S>) -> Self {
        let cosine = self.normal.dot(self.wo).max(0.0);
        let is_trapped = eta.less(1.0) & eta.mul_add(eta, cosine * cosine).at_most(1.0);
        Self {
            normal: is_trapped
                .select(untilted * F32::splat(1.0).times_sign(untilted.dot(self.normal)), self.normal),
            ..self
        }
    }

    /// With the normal turned just enough that it mirrors the view to above the true surface, whose normal is
    /// `upward`. A smooth mesh's or a normal map's may not, and may even face away from the viewer.
    #[inline(always)]
    pub fn facing_out(self, upward: Vector<S>) -> Self {
        let mirrored = (-self.wo).reflect(self.normal);
        let shortfall = (upward.dot(self.wo) * 0.9).min(0.01) - upward.dot(mirrored);
        let halfway = upward.mul_add(1e-4, upward.mul_add(shortfall, mirrored).unit() + self.wo).unit();
        Self { normal: shortfall.greater(0.0).select(halfway, self.normal), ..self }
    }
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
    #[inline(always)]
    pub fn is_layered(&self) -> Mask<S> {
        self.material.is(Brdf::MetallicRoughness)
    }

    /// The lanes that have no inside.
    #[inline(always)]
    pub fn is_thin(&self) -> Mask<S> {
        self.pbr.medium.equals(0)
    }

    #[inline(always)]
    pub fn clearcoat_frame(&self) -> ShadingFrame<S> {
        let Some(finish) = self.finish else { return self.frame };
        let normal = finish.clearcoat_normal
            * F32::splat(1.0).times_sign(finish.clearcoat_normal.dot(self.frame.normal));
        ShadingFrame { normal, wo: self.frame.wo }.facing_out(self.upward)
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
