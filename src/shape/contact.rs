//! Points on surfaces.

use crate::math::{ROUNDING, Vector};
use crate::simd::{F32, Mask, Select, Simd, U32};

/// Eight points on surfaces.
#[derive(Clone, Copy, Default)]
pub struct Contact<S: Simd> {
    pub position: Vector<S>,
    /// The true surface's unit normal, pointing out of its front.
    pub normal: Vector<S>,
    pub shading_normal: Vector<S>,
    /// How far along `normal` a ray must start to be sure of its side.
    pub gap: F32<S>,
    pub facet: Facet<S>,
    pub material: U32<S>,
}

/// How a smoothly shaded triangle differs from the curved surface that it stands for. All zero on
/// any other shape.
#[derive(Clone, Copy, Default)]
pub struct Facet<S: Simd> {
    /// How far along the contact's `normal` that surface lies.
    pub bulge: F32<S>,
    /// The sine of the widest angle between the face's normal and a corner's.
    pub bend: F32<S>,
    /// The length of the longest edge.
    pub size: F32<S>,
}

/// What textures and vertex colours need to know of eight points.
#[derive(Clone, Copy)]
pub struct Coat<S: Simd> {
    pub coordinates: [F32<S>; 2],
    /// How fast the coordinates change with distance along the surface.
    pub density: F32<S>,
    pub tint: Vector<S>,
}

impl<S: Simd> Contact<S> {
    /// `error` is that of the shape's own arithmetic; the position's rounding is added to it.
    #[inline(always)]
    pub fn new(position: Vector<S>, normal: Vector<S>, error: F32<S>, material: F32<S>) -> Self {
        let gap = position.abs().dot(normal.abs()).mul_add(8.0 * ROUNDING, error);
        Self {
            position,
            normal,
            shading_normal: normal,
            gap,
            facet: Facet::default(),
            material: material.to_bits(),
        }
    }

    /// Where a ray that leaves along `direction` must start.
    #[inline(always)]
    pub fn start_towards(&self, direction: Vector<S>) -> Vector<S> {
        self.normal.mul_add(self.gap.times_sign(self.normal.dot(direction)), self.position)
    }

    /// A shading normal can send a reflected ray through the true surface, or keep a refracted one
    /// from crossing it. This mirrors such a ray to the side where it belongs.
    #[inline(always)]
    pub fn keep_side(&self, incoming: Vector<S>, direction: Vector<S>, is_refracted: Mask<S>) -> Vector<S> {
        let crosses = (self.normal.dot(incoming) * self.normal.dot(direction)).greater(0.0);
        ((crosses ^ is_refracted) & self.facet.bend.greater(0.0))
            .select(direction.reflect(self.normal), direction)
    }

    /// The true normal, on the side that the shading normal points to.
    #[inline(always)]
    pub fn upward(&self) -> Vector<S> {
        self.normal * F32::splat(1.0).times_sign(self.normal.dot(self.shading_normal))
    }

    /// Makes the back of the surface its front, in `lanes`.
    #[inline(always)]
    pub fn turn_over(&mut self, lanes: Mask<S>) {
        let sign = lanes.select(F32::splat(-1.0), 1.0.into());
        self.normal *= sign;
        self.shading_normal *= sign;
        self.facet.bulge *= sign;
    }
}

impl<S: Simd> Default for Coat<S> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            coordinates: [F32::default(); 2],
            density: F32::default(),
            tint: Vector([F32::new([1.0; 8]); 3]),
        }
    }
}

impl<S: Simd> Select<S> for Contact<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            position: mask.select(yes.position, no.position),
            normal: mask.select(yes.normal, no.normal),
            shading_normal: mask.select(yes.shading_normal, no.shading_normal),
            gap: mask.select(yes.gap, no.gap),
            facet: Facet {
                bulge: mask.select(yes.facet.bulge, no.facet.bulge),
                bend: mask.select(yes.facet.bend, no.facet.bend),
                size: mask.select(yes.facet.size, no.facet.size),
            },
            material: mask.select(yes.material, no.material),
        }
    }
}

impl<S: Simd> Select<S> for Coat<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        let ([u, v], [other_u, other_v]) = (yes.coordinates, no.coordinates);
        Self {
            coordinates: [mask.select(u, other_u), mask.select(v, other_v)],
            density: mask.select(yes.density, no.density),
            tint: mask.select(yes.tint, no.tint),
        }
    }
}
