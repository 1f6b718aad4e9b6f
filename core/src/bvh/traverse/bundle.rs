//! The walk for up to 64 rays that travel together. One test of their frustum picks among a node's
//! eight children, and the packets are then tested against each survivor's box.

use super::frustum::Frustum;
use super::leaves::{BundleRays, LeafIntersector};
use super::memory::ChildMemory;
use super::order::nearest_last;
use super::rays::{live_packets, packet_flags};
use super::slab;
use super::stream::Stream;
use super::visits::Visits;
use crate::bvh::tree::{Bvh, BvhNode, Child, NODE_WIDTH};
use crate::math::{BundleBits, RayPacket, Vector, bundle_bits, bundle_packets};
use crate::simd::{F32, Mask, Simd, set_bits};

/// Rough costs in instructions: of a packet against a box, of taking up a box, and of one ray's
/// step in the stream.
const PACKET_COST: usize = 35;
const BOX_COST: usize = 80;
const STEP_COST: usize = 90;

pub struct BundleJob<'a> {
    pub tree: &'a Bvh,
    pub frustum: &'a Frustum,
    /// Keeps every ray out of the stream.
    pub few: bool,
    pub(super) memory: ChildMemory,
    pub first_ray: usize,
}

/// A child that the frustum reaches, and the rays that reached its parent.
#[derive(Clone, Copy, Default)]
struct PendingChild {
    parent: u32,
    lane: u32,
    rays: BundleBits,
}

#[derive(Default)]
pub struct BundleTraversal {
    stack: Vec<PendingChild>,
}

impl BundleTraversal {
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        job: &BundleJob,
        bundle: &mut [RayPacket<S>],
        rays: BundleBits,
        intersector: &mut dyn LeafIntersector<S>,
        stream: &mut Stream,
        visits: &mut Option<Visits>,
    ) {
        let bundle = &mut bundle[..bundle_packets::<S>()];
        self.stack.resize(self.stack.len().max((job.tree.depth + 1) * NODE_WIDTH), PendingChild::default());
        let (mut child, mut rays, mut top) = (Child(0), rays, 0);
        loop {
            if !child.is_node() {
                if let Some(visits) = visits {
                    visits.count_bundle::<S>(job.first_ray, rays, Some(child.leaf()));
                }
                intersector.intersect_bundle(
                    child.leaf(),
                    bundle,
                    BundleRays { rays, first_ray: job.first_ray, frustum: Some(job.frustum) },
                );
            } else {
                let node = &job.tree.nodes[child.0 as usize];
                let (depth, reached) = job.frustum.enter::<S::Narrow>(node);
                let reached = reached & node.used();
                let together = reached.count() * (live_packets::<S>(rays) * PACKET_COST + BOX_COST);
                let apart = rays.count_ones() as usize * STEP_COST;
                if apart < together && !job.few {
                    stream.admit::<S>(job.first_ray, rays, child);
                } else {
                    if let Some(visits) = visits {
                        visits.count_bundle::<S>(job.first_ray, rays, None);
                    }
                    top += self.push_children(job, child, rays, depth, reached, top);
                }
            }
            loop {
                if top == 0 {
                    return;
                }
                top -= 1;
                let pending = self.stack[top];
                let (parent, lane) =
                    (&job.tree.nodes[pending.parent as usize], pending.lane as usize % NODE_WIDTH);
                (child, rays) = (parent.child(lane), rays_in_box(parent, lane, bundle, pending.rays));
                if rays != 0 {
                    break;
                }
            }
        }
    }

    /// Stacks the children that the frustum reaches, nearest on top, and returns their number.
    #[inline(always)]
    fn push_children<S: Simd>(
        &mut self,
        job: &BundleJob,
        parent: Child,
        rays: BundleBits,
        depth: F32<S>,
        reached: Mask<S>,
        top: usize,
    ) -> usize {
        for (lane, further) in nearest_last(depth, reached) {
            self.stack[top + further] = PendingChild { parent: parent.0, lane: lane as u32, rays };
            job.memory.prefetch_child::<S>(job.tree.nodes[parent.0 as usize].child(lane));
        }
        reached.count()
    }
}

#[inline(always)]
fn rays_in_box<S: Simd>(
    node: &BvhNode,
    lane: usize,
    bundle: &[RayPacket<S>],
    rays: BundleBits,
) -> BundleBits {
    let [low, high] = node.corners(lane);
    let flags = packet_flags::<S>(rays);
    let (first, last) = (flags.trailing_zeros() as usize / S::LANES, flags.ilog2() as usize / S::LANES);
    let ends = inside(&bundle[first % bundle_packets::<S>()], first, [low, high])
        | inside(&bundle[last], last, [low, high]);
    let whole = BundleBits::from(S::ALL_LANES);
    let end_rays = rays & (whole << (first * S::LANES) | whole << (last * S::LANES));
    // If both corners of the block are inside, the rest seldom pay for their tests.
    if ends & end_rays == end_rays {
        return rays;
    }
    let mut found = ends;
    for flag in set_bits(flags & !packet_flags::<S>(end_rays)) {
        found |= inside(&bundle[flag / S::LANES], flag / S::LANES, [low, high]);
    }
    found & rays
}

#[inline(always)]
fn inside<S: Simd>(packet: &RayPacket<S>, index: usize, corners: [Vector<S>; 2]) -> BundleBits {
    bundle_bits(slab::enter(corners, packet.inverse, packet.shift, packet.far).1, index)
}
