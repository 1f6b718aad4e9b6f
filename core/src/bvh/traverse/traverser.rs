//! Chooses a walk for each group of rays.

use super::beam::Beam;
use super::beam_walk::{BeamJob, BeamTraversal};
use super::bundle::{BundleJob, BundleTraversal};
use super::group::{self, RayGroup};
use super::leaves::LeafIntersector;
use super::lists::ListTraversal;
use super::memory::ChildMemory;
use super::ray_table::ScatteredPacket;
use super::rays::{live_rays, packet_flags};
use super::stream::Stream;
use super::visits::Visits;
use crate::bvh::packet_bounds::{BEAM_PACKETS, PacketBits};
use crate::bvh::tree::{Bvh, Child, Scope};
use crate::math::{BUNDLE_RAYS, RayPacket, bundle_bits, bundle_packets, packet_bits};
use crate::simd::{Simd, set_bits, vectorized};

/// How far to look on after a packet that starts no beam.
const SKIPPED_PACKETS: u32 = 8;

/// The stream runs once it has this many pairs.
const MOST_PENDING: usize = 2048;

/// One thread's working memory for walks.
#[derive(Default)]
pub struct Traverser {
    /// The first `beam_count` are in use.
    beams: Vec<Beam>,
    beam_count: usize,
    groups: Vec<RayGroup>,
    scattered: Vec<ScatteredPacket>,
    lists: ListTraversal,
    beam: Box<BeamTraversal>,
    bundle: BundleTraversal,
    stream: Stream,
    pub visits: Option<Visits>,
}

impl Traverser {
    /// Readies rays for walks through any trees in `scope`.
    pub fn prepare<S: Simd>(&mut self, packets: &mut [RayPacket<S>], scope: Scope) {
        self.groups.clear();
        self.scattered.clear();
        // With no tree to walk, a frustum saves less than it costs, and most rays need no more set-up.
        let is_flat = scope.grain == f32::INFINITY && packets.len() > bundle_packets::<S>();
        (self.beam_count, self.lists.are_prepared) = (0, !is_flat);
        vectorized!(S, {
            for (window, packets) in packets.chunks_mut(BEAM_PACKETS).enumerate() {
                let mut left = 0;
                for (index, packet) in packets.iter().enumerate() {
                    left |= PacketBits::from(packet.live().any()) << index;
                }
                let mut candidates = left;
                while candidates.count_ones() as usize > bundle_packets::<S>() {
                    self.beams.resize_with(self.beams.len().max(self.beam_count + 1), Beam::default);
                    let beam = &mut self.beams[self.beam_count];
                    let (is_beam, strays) = beam.gather(packets, candidates, scope);
                    if is_beam {
                        (beam.first, self.beam_count) = (window * BEAM_PACKETS, self.beam_count + 1);
                        (left, candidates) = (left & !beam.live, candidates & !beam.live & !strays);
                    } else {
                        // The pilot's neighbours are likely to do no better.
                        candidates &=
                            (PacketBits::MAX << SKIPPED_PACKETS) << candidates.trailing_zeros() & !strays;
                    }
                }
                for (index, bundle) in packets.chunks_exact_mut(bundle_packets::<S>()).enumerate() {
                    let (own, mut live) = (left >> (index * bundle_packets::<S>()), 0);
                    for (place, packet) in
                        bundle.iter().enumerate().filter(|(place, _)| own >> place & 1 == 1)
                    {
                        live |= bundle_bits(packet.live(), place);
                    }
                    let index = window * BEAM_PACKETS / bundle_packets::<S>() + index;
                    let rest = if is_flat {
                        live
                    } else {
                        group::divide(index, bundle, live, scope.bounds, &mut self.groups)
                    };
                    for flag in set_bits(packet_flags::<S>(rest)) {
                        let (index, lanes) = (
                            index * bundle_packets::<S>() + flag / S::LANES,
                            packet_bits::<S>(rest, flag / S::LANES),
                        );
                        self.scattered.push(ScatteredPacket { index: index as u32, lanes });
                    }
                }
            }
        });
    }

    /// Whether any ray between those of the first prepared bundle could reach a leaf.
    pub fn may_reach_leaf<S: Simd>(&self, tree: &Bvh) -> bool {
        let ([RayGroup { frustum, .. }], []) = (&self.groups[..], &self.scattered[..]) else { return true };
        vectorized!(S, {
            // Giving up when the stack is full only costs a trace that finds nothing.
            let (mut stack, mut top) = ([Child(0); 64], 1);
            while top > 0 {
                top -= 1;
                let node = &tree.nodes[stack[top].0 as usize];
                for lane in set_bits((frustum.enter::<S::Narrow>(node).1 & node.used()).bits()) {
                    if !node.child(lane).is_node() || top == stack.len() {
                        return true;
                    }
                    stack[top] = node.child(lane);
                    top += 1;
                }
            }
            false
        })
    }

    /// Takes the prepared rays to every leaf that they may hit.
    pub fn traverse<S: Simd>(
        &mut self,
        tree: &Bvh,
        intersector: &mut dyn LeafIntersector<S>,
        packets: &mut [RayPacket<S>],
    ) {
        let Self {
            beams,
            beam_count,
            groups,
            scattered,
            lists,
            beam: walk,
            bundle: traverse,
            stream,
            visits,
        } = self;
        let (few, memory) = (intersector.are_few(), ChildMemory::of(tree, intersector));
        if *beam_count > 0 {
            vectorized!(S, {
                for beam in &mut beams[..*beam_count] {
                    let own = beam.first..packets.len().min(beam.first + BEAM_PACKETS);
                    walk.run(
                        &BeamJob { tree, few, memory },
                        beam,
                        &mut packets[own],
                        intersector,
                        stream,
                        visits,
                    );
                }
            });
        }
        if !groups.is_empty() {
            vectorized!(S, {
                for RayGroup { bundle, rays, frustum } in &*groups {
                    let (own, first_ray) = (bundle * bundle_packets::<S>(), bundle * BUNDLE_RAYS);
                    let bundle = &mut packets[own..][..bundle_packets::<S>()];
                    let rays = rays & live_rays(bundle);
                    if rays != 0 {
                        let job = BundleJob { tree, frustum, few, memory, first_ray };
                        traverse.run(&job, bundle, rays, intersector, stream, visits);
                    }
                    if stream.pending() > MOST_PENDING {
                        stream.run(&tree.nodes, memory, intersector, packets, visits);
                    }
                }
            });
        }
        if !scattered.is_empty() {
            vectorized!(S, lists.run(tree, scattered, packets, intersector, stream, visits));
        }
        if stream.pending() > 0 {
            stream.run(&tree.nodes, memory, intersector, packets, visits);
        }
    }
}
