//! The slab test of a ray against a box, for a packet and one box or one ray and eight boxes.
//!
//! It must never miss a box that the exact ray enters (compare Ize, "Robust BVH ray traversal",
//! 2013). With `u` the unit roundoff, a face at `b` is crossed at `t = (b - o) / d`, which is
//! computed as `b * inverse + shift`, with `inverse = 1 / d` and `shift = -o * inverse`.
//!
//! - Rounding `shift` moves the origin by up to `u |o| <= u |b| + u |b - o|`. The first part is the
//!   same as moving the face by `u |b|`, and the second changes `t` by a share `u`.
//! - Rounding `inverse`, and the sum, each change `t` by another share `u`.
//! - Without fused multiplication, the product moves the face by `u |b|` more.
//!
//! The builder grows each box by `4u |b|`: these two, the conversion from double precision, and the
//! growing itself. It adds `16u` of the box's size, by which a triangle's test may claim rays past its
//! edges. That leaves `3u` on the entry and `3u` on the exit, and a tie with the present hit
//! may lie `4u` past `far`. A unit in the last place is at least `u` of the value, so 10 would do.

use crate::bvh::tree::BvhNode;
use crate::math::{RayPacket, Vector};
use crate::simd::{F32, Mask, Simd};

/// Units in the last place by which an exit is put off. Positive floats are ordered as their bits
/// are, so this is one integer addition.
const SLACK: u32 = 16;

/// Where each ray enters its box, and whether it does so before `far`.
#[inline(always)]
pub fn enter<S: Simd>(
    [low, high]: [Vector<S>; 2],
    inverse: Vector<S>,
    shift: Vector<S>,
    far: F32<S>,
) -> (F32<S>, Mask<S>) {
    let (first, second) = (low.mul_add(inverse, shift), high.mul_add(inverse, shift));
    let (mut entry, mut exit) = (F32::default(), far);
    for axis in 0..3 {
        entry = entry.quick_max(first[axis].quick_min(second[axis]));
        exit = exit.quick_min(first[axis].quick_max(second[axis]));
    }
    (entry, entry.to_bits().less(exit.to_bits() + SLACK))
}

/// The same for one ray of a packet, and each of a node's boxes.
#[inline(always)]
pub fn enter_node<S: Simd>(
    node: &BvhNode,
    packet: &RayPacket<S>,
    lane: usize,
) -> (F32<S::Narrow>, Mask<S::Narrow>) {
    let boxes = node.all_corners([0, 1, 2]);
    enter(boxes, packet.inverse.broadcast(lane), packet.shift.broadcast(lane), packet.far.broadcast(lane))
}

/// Whether a box entered at `entry` is still worth a visit.
#[inline(always)]
pub fn reaches<S: Simd>(entry: F32<S>, far: F32<S>) -> Mask<S> {
    entry.to_bits().less(far.to_bits() + SLACK)
}
