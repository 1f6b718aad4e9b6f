//! Shafts (Haines and Wallace, "Shaft culling for efficient ray-traced radiosity", 1991): all the lines
//! from a box around a packet's points to one light. They judge shadows with no ray at all.
//!
//! A share `t` of the way to the light, a shaft's section is the box from `low + t (light - low)` to
//! `high + t (light - high)`. It overlaps another box where six linear conditions hold, each before or
//! after some `t`, as in a slab test. Towards a distant light the section only slides.

use super::packet_bounds::{BEAM_PACKETS, PacketBits, PacketBounds};
use super::traverse::{nearest_last, packet_flags};
use super::tree::{Bvh, Child, Leaf, NODE_WIDTH};
use crate::math::{UNIT_ROUNDOFF, Vector, inverse_of, packet_bits};
use crate::simd::{F32, Mask, ROW_WIDTH, Row, Simd, U32, set_bits};
use glam::{Vec3, Vec4, Vec4Swizzles};

const MARGIN: f32 = 16.0 * UNIT_ROUNDOFF;
/// A box is opened only if it is this many times as large as the packets' own.
const SMALLEST: f32 = 3.0;
/// For this many boxes an unsure packet stays, in case something hides all of it.
const HOPEFUL_VISITS: usize = 24;
/// After this many boxes, rays would do better.
const MOST_VISITS: usize = 64;

/// A box around the points of each of some packets.
#[repr(C, align(64))]
pub struct PacketBoxes {
    bounds: PacketBounds,
    /// Each as `[low, _, -high, _]`, until they are finished.
    rows: [Row; BEAM_PACKETS],
    /// The packets that have one, the box around them all, and the mean of their longest sides.
    pub present: PacketBits,
    pub whole: [Vec3; 2],
    size: f32,
}

impl Default for PacketBoxes {
    fn default() -> Self {
        Self {
            bounds: PacketBounds::default(),
            rows: bytemuck::Zeroable::zeroed(),
            present: 0,
            whole: [Vec3::ZERO; 2],
            size: 0.0,
        }
    }
}

impl PacketBoxes {
    pub const MOST: usize = BEAM_PACKETS;

    /// Bounds everything within `reach` of the `live` lanes of `points`, which all lie on `source`.
    #[inline(always)]
    pub fn set<S: Simd>(
        &mut self,
        index: usize,
        live: Mask<S>,
        points: Vector<S>,
        reach: F32<S>,
        source: u32,
    ) {
        let reach = live.select(reach, f32::NEG_INFINITY.into());
        let (low, high) = (points.only(live) - reach, -points.only(live) - reach);
        self.rows[index] =
            F32::smallest_of_each([low[0], low[1], low[2], low[2], high[0], high[1], high[2], high[2]])
                .into();
        self.bounds.sources[index] = source;
        self.present |= 1 << index;
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self) {
        let (mut whole, mut sizes) = (F32::<S::Narrow>::splat(f32::INFINITY), F32::<S::Narrow>::default());
        for index in set_bits(self.present) {
            whole = whole.min(self.rows[index]);
        }
        self.whole = [Vec3::from_slice(whole.lanes()), -Vec3::from_slice(&whole.lanes()[4..])];
        for (group, rows) in self.rows.as_chunks::<ROW_WIDTH>().0.iter().enumerate() {
            let [low, high] = self.bounds.set_group::<S::Narrow>(group, rows, Vec3::ZERO);
            sizes +=
                (high - low).largest().only(Mask::from_bits(packet_bits::<S::Narrow>(self.present, group)));
        }
        self.size = sizes.lanes().iter().sum::<f32>() / self.present.count_ones() as f32;
    }

    /// Those of a register's worth of packets.
    #[inline(always)]
    pub fn group<S: Simd>(&self, group: usize) -> ([Vector<S>; 2], U32<S>) {
        self.bounds.group(group)
    }
}

/// What is known of the packets' shadows. Those in neither set are wholly lit.
#[derive(Clone, Copy, Default)]
pub struct Shadows {
    /// Wholly hidden, whether or not they are in the other set too.
    pub blocked: PacketBits,
    /// Only rays can tell.
    pub unsure: PacketBits,
}

/// A shaft in each lane.
#[derive(Clone, Copy, Default)]
struct Shafts<S: Simd> {
    /// The low corner and the high one, and one over how fast each moves.
    corners: [Vector<S>; 2],
    slowness: [Vector<S>; 2],
}

