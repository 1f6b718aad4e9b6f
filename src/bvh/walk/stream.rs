//! The walk for rays that go their own ways. A lone ray spends its time on mispredicted branches
//! and waiting for memory, so here a few hundred rays take one step each in turn, with no branch on
//! the data. Each keeps its own stack, and visits the nearest box first.

use super::bundle::{MOST_STRAYS, Stray};
use super::{Leaves, Memory, Visits, slab};
use crate::bvh::tree::{Child, Leaf, Node, Tree};
use crate::math::{BUNDLE_RAYS, Bundle, Query, RayPacket, Vector, each_axis};
use crate::simd::{F32, LANES, Mask, Row, Simd, U32, set_bits, vectorized};
use bytemuck::{Zeroable, zeroed_box};
use glam::Vec3;
use std::hint::select_unpredictable;

/// Rays in flight. More would push their stacks out of the level 1 cache.
pub const CAPACITY: usize = 256;
/// Every `u16` is a valid place in the stacks, so no access to them is checked.
const STACK_SPACE: usize = 1 << 16;

/// What a step needs of a ray, in half a cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct Walking {
    inverse: [f32; 3],
    shift: [f32; 3],
    far: f32,
    /// The ray's number in its batch.
    ray: u16,
    /// The first free place in its stack.
    top: u16,
}

/// Walking rays, by their slots, and the child that each has got to.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct List {
    slots: [u32; CAPACITY + LANES],
    children: [u32; CAPACITY + LANES],
    count: usize,
}

/// Rays that have each reached a leaf.
#[derive(Clone, Copy)]
pub struct Arrivals<'a> {
    list: &'a List,
    walking: &'a [Walking; CAPACITY],
}

impl Arrivals<'_> {
    /// The most that come at once.
    pub const MOST: usize = CAPACITY;

    #[inline(always)]
    pub fn count(self) -> usize {
        self.list.count.min(CAPACITY)
    }

    #[inline(always)]
    pub fn leaf(self, index: usize) -> Leaf {
        Child(self.list.children[index]).leaf()
    }

    /// The ray's number in its batch.
    #[inline(always)]
    pub fn ray(self, index: usize) -> usize {
        usize::from(self.walking[self.list.slot(index)].ray)
    }
}

/// Each ray's stack lies on [`Child::NONE`], which ends its walk when popped.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Stacks {
    children: [u32; STACK_SPACE + 4 * LANES],
    entries: [f32; STACK_SPACE + LANES],
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct State {
    walking: [Walking; CAPACITY],
    at_nodes: List,
    at_leaves: List,
    free: List,
    /// For each ray at a node: where it enters the boxes, which it hits, and the nearest of those.
    keys: [Row; CAPACITY],
    hits: [u32; CAPACITY],
    nearest: [u32; CAPACITY],
    stacks: Stacks,
}

pub struct Stream {
    state: Box<State>,
    stack_size: usize,
    /// How many stacks fit, and how many of those are not yet on the free list.
    slots: usize,
    unused: usize,
}

impl Default for Stream {
    fn default() -> Self {
        Self { state: zeroed_box(), stack_size: 0, slots: 0, unused: 0 }
    }
}

impl Stream {
    pub fn start(&mut self, tree: &Tree) {
        let deepest = 1 + MOST_STRAYS + tree.depth * (LANES - 1) + LANES;
        // An odd number of cache lines spreads the stacks over the cache's sets.
        self.stack_size = (deepest.div_ceil(16) | 1) * 16;
        self.slots = CAPACITY.min(STACK_SPACE / self.stack_size);
        self.state.free.count = 0;
        self.unused = self.slots;
    }

