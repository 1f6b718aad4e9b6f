//! The walk for rays that go their own ways. A lone ray spends its time on mispredicted branches
//! and waiting for memory, so here a few hundred rays take one step each in turn, with no branch on
//! the data. Each keeps its own stack, and visits the nearest box first.

use super::bundle::{MOST_STRAYS, Stray};
use super::{Leaves, Visits, slab};
use crate::bvh::tree::{Child, Leaf, Node, Tree};
use crate::math::{BUNDLE_RAYS, Query, RayPacket, Vector, each_axis};
use crate::simd::{F32, LANES, Simd, U32, set_bits, vectorized};
use bytemuck::{Pod, Zeroable, zeroed_box};
use std::hint::select_unpredictable;

/// Rays in flight. More would push their stacks out of the level 1 cache.
const CAPACITY: usize = 256;
/// Every `u16` is a valid place in the stacks, so no access to them is checked.
const STACK_SPACE: usize = 1 << 16;

/// Where one ray has got to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Cursor {
    child: Child,
    ray: u16,
    /// The first free place in the ray's stack.
    top: u16,
}

impl Cursor {
    /// The most that are handed to the leaves at once.
    pub const MOST: usize = CAPACITY;

    #[inline(always)]
    pub fn ray(self) -> usize {
        usize::from(self.ray)
    }

    #[inline(always)]
    pub fn leaf(self) -> Leaf {
        self.child.leaf()
    }

    #[inline(always)]
    pub fn packet(self) -> usize {
        usize::from(self.ray) / LANES
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        usize::from(self.ray) % LANES
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Cursors {
    items: [Cursor; CAPACITY],
    count: usize,
}

/// Each ray's stack lies on [`Child::NONE`], which ends its walk when popped.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Stacks {
    children: [u32; STACK_SPACE + 4 * LANES],
    entries: [f32; STACK_SPACE + LANES],
}

#[derive(Clone, Copy, Zeroable)]
struct State {
    stacks: Stacks,
    at_nodes: Cursors,
    at_leaves: Cursors,
}

pub struct Stream {
    state: Box<State>,
    stack_size: usize,
    /// Stack space handed out since the last run.
    used: usize,
}

impl Default for Stream {
    fn default() -> Self {
        Self { state: zeroed_box(), stack_size: 0, used: 0 }
    }
}

impl Stream {
    pub fn start(&mut self, tree: &Tree) {
        let deepest = 1 + MOST_STRAYS + tree.depth * (LANES - 1) + LANES;
        // An odd number of cache lines spreads the stacks over the cache's sets.
        self.stack_size = (deepest.div_ceil(16) | 1) * 16;
    }

    /// Whether another bundle might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.state.at_nodes.count + BUNDLE_RAYS > CAPACITY
            || self.used + BUNDLE_RAYS * self.stack_size > STACK_SPACE
    }

    /// Gives a ray an empty stack, and returns its first free place.
    #[inline(always)]
    fn open_stack(&mut self) -> u16 {
        let bottom = self.used as u16;
        self.used += self.stack_size;
        self.state.stacks.children[usize::from(bottom)] = Child::NONE.0;
        bottom + 1
    }

    #[inline(always)]
    fn enlist(&mut self, ray: usize, child: Child, top: u16) {
        let list = &mut self.state.at_nodes;
        list.items[list.count % CAPACITY] = Cursor { child, ray: ray as u16, top };
        list.count += 1;
    }

    #[inline(always)]
    pub fn admit_at_root(&mut self, first_ray: usize, rays: u64) {
        for ray in set_bits(rays) {
            let top = self.open_stack();
            self.enlist(first_ray + ray, Child(0), top);
        }
    }

