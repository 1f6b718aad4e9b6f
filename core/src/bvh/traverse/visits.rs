//! Counts of the work that walks do.

use super::ray_table::ScatteredPacket;
use super::rays::live_packets;
use crate::bvh::packet_bounds::PacketBits;
use crate::bvh::tree::Leaf;
use crate::math::{BundleBits, RayPacket};
use crate::simd::{Simd, set_bits, vectorized};

/// What walks have visited. Counting is off unless a `Traverser` has one of these.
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

    pub(super) fn count_ray(&mut self, ray: usize, leaf: Option<Leaf>) {
        self.per_ray.resize(self.per_ray.len().max(ray + 1), 0);
        self.per_ray[ray] += 1;
        match leaf {
            Some(leaf) => self.primitives += leaf.count as u64,
            None => self.nodes += 1,
        }
    }

    pub(super) fn count_lanes(&mut self, busy: usize, lanes: usize) {
        self.busy_lanes += busy as u64;
        self.lanes += lanes as u64;
    }

    #[cold]
    pub(super) fn count_scattered<S: Simd>(&mut self, scattered: &[ScatteredPacket], leaf: Option<Leaf>) {
        for packet in scattered {
            self.count_bundle::<S>(packet.index as usize * S::LANES, packet.lanes.into(), leaf);
        }
    }

    #[cold]
    pub(super) fn count_list<S: Simd>(&mut self, rays: &[u32], leaf: Option<Leaf>) {
        rays.iter().for_each(|&ray| self.count_ray(ray as usize, leaf));
        self.count_lanes(rays.len(), rays.len().next_multiple_of(S::LANES));
    }

    #[cold]
    pub(super) fn count_beam<S: Simd>(
        &mut self,
        first: usize,
        reached: PacketBits,
        packets: &[RayPacket<S>],
        leaf: Option<Leaf>,
    ) {
        for index in set_bits(reached) {
            let rays = vectorized!(S, packets[index].live().bits());
            self.count_bundle::<S>((first + index) * S::LANES, rays.into(), leaf);
        }
    }

    #[cold]
    pub(super) fn count_bundle<S: Simd>(&mut self, first_ray: usize, rays: BundleBits, leaf: Option<Leaf>) {
        set_bits(rays).for_each(|ray| self.count_ray(first_ray + ray, leaf));
        self.count_lanes(rays.count_ones() as usize, live_packets::<S>(rays) * S::LANES);
    }
}
