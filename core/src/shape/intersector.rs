//! Brings rays and a leaf's primitives together, whichever way round fills the lanes better.

use super::filter::{HitFilter, SoupFilter};
use super::layout::HEADER;
use super::primitive::{Broadcast, PermutedRows, RayLanes, Shape};
use super::scattered_intersector::ReadyLeaves;
use super::soup::{Soup, Tables};
use crate::bvh::{
    Beam, BeamRays, BundleRays, LEAF_WIDTH, Leaf, LeafIntersector, ListRays, MOST_ROWS, NODE_WIDTH,
    PairQueue, ScatteredPacket, StreamRays, live_packets, packet_flags,
};
use crate::math::{
    BUNDLE_RAYS, BundleBits, HitId, Query, RayPacket, bundle_bits, bundle_packets, packet_bits,
};
use crate::simd::{F32, LaneBits, MOST_LANES, Mask, Simd, set_bits, vectorized};
use std::marker::PhantomData;

/// With fewer rays than this, culling by the frustum costs more than it saves.
const FEWEST_FOR_CULLING: usize = 6;

pub struct SoupIntersector<'a, P, S: Simd> {
    test: LeafTest<'a, P>,
    filter: Option<SoupFilter<'a, S>>,
    few: bool,
    candidates: [Candidate; StreamRays::MOST],
}

/// Loops work on a copy of this, which stays in registers because no store can change it.
#[derive(Clone, Copy)]
pub struct LeafTest<'a, P> {
    pub tables: Tables<'a>,
    pub query: Query,
    primitive: PhantomData<P>,
}

/// A ray, and the primitives from slot `first` on that passed its filter.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    first: u32,
    ray: u16,
    pub lanes: LaneBits,
}

impl<'a, P: Shape, S: Simd> SoupIntersector<'a, P, S> {
    pub fn new(soup: &'a Soup, few: bool, query: Query, filter: Option<HitFilter<'a, S>>) -> Self {
        let test = LeafTest::new(soup, query);
        Self {
            test,
            few,
            filter: filter.map(|filter| SoupFilter::new(filter, soup, query)),
            candidates: [Candidate::default(); StreamRays::MOST],
        }
    }
}

impl<'a, P: Shape> LeafTest<'a, P> {
    pub fn new(soup: &'a Soup, query: Query) -> Self {
        Self { tables: soup.tables(), query, primitive: PhantomData }
    }

    #[inline(always)]
    pub fn identify(self, slot: usize) -> (HitId, Broadcast<'a>) {
        let record = self.tables.record::<P>(slot);
        let primitive = P::KIND.primitive(slot);
        (HitId { primitive, order: record[0].to_bits() }, Broadcast(&record[HEADER..]))
    }

    /// Offers one primitive to the `lanes` of a packet that pass its filter, and returns those that took it.
    #[inline(always)]
    pub fn offer<S: Simd>(
        self,
        slot: usize,
        lanes: Mask<S>,
        packet: &mut RayPacket<S>,
        filter: Option<&SoupFilter<S>>,
    ) -> Mask<S> {
        let (id, record) = self.identify(slot);
        if let Some(filter) = filter
            && let gaps @ 1.. = filter.gaps_of(slot)
        {
            return filter.offer::<P>(gaps, (slot, id, record), lanes, packet);
        }
        let distance = P::distance(record, &RayLanes::packet(packet));
        packet.record(
            self.query,
            lanes & packet.in_range(distance),
            distance,
            [id.primitive.into(), id.order.into()],
        )
    }

    /// A packet against one primitive, for each packet and each of `primitives`.
    #[inline(always)]
    fn by_packet<S: Simd>(
        self,
        leaf: Leaf,
        primitives: LaneBits,
        bundle: &mut [RayPacket<S>],
        mut rays: BundleBits,
        filter: Option<&SoupFilter<S>>,
    ) {
        let axes = shared_axes(bundle, rays);
        for lane in set_bits(primitives) {
            let mut rows = [F32::default(); MOST_ROWS];
            let leaf_rows = self.tables.leaf_rows::<P>(leaf);
            for (index, row) in rows[..P::ROWS].iter_mut().enumerate() {
                let (group, member) = P::permute(index, axes);
                *row = F32::splat(leaf_rows.rows[(group + member) * leaf_rows.count + lane % LEAF_WIDTH]);
            }
            let mut passed = 0;
            for flag in set_bits(packet_flags::<S>(rays)) {
                let packet = flag / S::LANES % bundle_packets::<S>();
                let mut hit = P::may_hit(&rows[..], &RayLanes::packet(&bundle[packet]));
                if P::IS_FLAT {
                    hit &= !bundle[packet].source.equals(P::KIND.primitive(leaf.first + lane));
                }
                passed |= bundle_bits(hit, packet);
            }
            passed &= rays;
            for flag in set_bits(packet_flags::<S>(passed)) {
                let index = flag / S::LANES % bundle_packets::<S>();
                let lanes = Mask::from_bits(packet_bits::<S>(passed, index));
                let hit = self.offer(leaf.first + lane, lanes, &mut bundle[index], filter);
                if self.query == Query::Occluded {
                    rays &= !(bundle_bits(hit, index));
                }
            }
        }
    }

    /// One ray against eight primitives. The caller keeps the candidate only if any passed.
    #[inline(always)]
    pub fn filter<S: Simd>(
        self,
        leaf: Leaf,
        primitives: LaneBits,
        packets: &[RayPacket<S>],
        ray: usize,
    ) -> Candidate {
        let (packet, lane) = (&packets[ray / S::LANES], ray % S::LANES);
        let rows = PermutedRows::<P>::new(self.tables.leaf_rows::<P>(leaf), packet.axes(lane));
        let mut lanes = P::may_hit(rows, &RayLanes::<S::Narrow>::lane(packet, lane)).bits() & primitives;
        if P::IS_FLAT {
            let own = packet.source[lane].wrapping_sub(P::KIND.primitive(leaf.first));
            lanes &= !(1u32 << own.min(LEAF_WIDTH as u32)) as LaneBits;
        }
        Candidate { first: leaf.first as u32, ray: ray as u16, lanes }
    }

