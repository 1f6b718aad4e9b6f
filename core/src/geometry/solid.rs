//! Exact shapes.

use super::error::InvalidScene;
use crate::math::Bounds;
use crate::require;
use glam::{DAffine3, DMat3, DVec3};

/// A shape at unit size. A transform gives it its place and proportions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Solid {
    /// Radius 1, about the origin.
    Sphere,
    /// z = 0, facing +z. In a combination it is everything behind that.
    Plane,
    /// Radius 1, in that plane. It has no inside.
    Disk,
    /// From -1 to 1 on each axis.
    Box,
    /// Radius 1, from z = -1 to 1, with caps.
    Cylinder,
    /// From a cap of radius 1 at z = -1 to a point at z = 1.
    Cone,
}

impl Solid {
    /// The transform that lays a shape's z axis on `axis`, about `centre`, at this radius.
    pub fn along(centre: DVec3, axis: DVec3, radius: f64) -> Result<DAffine3, InvalidScene> {
        require!(axis.try_normalize().is_some(), "the shape's axis or normal must not be zero");
        // Level floors and upright walls get texture axes that follow the scene's.
        let z = axis.normalize();
        let x = DVec3::Y.cross(z).try_normalize().unwrap_or(DVec3::X);
        let matrix = DMat3::from_cols(x * radius.abs(), z.cross(x) * radius.abs(), axis);
        Ok(DAffine3::from_mat3_translation(matrix, centre))
    }

    /// Empty for a plane, whose true bounds would swamp every other shape's.
    pub(crate) fn bounds(self, transform: &DAffine3) -> Bounds {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let (centre, ring) = (transform.translation, (x * x + y * y).map(f64::sqrt));
        match self {
            Self::Plane => Bounds::EMPTY,
            Self::Sphere => Bounds::around(centre, (x * x + y * y + z * z).map(f64::sqrt)),
            Self::Disk => Bounds::around(centre, ring),
            Self::Box => Bounds::around(centre, x.abs() + y.abs() + z.abs()),
            Self::Cylinder => Bounds::around(centre, ring + z.abs()),
            Self::Cone => Bounds::around(centre - z, ring).union(Bounds::of([centre + z])),
        }
    }
}
