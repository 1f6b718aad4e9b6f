//! Packets whose rays share a source: the eye, a light, a direction, or a flat mirror's image of one.
//!
//! Seen from that source each ray is a point, so a packet is a small rectangle with a range of depths,
//! and so is a box or a shape. One register then compares a shape with many packets.
//!
//! **The model.** Depth `z` runs along one axis, from the origin of a *pilot* ray. On each of the other
//! two axes, every ray of the beam keeps to `x(z) = pilot(z) + u spread(z)`, within `error(z)`. The
//! number `u` is the ray's own. `spread` is linear, and is zero at the source, or constant if the rays
//! are parallel. So a point `(x, z)` can be on the ray only if `u = (x - pilot(z) +- error(z)) / spread(z)`.
//!
//! The source is found from two rays, and need not be right: `error` is measured from all of them.

use super::footprint::{Footprint, PacketFootprints};
use crate::bvh::packet_bounds::{BEAM_PACKETS, PacketBits};
use crate::bvh::tree::Scope;
use crate::math::{Query, RayPacket, UNIT_ROUNDOFF, Vector, axes_from, each_axis};
use crate::simd::{F32, ROW_WIDTH, Row, Simd, set_bits};
use glam::{Vec2, Vec3};

/// Covers the rounding in the model and in a shape's own test, relative to the numbers that go into
/// them. The longest chain, from a ray to its `u` and from a corner to the triangle test's plane, has
/// about twenty roundings.
pub const BEAM_MARGIN: f32 = 32.0 * UNIT_ROUNDOFF;
/// The least cosine between a ray and the axis.
const LEAST_ADVANCE: f32 = 0.25;
/// How far a ray may stray from the model, as a share of the distance between the pilot and its partner.
const TOLERANCE: f32 = 1.0 / 32.0;
/// And at most by this angle. More would blur small shapes' outlines.
const MOST_STRAY: f32 = 1.0 / 8192.0;
/// A full packet whose width and height come to more than this many leaves is scattered over them.
const WIDEST: f32 = 16.0;
/// Fewer rays than this do as well in bundles.
const FEWEST_RAYS: usize = 96;

/// `a + b z`.
#[derive(Clone, Copy, Default)]
pub struct Linear(f32, f32);

impl Linear {
    #[inline(always)]
    pub fn at<S: Simd>(self, depth: F32<S>) -> F32<S> {
        depth.mul_add(self.1, self.0)
    }
}

#[derive(Clone, Default)]
pub struct Beam {
    /// The batch's packet that bit 0 stands for.
    pub first: usize,
    /// Its packets that still have a live ray.
    pub live: PacketBits,
    /// The axis of depth, and then the two across it.
    pub axes: [usize; 3],
    /// From a coordinate on that axis.
    depth: Linear,
    pilot: [Linear; 2],
    pub spread: Linear,
    /// Whether `u` is a ray's slope, and not its offset.
    is_diverging: bool,
    /// Of the depth's magnitude.
    pub error: Linear,
    /// Around all the packets.
    low: Vec3,
    high: Vec3,
    /// The largest magnitude of any `u`.
    pub reach: f32,
    pub packets: PacketFootprints,
}

