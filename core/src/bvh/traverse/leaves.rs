//! What a walk asks of the primitives that it reaches.

use super::beam::Beam;
use super::frustum::Frustum;
use super::pairs::PairQueue;
use super::ray_table::{ListRays, ScatteredPacket};
use super::rays::live_rays;
use crate::bvh::packet_bounds::PacketBits;
use crate::bvh::tree::{Child, Leaf};
use crate::math::{BundleBits, RayPacket, bundle_packets};
use crate::simd::{Simd, set_bits, vectorized};

/// The rays of a bundle that have reached a leaf together.
#[derive(Clone, Copy)]
pub struct BundleRays<'a> {
    /// A bit set.
    pub rays: BundleBits,
    /// The number in the batch of the bundle's first ray.
    pub first_ray: usize,
    pub frustum: Option<&'a Frustum>,
}

/// The packets of a beam that have reached a leaf.
pub struct BeamRays<'a> {
    pub beam: &'a mut Beam,
    pub reached: PacketBits,
    pub pairs: &'a mut PairQueue,
}

/// Rays that have each reached a leaf.
#[derive(Clone, Copy)]
pub struct StreamRays<'a> {
    pub(super) rays: &'a [u32],
    pub(super) children: &'a [u32],
}

impl StreamRays<'_> {
    /// The most that come at once.
    pub const MOST: usize = 128;

    /// Each ray's number in its batch, and its leaf.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, Leaf)> {
        self.rays.iter().zip(self.children).map(|(&ray, &child)| (ray as usize, Child(child).leaf()))
    }
}

/// The primitives under a tree.
pub trait LeafIntersector<S: Simd> {
    /// Tests some of a beam's packets against one leaf, or leaves that in the queue of pairs.
    fn intersect_beam(
        &mut self,
        leaf: Leaf,
        packets: &mut [RayPacket<S>],
        BeamRays { beam, reached, .. }: BeamRays,
    ) {
        for (index, bundle) in packets.chunks_exact_mut(bundle_packets::<S>()).enumerate() {
            let first = index * bundle_packets::<S>();
            let own = set_bits(reached >> first).take_while(|&packet| packet < bundle.len());
            let whole =
                own.fold(0, |rays, packet| rays | BundleBits::from(S::ALL_LANES) << (packet * S::LANES));
            if whole != 0 {
                let (rays, first_ray) =
                    (whole & vectorized!(S, live_rays(bundle)), (beam.first + first) * S::LANES);
                self.intersect_bundle(leaf, bundle, BundleRays { rays, first_ray, frustum: None });
            }
        }
    }

    /// Tests the pairs that are left in the queue.
    fn finish_beam(&mut self, _packets: &mut [RayPacket<S>], _beam: &mut Beam, _pairs: &mut PairQueue) {}

    /// Tests some of a bundle's rays against one leaf.
    fn intersect_bundle(&mut self, leaf: Leaf, bundle: &mut [RayPacket<S>], visitors: BundleRays);

    /// Whether [`LeafIntersector::intersect_packets`] is quick even for rays that miss the leaf's box.
    fn takes_whole_packets(&self) -> bool {
        false
    }

    /// Tests all the `scattered` rays against some of one node's leaves. Those that it cannot settle go in `doubts`.
    fn intersect_packets(
        &mut self,
        _leaves: &[Leaf],
        _scattered: &[ScatteredPacket],
        _packets: &mut [RayPacket<S>],
        _doubts: &mut Vec<u32>,
    ) {
        unreachable!("it does not take whole packets")
    }

    /// Tests a list of rays against one leaf. Those that it cannot settle go in `doubts`.
    fn intersect_list(
        &mut self,
        leaf: Leaf,
        rays: ListRays,
        packets: &mut [RayPacket<S>],
        _doubts: &mut Vec<u32>,
    ) {
        let children = [Child::from_leaf(leaf).0; StreamRays::MOST];
        for rays in rays.numbers[..rays.count].chunks(StreamRays::MOST) {
            self.intersect_stream(StreamRays { rays, children: &children }, packets);
        }
    }

    /// Tests each ray against the leaf that it has reached.
    fn intersect_stream(&mut self, rays: StreamRays, packets: &mut [RayPacket<S>]);

    /// Whether there are so few that a stream never pays.
    fn are_few(&self) -> bool;

    /// What the tests read first, and how many floats of it each primitive has.
    fn memory(&self) -> (*const f32, usize);
}
