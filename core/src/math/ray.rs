//! Packets of rays, and what they have hit so far.

use super::vector::Vector;
use crate::each_axis;
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Simd, U32};

/// The rays of a bundle: those of an 8x8 block of pixels.
pub const BUNDLE_RAYS: usize = 64;
/// Its packets, where they are narrowest.
pub const MOST_BUNDLE_PACKETS: usize = BUNDLE_RAYS / ROW_WIDTH;

/// The packets in a bundle. A batch of packets is always some whole bundles.
pub const fn bundle_packets<S: Simd>() -> usize {
    BUNDLE_RAYS / S::LANES
}

/// The `far` of a ray that has no end.
pub const ENDLESS: f32 = 1e30;
/// The `far` of an idle lane, and of a shadow ray once it is blocked.
pub const DEAD: f32 = -1.0;
/// The `primitive` of a ray that has hit nothing.
pub const MISS: u32 = u32::MAX;
/// The `source` of a ray that sees through the backs of single-sided surfaces.
pub const FROM_CAMERA: u32 = MISS - 1;

/// Half the spacing of single-precision numbers near 1: the unit of every error bound here.
pub const UNIT_ROUNDOFF: f32 = f32::EPSILON / 2.0;
/// Distances this close, relative to their size, are the same distance.
pub const TIE: f32 = 4.0 * UNIT_ROUNDOFF;
/// Surfaces this far apart along a ray, relative to its coordinates, may be at one place. It is some
/// hundred times any shape's error, to allow for rays that meet them at a slant.
const CROWDED: f32 = 4096.0 * UNIT_ROUNDOFF;

/// A bit for each ray of a bundle.
pub type BundleBits = u64;

/// The bits of one packet's rays.
#[inline(always)]
pub fn packet_bits<S: Simd>(rays: BundleBits, packet: usize) -> LaneBits {
    (rays >> (packet * S::LANES)) as LaneBits & S::ALL_LANES
}

/// One packet's lanes, in their place among a bundle's rays.
#[inline(always)]
pub fn bundle_bits<S: Simd>(lanes: Mask<S>, packet: usize) -> BundleBits {
    BundleBits::from(lanes.bits()) << (packet * S::LANES)
}

/// What a trace is asked to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// The closest hit: it sets `far`, `primitive` and `order`.
    Nearest,
    /// The same, noting whether [another surface](RayPacket::is_crowded) may be at the same place.
    /// It must come between [`RayPacket::begin_crowding`] and [`RayPacket::end_crowding`].
    NearestOfCrowd,
    /// Any hit: it sets `far` to [`DEAD`].
    Occluded,
}

/// A ray with a unit direction in each lane. A ray covers the distances between 0 and `far`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RayPacket<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    /// The primitive that the ray starts from. If that is flat, the ray cannot hit it again.
    pub source: U32<S>,
    pub far: F32<S>,
    /// `1 / direction`, for box tests. Set by `prepare`, like `shift`.
    pub inverse: Vector<S>,
    /// `-origin / direction`.
    pub shift: Vector<S>,
    /// The lowest byte is an axis that the ray advances along well, and the next two bytes are the
    /// other axes. A ray meets all triangles along the same one.
    pub axes: U32<S>,
    /// The origin's coordinates in the order of `axes`.
    pub permuted_origin: Vector<S>,
    /// The change in the second and third of `axes` for each unit along the first.
    pub shear: [F32<S>; 2],
    pub primitive: U32<S>,
    /// The hit primitive's place in the order of declaration, which settles ties.
    pub order: U32<S>,
    /// The instance that holds the primitive, or [`MISS`].
    pub instance: U32<S>,
    /// Under [`Query::NearestOfCrowd`], `far` stays a little past the hit so that its neighbours are
    /// met too. This is then the hit's own distance, negated if it has any.
    nearest: F32<S>,
}

