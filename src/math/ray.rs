//! Packets of rays, and what they have hit so far.

use super::vector::{Vector, each_axis};
use crate::simd::{F32, LANES, Mask, Simd, U32};

/// Packets in a bundle: the rays of an 8x8 block of pixels.
pub const BUNDLE_PACKETS: usize = 8;
pub const BUNDLE_RAYS: usize = BUNDLE_PACKETS * LANES;

/// The `far` of a ray that has no end.
pub const ENDLESS: f32 = 1e30;
/// The `far` of an idle lane, and of a shadow ray once it is blocked.
pub const DEAD: f32 = -1.0;
/// The `primitive` of a ray that has hit nothing.
pub const MISS: u32 = u32::MAX;

/// Half the spacing of single-precision numbers near 1: the unit of every error bound here.
pub const ROUNDING: f32 = f32::EPSILON / 2.0;
/// Distances this close, relative to their size, are the same distance.
const TIE: f32 = 4.0 * ROUNDING;

pub type Bundle<S> = [RayPacket<S>; BUNDLE_PACKETS];

/// What a trace is asked to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// The closest hit: it sets `far`, `primitive` and `order`.
    Nearest,
    /// Any hit: it sets `far` to [`DEAD`].
    Occluded,
}

/// Eight rays with unit directions. A ray covers the distances between 0 and `far`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RayPacket<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    pub far: F32<S>,
    /// `1 / direction`, for box tests. Set by `prepare`, like the next three.
    pub inverse: Vector<S>,
    /// `-origin / direction`.
    pub shift: Vector<S>,
    /// An axis that the ray advances along well. A ray meets all triangles along the same one.
    pub axis: U32<S>,
    /// The change in the two axes after `axis` for each unit along it.
    pub slopes: [F32<S>; 2],
    pub primitive: U32<S>,
    /// The hit primitive's place in the order of declaration, which settles ties.
    pub order: U32<S>,
}

impl<S: Simd> RayPacket<S> {
    pub fn idle() -> Self {
        Self {
            origin: Vector::default(),
            direction: Vector([F32::new([1.0; LANES]), F32::default(), F32::default()]),
            far: F32::new([DEAD; LANES]),
            inverse: Vector::default(),
            shift: Vector::default(),
            axis: U32::default(),
            slopes: [F32::default(); 2],
            primitive: U32::new([MISS; LANES]),
            order: U32::default(),
        }
    }

    #[inline(always)]
    pub fn aim(&mut self, origin: Vector<S>, direction: Vector<S>, far: F32<S>, live: Mask<S>) {
        self.origin = origin;
        self.direction = direction;
        self.far = live.select(far, DEAD.into());
    }

    #[inline(always)]
    pub fn live(&self) -> Mask<S> {
        self.far.greater(0.0)
    }

    #[inline(always)]
    pub fn has_hit(&self) -> Mask<S> {
        !self.primitive.equals(MISS)
    }

    #[inline(always)]
    pub fn forget_hits(&mut self) {
        self.primitive = MISS.into();
        self.order = U32::default();
    }

    /// Works out what the box and triangle tests need, along `axis` or each ray's own best axis.
    #[inline(always)]
    pub fn prepare(&mut self, axis: Option<usize>) {
        let (direction, size) = (self.direction, self.direction.abs());
        // A finite inverse keeps 0 x infinity out of the box test.
        let inverse = each_axis!(i => size[i].max(1e-18).times_sign(direction[i]).reciprocal());
        self.inverse = inverse;
        self.shift = -self.origin * inverse;
        if let Some(axis) = axis {
            self.axis = (axis as u32).into();
            for (slope, other) in self.slopes.iter_mut().zip(other_axes(axis)) {
                *slope = self.direction[other] * self.inverse[axis];
            }
            return;
        }
        let along_x = size[0].at_least(size[1].max(size[2]));
        let along_y = size[1].at_least(size[2]);
        self.axis = U32::splat(2).only(!along_x);
        (along_y & !along_x).set(&mut self.axis, 1);
        let step = along_x.select(inverse[0], along_y.select(inverse[1], inverse[2]));
        let [x, y, z] = direction.0;
        self.slopes[0] = along_x.select(y, along_y.select(z, x)) * step;
        self.slopes[1] = along_x.select(z, along_y.select(x, y)) * step;
    }

    /// The lanes where a hit at `distance` is in front, and no further than the present one.
    #[inline(always)]
    pub fn in_range(&self, distance: F32<S>) -> Mask<S> {
        in_range(distance, self.far)
    }

    /// Offers each ray in `hit` a hit that is [`in_range`], and returns the lanes that took it.
    #[inline(always)]
    pub fn record(&mut self, query: Query, hit: Mask<S>, distance: F32<S>, id: HitId) -> Mask<S> {
        if query == Query::Occluded {
            hit.set(&mut self.far, DEAD);
            return hit;
        }
        let earlier = U32::splat(id.order).less(self.order);
        let wins = hit & (distance.less(self.far * (1.0 - TIE)) | earlier);
        wins.set(&mut self.far, distance);
        wins.set(&mut self.primitive, id.primitive);
        wins.set(&mut self.order, id.order);
        wins
    }

    /// Offers one ray a hit at any distance, and says whether it took it.
    #[inline(always)]
    pub fn record_lane(&mut self, query: Query, lane: usize, distance: f32, id: HitId) -> bool {
        use std::hint::select_unpredictable as select;
        let far = self.far[lane];
        let earlier = query == Query::Nearest && id.order < self.order[lane];
        let wins = (distance > 0.0) & (distance < far * select(earlier, 1.0 + TIE, 1.0 - TIE));
        let distance = if query == Query::Occluded { DEAD } else { distance };
        // As integers, because floats would be chosen with a branch.
        self.far[lane] = f32::from_bits(select(wins, distance.to_bits(), far.to_bits()));
        if query == Query::Nearest {
            self.primitive[lane] = select(wins, id.primitive, self.primitive[lane]);
            self.order[lane] = select(wins, id.order, self.order[lane]);
        }
        wins
    }
}

/// The lanes where `distance` is in front, and no further than `far`.
#[inline(always)]
pub fn in_range<S: Simd>(distance: F32<S>, far: F32<S>) -> Mask<S> {
    distance.greater(0.0) & distance.less(far * (1.0 + TIE))
}

/// What a ray remembers of a primitive.
#[derive(Clone, Copy)]
pub struct HitId {
    pub primitive: u32,
    pub order: u32,
}

/// The two axes that follow `axis` in cyclic order.
#[inline(always)]
pub fn other_axes(axis: usize) -> [usize; 2] {
    // Two bits for each answer: a lookup that needs neither memory nor a branch.
    [(0b00_10_01 >> (2 * axis)) & 3, (0b01_00_10 >> (2 * axis)) & 3]
}
