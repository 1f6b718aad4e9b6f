//! Hits that are being shaded.

use crate::material::{Finish, MaterialParams, PbrParams};
use glam::Vec4;
use octaray_core::math::Vector;
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{Mask, Simd};

/// The hits of one packet.
#[derive(Clone, Copy, Default)]
pub struct ShadingPoints<S: Simd> {
    /// That packet's place in the queue.
    pub packet: usize,
    pub live: Mask<S>,
    pub hit: SurfaceHit<S>,
    /// The light that leaves towards the viewer, so far.
    pub radiance: Vector<S>,
    pub material: MaterialParams<S>,
    /// Its number, if every lane has the table's record unchanged. The next tile's is often the same.
    pub only_material: Option<u32>,
    /// Where the ray met the back of the surface, even one that was then turned to face it.
    pub from_behind: Mask<S>,
    pub pbr: PbrParams<S>,
    pub finish: Finish<S>,
}

impl<S: Simd> ShadingPoints<S> {
    /// The lanes that face a light's position and 1, or its direction and 0.
    #[inline(always)]
    pub fn faces(&self, source: Vec4) -> Mask<S> {
        self.hit.shading_normal.dot(self.hit.position.mul_add(-source.w, source.truncate())).greater(0.0)
    }

    /// The lanes that let some light through.
    #[inline(always)]
    pub fn is_clear(&self) -> Mask<S> {
        self.pbr.clearness.greater(0.0)
    }
}
