//! The coordinates that tracing works in: pbrt's rendering space.

use super::bounds::Bounds;
use glam::{DAffine3, DVec3, Vec3};

/// A shift and a power-of-two scale that put the shapes near the origin at about unit size, where
/// single precision is at its best and no product overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSpace {
    pub origin: DVec3,
    pub scale: f64,
}

impl RenderSpace {
    #[inline]
    pub fn point(&self, point: DVec3) -> Vec3 {
        ((point - self.origin) * self.scale).as_vec3()
    }

    #[inline]
    pub fn vector(&self, vector: DVec3) -> Vec3 {
        (vector * self.scale).as_vec3()
    }

    pub fn bounds(&self, bounds: Bounds) -> Bounds {
        let [low, high] = [bounds.low, bounds.high].map(|corner| (corner - self.origin) * self.scale);
        Bounds { low, high }
    }

    /// `transform`, and then from the scene's coordinates to these.
    pub fn after(&self, transform: &DAffine3) -> DAffine3 {
        DAffine3::from_mat3_translation(
            transform.matrix3 * self.scale,
            (transform.translation - self.origin) * self.scale,
        )
    }
}
