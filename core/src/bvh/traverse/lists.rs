//! The walk for scattered rays near the top of a tree, where many of them reach each box. Each child
//! gets a list of its rays, which are gathered into full packets again (after Wald and others, "SIMD
//! ray stream tracing", 2007). A list that has become short goes on in the stream.

use super::leaves::LeafIntersector;
use super::ray_table::{ListRays, RayTable, ScatteredPacket};
use super::slab;
use super::stream::Stream;
use super::visits::Visits;
use crate::bvh::tree::{Bvh, BvhNode, Child, Leaf, NODE_WIDTH};
use crate::math::{RayPacket, Vector, inverse_of};
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Simd, U32, set_bits};

/// A leaf with this share of the root's area takes every packet as it is, and needs no list.
const LARGE: f32 = 0.1;

/// The fewest rays that are worth a list, for a leaf and for a node. Lists know no order, so they visit
/// more boxes than the stream does, and wider packets make up for more of that.
const fn shortest<S: Simd>() -> [usize; 2] {
    match (S::PERMUTES_QUICKLY, S::LANES > ROW_WIDTH) {
        (true, true) => [24, 32],
        (true, false) => [48, 96],
        (false, _) => [96, usize::MAX],
    }
}

/// Some rays, and a child that they enter.
#[derive(Clone, Copy)]
struct List {
    child: Child,
    first: usize,
    count: usize,
    /// The end of the room that it and its siblings have.
    end: usize,
}

#[derive(Default)]
pub struct ListTraversal {
    /// Whether the scattered rays are ready for boxes and the stream.
    pub are_prepared: bool,
    table: RayTable,
    /// The lists' rays, and where each enters its box.
    rays: Vec<u32>,
    distances: Vec<f32>,
    pending: Vec<List>,
    leaves: Vec<Leaf>,
    doubts: Vec<u32>,
}