    /// Takes over the nodes that a bundle left undone, for those of its rays that are `live`.
    #[inline(always)]
    pub fn admit(&mut self, first_ray: usize, live: u64, strays: &[Stray]) {
        let rays = strays.iter().fold(0, |rays, stray| rays | stray.rays) & live;
        let mut tops = [0; BUNDLE_RAYS];
        for ray in set_bits(rays) {
            tops[ray] = self.open_stack();
        }
        for stray in strays.iter().rev() {
            for ray in set_bits(stray.rays & live) {
                self.state.stacks.children[usize::from(tops[ray])] = stray.child.0;
                self.state.stacks.entries[usize::from(tops[ray])] = 0.0;
                tops[ray] += 1;
            }
        }
        for ray in set_bits(rays) {
            let top = tops[ray] - 1;
            self.enlist(first_ray + ray, Child(self.state.stacks.children[usize::from(top)]), top);
        }
    }

    /// Walks every admitted ray to its end.
    #[inline(never)]
    pub fn run<S: Simd>(
        &mut self,
        tree: &Tree,
        leaves: &mut dyn Leaves<S>,
        packets: &mut [RayPacket<S>],
        query: Query,
        visits: &mut Option<Visits>,
    ) {
        let (state, stack_size) = (&mut *self.state, self.stack_size);
        self.used = 0;
        vectorized!(S, {
            while state.at_nodes.count + state.at_leaves.count > 0 {
                if let Some(visits) = visits {
                    count(visits, tree, state.at_nodes.live());
                }
                match query {
                    Query::Nearest => state.visit_nodes::<S, true>(&tree.nodes, packets),
                    Query::Occluded => state.visit_nodes::<S, false>(&tree.nodes, packets),
                }
                if state.at_leaves.count * 2 >= state.at_nodes.count {
                    if let Some(visits) = visits {
                        count(visits, tree, state.at_leaves.live());
                    }
                    state.visit_leaves(&tree.nodes, leaves, packets, stack_size);
                }
            }
        });
    }
}

impl Cursors {
    #[inline(always)]
    fn live(&mut self) -> &mut [Cursor] {
        &mut self.items[..self.count]
    }
}

impl State {
    /// Moves each ray at a node on to a child that it hits, or else to the top of its stack.
    #[inline(always)]
    fn visit_nodes<S: Simd, const ORDERED: bool>(&mut self, nodes: &[Node], packets: &[RayPacket<S>]) {
        let stacks = &mut self.stacks;
        for cursor in self.at_nodes.live() {
            let (node, packet) = (&nodes[cursor.child.0 as usize], &packets[cursor.packet()]);
            let (lane, top) = (cursor.lane(), usize::from(cursor.top));
            let boxes = [each_axis!(i => node.low[i].into()), each_axis!(i => node.high[i].into())];
            let (inverse, shift) = (packet.inverse.broadcast(lane), packet.shift.broadcast(lane));
            let (entry, hit) = slab::enter(boxes, inverse, shift, packet.far.broadcast(lane));
            let hits = hit.bits();
            let first = if ORDERED {
                let keys = ((entry.to_bits() & !7) | U32::lane_numbers()).as_float();
                let mut keys = hit.select(keys, f32::MAX.into());
                for distance in [4, 2, 1] {
                    keys = keys.quick_min(keys.exchange(distance));
                }
                keys[0].to_bits() as usize % LANES
            } else {
                hits.trailing_zeros() as usize % LANES
            };
            let rest = U32::<S>::packing(hits & !(1 << first));
            let below = stacks.children[usize::from(cursor.top.wrapping_sub(1))];
            U32::new(node.children).permute(rest).store(&mut stacks.children[top..]);
            if ORDERED {
                entry.permute(rest).store(&mut stacks.entries[top..]);
            }
            let child = Child(select_unpredictable(hits == 0, below, node.children[first]));
            let top = cursor.top.wrapping_add(hits.count_ones() as u16).wrapping_sub(1);
            *cursor = Cursor { child, ray: cursor.ray, top };
        }
        let (mut at_nodes, mut at_leaves) = (0, self.at_leaves.count);
        for index in 0..self.at_nodes.count {
            self.route::<S>(nodes, self.at_nodes.items[index % CAPACITY], &mut at_nodes, &mut at_leaves);
        }
        (self.at_nodes.count, self.at_leaves.count) = (at_nodes, at_leaves);
    }

