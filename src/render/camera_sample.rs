//! Points on the film, and their rays.

use crate::film::SampleIds;
use crate::integrator::{PathState, Wavefront};
use crate::sampling::Sampler;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd, U32};

/// One sample of each pixel of a block.
#[derive(Clone, Copy, Default)]
pub struct CameraSample<S: Simd> {
    /// On the film, in pixels.
    pub point: [F32<S>; 2],
    pub live: Mask<S>,
    pub key: U32<S>,
    pub block: usize,
    pub index: u32,
}

impl<S: Simd> CameraSample<S> {
    /// The rays through the points, moved by `offset`.
    #[inline(always)]
    pub fn rays(&self, wavefront: &Wavefront<S>, offset: [f32; 2]) -> (Vector<S>, Vector<S>) {
        let sampler = Sampler { key: self.key, index: self.index.into(), even: wavefront.spreads_evenly() };
        wavefront.camera.rays([self.point[0] + offset[0], self.point[1] + offset[1]], sampler)
    }

    #[inline(always)]
    pub fn paths(&self) -> PathState<S> {
        PathState::start(SampleIds::new(self.block, self.index), self.key)
    }
}
