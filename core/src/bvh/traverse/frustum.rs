//! A four-sided volume around a bundle (after Reshetov, "Faster ray packets", 2007).
//!
//! It joins the rectangles that the rays cross at the two ends of their stretch along one axis, so
//! it fits rays that share an origin, a target or a direction, and rays that nearly do.
//!
//! **Why it holds every ray.** Measure depth `z` along the axis, from 0 to `length`. A ray's
//! coordinate across it is linear in depth: `x(z) = (1 - s) x(0) + s x(length)`, with
//! `s = z / length`. Both weights are positive, so the same blend of the least `x(0)` and the least
//! `x(length)` of all the rays is below each of them. That line is a low side, `base + slope z`, and
//! the greatest values give a high one.
//!
//! **Against a box.** The frustum touches a box at a depth between the box's two faces on the axis,
//! where each low side is below the box's high face and each high side above its low one. Each of
//! those four conditions is linear, so it holds on one side of the depth `(face - base) / slope`:
//! after it if the side spreads outwards, and before it otherwise. As in a slab test, the frustum
//! enters at the latest start and leaves at the earliest end.
//!
//! **Against a primitive.** A shear that makes the middle ray the depth axis leaves a rectangle
//! about the origin at each depth. It is widest at one end of the primitive's depths, and a primitive
//! whose outline misses that rectangle is missed by every ray.

use crate::bvh::tree::BvhNode;
use crate::math::{
    BundleBits, MOST_BUNDLE_PACKETS, RayPacket, UNIT_ROUNDOFF, Vector, axes_from, packet_bits,
};
use crate::simd::{F32, Mask, Simd, U32};
use glam::Vec3;

/// Covers the rounding in a side, relative to the coordinates that went into it. A corner is
/// `origin + shear * depth`, twice over, and the shear itself has two roundings. A group's rays are
/// within 76.3 degrees of their axis (54.7, and 21.6 from the first), so a shear is below 4.2. That
/// makes two steps of up to four roundings each, times 4.2 where a depth's error is one of them.
const MARGIN: f32 = 32.0 * UNIT_ROUNDOFF;

/// Depth is `sign * p[axis] - start`. Side `i` lies at `base[i] + slope[i] * depth`; the sides are
/// the low ones on the two `across` axes, then the high ones.
pub struct Frustum {
    axis: usize,
    across: [usize; 2],
    sign: f32,
    start: f32,
    length: f32,
    base: [f32; 4],
    slope: [f32; 4],
    inverse_slope: [f32; 4],
    /// Infinity for a side that gives the depth where a box is entered, else minus infinity.
    entering: [f32; 4],
}

/// A row of points as the frustum's middle ray sees them.
#[derive(Clone, Copy)]
pub struct ShearedPoints<S: Simd> {
    pub across: [F32<S>; 2],
    pub depth: F32<S>,
}

impl Frustum {
    /// Bounds some of a bundle's rays, inside `bounds`. They must be permuted along `axis`, and all
    /// advance along it in the direction of `sign`.
    #[inline(always)]
    pub fn around<S: Simd>(
        bundle: &[RayPacket<S>],
        rays: BundleBits,
        axis: usize,
        sign: f32,
        bounds: [Vec3; 2],
    ) -> Self {
        let [_, across @ ..] = axes_from(axis);
        let infinity = F32::<S>::splat(f32::INFINITY);
        let (mut first, mut latest_start, mut latest_end) = (infinity, -infinity, -infinity);
        let mut starts = [infinity; MOST_BUNDLE_PACKETS];
        for (index, packet) in bundle.iter().enumerate() {
            starts[index] = packet.permuted_origin[0].or_nan(Mask::from_bits(packet_bits::<S>(rays, index)));
            let from = starts[index] * sign;
            first = from.min(first);
            latest_start = from.max(latest_start);
            latest_end = packet.far.mul_add(packet.direction[axis].abs(), from).max(latest_end);
        }
        let (start, latest_start) = (first.smallest(), -(-latest_start).smallest());
        let last = (sign * bounds[0][axis]).max(sign * bounds[1][axis]);
        let end = (-(-latest_end).smallest()).min(last);
        let reach = start.abs().max(latest_start.abs());
        let length = ((end - start).max(0.0) + MARGIN * (reach + end.abs())).max(1e-18);

        let (mut low, mut high) = ([infinity; 4], [-infinity; 4]);
        for (packet, from) in bundle.iter().zip(starts) {
            let back = F32::splat(start * sign) - from;
            for side in 0..2 {
                let near = packet.shear[side].mul_add(back, packet.permuted_origin[side + 1]);
                let far = packet.shear[side].mul_add(length * sign, near);
                (low[side], high[side]) = (near.min(low[side]), near.max(high[side]));
                (low[side + 2], high[side + 2]) = (far.min(low[side + 2]), far.max(high[side + 2]));
            }
        }
        let corners = [low[0], low[1], -high[0], -high[1], low[2], low[3], -high[2], -high[3]];
        let outwards = F32::new([1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0]);
        let near_half = U32::lane_numbers() & 3;
        let corners = F32::smallest_of_each(corners);
        let infinity = F32::<S::Narrow>::splat(f32::INFINITY);
        let size = corners.abs().max(corners.abs().exchange(2));
        let size = size + size.permute(near_half) + F32::splat(length).only(Mask::from_bits(0xf0));
        let corners = (size + reach).mul_add(-MARGIN, corners) * outwards;
        let slope = (corners.exchange(4) - corners) / length;
        let inverse_slope = slope.abs().max(1e-18).times_sign(slope).reciprocal();
        let entering = infinity.times_sign(-inverse_slope * outwards);
        Self {
            axis,
            across,
            sign,
            start,
            length,
            base: low_half(corners),
            slope: low_half(slope),
            inverse_slope: low_half(inverse_slope),
            entering: low_half(entering),
        }
    }

