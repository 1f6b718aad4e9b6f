//! The walk for a [`Beam`]. A packet stays in it until the boxes are hardly larger than the packet's own
//! footprint. Only some of its rays then enter each box, and those go on in the stream.

use super::beam::Beam;
use super::footprint::Footprint;
use super::leaves::{BeamRays, LeafIntersector};
use super::memory::ChildMemory;
use super::order::nearest_last;
use super::pairs::PairQueue;
use super::slab;
use super::stream::Stream;
use super::visits::Visits;
use crate::bvh::packet_bounds::PacketBits;
use crate::bvh::tree::{Bvh, BvhNode, NODE_WIDTH};
use crate::math::{RayPacket, each_axis};
use crate::simd::{Row, Simd, U32, set_bits};
use bytemuck::Zeroable;

/// The largest footprint that a packet may have, as a share of a leaf's and of a node's.
const LARGEST_PACKETS: [f32; 2] = [0.8, 0.4];

pub struct BeamJob<'a> {
    pub tree: &'a Bvh,
    /// Keeps every ray out of the stream.
    pub few: bool,
    pub memory: ChildMemory,
}

/// A child that the beam overlaps, and the packets that reached its parent.
#[derive(Clone, Copy, Default)]
struct PendingChild {
    parent: u32,
    lane: u16,
    level: u16,
    packets: PacketBits,
}

#[derive(Default)]
pub struct BeamTraversal {
    stack: Vec<PendingChild>,
    /// The footprints of the children of the open node at each level: low corners, then high ones.
    levels: Vec<[Row; 6]>,
    pairs: PairQueue,
}

impl BeamTraversal {
    /// `packets` are the beam's own.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        job: &BeamJob,
        beam: &mut Beam,
        packets: &mut [RayPacket<S>],
        intersector: &mut dyn LeafIntersector<S>,
        stream: &mut Stream,
        visits: &mut Option<Visits>,
    ) {
        self.stack.resize(self.stack.len().max((job.tree.depth + 1) * NODE_WIDTH), PendingChild::default());
        self.levels.resize(self.levels.len().max(job.tree.depth + 1), Zeroable::zeroed());
        let limits = if job.few { [f32::INFINITY; 2] } else { LARGEST_PACKETS };
        if let Some(visits) = visits {
            visits.count_beam(beam.first, beam.live, packets, None);
        }
        let (mut top, mut prepared) = (self.push_children::<S::Narrow>(job, beam, 0, 0, beam.live, 0), 0);
        while top > 0 && beam.live != 0 {
            top -= 1;
            let pending = self.stack[top];
            let (parent, lane) =
                (&job.tree.nodes[pending.parent as usize], usize::from(pending.lane) % NODE_WIDTH);
            let (child, rows) = (parent.child(lane), &self.levels[usize::from(pending.level)]);
            let footprint = Footprint::<S> {
                low: each_axis!(i => rows[i].0[lane].into()),
                high: each_axis!(i => rows[3 + i].0[lane].into()),
            };
            let [overlapping, larger] =
                beam.packets.compare(&footprint, footprint.size()[0] * limits[usize::from(child.is_node())]);
            let reached = overlapping & pending.packets & beam.live;
            for index in set_bits(reached & larger) {
                if prepared >> index & 1 == 0 {
                    packets[index].prepare();
                }
                let RayPacket { inverse, shift, far, .. } = packets[index];
                let (entry, rays) = slab::enter(parent.corners(lane), inverse, shift, far);
                stream.admit_later(
                    U32::lane_numbers() + ((beam.first + index) * S::LANES) as u32,
                    rays,
                    entry,
                    child,
                );
            }
            prepared |= reached & larger;
            let reached = reached & !larger;
            if reached == 0 {
                continue;
            }
            if let Some(visits) = visits {
                visits.count_beam(beam.first, reached, packets, child.is_leaf().then(|| child.leaf()));
            }
            if child.is_node() {
                top += self.push_children::<S::Narrow>(job, beam, child.0, pending.level + 1, reached, top);
            } else {
                intersector.intersect_beam(
                    child.leaf(),
                    packets,
                    BeamRays { beam, reached, pairs: &mut self.pairs },
                );
            }
        }
        if !self.pairs.is_empty() {
            intersector.finish_beam(packets, beam, &mut self.pairs);
        }
    }

    /// Stacks the children that the beam overlaps, nearest on top, and returns their number.
    #[inline(always)]
    fn push_children<S: Simd>(
        &mut self,
        job: &BeamJob,
        beam: &Beam,
        parent: u32,
        level: u16,
        packets: PacketBits,
        top: usize,
    ) -> usize {
        let node: &BvhNode = &job.tree.nodes[parent as usize];
        let corners = node.all_corners::<S>(beam.axes);
        let (Footprint { low, high }, whole) = (beam.footprint_of_box(corners), beam.whole::<S>());
        self.levels[usize::from(level)] =
            [low[0].into(), low[1].into(), low[2].into(), high[0].into(), high[1].into(), high[2].into()];
        let reached = whole.overlaps(&Footprint { low, high }) & node.used();
        for (lane, further) in nearest_last(low[2] - whole.low[2], reached) {
            self.stack[top + further] = PendingChild { parent, lane: lane as u16, level, packets };
            job.memory.prefetch_child::<S>(node.child(lane));
        }
        reached.count()
    }
}