impl<S: Simd> RayPacket<S> {
    pub fn idle() -> Self {
        Self {
            origin: Vector::default(),
            direction: Vector([F32::new([1.0; ROW_WIDTH]), F32::default(), F32::default()]),
            far: F32::new([DEAD; ROW_WIDTH]),
            source: U32::new([MISS; ROW_WIDTH]),
            inverse: Vector::default(),
            shift: Vector::default(),
            axes: U32::default(),
            permuted_origin: Vector::default(),
            shear: [F32::default(); 2],
            primitive: U32::new([MISS; ROW_WIDTH]),
            order: U32::default(),
            instance: U32::new([MISS; ROW_WIDTH]),
            nearest: F32::default(),
        }
    }

    #[inline(always)]
    pub fn aim(
        &mut self,
        source: U32<S>,
        origin: Vector<S>,
        direction: Vector<S>,
        far: F32<S>,
        live: Mask<S>,
    ) {
        self.source = source;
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

    /// What a ray that leaves each hit has for `source`. A primitive in an instance has no number
    /// that is its alone.
    #[inline(always)]
    pub fn hit_primitive(&self) -> U32<S> {
        self.instance.equals(MISS).select(self.primitive, MISS.into())
    }

    #[inline(always)]
    pub fn forget_hits(&mut self) {
        self.primitive = MISS.into();
        self.order = U32::default();
    }

    #[inline(always)]
    pub fn begin_crowding(&mut self) {
        self.nearest = self.far.abs();
    }

    #[inline(always)]
    pub fn end_crowding(&mut self) {
        self.has_hit().set(&mut self.far, self.nearest.abs());
    }

    /// The lanes whose hit has another surface within the [`crowding_margin`].
    #[inline(always)]
    pub fn is_crowded(&self) -> Mask<S> {
        self.nearest.less(0.0)
    }

    #[inline(always)]
    pub fn unmark_crowded(&mut self, lanes: Mask<S>) {
        self.nearest = lanes.select(self.nearest.abs(), self.nearest);
    }

    #[inline(always)]
    pub fn mark_crowded(&mut self, lanes: Mask<S>) {
        self.nearest = lanes.select(-self.nearest.abs(), self.nearest);
    }

    /// Works out what the box test needs.
    #[inline(always)]
    pub fn prepare(&mut self) {
        self.inverse = inverse_of(self.direction);
        self.shift = -self.origin * self.inverse;
    }

    /// The `shear` of rays that advance well along `axis`.
    #[inline(always)]
    pub fn shear_along(&self, axis: usize) -> [F32<S>; 2] {
        let (axes, step) = (axes_from(axis), self.direction[axis].reciprocal());
        [self.direction[axes[1]] * step, self.direction[axes[2]] * step]
    }

    /// Has the prepared rays in `lanes`, or all of them, meet triangles along `axis`.
    #[inline(always)]
    pub fn permute_along(&mut self, axis: usize, lanes: Option<Mask<S>>) {
        let (axes, step) = (axes_from(axis), self.inverse[axis]);
        self.set_axis(axis, [self.direction[axes[1]] * step, self.direction[axes[2]] * step], lanes);
    }

    #[inline(always)]
    pub fn set_axis(&mut self, axis: usize, shear: [F32<S>; 2], lanes: Option<Mask<S>>) {
        let axes = axes_from(axis);
        let origin = each_axis!(i => self.origin[axes[i]]);
        let Some(lanes) = lanes else {
            (self.axes, self.permuted_origin, self.shear) = (packed_axes(axis).into(), origin, shear);
            return;
        };
        lanes.set(&mut self.axes, packed_axes(axis));
        lanes.set(&mut self.permuted_origin, origin);
        lanes.set(&mut self.shear[0], shear[0]);
        lanes.set(&mut self.shear[1], shear[1]);
    }

    /// Prepares the rays, and has each meet triangles along its own best axis.
    #[inline(always)]
    pub fn prepare_each(&mut self) {
        self.prepare();
        let size = self.direction.abs();
        let along = [size[0].at_least(size[1].max(size[2])), size[1].at_least(size[2])];
        let (direction, step) = (permute(self.direction, along), permute(self.inverse, along)[0]);
        let not_x = along[1].select(U32::splat(packed_axes(1)), packed_axes(2).into());
        self.axes = along[0].select(packed_axes(0).into(), not_x);
        self.permuted_origin = permute(self.origin, along);
        self.shear = [direction[1] * step, direction[2] * step];
    }

    /// The axes of one prepared ray.
    #[inline(always)]
    pub fn axes(&self, lane: usize) -> [usize; 3] {
        // The masks change nothing. They show the compiler how large an index can be.
        let [first, second, third, _] = self.axes[lane].to_le_bytes();
        [usize::from(first & 3), usize::from(second & 3), usize::from(third & 3)]
    }

    /// The lanes where a hit at `distance` is in front, and no further than the present one.
    #[inline(always)]
    pub fn in_range(&self, distance: F32<S>) -> Mask<S> {
        in_range(distance, self.far)
    }

    /// Offers each ray in `hit` a hit that is [`in_range`], and returns the lanes that took it.
    #[inline(always)]
    pub fn record(
        &mut self,
        query: Query,
        hit: Mask<S>,
        distance: F32<S>,
        [primitive, order]: [U32<S>; 2],
    ) -> Mask<S> {
        if query == Query::Occluded {
            hit.set(&mut self.far, DEAD);
            return hit;
        }
        let earlier = order.less(self.order);
        let wins;
        if query == Query::Nearest {
            wins = hit & (distance.less(self.far * (1.0 - TIE)) | earlier);
            wins.set(&mut self.far, distance);
        } else {
            let (present, beyond) = (self.nearest.abs(), distance + crowding_margin(self.origin, distance));
            wins = hit & distance.less(present * earlier.select(F32::splat(1.0 + TIE), (1.0 - TIE).into()));
            wins.set(&mut self.nearest, distance);
            self.far = wins.select(beyond.min(self.far), self.far);
            self.mark_crowded(hit & self.has_hit() & present.less(beyond));
        }
        wins.set(&mut self.primitive, primitive);
        wins.set(&mut self.order, order);
        wins
    }

    /// Offers one ray a hit at any distance, and says whether it took it.
    #[inline(always)]
    pub fn record_lane(&mut self, query: Query, lane: usize, distance: f32, id: HitId) -> bool {
        use std::hint::select_unpredictable as select;
        let far = self.far[lane];
        if query == Query::NearestOfCrowd {
            let hit = Mask::lane(lane) & self.in_range(distance.into());
            return self.record(query, hit, distance.into(), [id.primitive.into(), id.order.into()]).any();
        }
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

#[inline(always)]
pub fn crowding_margin<S: Simd>(origin: Vector<S>, distance: F32<S>) -> F32<S> {
    (origin.abs().largest() + distance + 1.0) * CROWDED
}

/// `1 / direction`, kept finite so that no box test meets zero times infinity.
#[inline(always)]
pub fn inverse_of<S: Simd>(direction: Vector<S>) -> Vector<S> {
    each_axis!(i => direction[i].abs().max(1e-18).times_sign(direction[i]).reciprocal())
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

/// The three axes in cyclic order.
#[inline(always)]
pub const fn axes_from(first: usize) -> [usize; 3] {
    [first, (first + 1) % 3, (first + 2) % 3]
}

#[inline(always)]
const fn packed_axes(first: usize) -> u32 {
    let axes = axes_from(first);
    (axes[0] | axes[1] << 8 | axes[2] << 16) as u32
}

/// Cycles each lane's coordinates to begin with x, else with y, else with z.
#[inline(always)]
fn permute<S: Simd>(vector: Vector<S>, [with_x, with_y]: [Mask<S>; 2]) -> Vector<S> {
    each_axis!(i => with_x.select(vector[i], with_y.select(vector[(i + 1) % 3], vector[(i + 2) % 3])))
}