    /// The depth at which the frustum enters each of a node's boxes, and whether it does.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, node: &BvhNode) -> (F32<S>, Mask<S>) {
        let first = self.depth(node.low[self.axis].into());
        let second = self.depth(node.high[self.axis].into());
        let mut entry = first.min(second).max(0.0);
        let mut exit = first.max(second).min(self.length);
        for side in 0..4 {
            // A low side must stay below the box's high face, and the other way round.
            let faces = if side < 2 { &node.high } else { &node.low };
            let face = F32::from(faces[self.across[side % 2]]);
            let depth = (face - self.base[side]) * self.inverse_slope[side];
            entry = entry.max(depth.min(self.entering[side]));
            exit = exit.min(depth.max(self.entering[side]));
        }
        (entry, entry.at_most(exit * (1.0 + MARGIN)))
    }

    #[inline(always)]
    pub fn axes(&self) -> [usize; 3] {
        [self.axis % 4, self.across[0] % 4, self.across[1] % 4]
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, along: F32<S>) -> F32<S> {
        along.mul_add(self.sign, -self.start)
    }

    /// Shears eight points, given in the order of the rays' axes, so that the middle ray becomes the depth axis.
    #[inline(always)]
    pub fn see<S: Simd>(&self, points: Vector<S>) -> ShearedPoints<S> {
        let depth = self.depth(points[0]);
        let mut across = [depth; 2];
        for side in 0..2 {
            let slope = (self.slope[side] + self.slope[side + 2]) * -0.5;
            let base = (self.base[side] + self.base[side + 2]) * 0.5;
            across[side] = depth.mul_add(slope, points[side + 1] - base);
        }
        ShearedPoints { across, depth }
    }

    /// How far the sides get from the middle ray between two depths, and whether the frustum
    /// reaches those depths at all. `size` bounds the sheared coordinates, depths included.
    #[inline(always)]
    pub fn half_widths<S: Simd>(&self, [near, far]: [F32<S>; 2], size: F32<S>) -> ([F32<S>; 2], Mask<S>) {
        let margin = size * MARGIN;
        let (near, far) = (near.max(0.0), far.min(self.length));
        let mut widths = [margin; 2];
        for (side, width) in widths.iter_mut().enumerate() {
            let growth = (self.slope[side + 2] - self.slope[side]) * 0.5;
            let depth = if growth > 0.0 { far } else { near };
            *width += depth.mul_add(growth, (self.base[side + 2] - self.base[side]) * 0.5);
        }
        (widths, near.at_most(far + margin))
    }

    /// How far a ball of radius 1 reaches from its centre on each axis, once sheared.
    #[inline(always)]
    pub fn stretch(&self, side: usize) -> f32 {
        let slope = (self.slope[side] + self.slope[side + 2]) * 0.5;
        (1.0 + slope * slope).sqrt()
    }
}

#[inline(always)]
fn low_half<S: Simd>(values: F32<S>) -> [f32; 4] {
    [values[0], values[1], values[2], values[3]]
}
