//! Walks a tree with a batch of rays. Rays that travel together go down as a bundle, for as long
//! as enough of them agree; the others, and the bundle's strays, go down in a stream.

mod bundle;
mod frustum;
mod group;
mod slab;
mod stream;

pub use bundle::{live_packets, packet_flags};
pub use frustum::Frustum;
pub use slab::enter as enter_box;
pub use stream::Arrivals;

use super::tree::{Child, Leaf, Node, Tree};
use crate::math::{BUNDLE_RAYS, Bundle, RayPacket};
use crate::simd::{LANES, Simd, set_bits, vectorized};
use bundle::BundleWalk;
use glam::Vec3;
use group::Group;
use stream::Stream;

/// Even rays with no frustum share the top of the tree, if there are this many.
const FEWEST_SCATTERED: u32 = 24;

/// The stream runs once it has this many pairs.
const MOST_PENDING: usize = 2048;

/// The rays of a bundle that have reached a leaf together.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    /// A bit set.
    pub rays: u64,
    /// The number in the batch of the bundle's first ray.
    pub first_ray: usize,
    pub frustum: Option<&'a Frustum>,
}

/// The primitives under a tree.
pub trait Leaves<S: Simd> {
    /// Tests some of a bundle's rays against one leaf.
    fn meet_bundle(&mut self, leaf: Leaf, bundle: &mut Bundle<S>, party: Party);

    /// Tests each ray against the leaf that it has reached.
    fn meet_each(&mut self, arrivals: Arrivals, packets: &mut [RayPacket<S>]);

    /// Whether there are so few that a stream never pays.
    fn are_few(&self) -> bool;

    /// What the tests read first, and how many floats of it each primitive has.
    fn memory(&self) -> (*const f32, usize);
}

/// Where children lie, so that they can be fetched before their turn.
#[derive(Clone, Copy)]
struct Memory {
    nodes: *const Node,
    rows: *const f32,
    floats_each: usize,
    /// A small tree stays in the cache by itself.
    is_large: bool,
}

impl Memory {
    fn of<S: Simd>(tree: &Tree, leaves: &dyn Leaves<S>) -> Self {
        let (rows, floats_each) = leaves.memory();
        Self { nodes: tree.nodes.as_ptr(), rows, floats_each, is_large: tree.nodes.len() > 100 }
    }

    #[inline(always)]
    fn node(self, child: Child) -> *const u8 {
        self.nodes.wrapping_add(child.0 as usize).cast()
    }

    #[inline(always)]
    fn leaf(self, child: Child) -> *const u8 {
        self.rows.wrapping_add(child.leaf().first * self.floats_each).cast()
    }

    #[inline(always)]
    fn prefetch<S: Simd>(address: *const u8, lines: usize) {
        for line in 0..lines {
            S::prefetch(address.wrapping_add(line * 64));
        }
    }
}

/// What walks have visited. Counting is off unless a [`Walker`] has one of these.
#[derive(Clone, Debug, Default)]
pub struct Visits {
    pub nodes: u64,
    pub primitives: u64,
    /// Lanes of the box and shape tests that held a live ray and a real box or shape.
    pub busy_lanes: u64,
    pub lanes: u64,
    /// Nodes and leaves visited by each ray of the batch.
    pub per_ray: Vec<u32>,
}

impl Visits {
    /// The totals of both.
    pub fn merge(self, other: Self) -> Self {
        Self {
            nodes: self.nodes + other.nodes,
            primitives: self.primitives + other.primitives,
            busy_lanes: self.busy_lanes + other.busy_lanes,
            lanes: self.lanes + other.lanes,
            per_ray: Vec::new(),
        }
    }

    fn count_ray(&mut self, ray: usize, leaf: Option<Leaf>) {
        self.per_ray.resize(self.per_ray.len().max(ray + 1), 0);
        self.per_ray[ray] += 1;
        match leaf {
            Some(leaf) => self.primitives += leaf.count as u64,
            None => self.nodes += 1,
        }
    }

    fn count_lanes(&mut self, busy: usize, registers: usize) {
        self.busy_lanes += busy as u64;
        self.lanes += (registers * LANES) as u64;
    }

    #[cold]
    fn count_bundle(&mut self, first_ray: usize, rays: u64, leaf: Option<Leaf>) {
        set_bits(rays).for_each(|ray| self.count_ray(first_ray + ray, leaf));
        self.count_lanes(rays.count_ones() as usize, bundle::live_packets(rays));
    }
}

/// One thread's working memory for walks.
#[derive(Default)]
pub struct Walker {
    groups: Vec<Group>,
    bundle: BundleWalk,
    stream: Stream,
    pub visits: Option<Visits>,
}

impl Walker {
    /// Readies rays for walks through any trees inside `bounds`.
    pub fn prepare<S: Simd>(&mut self, bundles: &mut [Bundle<S>], bounds: [Vec3; 2]) {
        self.groups.clear();
        vectorized!(S, {
            for (index, bundle) in bundles.iter_mut().enumerate() {
                group::divide(index, bundle, bounds, &mut self.groups);
            }
        });
    }

    /// Whether any ray between those of the first prepared bundle could reach a leaf.
    pub fn may_reach_leaf<S: Simd>(&self, tree: &Tree) -> bool {
        let [Group { frustum: Some(frustum), .. }] = &self.groups[..] else { return true };
        vectorized!(S, {
            // Giving up when the stack is full only costs a trace that finds nothing.
            let (mut stack, mut top) = ([Child(0); 64], 1);
            while top > 0 {
                top -= 1;
                let node = &tree.nodes[stack[top].0 as usize];
                for lane in set_bits((frustum.enter::<S>(node).1 & node.used()).bits()) {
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
    pub fn walk<S: Simd>(&mut self, tree: &Tree, leaves: &mut dyn Leaves<S>, bundles: &mut [Bundle<S>]) {
        let Self { groups, bundle: walk, stream, visits } = self;
        let (few, memory) = (leaves.are_few(), Memory::of(tree, leaves));
        vectorized!(S, {
            for (index, Group { bundle, rays, frustum }) in groups.iter().enumerate() {
                let (bundle, first_ray) = (&mut bundles[*bundle], bundle * BUNDLE_RAYS);
                let rays = rays & bundle::live_rays(bundle);
                if frustum.is_none() && !few && rays.count_ones() < FEWEST_SCATTERED {
                    stream.admit::<S>(first_ray, rays, Child(0));
                } else if rays != 0 {
                    let job = bundle::Job { tree, frustum: frustum.as_ref(), few, memory, first_ray };
                    walk.run(&job, bundle, rays, leaves, stream, visits);
                }
                if stream.pending() > MOST_PENDING || (index + 1 == groups.len() && stream.pending() > 0) {
                    stream.run(&tree.nodes, memory, leaves, bundles.as_flattened_mut(), visits);
                }
            }
        });
    }
}