impl<S: Simd> Shafts<S> {
    #[inline(always)]
    fn new([low, high]: [Vector<S>; 2], light: Vec4) -> Self {
        let margin = (low.abs() + high.abs() + light.xyz().abs() * light.w) * MARGIN;
        let corners = [low - margin, high + margin];
        Self {
            corners,
            slowness: [
                inverse_of(corners[0].mul_add(-light.w, light.xyz())),
                inverse_of(corners[1].mul_add(-light.w, light.xyz())),
            ],
        }
    }

    /// Where they enter boxes, and whether they do before `end`.
    #[inline(always)]
    fn enter(&self, [low, high]: [Vector<S>; 2], end: f32) -> (F32<S>, Mask<S>) {
        let (mut entry, mut exit) = (F32::default(), F32::splat(end));
        for axis in 0..3 {
            let (rising, falling) = (self.slowness[1][axis], self.slowness[0][axis]);
            let sides = [
                ((low[axis] - self.corners[1][axis]) * rising, rising.greater(0.0)),
                ((high[axis] - self.corners[0][axis]) * falling, falling.less(0.0)),
            ];
            for (share, is_entry) in sides {
                (entry, exit) =
                    (is_entry.select(entry.max(share), entry), is_entry.select(exit, exit.min(share)));
            }
        }
        (entry, entry.at_most(exit * (1.0 + MARGIN)))
    }
}

/// Judges some packets against one leaf's primitives.
pub type LeafJudge<'a> = &'a dyn Fn(Leaf, PacketBits, &mut Shadows);

/// Working memory.
#[derive(Default)]
pub struct ShaftTraversal<S: Simd> {
    groups: [Shafts<S>; BEAM_PACKETS / ROW_WIDTH],
    whole: Shafts<S::Narrow>,
    end: f32,
    /// The children to be visited: a node, its lane, and the packets that reached that node.
    stack: Vec<(u32, u32, PacketBits)>,
}

impl<S: Simd> ShaftTraversal<S> {
    /// `light` is a position and 1, or a direction and 0.
    #[inline(always)]
    pub fn aim(&mut self, boxes: &PacketBoxes, light: Vec4) {
        for (group, shafts) in self.groups[..BEAM_PACKETS / S::LANES].iter_mut().enumerate() {
            *shafts = Shafts::new(boxes.group(group).0, light);
        }
        self.whole = Shafts::new([boxes.whole[0].into(), boxes.whole[1].into()], light);
        self.end = if light.w > 0.0 { 1.0 } else { f32::INFINITY };
    }

    /// Without a `judge`, or where boxes are not much larger than the packets' own, any packet that
    /// reaches a box is unsure.
    #[inline(always)]
    pub fn run(
        &mut self,
        tree: &Bvh,
        boxes: &PacketBoxes,
        wanted: PacketBits,
        judge: Option<LeafJudge>,
        shadows: &mut Shadows,
    ) {
        self.stack.resize(self.stack.len().max((tree.depth + 1) * NODE_WIDTH), (0, 0, 0));
        let (mut top, mut visits) = (self.push_children(tree, Child(0), wanted, 0), 0);
        while top > 0 {
            (top, visits) = (top - 1, visits + 1);
            let (parent, lane, packets) = self.stack[top];
            let settled =
                shadows.blocked | if visits > HOPEFUL_VISITS || judge.is_none() { shadows.unsure } else { 0 };
            let (node, lane, packets) =
                (&tree.nodes[parent as usize], lane as usize % NODE_WIDTH, packets & !settled);
            let (child, corners, mut reached) = (node.child(lane), node.corners::<S>(lane), 0);
            for flag in set_bits(packet_flags::<S>(packets)) {
                let group = flag / S::LANES;
                reached |= PacketBits::from(self.groups[group].enter(corners, self.end).1.bits())
                    << (group * S::LANES);
            }
            reached &= packets;
            if reached == 0 {
                continue;
            }
            let is_small = (corners[1] - corners[0]).largest()[0] < boxes.size * SMALLEST;
            match judge {
                _ if is_small || visits > MOST_VISITS => shadows.unsure |= reached,
                _ if child.is_node() => top += self.push_children(tree, child, reached, top),
                Some(judge) => judge(child.leaf(), reached, shadows),
                None => shadows.unsure |= reached,
            }
        }
    }

    /// Stacks the children that the shaft of all the packets enters, nearest on top.
    #[inline(always)]
    fn push_children(&mut self, tree: &Bvh, parent: Child, packets: PacketBits, top: usize) -> usize {
        let node = &tree.nodes[parent.0 as usize];
        let (entry, reached) = self.whole.enter(node.all_corners([0, 1, 2]), self.end);
        for (lane, place) in nearest_last(entry, reached & node.used()) {
            self.stack[top + place] = (parent.0, lane as u32, packets);
        }
        (reached & node.used()).count()
    }
}
