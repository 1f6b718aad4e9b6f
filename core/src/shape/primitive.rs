//! What every kind of primitive provides.

use super::layout::{LeafRows, SoupLayout};
use super::soup::Soup;
use super::surface_hit::{HitAttributes, SurfaceHit};
use crate::bvh::{Beam, Footprint, Frustum};
use crate::math::{RayPacket, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32};
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    Triangle,
    Sphere,
    Ellipsoid,
    Plane,
    Disk,
    Box,
    Cylinder,
    Cone,
    /// A sphere, box or cylinder that dwarfs the scene beside it.
    Vast,
}

impl ShapeKind {
    pub const ALL: [Self; 9] = [
        Self::Triangle,
        Self::Sphere,
        Self::Ellipsoid,
        Self::Plane,
        Self::Disk,
        Self::Box,
        Self::Cylinder,
        Self::Cone,
        Self::Vast,
    ];
    /// A hit names its kind in the bits from here up, and its slot in the soup below [`Self::CUT`].
    pub const SHIFT: u32 = 28;
    /// Marks a hit on a face that a combination has turned inside out.
    pub const CUT: u32 = 1 << 27;

    #[inline(always)]
    pub fn primitive(self, slot: usize) -> u32 {
        (self as u32) << Self::SHIFT | slot as u32
    }

    /// Whether shafts can tell what this primitive hides. Otherwise they go by its box.
    #[inline(always)]
    pub fn is_judged(primitive: u32) -> bool {
        [Self::Triangle as u32, Self::Plane as u32].contains(&(primitive >> Self::SHIFT))
    }
}

/// A ray in each lane, or one ray in all.
#[derive(Clone, Copy)]
pub struct RayLanes<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    pub permuted_origin: Vector<S>,
    pub shear: [F32<S>; 2],
}

impl<S: Simd> RayLanes<S> {
    #[inline(always)]
    pub fn packet(packet: &RayPacket<S>) -> Self {
        let RayPacket { origin, direction, permuted_origin, shear, .. } = *packet;
        Self { origin, direction, permuted_origin, shear }
    }

    #[inline(always)]
    pub fn lane<T: Simd>(packet: &RayPacket<T>, lane: usize) -> Self {
        Self {
            origin: packet.origin.broadcast(lane),
            direction: packet.direction.broadcast(lane),
            permuted_origin: packet.permuted_origin.broadcast(lane),
            shear: [packet.shear[0].broadcast(lane), packet.shear[1].broadcast(lane)],
        }
    }
}

/// The values of a primitive in each lane, or of one primitive in all.
pub trait Values<S: Simd>: Copy {
    fn get(self, index: usize) -> F32<S>;

    #[inline(always)]
    fn vector(self, first: usize) -> Vector<S> {
        each_axis!(axis => self.get(first + axis))
    }
}

impl<S: Simd> Values<S> for LeafRows<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        F32::load(&self.rows[index * self.count..])
    }
}

/// A leaf's primitives, with their rows in the order that suits a ray.
#[derive(Clone, Copy)]
pub struct PermutedRows<'a, P>(LeafRows<'a>, [usize; 3], PhantomData<P>);

impl<'a, P> PermutedRows<'a, P> {
    #[inline(always)]
    pub fn new(rows: LeafRows<'a>, axes: [usize; 3]) -> Self {
        Self(rows, axes, PhantomData)
    }
}

impl<S: Simd, P: Shape> Values<S> for PermutedRows<'_, P> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        // In this form, rows that are permuted together share one multiplication.
        let LeafRows { rows, count } = self.0;
        let (group, member) = P::permute(index, self.1);
        F32::load(&rows[group * count..][member * count..])
    }
}

/// One primitive, in every lane.
#[derive(Clone, Copy)]
pub struct Broadcast<'a>(pub &'a [f32]);

impl<S: Simd> Values<S> for Broadcast<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        F32::splat(self.0[index])
    }
}

impl<S: Simd> Values<S> for &[F32<S>] {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        self[index]
    }
}

/// Bounds on what some primitives hide from a beam's source.
pub struct Outline<S: Simd> {
    pub footprint: Footprint<S>,
    pub edges: Option<[Edge<S>; 3]>,
}

/// A ray at `(u, v)` is inside if `normal . (u, v, 1)` is above `tolerance`, and outside if it is below
/// minus that.
#[derive(Clone, Copy)]
pub struct Edge<S: Simd> {
    pub normal: Vector<S>,
    pub tolerance: F32<S>,
}

/// A hit is found in two parts, each written once for one ray against eight primitives and for
/// a packet against one: a filter on the soup's rows, and distances from its records.
pub trait Shape: SoupLayout {
    const KIND: ShapeKind;
    /// A flat primitive cannot be hit by a ray that leaves it.
    const IS_FLAT: bool = false;

    /// The row that the filters are given at `index`, for rays with these axes, as a sum.
    #[inline(always)]
    fn permute(index: usize, _axes: [usize; 3]) -> (usize, usize) {
        (0, index)
    }

    fn may_hit<S: Simd>(rows: impl Values<S>, rays: &RayLanes<S>) -> Mask<S>;

    /// Where rays that pass `may_hit` go in, and where they come out. One that is not positive
    /// does not happen.
    fn span<S: Simd>(record: impl Values<S>, rays: &RayLanes<S>) -> [F32<S>; 2];

    /// The first of those ahead.
    #[inline(always)]
    fn distance<S: Simd>(record: impl Values<S>, rays: &RayLanes<S>) -> F32<S> {
        let [enter, leave] = Self::span(record, rays);
        enter.greater(0.0).select(enter, leave)
    }

    /// The primitives as a beam's source sees them. `None` if nothing is known beyond their box. Edges
    /// are worth their time only for primitives that may be `large`.
    #[inline(always)]
    fn outline<S: Simd>(_rows: impl Values<S>, _beam: &Beam, _large: bool) -> Option<Outline<S>> {
        None
    }

    /// Which primitives a frustum may touch.
    #[inline(always)]
    fn in_frustum<S: Simd>(_rows: impl Values<S>, _frustum: &Frustum) -> Mask<S> {
        !Mask::default()
    }

    /// What decides whether there are holes at points very near the primitives in `slots`, and their materials.
    #[inline(always)]
    fn coverage_attributes<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: &mut HitAttributes<S>,
    ) -> U32<S> {
        Self::surface_hit(soup, slots, near, Some(attributes)).material
    }

    /// The surfaces of the primitives in `slots`, at points very near them.
    fn surface_hit<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S>;
}
