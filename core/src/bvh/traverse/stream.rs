//! The walk for rays that go their own ways. A lone ray spends its time on mispredicted branches
//! and waiting for memory, so the stream keeps lists of (ray, child) pairs and works through them
//! with no branch on the data.
//!
//! Order comes from a horizon shared by all the rays, as in delta-stepping (Meyer and Sanders,
//! 2003): a box entered beyond it waits, and is dropped if its ray has been stopped by then.

use super::leaves::{LeafIntersector, StreamRays};
use super::memory::ChildMemory;
use super::rays::packet_flags;
use super::slab;
use super::visits::Visits;
use crate::bvh::tree::{BvhNode, Child, Leaf, NODE_WIDTH};
use crate::math::{BUNDLE_RAYS, BundleBits, RayPacket, packet_bits};
use crate::simd::{F32, LaneBits, MOST_LANES, Mask, ROW_WIDTH, Row, Simd, U32, set_bits, vectorized};
use bytemuck::Zeroable;

/// Pairs worked on at once. Taking them from the end of a list bounds its length.
const CHUNK: usize = StreamRays::MOST;
/// What one chunk of nodes can give.
const MOST_CHILDREN: usize = CHUNK * NODE_WIDTH;
/// This few waiting pairs are not worth another horizon.
const FEWEST_WAITING: usize = 48;
/// Past this many, nothing more waits, which bounds the memory.
const MOST_WAITING: usize = 1 << 15;

/// Rays, by their numbers in the batch, and the children that they enter.
#[derive(Default)]
struct Pairs {
    rays: Vec<u32>,
    children: Vec<u32>,
    count: usize,
}

/// Pairs, and the distance at which each ray enters its box.
#[derive(Default)]
struct Entries {
    pairs: Pairs,
    distances: Vec<f32>,
}

impl Pairs {
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        let needed = self.count + more + MOST_LANES;
        if self.rays.len() < needed {
            self.rays.resize(2 * needed, 0);
            self.children.resize(2 * needed, 0);
        }
    }

    /// Appends the `chosen` lanes, and returns the permutation that packed them.
    #[inline(always)]
    fn append<S: Simd>(&mut self, chosen: LaneBits, rays: U32<S>, children: U32<S>) -> U32<S> {
        let (order, count) = (U32::packing(chosen), self.count);
        rays.permute(order).store(&mut self.rays[count..]);
        children.permute(order).store(&mut self.children[count..]);
        self.count = count + chosen.count_ones() as usize;
        order
    }

    /// Takes a chunk off the end.
    #[inline(always)]
    fn take(&mut self) -> StreamRays<'_> {
        let taken = self.count.saturating_sub(CHUNK)..self.count;
        self.count = taken.start;
        StreamRays { rays: &self.rays[taken.clone()], children: &self.children[taken] }
    }
}

impl Entries {
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        self.pairs.make_room(more);
        if self.distances.len() < self.pairs.rays.len() {
            self.distances.resize(self.pairs.rays.len(), 0.0);
        }
    }
}

#[derive(Default)]
pub struct Stream {
    at_nodes: Pairs,
    at_leaves: Pairs,
    /// Pairs that have yet to be sorted into the other lists.
    found: Entries,
    waiting: Entries,
    tested: Tested,
}

impl Stream {
    /// Sends `rays`, a bit set that counts from `first_ray`, to `child`.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, first_ray: usize, rays: BundleBits, child: Child) {
        let list = if child.is_node() { &mut self.at_nodes } else { &mut self.at_leaves };
        list.make_room(BUNDLE_RAYS);
        for flag in set_bits(packet_flags::<S>(rays)) {
            let first = flag / S::LANES * S::LANES;
            let numbers = U32::<S>::lane_numbers() + (first_ray + first) as u32;
            list.append(packet_bits::<S>(rays, flag / S::LANES), numbers, child.0.into());
        }
    }

    #[inline(always)]
    pub fn admit_to_leaf(&mut self, rays: &[u32], leaf: Leaf) {
        let list = &mut self.at_leaves;
        list.make_room(rays.len());
        for &ray in rays {
            (list.rays[list.count], list.children[list.count]) = (ray, Child::from_leaf(leaf).0);
            list.count += 1;
        }
    }

    /// Has the `rays` with some of these `numbers` wait to enter `child` at these distances.
    #[inline(always)]
    pub fn admit_later<S: Simd>(&mut self, numbers: U32<S>, rays: Mask<S>, entry: F32<S>, child: Child) {
        self.waiting.make_room(S::LANES);
        let place = self.waiting.pairs.count;
        let order = self.waiting.pairs.append(rays.bits(), numbers, child.0.into());
        entry.permute(order).store(&mut self.waiting.distances[place..]);
    }

    #[inline(always)]
    pub fn pending(&self) -> usize {
        self.at_nodes.count + self.at_leaves.count + self.waiting.pairs.count
    }

    /// Walks every admitted ray to its end.
    #[inline(never)]
    pub fn run<S: Simd>(
        &mut self,
        nodes: &[BvhNode],
        memory: ChildMemory,
        intersector: &mut dyn LeafIntersector<S>,
        packets: &mut [RayPacket<S>],
        visits: &mut Option<Visits>,
    ) {
        let mut horizon = 0.0;
        vectorized!(S, {
            loop {
                if self.at_leaves.count >= CHUNK || (self.at_nodes.count == 0 && self.at_leaves.count > 0) {
                    let taken = self.at_leaves.take();
                    if let Some(visits) = visits {
                        count(visits, nodes, taken);
                    }
                    intersector.intersect_stream(taken, packets);
                    continue;
                }
                if self.at_nodes.count > 0 {
                    let taken = self.at_nodes.take();
                    if let Some(visits) = visits {
                        count(visits, nodes, taken);
                    }
                    find_children(nodes, packets, taken, &mut self.tested, &mut self.found);
                } else if self.waiting.pairs.count > 0 {
                    std::mem::swap(&mut self.found, &mut self.waiting);
                    horizon = review(&mut self.found, packets);
                } else {
                    return;
                }
                let crowded = self.waiting.pairs.count > MOST_WAITING;
                self.sort::<S>(if crowded { f32::INFINITY } else { horizon }, memory);
            }
        });
    }

    /// Empties `found` into the other lists.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, horizon: f32, memory: ChildMemory) {
        let Self { at_nodes, at_leaves, found, waiting, .. } = self;
        let count = std::mem::take(&mut found.pairs.count);
        let first_leaf = at_leaves.count;
        at_nodes.make_room(count);
        at_leaves.make_room(count);
        waiting.make_room(count);
        for first in (0..count).step_by(S::LANES) {
            let rays = U32::<S>::load(&found.pairs.rays[first..]);
            let children = U32::load(&found.pairs.children[first..]);
            let distances = F32::<S>::load(&found.distances[first..]);
            let listed = U32::<S>::lane_numbers().less((count - first) as u32).bits();
            let (due, is_leaf) = (distances.at_most(horizon).bits() & listed, children.less(0).bits());
            at_nodes.append(due & !is_leaf, rays, children);
            at_leaves.append(due & is_leaf, rays, children);
            let place = waiting.pairs.count;
            let order = waiting.pairs.append(listed & !due, rays, children);
            distances.permute(order).store(&mut waiting.distances[place..]);
        }
        if memory.is_large {
            for &child in &at_leaves.children[first_leaf..at_leaves.count] {
                memory.prefetch_child::<S>(Child(child));
            }
        }
    }
}