impl ListTraversal {
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        tree: &Bvh,
        scattered: &[ScatteredPacket],
        packets: &mut [RayPacket<S>],
        intersector: &mut dyn LeafIntersector<S>,
        stream: &mut Stream,
        visits: &mut Option<Visits>,
    ) {
        let root = &tree.nodes[0];
        let mut children = root.used::<S::Narrow>().bits();
        if let Some(visits) = visits {
            visits.count_scattered::<S>(scattered, None);
        }
        if intersector.takes_whole_packets() {
            let all = children;
            let large =
                if intersector.are_few() { children } else { tree.large_children::<S::Narrow>(LARGE).bits() };
            self.leaves.clear();
            for lane in set_bits(children & large).filter(|&lane| root.child(lane).is_leaf()) {
                if let Some(visits) = visits {
                    visits.count_scattered::<S>(scattered, Some(root.child(lane).leaf()));
                }
                self.leaves.push(root.child(lane).leaf());
                children &= !(1 << lane);
            }
            let taken = all & !children;
            if taken != 0 {
                intersector.intersect_packets(&self.leaves, scattered, packets, &mut self.doubts);
                for ray in self.doubts.drain(..) {
                    let (packet, lane) = (&mut packets[ray as usize / S::LANES], ray as usize % S::LANES);
                    if !self.are_prepared {
                        packet.prepare_each();
                    }
                    // Far from a tiny triangle, the watertight test is all rounding, so boxes come first.
                    let enters = slab::enter_node::<S>(root, packet, lane).1.bits();
                    for lane in set_bits(enters & taken) {
                        stream.admit_to_leaf(&[ray], root.child(lane).leaf());
                    }
                }
            }
        }
        if children == 0 {
            return;
        }
        if !std::mem::replace(&mut self.are_prepared, true) {
            for packet in scattered {
                packets[packet.index as usize].prepare_each();
            }
        }
        let mut lists = self.open::<S>(root, 0, scattered.len() * S::LANES);
        for &ScatteredPacket { index, lanes } in scattered {
            let RayPacket { inverse, shift, far, .. } = packets[index as usize];
            let numbers = U32::lane_numbers() + index * S::LANES as u32;
            self.sort_into(
                &mut lists,
                (root, children),
                numbers,
                Mask::from_bits(lanes),
                [inverse, shift],
                far,
            );
        }
        self.close::<S>(lists, children, stream);
        if !self.pending.is_empty() {
            self.table.fill(scattered, packets);
        }
        while let Some(List { child, first, count, end }) = self.pending.pop() {
            if let Some(visits) = visits {
                visits
                    .count_list::<S>(&self.rays[first..first + count], child.is_leaf().then(|| child.leaf()));
            }
            if !child.is_node() {
                let rays = ListRays { numbers: &self.rays[first..], count, table: &mut self.table };
                intersector.intersect_list(child.leaf(), rays, packets, &mut self.doubts);
                stream.admit_to_leaf(&self.doubts, child.leaf());
                self.doubts.clear();
                continue;
            }
            let node = &tree.nodes[child.0 as usize];
            let (children, mut lists) = (node.used::<S::Narrow>().bits(), self.open::<S>(node, end, count));
            for place in (0..count).step_by(S::LANES) {
                let (numbers, rays) = self.table.gather::<S>(&self.rays[first + place..], count - place);
                let inverse = inverse_of(rays.direction);
                let slabs = [inverse, -rays.origin * inverse];
                self.sort_into(&mut lists, (node, children), numbers, rays.far.greater(0.0), slabs, rays.far);
            }
            self.close::<S>(lists, children, stream);
        }
    }

    /// Begins an empty list for each of a node's children, with room for `most` rays.
    #[inline(always)]
    fn open<S: Simd>(&mut self, node: &BvhNode, first: usize, most: usize) -> [List; NODE_WIDTH] {
        // An odd number of cache lines, so that the lists do not compete for the same ones.
        let room = (most + S::LANES).next_multiple_of(32) + 16;
        let end = first + NODE_WIDTH * room;
        if self.rays.len() < end {
            self.rays.resize(end, 0);
            self.distances.resize(end, 0.0);
        }
        std::array::from_fn(|lane| List {
            child: node.child(lane),
            first: first + lane * room,
            count: 0,
            end,
        })
    }

    /// Adds a packet's `live` rays to the lists of the children that they enter.
    #[inline(always)]
    fn sort_into<S: Simd>(
        &mut self,
        lists: &mut [List; NODE_WIDTH],
        (node, children): (&BvhNode, LaneBits),
        numbers: U32<S>,
        live: Mask<S>,
        [inverse, shift]: [Vector<S>; 2],
        far: F32<S>,
    ) {
        let rays = &mut self.rays[..];
        let distances = &mut self.distances[..rays.len()];
        for lane in set_bits(children) {
            let (entry, enters) = slab::enter(node.corners(lane % NODE_WIDTH), inverse, shift, far);
            let (list, order) = (&mut lists[lane % NODE_WIDTH], U32::packing((enters & live).bits()));
            numbers.permute(order).store(&mut rays[list.first + list.count..]);
            entry.permute(order).store(&mut distances[list.first + list.count..]);
            list.count += (enters & live).count();
        }
    }

    /// Stacks the long lists, leaves on top, and sends the others to the stream.
    #[inline(always)]
    fn close<S: Simd>(&mut self, lists: [List; NODE_WIDTH], children: LaneBits, stream: &mut Stream) {
        let first = self.pending.len();
        for lane in set_bits(children) {
            let list = lists[lane % NODE_WIDTH];
            if list.count >= shortest::<S>()[usize::from(list.child.is_node())] {
                self.pending.push(list);
                continue;
            }
            for place in (0..list.count).step_by(S::LANES) {
                let (numbers, entry) = (
                    U32::<S>::load(&self.rays[list.first + place..]),
                    F32::load(&self.distances[list.first + place..]),
                );
                stream.admit_later(numbers, Mask::first(list.count - place), entry, list.child);
            }
        }
        self.pending[first..].sort_unstable_by_key(|list| (list.child.is_leaf(), list.count));
    }
}
