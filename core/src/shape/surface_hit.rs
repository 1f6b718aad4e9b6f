//! Points on surfaces.

use crate::math::{UNIT_ROUNDOFF, Vector};
use crate::simd::{F32, Mask, Select, Simd, U32};
use glam::Vec3;

/// A point on a surface in each lane.
#[derive(Clone, Copy, Default)]
pub struct SurfaceHit<S: Simd> {
    pub position: Vector<S>,
    /// The true surface's unit normal, pointing out of its front.
    pub normal: Vector<S>,
    pub shading_normal: Vector<S>,
    /// How far along `normal` a ray must start to be sure of its side.
    pub error_bound: F32<S>,
    pub curvature: Curvature<S>,
    pub material: U32<S>,
}

/// How a smoothly shaded triangle differs from the curved surface that it stands for. All zero on
/// any other shape.
#[derive(Clone, Copy, Default)]
pub struct Curvature<S: Simd> {
    /// How far along the hit's `normal` that surface lies.
    pub bulge: F32<S>,
    /// The sine of the widest angle between the face's normal and a corner's.
    pub bend: F32<S>,
    /// The length of the longest edge.
    pub size: F32<S>,
}

/// Texture coordinates.
#[derive(Clone, Copy, Default)]
pub struct Uv<S: Simd> {
    pub u: F32<S>,
    pub v: F32<S>,
    /// How fast they change with distance along the surface, which picks a MIP level.
    pub scale: F32<S>,
}

/// What textures and vertex colours need to know of a packet's hits.
#[derive(Clone, Copy)]
pub struct HitAttributes<S: Simd> {
    /// By UV set. A shape with only one has it in both.
    pub uvs: [Uv<S>; 2],
    pub colour: Vector<S>,
    pub opacity: F32<S>,
    /// The ways in which u and v grow, of any length. Zero if that is not known.
    pub tangents: [Vector<S>; 2],
}

impl<S: Simd> SurfaceHit<S> {
    /// `error` is that of the shape's own arithmetic; the position's rounding is added to it.
    #[inline(always)]
    pub fn new(position: Vector<S>, normal: Vector<S>, error: F32<S>, material: F32<S>) -> Self {
        let error_bound = position.abs().dot(normal.abs()).mul_add(8.0 * UNIT_ROUNDOFF, error);
        Self {
            position,
            normal,
            shading_normal: normal,
            error_bound,
            curvature: Curvature::default(),
            material: material.to_bits(),
        }
    }

    /// Where a ray that leaves along `direction` must start.
    #[inline(always)]
    pub fn spawn_origin(&self, direction: Vector<S>) -> Vector<S> {
        self.normal.mul_add(self.error_bound.times_sign(self.normal.dot(direction)), self.position)
    }

    /// A shading normal can send a reflected ray through the true surface, or keep a refracted one
    /// from crossing it. This mirrors such a ray to the side where it belongs.
    #[inline(always)]
    pub fn keep_side(&self, incoming: Vector<S>, direction: Vector<S>, is_refracted: Mask<S>) -> Vector<S> {
        let crosses = (self.normal.dot(incoming) * self.normal.dot(direction)).greater(0.0);
        ((crosses ^ is_refracted) & self.curvature.bend.greater(0.0))
            .select(direction.reflect(self.normal), direction)
    }

    /// The true normal, on the side that the shading normal points to.
    #[inline(always)]
    pub fn upward(&self) -> Vector<S> {
        self.normal * F32::splat(1.0).times_sign(self.normal.dot(self.shading_normal))
    }

    /// Makes the back of the surface its front, in `lanes`.
    #[inline(always)]
    pub fn flip(&mut self, lanes: Mask<S>) {
        let sign = lanes.select(F32::splat(-1.0), 1.0.into());
        self.normal *= sign;
        self.shading_normal *= sign;
        self.curvature.bulge *= sign;
    }
}

impl<S: Simd> Default for HitAttributes<S> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            uvs: [Uv::default(); 2],
            colour: Vec3::ONE.into(),
            opacity: 1.0.into(),
            tangents: [Vector::default(); 2],
        }
    }
}

impl<S: Simd> Select<S> for SurfaceHit<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            position: mask.select(yes.position, no.position),
            normal: mask.select(yes.normal, no.normal),
            shading_normal: mask.select(yes.shading_normal, no.shading_normal),
            error_bound: mask.select(yes.error_bound, no.error_bound),
            curvature: Curvature {
                bulge: mask.select(yes.curvature.bulge, no.curvature.bulge),
                bend: mask.select(yes.curvature.bend, no.curvature.bend),
                size: mask.select(yes.curvature.size, no.curvature.size),
            },
            material: mask.select(yes.material, no.material),
        }
    }
}

impl<S: Simd> Select<S> for Uv<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self {
            u: mask.select(yes.u, no.u),
            v: mask.select(yes.v, no.v),
            scale: mask.select(yes.scale, no.scale),
        }
    }
}

impl<S: Simd> Select<S> for HitAttributes<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        let uvs = [mask.select(yes.uvs[0], no.uvs[0]), mask.select(yes.uvs[1], no.uvs[1])];
        let tangents =
            [mask.select(yes.tangents[0], no.tangents[0]), mask.select(yes.tangents[1], no.tangents[1])];
        Self {
            uvs,
            colour: mask.select(yes.colour, no.colour),
            opacity: mask.select(yes.opacity, no.opacity),
            tangents,
        }
    }
}