impl Beam {
    /// Takes in those `candidates` that share a source with the first of them, and readies their rays to
    /// meet triangles. Each candidate must have a live ray. Says whether that makes a beam, and which
    /// packets are no use to any.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        packets: &mut [RayPacket<S>],
        candidates: PacketBits,
        Scope { bounds, grain }: Scope,
    ) -> (bool, PacketBits) {
        let Some(tolerance) = self.aim(packets, candidates) else { return (false, 0) };
        let (mut blurred, mut rays) = (0, 0);
        let ([axis, across @ ..], sign) = (self.axes, self.depth.1);
        let last = (sign * bounds[0][axis]).max(sign * bounds[1][axis]) + self.depth.0;
        let (is_diverging, mut whole) = (self.is_diverging, F32::<S::Narrow>::splat(f32::INFINITY));
        let mut rows = [Row([f32::INFINITY; ROW_WIDTH]); BEAM_PACKETS];
        self.live = 0;
        for index in set_bits(candidates) {
            let packet = &mut packets[index];
            let (live, [start, end]) = (packet.live(), self.depths(packet));
            let shear = packet.shear_along(axis);
            let (mut u, mut stray) = ([start; 2], F32::default());
            for side in 0..2 {
                let slope = shear[side] * sign;
                let offset = slope.mul_add(-start, packet.origin[across[side]] - self.pilot[side].0);
                let tilt = slope - self.pilot[side].1;
                let (own, other, factor) =
                    if is_diverging { (tilt, offset, self.spread.0) } else { (offset, tilt, self.spread.1) };
                (u[side], stray) = (own, stray.max(own.mul_add(-factor, other).abs()));
            }
            let fits = (packet.direction[axis] * sign).greater(LEAST_ADVANCE) & stray.at_most(tolerance);
            if (live & !fits).any() {
                if self.live == 0 {
                    return (false, blurred);
                }
                continue;
            }
            let infinity = F32::splat(f32::INFINITY);
            let mut lows = [u[0], u[1], start, -stray, -u[0], -u[1], -end.min(last), -start.abs()];
            for low in &mut lows {
                *low = live.select(*low, infinity);
            }
            let row = F32::smallest_of_each(lows);
            if (row[0] + row[1] + row[4] + row[5]) * self.spread.1.mul_add(row[2], self.spread.0)
                < -WIDEST / S::LANES as f32 * grain * live.count() as f32
            {
                blurred |= 1 << index;
                continue;
            }
            packet.set_axis(axis, shear, None);
            (rows[index], whole) = (row.into(), whole.min(row));
            self.packets.set_source(index, packet);
            (self.live, rays) = (self.live | 1 << index, rays + live.count());
        }
        if rays < FEWEST_RAYS {
            return (false, blurred | self.live);
        }
        (self.low, self.high) = (Vec3::from_slice(whole.lanes()), -Vec3::from_slice(&whole.lanes()[4..]));
        self.reach = self.low.abs().max(self.high.abs()).truncate().max_element();
        let padding = self.reach * BEAM_MARGIN;
        (self.low, self.high) =
            (self.low - Vec2::splat(padding).extend(0.0), self.high + Vec2::splat(padding).extend(0.0));
        self.packets.set::<S::Narrow>(&rows, padding);
        (
            self.bound_errors(
                if is_diverging { Linear(-whole[3], 0.0) } else { Linear(0.0, -whole[3]) },
                -whole[7],
            ),
            blurred,
        )
    }

    /// Finds the source from the first ray and a partner a few packets on. Returns the tolerance for
    /// the other rays, or `None` if the two are one ray.
    #[inline(always)]
    fn aim<S: Simd>(&mut self, packets: &[RayPacket<S>], candidates: PacketBits) -> Option<f32> {
        let first = candidates.trailing_zeros();
        let (pilot, partner) =
            (&packets[first as usize], &packets[(candidates & 0xf << first).ilog2() as usize]);
        let lanes = [pilot.live().bits().trailing_zeros() as usize, partner.live().bits().ilog2() as usize];
        let direction = pilot.direction.lane(lanes[0]);
        self.axes = axes_from(direction.abs().max_position());
        let ([axis, across @ ..], sign) = (self.axes, 1f32.copysign(direction[self.axes[0]]));
        if (pilot.live() & (pilot.direction[axis] * sign).at_most(LEAST_ADVANCE)).any() {
            return None;
        }
        let origin = pilot.origin.lane(lanes[0]);
        let flat = |vector: Vec3| Vec2::new(vector[across[0]], vector[across[1]]);
        let slope_of = |direction: Vec3| flat(direction) * direction[axis].recip() * sign;
        let (other_origin, other_slope) =
            (partner.origin.lane(lanes[1]), slope_of(partner.direction.lane(lanes[1])));
        let (base, slope) = (flat(origin), slope_of(direction));
        let offset = flat(other_origin) - base - other_slope * (other_origin[axis] - origin[axis]) * sign;
        let (tilt, size) = (other_slope - slope, origin.abs().max_element());
        (self.depth, self.pilot) =
            (Linear(-origin[axis] * sign, sign), [0, 1].map(|side| Linear(base[side], slope[side])));
        // `u` is a ray's slope if the source is close behind, where offsets have few digits, and else
        // its offset. The tolerance is for the other of the two.
        let (apart, turned) = (offset.length(), tilt.length());
        self.is_diverging = apart <= turned * size && offset.dot(tilt) >= 0.0;
        let tolerance = if self.is_diverging {
            self.spread = Linear(offset.dot(tilt) / (turned * turned), 1.0);
            (apart * TOLERANCE).min(size * MOST_STRAY) + size * BEAM_MARGIN
        } else {
            self.spread = Linear(1.0, offset.dot(tilt) / (apart * apart));
            (turned * TOLERANCE).min(MOST_STRAY) + BEAM_MARGIN
        };
        (apart + turned > 0.0).then_some(tolerance)
    }

    /// Sets `error` from how far rays `stray` and the furthest that one `starts` from the pilot. Says
    /// whether it is small enough to be of use.
    #[inline(always)]
    fn bound_errors(&mut self, stray: Linear, starts: f32) -> bool {
        // Rounding can put the source just inside the rays' stretch, so it is moved out again.
        let Linear(constant, growth) = self.spread;
        let ends = [self.low.z, self.high.z].map(|depth| growth.mul_add(depth, constant));
        let shortfall = (-ends[0].min(ends[1])).max(0.0);
        self.spread.0 += shortfall;
        let [across, up] = self.pilot;
        let steepest = 1.0 + across.1.abs().max(up.1.abs()) + self.reach * growth.abs();
        let size = across.0.abs().max(up.0.abs()) + self.reach * self.spread.0.abs() + steepest * starts;
        self.error =
            Linear(stray.0 + self.reach * shortfall + size * BEAM_MARGIN, stray.1 + steepest * BEAM_MARGIN);
        shortfall <= TOLERANCE * ends[0].max(ends[1]) && (self.error.0 + self.error.1).is_finite()
    }

    /// Where each ray starts, and a little past where it ends.
    #[inline(always)]
    fn depths<S: Simd>(&self, packet: &RayPacket<S>) -> [F32<S>; 2] {
        let start = self.depth.at(packet.origin[self.axes[0]]);
        let length = packet.far * packet.direction[self.axes[0]].abs();
        [start, (length + start.abs() + self.depth.0.abs()).mul_add(BEAM_MARGIN, start + length)]
    }

    /// Takes note that some packets have hits, which stop or shorten their rays.
    #[inline(always)]
    pub fn note_hits<S: Simd>(&mut self, query: Query, packets: &[RayPacket<S>], changed: PacketBits) {
        for index in set_bits(changed) {
            let packet = &packets[index];
            if query == Query::Occluded {
                self.live &= !(PacketBits::from(!packet.live().any()) << index);
            } else {
                let ends = packet.live().select(-self.depths(packet)[1], f32::INFINITY.into());
                self.packets.set_end(index, -ends.smallest());
            }
        }
    }

    /// Points, given in the order of `axes`, as their offsets from the pilot and then their depths.
    #[inline(always)]
    pub fn see<S: Simd>(&self, points: Vector<S>) -> Vector<S> {
        let depth = self.depth.at(points[0]);
        Vector([points[1] - self.pilot[0].at(depth), points[2] - self.pilot[1].at(depth), depth])
    }

    /// The footprints of boxes whose corners are in the order of `axes`.
    #[inline(always)]
    pub fn footprint_of_box<S: Simd>(&self, [low, high]: [Vector<S>; 2]) -> Footprint<S> {
        let (first, second) = (self.depth.at(low[0]), self.depth.at(high[0]));
        let depths = [first.min(second).max(self.low.z), first.max(second).min(self.high.z)];
        let mut ends = [Footprint { low, high }; 2];
        // A bound is a concave function over a positive linear one, so its extremes are at the ends.
        for (end, depth) in ends.iter_mut().zip(depths) {
            let (scale, error) = (self.spread.at(depth).max(1e-30).reciprocal(), self.error.at(depth.abs()));
            for side in 0..2 {
                let middle = self.pilot[side].at(depth);
                end.low[side] = (low[side + 1] - middle - error) * scale;
                end.high[side] = (high[side + 1] - middle + error) * scale;
            }
        }
        Footprint {
            low: each_axis!(i => if i < 2 { ends[0].low[i].min(ends[1].low[i]) } else { depths[0] }),
            high: each_axis!(i => if i < 2 { ends[0].high[i].max(ends[1].high[i]) } else { depths[1] }),
        }
    }

    /// The footprint of all its rays.
    #[inline(always)]
    pub fn whole<S: Simd>(&self) -> Footprint<S> {
        Footprint { low: self.low.into(), high: self.high.into() }
    }
}