    /// Whether another bundle might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.state.free.count + self.unused < BUNDLE_RAYS
    }

    /// Starts each of `rays` at the root.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, first_ray: usize, bundle: &Bundle<S>, rays: u64) {
        let State { walking, stacks, at_nodes, free, .. } = &mut *self.state;
        while free.count < rays.count_ones() as usize {
            self.unused -= 1;
            free.slots[free.count] = self.unused as u32;
            free.count += 1;
        }
        let (mut listed, mut left) = (at_nodes.count, free.count);
        for index in set_bits(rays) {
            left -= 1;
            let (packet, lane, slot) = (&bundle[index / LANES], index % LANES, free.slot(left % CAPACITY));
            let bottom = (slot * self.stack_size) as u16;
            stacks.children[usize::from(bottom)] = Child::NONE.0;
            walking[slot] = Walking {
                inverse: packet.inverse.lane(lane).into(),
                shift: packet.shift.lane(lane).into(),
                far: packet.far[lane],
                ray: (first_ray + index) as u16,
                top: bottom + 1,
            };
            (at_nodes.slots[listed % CAPACITY], at_nodes.children[listed % CAPACITY]) = (slot as u32, 0);
            listed += 1;
        }
        (at_nodes.count, free.count) = (listed, left);
    }

    /// Takes over the nodes that a bundle left undone, for those of its rays that are `live`.
    #[inline(always)]
    pub fn admit_strays<S: Simd>(
        &mut self,
        first_ray: usize,
        bundle: &Bundle<S>,
        live: u64,
        strays: &[Stray],
    ) {
        let rays = strays.iter().fold(0, |rays, stray| rays | stray.rays) & live;
        let first = self.state.at_nodes.count;
        self.admit(first_ray, bundle, rays);
        let State { walking, stacks, at_nodes, .. } = &mut *self.state;
        for stray in strays.iter().rev() {
            for ray in set_bits(stray.rays & live) {
                let index = first + (rays & ((1 << ray) - 1)).count_ones() as usize;
                let top = &mut walking[at_nodes.slot(index)].top;
                stacks.children[usize::from(*top)] = stray.child.0;
                stacks.entries[usize::from(*top)] = 0.0;
                *top += 1;
            }
        }
        for index in first..at_nodes.count {
            at_nodes.children[index] = stacks.pop(&mut walking[at_nodes.slot(index)]);
        }
    }

    /// Walks on until there is room for another bundle or, if `to_the_end`, until no ray is left.
    #[inline(never)]
    pub fn run<S: Simd>(
        &mut self,
        tree: &Tree,
        leaves: &mut dyn Leaves<S>,
        packets: &mut [RayPacket<S>],
        query: Query,
        to_the_end: bool,
        visits: &mut Option<Visits>,
    ) {
        vectorized!(S, {
            let (state, stack_size, nodes) = (&mut *self.state, self.stack_size, tree.nodes.as_slice());
            let memory = Memory::of(tree, leaves);
            let most_left = if to_the_end { 0 } else { self.slots - BUNDLE_RAYS };
            while state.at_nodes.count + state.at_leaves.count > most_left {
                if let Some(visits) = visits {
                    state.count(visits, nodes, &state.at_nodes);
                }
                match query {
                    Query::Nearest => state.visit_nodes_in_order::<S>(nodes),
                    Query::Occluded => state.visit_nodes::<S>(nodes),
                }
                state.route::<S, true>(memory);
                if state.at_leaves.count * 2 >= state.at_nodes.count {
                    if let Some(visits) = visits {
                        state.count(visits, nodes, &state.at_leaves);
                    }
                    state.visit_leaves(leaves, packets, stack_size);
                    state.route::<S, false>(memory);
                }
            }
        });
    }
}

impl List {
    #[inline(always)]
    fn slot(&self, index: usize) -> usize {
        self.slots[index] as usize % CAPACITY
    }

    /// Puts the `chosen` lanes at `count`, and returns the count after them.
    #[inline(always)]
    fn append<S: Simd>(&mut self, count: usize, chosen: Mask<S>, slots: U32<S>, children: U32<S>) -> usize {
        let (order, count) = (U32::packing(chosen.bits()), count.min(CAPACITY));
        slots.permute(order).store(&mut self.slots[count..]);
        children.permute(order).store(&mut self.children[count..]);
        count + chosen.count()
    }
}

impl Walking {
    #[inline(always)]
    fn enter<S: Simd>(&self, node: &Node) -> (F32<S>, Mask<S>) {
        let boxes = [each_axis!(i => node.low[i].into()), each_axis!(i => node.high[i].into())];
        slab::enter(boxes, Vec3::from(self.inverse).into(), Vec3::from(self.shift).into(), self.far.into())
    }
}

impl State {
    /// Moves each ray at a node on to any child that it hits, or else to the top of its stack.
    #[inline(always)]
    fn visit_nodes<S: Simd>(&mut self, nodes: &[Node]) {
        let count = self.at_nodes.count.min(CAPACITY);
        for index in 0..count {
            let node = &nodes[self.at_nodes.children[index] as usize];
            self.hits[index] = self.walking[self.at_nodes.slot(index)].enter::<S>(node).1.bits().into();
        }
        for index in 0..count {
            let hits = self.hits[index];
            self.descend::<S>(nodes, index, hits, hits.trailing_zeros());
        }
    }

    /// The same, but to the nearest child. Short loops let the CPU overlap more rays than one long
    /// one would.
    #[inline(always)]
    fn visit_nodes_in_order<S: Simd>(&mut self, nodes: &[Node]) {
        let count = self.at_nodes.count.min(CAPACITY);
        for index in 0..count {
            let node = &nodes[self.at_nodes.children[index] as usize];
            let (entry, hit) = self.walking[self.at_nodes.slot(index)].enter::<S>(node);
            self.hits[index] = hit.bits().into();
            self.keys[index] = hit.select(entry, f32::MAX.into()).into();
        }
        for first in (0..count).step_by(LANES) {
            let mut rows = [F32::<S>::default(); LANES];
            for (row, &keys) in rows.iter_mut().zip(&self.keys[first..first + LANES]) {
                // The low bits name the lane, so that the minimum carries its own position.
                *row = ((F32::<S>::from(keys).to_bits() & !7) | U32::lane_numbers()).as_float();
            }
            F32::smallest_of_each(rows).to_bits().store(&mut self.nearest[first..]);
        }
        for index in 0..count {
            let (top, rest) = self.descend::<S>(nodes, index, self.hits[index], self.nearest[index]);
            F32::from(self.keys[index]).permute(rest).store(&mut self.stacks.entries[top..]);
        }
    }