    /// Offers rays their candidate hits.
    #[inline(always)]
    fn settle<S: Simd>(
        self,
        candidates: &[Candidate],
        packets: &mut [RayPacket<S>],
        mut filter: Option<&mut SoupFilter<S>>,
    ) {
        for candidate in candidates {
            let ray = usize::from(candidate.ray);
            for slot in set_bits(candidate.lanes).map(|offset| candidate.first as usize + offset) {
                let (id, record) = self.identify(slot);
                if let Some(filter) = &mut filter
                    && let gaps @ 1.. = filter.gaps_of(slot)
                {
                    filter.offer_one::<P>(gaps, (slot, id, record), ray, packets);
                    continue;
                }
                let (packet, lane) = (&mut packets[ray / S::LANES], ray % S::LANES);
                let distance = P::distance(record, &RayLanes::<S::Narrow>::lane(packet, lane))[0];
                packet.record_lane(self.query, lane, distance, id);
            }
        }
        if let Some(filter) = filter {
            filter.flush::<P>(packets);
        }
    }
}

impl<S: Simd, P: Shape> LeafIntersector<S> for SoupIntersector<'_, P, S> {
    fn intersect_beam(&mut self, leaf: Leaf, packets: &mut [RayPacket<S>], mut rays: BeamRays) {
        vectorized!(S, self.test.queue_pairs::<S>(leaf, &mut rays));
        if rays.pairs.is_due() {
            self.finish_beam(packets, rays.beam, rays.pairs);
        }
    }

    #[inline(never)]
    fn finish_beam(&mut self, packets: &mut [RayPacket<S>], beam: &mut Beam, pairs: &mut PairQueue) {
        vectorized!(S, self.test.test_pairs(packets, beam, pairs, self.filter.as_ref()));
    }

    fn intersect_bundle(
        &mut self,
        leaf: Leaf,
        bundle: &mut [RayPacket<S>],
        BundleRays { rays, frustum, .. }: BundleRays,
    ) {
        vectorized!(S, {
            let (test, bundle) = (self.test, &mut bundle[..bundle_packets::<S>()]);
            test.tables.prefetch_records::<S>(leaf);
            let (mut primitives, ray_count) = (leaf.lanes(), rays.count_ones() as usize);
            if let Some(frustum) = frustum
                && ray_count >= FEWEST_FOR_CULLING
                && leaf.count > 1
            {
                primitives &= P::in_frustum::<S::Narrow>(
                    PermutedRows::<P>::new(test.tables.leaf_rows::<P>(leaf), shared_axes(bundle, rays)),
                    frustum,
                )
                .bits();
            }
            if primitives.count_ones() as usize * live_packets::<S>(rays) <= ray_count {
                return test.by_packet(leaf, primitives, bundle, rays, self.filter.as_ref());
            }

            let (candidates, mut count) = (&mut self.candidates, 0);
            for ray in set_bits(rays) {
                let candidate = test.filter(leaf, primitives, bundle, ray);
                candidates[count % BUNDLE_RAYS] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            test.settle(&candidates[..count], bundle, self.filter.as_mut());
        });
    }

    fn takes_whole_packets(&self) -> bool {
        true
    }

    fn intersect_packets(
        &mut self,
        leaves: &[Leaf],
        scattered: &[ScatteredPacket],
        packets: &mut [RayPacket<S>],
        doubts: &mut Vec<u32>,
    ) {
        vectorized!(S, {
            let mut ready = ReadyLeaves::<P, { NODE_WIDTH * LEAF_WIDTH }>::new(self.test);
            for &leaf in leaves {
                ready.add(leaf, self.filter.as_ref());
            }
            ready.intersect_packets(scattered, packets, doubts);
        });
    }

    fn intersect_list(
        &mut self,
        leaf: Leaf,
        rays: ListRays,
        packets: &mut [RayPacket<S>],
        doubts: &mut Vec<u32>,
    ) {
        vectorized!(S, {
            let mut ready = ReadyLeaves::<P, MOST_LANES>::new(self.test);
            ready.add(leaf, self.filter.as_ref());
            ready.intersect_list(rays, packets, doubts);
        });
    }

    fn intersect_stream(&mut self, rays: StreamRays, packets: &mut [RayPacket<S>]) {
        vectorized!(S, {
            let (test, candidates, mut count) = (self.test, &mut self.candidates, 0);
            for (ray, leaf) in rays.iter() {
                let candidate = test.filter(leaf, leaf.lanes(), packets, ray);
                candidates[count % StreamRays::MOST] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            for candidate in &candidates[..count] {
                test.tables
                    .prefetch_record::<S>((candidate.first + candidate.lanes.trailing_zeros()) as usize);
            }
            test.settle(&candidates[..count], packets, self.filter.as_mut());
        });
    }

    fn memory(&self) -> (*const f32, usize) {
        (self.test.tables.rows.as_ptr(), P::ROWS)
    }

    fn are_few(&self) -> bool {
        self.few
    }
}

/// The axes of rays that have a frustum.
#[inline(always)]
fn shared_axes<S: Simd>(bundle: &[RayPacket<S>], rays: BundleBits) -> [usize; 3] {
    let ray = rays.trailing_zeros() as usize % BUNDLE_RAYS;
    bundle[ray / S::LANES].axes(ray % S::LANES)
}