/// For each pair of a chunk, the boxes that the ray hits and where it enters them.
struct Tested {
    hits: [LaneBits; CHUNK],
    distances: [Row; CHUNK],
}

impl Default for Tested {
    fn default() -> Self {
        Self { hits: [0; CHUNK], distances: [Row::zeroed(); CHUNK] }
    }
}

/// Tests each ray against its node's eight boxes. Two short loops let the CPU overlap more rays
/// than one long one would.
#[inline(always)]
fn find_children<S: Simd>(
    nodes: &[BvhNode],
    packets: &[RayPacket<S>],
    taken: StreamRays,
    tested: &mut Tested,
    found: &mut Entries,
) {
    let pairs = taken.rays.iter().zip(taken.children).zip(0..CHUNK);
    for ((&ray, &child), index) in pairs.clone() {
        let (node, packet, lane) =
            (&nodes[child as usize], &packets[ray as usize / S::LANES], ray as usize % S::LANES);
        let (entry, hit) = slab::enter_node(node, packet, lane);
        (tested.hits[index], tested.distances[index]) = (hit.bits(), entry.into());
    }
    // Room for one more register than can be needed, so that no store is checked.
    const ROOM: usize = MOST_CHILDREN + ROW_WIDTH;
    found.make_room(ROOM);
    let (rays, children) = (&mut found.pairs.rays[..ROOM], &mut found.pairs.children[..ROOM]);
    let (distances, mut count) = (&mut found.distances[..ROOM], 0);
    for ((&ray, &child), index) in pairs {
        let (order, place) = (U32::<S::Narrow>::packing(tested.hits[index]), count % MOST_CHILDREN);
        U32::<S::Narrow>::splat(ray).store(&mut rays[place..]);
        U32::new(nodes[child as usize].children).permute(order).store(&mut children[place..]);
        F32::from(tested.distances[index]).permute(order).store(&mut distances[place..]);
        count += tested.hits[index].count_ones() as usize;
    }
    found.pairs.count = count;
}

/// Drops the pairs that their rays no longer reach, and returns a horizon that frees about half of
/// the others.
#[inline(always)]
fn review<S: Simd>(entries: &mut Entries, packets: &[RayPacket<S>]) -> f32 {
    let Entries { pairs, distances } = entries;
    let (count, mut total) = (std::mem::take(&mut pairs.count), F32::<S>::default());
    for first in (0..count).step_by(S::LANES) {
        let listed: Mask<S> = Mask::first(count - first);
        let (rays, children) =
            (U32::<S>::load(&pairs.rays[first..]).only(listed), U32::load(&pairs.children[first..]));
        let (entered, mut far) = (F32::<S>::load(&distances[first..]), F32::default());
        for lane in 0..S::LANES {
            far[lane] = packets[rays[lane] as usize / S::LANES].far[rays[lane] as usize % S::LANES];
        }
        let (kept, place) = (slab::reaches(entered, far) & listed, pairs.count);
        total += entered.only(kept);
        entered.permute(pairs.append(kept.bits(), rays, children)).store(&mut distances[place..]);
    }
    if pairs.count <= FEWEST_WAITING {
        return f32::INFINITY;
    }
    // A little over the mean, so that rounding cannot leave every pair waiting.
    total.lanes().iter().sum::<f32>() / pairs.count as f32 * 1.01
}

#[cold]
fn count(visits: &mut Visits, nodes: &[BvhNode], taken: StreamRays) {
    for (&ray, &child) in taken.rays.iter().zip(taken.children) {
        let leaf = Child(child).is_leaf().then(|| Child(child).leaf());
        let boxes = || nodes[child as usize].children.iter().filter(|&&child| child != Child::NONE.0).count();
        visits.count_ray(ray as usize, leaf);
        visits.count_lanes(leaf.map_or_else(boxes, |leaf| leaf.count), ROW_WIDTH);
    }
}