    /// Tests each ray at a leaf, and moves it on to the top of its stack.
    #[inline(always)]
    fn visit_leaves<S: Simd>(
        &mut self,
        nodes: &[Node],
        leaves: &mut dyn Leaves<S>,
        packets: &mut [RayPacket<S>],
        stack_size: usize,
    ) {
        let cursors = self.at_leaves.live();
        let (mut before, mut changed, mut count) = ([0u32; CAPACITY], [0u8; CAPACITY], 0);
        for (far, cursor) in before.iter_mut().zip(&*cursors) {
            *far = packets[cursor.packet()].far[cursor.lane()].to_bits();
        }
        leaves.meet_each(cursors, packets);
        for (index, (&far, cursor)) in before.iter().zip(&*cursors).enumerate() {
            changed[count % CAPACITY] = index as u8;
            count += usize::from(far != packets[cursor.packet()].far[cursor.lane()].to_bits());
        }
        for &index in &changed[..count] {
            let cursor = &mut cursors[usize::from(index)];
            let bottom = cursor.top - cursor.top % stack_size as u16 + 1;
            let far = packets[cursor.packet()].far.broadcast(cursor.lane());
            cursor.top = if far[0] > 0.0 { self.stacks.prune(bottom, cursor.top, far) } else { bottom };
        }
        let (mut at_nodes, mut at_leaves) = (self.at_nodes.count, 0);
        for index in 0..self.at_leaves.count {
            let cursor = self.at_leaves.items[index % CAPACITY];
            let top = cursor.top.wrapping_sub(1);
            let child = Child(self.stacks.children[usize::from(top)]);
            self.route::<S>(nodes, Cursor { child, top, ..cursor }, &mut at_nodes, &mut at_leaves);
        }
        (self.at_nodes.count, self.at_leaves.count) = (at_nodes, at_leaves);
    }

    /// Writes the cursor to both lists, and keeps it in the one where it belongs.
    #[inline(always)]
    fn route<S: Simd>(
        &mut self,
        nodes: &[Node],
        cursor: Cursor,
        at_nodes: &mut usize,
        at_leaves: &mut usize,
    ) {
        self.at_nodes.items[*at_nodes % CAPACITY] = cursor;
        self.at_leaves.items[*at_leaves % CAPACITY] = cursor;
        *at_nodes += usize::from(cursor.child.is_node());
        *at_leaves += usize::from(cursor.child.is_leaf());
        let next = select_unpredictable(cursor.child.is_node(), cursor.child.0, 0);
        let address = nodes.as_ptr().wrapping_add(next as usize).cast::<u8>();
        for line in 0..4 {
            S::prefetch(address.wrapping_add(line * 64));
        }
    }
}

impl Stacks {
    /// Drops the boxes that lie beyond `far`, and returns the new top.
    #[inline(always)]
    fn prune<S: Simd>(&mut self, bottom: u16, top: u16, far: F32<S>) -> u16 {
        let (mut from, mut to, top) = (usize::from(bottom), usize::from(bottom), usize::from(top));
        loop {
            let (entries, children) = (F32::load(&self.entries[from..]), U32::load(&self.children[from..]));
            let stacked = U32::lane_numbers().less((top - from) as u32);
            let keep = slab::reaches(entries, far) & stacked;
            let order = U32::packing(keep.bits());
            entries.permute(order).store(&mut self.entries[to..]);
            children.permute(order).store(&mut self.children[to..]);
            (from, to) = (from + LANES, to + keep.count());
            if from >= top {
                return to as u16;
            }
        }
    }
}

#[cold]
fn count(visits: &mut Visits, tree: &Tree, cursors: &[Cursor]) {
    for cursor in cursors {
        let leaf = cursor.child.is_leaf().then(|| cursor.leaf());
        let boxes = || {
            let children = tree.nodes[cursor.child.0 as usize].children;
            children.iter().filter(|&&child| child != Child::NONE.0).count()
        };
        visits.count_ray(usize::from(cursor.ray), leaf);
        visits.count_lanes(leaf.map_or_else(boxes, |leaf| leaf.count), 1);
    }
}
