//! Chooses a walk for each group of rays.

use super::bundle::{BundleJob, BundleTraversal};
use super::group::{self, RayGroup};
use super::leaves::LeafIntersector;
use super::memory::ChildMemory;
use super::rays::live_rays;
use super::stream::Stream;
use super::visits::Visits;
use crate::bvh::tree::{Bvh, Child};
use crate::math::{BUNDLE_RAYS, RayPacket, bundle_packets};
use crate::simd::{Simd, set_bits, vectorized};
use glam::Vec3;

/// Even rays with no frustum share the top of the tree, if there are this many.
const FEWEST_SCATTERED: u32 = 24;

/// The stream runs once it has this many pairs.
const MOST_PENDING: usize = 2048;

/// One thread's working memory for walks.
#[derive(Default)]
pub struct Traverser {
    groups: Vec<RayGroup>,
    bundle: BundleTraversal,
    stream: Stream,
    pub visits: Option<Visits>,
}

impl Traverser {
    /// Readies rays for walks through any trees inside `bounds`.
    pub fn prepare<S: Simd>(&mut self, packets: &mut [RayPacket<S>], bounds: [Vec3; 2]) {
        self.groups.clear();
        vectorized!(S, {
            for (index, bundle) in packets.chunks_exact_mut(bundle_packets::<S>()).enumerate() {
                group::divide(index, bundle, bounds, &mut self.groups);
            }
        });
    }

    /// Whether any ray between those of the first prepared bundle could reach a leaf.
    pub fn may_reach_leaf<S: Simd>(&self, tree: &Bvh) -> bool {
        let [RayGroup { frustum: Some(frustum), .. }] = &self.groups[..] else { return true };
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
        let Self { groups, bundle: traverse, stream, visits } = self;
        let (few, memory) = (intersector.are_few(), ChildMemory::of(tree, intersector));
        vectorized!(S, {
            for (index, RayGroup { bundle, rays, frustum }) in groups.iter().enumerate() {
                let (bundle, first_ray) = (
                    &mut packets[bundle * bundle_packets::<S>()..][..bundle_packets::<S>()],
                    bundle * BUNDLE_RAYS,
                );
                let rays = rays & live_rays(bundle);
                if frustum.is_none() && !few && rays.count_ones() < FEWEST_SCATTERED {
                    stream.admit::<S>(first_ray, rays, Child(0));
                } else if rays != 0 {
                    let job = BundleJob { tree, frustum: frustum.as_ref(), few, memory, first_ray };
                    traverse.run(&job, bundle, rays, intersector, stream, visits);
                }
                if stream.pending() > MOST_PENDING || (index + 1 == groups.len() && stream.pending() > 0) {
                    stream.run(&tree.nodes, memory, intersector, packets, visits);
                }
            }
        });
    }
}
