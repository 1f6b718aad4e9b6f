//! What every kind of primitive provides.

use super::soup::Soup;
use crate::bvh::{Frustum, packed_box};
use crate::math::{Bounds, ROUNDING, RayPacket, Vector, each_axis, other_axes};
use crate::simd::{F32, Mask, Row, Select, Simd, U32};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Triangle,
    Sphere,
    Ellipsoid,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Triangle, Self::Sphere, Self::Ellipsoid];
    /// A hit names its kind in the bits from here up, and its slot in the soup below.
    pub const SHIFT: u32 = 28;
}

/// Every record begins with the primitive's place in the order of declaration, and its material.
pub const HEADER: usize = 2;

/// Primitives on their way into a soup: a box and a fixed number of values for each.
#[derive(Default)]
pub struct Lowered {
    pub boxes: Vec<Row>,
    pub values: Vec<f32>,
}

impl Lowered {
    /// Starts a primitive. The caller then appends its values.
    #[inline]
    pub fn begin(&mut self, bounds: Bounds, order: u32, material: u32) {
        self.boxes.push(packed_box(bounds.low.as_vec3(), bounds.high.as_vec3()));
        self.values.extend_from_slice(&[order, material].map(f32::from_bits));
    }
}

/// Eight points on surfaces.
#[derive(Clone, Copy)]
pub struct Contact<S: Simd> {
    pub position: Vector<S>,
    /// The true surface's unit normal, pointing out of its front.
    pub normal: Vector<S>,
    pub shading_normal: Vector<S>,
    /// How far along `normal` a ray must start to be sure of its side.
    pub gap: F32<S>,
    pub material: U32<S>,
}

impl<S: Simd> Contact<S> {
    /// `error` is that of the shape's own arithmetic; the position's rounding is added to it.
    #[inline(always)]
    pub fn new(position: Vector<S>, normal: Vector<S>, error: F32<S>, material: F32<S>) -> Self {
        let gap = position.abs().dot(normal.abs()).mul_add(8.0 * ROUNDING, error);
        Self { position, normal, shading_normal: normal, gap, material: material.to_bits() }
    }

    /// Where a ray that leaves along `direction` must start.
    #[inline(always)]
    pub fn start_towards(&self, direction: Vector<S>) -> Vector<S> {
        self.normal.mul_add(self.gap.times_sign(self.normal.dot(direction)), self.position)
    }
}

impl<S: Simd> Default for Contact<S> {
    #[inline(always)]
    fn default() -> Self {
        Self::new(Vector::default(), Vector::default(), F32::default(), F32::default())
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
            material: mask.select(yes.material, no.material),
        }
    }
}

/// Eight rays, or one ray eight times.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    pub far: F32<S>,
    /// The axis that the rays advance along, then the other two.
    pub axes: [usize; 3],
    /// The origin, in the order of `axes`.
    pub turned_origin: Vector<S>,
    pub slopes: [F32<S>; 2],
}

impl<S: Simd> Rays<S> {
    /// `axes` is right only if the packet's rays share one.
    #[inline(always)]
    pub fn packet(packet: &RayPacket<S>, axes: [usize; 3]) -> Self {
        let RayPacket { origin, direction, far, slopes, .. } = *packet;
        let turned_origin = each_axis!(i => packet.origin[axes[i]]);
        Self { origin, direction, far, axes, turned_origin, slopes }
    }

    #[inline(always)]
    pub fn lane(packet: &RayPacket<S>, lane: usize) -> Self {
        let axes = axes(packet.axis[lane]);
        Self {
            origin: packet.origin.broadcast(lane),
            direction: packet.direction.broadcast(lane),
            far: packet.far.broadcast(lane),
            axes,
            turned_origin: each_axis!(i => packet.origin[axes[i]].broadcast(lane)),
            slopes: [packet.slopes[0].broadcast(lane), packet.slopes[1].broadcast(lane)],
        }
    }
}

#[inline(always)]
pub fn axes(first: u32) -> [usize; 3] {
    let first = (first as usize).min(2);
    let [second, third] = other_axes(first);
    [first, second, third]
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

/// One primitive, whose values are `stride` apart.
#[derive(Clone, Copy)]
pub struct One<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

impl<S: Simd> Values<S> for One<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        F32::splat(self.values[index * self.stride])
    }
}

impl<S: Simd> Values<S> for &[F32<S>] {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        self[index]
    }
}

/// A hit is found in two parts, each written once for one ray against eight primitives and for
/// eight rays against one: a filter on the soup's rows, and a distance from its records.
pub trait Primitive {
    const KIND: Kind;
    /// Where the filter's values begin among those lowered after the header, and their number.
    const FIRST_ROW: usize = 0;
    const ROWS: usize;
    /// How many values after the header `distance` reads.
    const RECORD: usize = Self::ROWS;
    /// Whether `distance` rejects a packet sooner than `may_hit` does.
    const DISTANCE_FIRST: bool = false;

    fn may_hit<S: Simd>(rows: impl Values<S>, rays: &Rays<S>) -> Mask<S>;

    /// The first crossing ahead of rays that pass `may_hit`. Not positive if there is none.
    fn distance<S: Simd>(record: impl Values<S>, rays: &Rays<S>) -> F32<S>;

    /// Which primitives a frustum may touch.
    #[inline(always)]
    fn in_frustum<S: Simd>(_rows: impl Values<S>, _frustum: &Frustum) -> Mask<S> {
        !Mask::default()
    }

    fn contact<S: Simd>(soup: &Soup, slots: U32<S>, near: Vector<S>) -> Contact<S>;
}
