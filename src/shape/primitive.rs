//! What every kind of primitive provides.

use super::contact::{Coat, Contact};
use super::soup::Soup;
use crate::bvh::{Frustum, packed_box};
use crate::math::{Bounds, RayPacket, Vector, each_axis};
use crate::simd::{F32, Mask, Row, Simd, U32};
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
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

impl Kind {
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
}

/// Every record begins with the primitive's place in the order of declaration, and its material.
pub const HEADER: usize = 2;
pub const MOST_ROWS: usize = 18;

/// Primitives on their way into a soup: a box and a fixed number of values for each.
#[derive(Default)]
pub struct Lowered {
    pub boxes: Vec<Row>,
    pub values: Vec<f32>,
}

impl Lowered {
    /// Starts a primitive. The caller then appends its values.
    #[inline(always)]
    pub fn begin(&mut self, bounds: Bounds, order: u32, material: u32) {
        self.boxes.push(packed_box(bounds.low.as_vec3(), bounds.high.as_vec3()));
        self.values.extend_from_slice(&[order, material].map(f32::from_bits));
    }
}

/// Eight rays, or one ray eight times.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    pub turned_origin: Vector<S>,
    pub slopes: [F32<S>; 2],
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn packet(packet: &RayPacket<S>) -> Self {
        let RayPacket { origin, direction, turned_origin, slopes, .. } = *packet;
        Self { origin, direction, turned_origin, slopes }
    }

    #[inline(always)]
    pub fn lane(packet: &RayPacket<S>, lane: usize) -> Self {
        Self {
            origin: packet.origin.broadcast(lane),
            direction: packet.direction.broadcast(lane),
            turned_origin: packet.turned_origin.broadcast(lane),
            slopes: [packet.slopes[0].broadcast(lane), packet.slopes[1].broadcast(lane)],
        }
    }
}

/// The values of eight primitives, or of one primitive eight times.
pub trait Values<S: Simd>: Copy {
    fn get(self, index: usize) -> F32<S>;

    #[inline(always)]
    fn vector(self, first: usize) -> Vector<S> {
        each_axis!(axis => self.get(first + axis))
    }
}

/// A leaf's primitives, side by side. Lanes past the leaf's end hold other numbers.
#[derive(Clone, Copy)]
pub struct Across<'a> {
    pub rows: &'a [f32],
    pub count: usize,
}

impl<S: Simd> Values<S> for Across<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        F32::load(&self.rows[index * self.count..])
    }
}

/// A leaf's primitives, with their rows in the order that suits a ray.
#[derive(Clone, Copy)]
pub struct Turned<'a, P>(Across<'a>, [usize; 3], PhantomData<P>);

impl<'a, P> Turned<'a, P> {
    #[inline(always)]
    pub fn new(rows: Across<'a>, axes: [usize; 3]) -> Self {
        Self(rows, axes, PhantomData)
    }
}

impl<S: Simd, P: Primitive> Values<S> for Turned<'_, P> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        // In this form, rows that are turned together share one multiplication.
        let Across { rows, count } = self.0;
        let (group, member) = P::turn(index, self.1);
        F32::load(&rows[group * count..][member * count..])
    }
}

/// One primitive, in every lane.
#[derive(Clone, Copy)]
pub struct One<'a>(pub &'a [f32]);

impl<S: Simd> Values<S> for One<'_> {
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

/// How a soup stores its members.
pub trait Layout: Copy {
    /// Where the filter's values begin among those lowered after the header, and their number.
    const FIRST_ROW: usize = 0;
    const ROWS: usize;
    /// How many values after the header `span` reads.
    const RECORD: usize = Self::ROWS;
}

/// A hit is found in two parts, each written once for one ray against eight primitives and for
/// eight rays against one: a filter on the soup's rows, and distances from its records.
pub trait Primitive: Layout {
    const KIND: Kind;
    /// A flat primitive cannot be hit by a ray that leaves it.
    const IS_FLAT: bool = false;

    /// The row that the filters are given at `index`, for rays with these axes, as a sum.
    #[inline(always)]
    fn turn(index: usize, _axes: [usize; 3]) -> (usize, usize) {
        (0, index)
    }

    fn may_hit<S: Simd>(rows: impl Values<S>, rays: &Rays<S>) -> Mask<S>;

    /// Where rays that pass `may_hit` go in, and where they come out. One that is not positive
    /// does not happen.
    fn span<S: Simd>(record: impl Values<S>, rays: &Rays<S>) -> [F32<S>; 2];

    /// The first of those ahead.
    #[inline(always)]
    fn distance<S: Simd>(record: impl Values<S>, rays: &Rays<S>) -> F32<S> {
        let [enter, leave] = Self::span(record, rays);
        enter.greater(0.0).select(enter, leave)
    }

    /// Which primitives a frustum may touch.
    #[inline(always)]
    fn in_frustum<S: Simd>(_rows: impl Values<S>, _frustum: &Frustum) -> Mask<S> {
        !Mask::default()
    }

    /// The surfaces of the primitives in `slots`, at points very near them.
    fn contact<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        coat: Option<&mut Coat<S>>,
    ) -> Contact<S>;
}
