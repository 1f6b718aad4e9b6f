//! Hits that are being shaded.

use crate::material::{MaterialParams, PbrParams};
use octaray_core::math::Vector;
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, Simd};

/// The hits of one packet.
#[derive(Clone, Copy, Default)]
pub struct ShadingPoints<S: Simd> {
    /// That packet's place in the queue, and among the shadow rays.
    pub packet: usize,
    pub live: Mask<S>,
    pub hit: SurfaceHit<S>,
    /// The light that leaves towards the viewer, so far.
    pub radiance: Vector<S>,
    /// The lanes that take the present light sample.
    pub lit: Mask<S>,
    /// What that sample adds where it is not blocked, and that sample's pdf.
    pub contribution: Vector<S>,
    pub light_pdf: F32<S>,
    pub material: MaterialParams<S>,
    /// Where the ray met the back of the surface, even one that was then turned to face it.
    pub from_behind: Mask<S>,
    pub pbr: PbrParams<S>,
}

impl<S: Simd> ShadingPoints<S> {
    /// The lanes that let some light through.
    #[inline(always)]
    pub fn is_clear(&self) -> Mask<S> {
        self.pbr.transmission.largest().greater(0.0)
    }
}
