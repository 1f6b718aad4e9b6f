//! Multiple importance sampling (MIS) between aiming at a light and finding it by a bounce.

use crate::scene::{Integrator, LightSampling, View};
use octaray_core::simd::{F32, Simd};

/// How the two ways of finding a light share the credit.
#[derive(Clone, Copy)]
pub struct Mis {
    pub sampling: LightSampling,
    light_samples: f32,
}

impl Mis {
    pub fn of(view: &View) -> Self {
        let sampling =
            if view.integrator == Integrator::PathTracer { view.light_sampling } else { LightSampling::On };
        Self { sampling, light_samples: view.light_samples as f32 }
    }

    /// The share of a bounce that finds a light, by Veach's power heuristic. A pdf of zero means
    /// that the other way could not have found it.
    #[inline(always)]
    pub fn for_bounce<S: Simd>(self, bounce: F32<S>, light: F32<S>) -> F32<S> {
        let alone = bounce.at_most(0.0) | light.at_most(0.0);
        let ratio = light * self.light_samples / bounce;
        match self.sampling {
            LightSampling::Off => 1.0.into(),
            LightSampling::On => F32::splat(1.0).only(alone),
            LightSampling::Multiple => alone.select(1.0.into(), ratio.mul_add(ratio, 1.0).reciprocal()),
        }
    }

    /// The share of a ray that is aimed at a light.
    #[inline(always)]
    pub fn for_light<S: Simd>(self, bounce: F32<S>, light: F32<S>) -> F32<S> {
        let (alone, ratio) = (light.at_most(0.0), bounce / (light * self.light_samples));
        match self.sampling {
            LightSampling::Off => F32::splat(1.0).only(alone),
            LightSampling::On => 1.0.into(),
            LightSampling::Multiple => alone.select(1.0.into(), ratio.mul_add(ratio, 1.0).reciprocal()),
        }
    }
}