    /// Goes to child `first` and stacks the other hits. Returns where they went, and in what order.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, nodes: &[Node], index: usize, hits: u32, first: u32) -> (usize, U32<S>) {
        let children = &nodes[self.at_nodes.children[index] as usize].children;
        let (top, first) = (&mut self.walking[self.at_nodes.slot(index)].top, first % LANES as u32);
        let (free, below) = (usize::from(*top), top.wrapping_sub(1));
        let next = select_unpredictable(
            hits == 0,
            self.stacks.children[usize::from(below)],
            children[first as usize],
        );
        let rest = U32::<S>::packing((hits & !(1 << first)) as u8);
        U32::load(children).permute(rest).store(&mut self.stacks.children[free..]);
        *top = below.wrapping_add(hits.count_ones() as u16);
        self.at_nodes.children[index] = next;
        (free, rest)
    }

    /// Tests each ray at a leaf, and moves it on to the top of its stack.
    #[inline(always)]
    fn visit_leaves<S: Simd>(
        &mut self,
        leaves: &mut dyn Leaves<S>,
        packets: &mut [RayPacket<S>],
        stack_size: usize,
    ) {
        let arrivals = Arrivals { list: &self.at_leaves, walking: &self.walking };
        let mut shortened = [0; CAPACITY];
        let count = leaves.meet_each(arrivals, packets, &mut shortened);
        for &index in &shortened[..count] {
            let slot = self.at_leaves.slot(usize::from(index));
            let walking = &mut self.walking[slot];
            let (ray, bottom) = (usize::from(walking.ray), (slot * stack_size + 1) as u16);
            walking.far = packets[ray / LANES].far[ray % LANES];
            walking.top = if walking.far > 0.0 { self.stacks.prune::<S>(bottom, walking) } else { bottom };
        }
        for index in 0..self.at_leaves.count.min(CAPACITY) {
            self.at_leaves.children[index] = self.stacks.pop(&mut self.walking[self.at_leaves.slot(index)]);
        }
    }

    /// Sorts the rays of the list that has just moved into the lists where they now belong.
    #[inline(always)]
    fn route<S: Simd, const FROM_NODES: bool>(&mut self, memory: Memory) {
        let (mut at_nodes, mut at_leaves) = (self.at_nodes.count, self.at_leaves.count);
        let count = std::mem::take(if FROM_NODES { &mut at_nodes } else { &mut at_leaves }).min(CAPACITY);
        let (first_node, first_leaf) = (at_nodes, at_leaves);
        for first in (0..count).step_by(LANES) {
            let list = if FROM_NODES { &self.at_nodes } else { &self.at_leaves };
            let (slots, children) =
                (U32::<S>::load(&list.slots[first..]), U32::load(&list.children[first..]));
            let listed = U32::lane_numbers().less((count - first) as u32);
            let (is_node, is_leaf) = Child::classify(children);
            at_nodes = self.at_nodes.append(at_nodes, is_node & listed, slots, children);
            at_leaves = self.at_leaves.append(at_leaves, is_leaf & listed, slots, children);
            self.free.count = self.free.append(self.free.count, !(is_node | is_leaf) & listed, slots, slots);
        }
        (self.at_nodes.count, self.at_leaves.count) = (at_nodes, at_leaves);
        if memory.is_large {
            for &child in &self.at_nodes.children[first_node..at_nodes] {
                Memory::prefetch::<S>(memory.node(Child(child)), 4);
            }
            for &child in &self.at_leaves.children[first_leaf..at_leaves] {
                Memory::prefetch::<S>(memory.leaf(Child(child)), 5);
            }
        }
    }

    #[cold]
    fn count(&self, visits: &mut Visits, nodes: &[Node], list: &List) {
        for index in 0..list.count {
            let child = Child(list.children[index]);
            let leaf = child.is_leaf().then(|| child.leaf());
            let boxes =
                || nodes[child.0 as usize].children.iter().filter(|&&child| child != Child::NONE.0).count();
            visits.count_ray(self.walking[list.slot(index)].ray.into(), leaf);
            visits.count_lanes(leaf.map_or_else(boxes, |leaf| leaf.count), 1);
        }
    }
}

impl Stacks {
    #[inline(always)]
    fn pop(&self, walking: &mut Walking) -> u32 {
        walking.top = walking.top.wrapping_sub(1);
        self.children[usize::from(walking.top)]
    }

    /// Drops the boxes that lie beyond the ray's end, and returns the new top.
    #[inline(always)]
    fn prune<S: Simd>(&mut self, bottom: u16, walking: &Walking) -> u16 {
        let (mut from, mut to, top) = (usize::from(bottom), usize::from(bottom), usize::from(walking.top));
        loop {
            let (entries, children) =
                (F32::<S>::load(&self.entries[from..]), U32::load(&self.children[from..]));
            let stacked = U32::lane_numbers().less((top - from) as u32);
            let keep = slab::reaches(entries, walking.far.into()) & stacked;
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
