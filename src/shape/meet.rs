//! Brings rays and a leaf's primitives together, whichever way round fills the lanes better.

use super::primitive::{HEADER, MOST_ROWS, One, Primitive, Rays, Turned};
use super::soup::{Soup, Tables};
use crate::bvh::{Arrivals, Leaf, Leaves, Party, live_packets, packet_flags};
use crate::math::{BUNDLE_PACKETS, BUNDLE_RAYS, Bundle, HitId, Query, RayPacket};
use crate::simd::{F32, LANES, Mask, Simd, set_bits, vectorized};
use std::marker::PhantomData;

/// With fewer rays than this, culling by the frustum costs more than it saves.
const FEWEST_FOR_CULLING: usize = 6;

pub struct Meeting<'a, P> {
    test: Test<'a, P>,
    few: bool,
    candidates: [Candidate; Arrivals::MOST],
}

/// Loops work on a copy of this, which stays in registers because no store can change it.
#[derive(Clone, Copy)]
pub struct Test<'a, P> {
    pub tables: Tables<'a>,
    query: Query,
    primitive: PhantomData<P>,
}

/// A ray, and the primitives from slot `first` on that passed its filter.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    first: u32,
    ray: u16,
    pub lanes: u8,
}

impl<'a, P: Primitive> Meeting<'a, P> {
    pub fn new(soup: &'a Soup, few: bool, query: Query) -> Self {
        let test = Test::new(soup, query);
        Self { test, few, candidates: [Candidate::default(); Arrivals::MOST] }
    }
}

impl<'a, P: Primitive> Test<'a, P> {
    pub fn new(soup: &'a Soup, query: Query) -> Self {
        Self { tables: soup.tables(), query, primitive: PhantomData }
    }

    #[inline(always)]
    pub fn identify(self, slot: usize) -> (HitId, One<'a>) {
        let record = self.tables.record::<P>(slot);
        let primitive = P::KIND.primitive(slot);
        (HitId { primitive, order: record[0].to_bits() }, One(&record[HEADER..]))
    }

    /// Eight rays against one primitive, for each packet and each of `primitives`.
    #[inline(always)]
    fn by_packet<S: Simd>(self, leaf: Leaf, primitives: u8, bundle: &mut Bundle<S>, mut rays: u64) {
        let axes = shared_axes(bundle, rays);
        for lane in set_bits(primitives) {
            let mut rows = [F32::default(); MOST_ROWS];
            let leaf_rows = self.tables.leaf_rows::<P>(leaf);
            for (index, row) in rows[..P::ROWS].iter_mut().enumerate() {
                let (group, member) = P::turn(index, axes);
                *row = F32::splat(leaf_rows.rows[(group + member) * leaf_rows.count + lane % LANES]);
            }
            let mut passed = 0;
            for flag in set_bits(packet_flags(rays)) {
                let packet = flag / LANES % BUNDLE_PACKETS;
                let mut hit = P::may_hit(&rows[..], &Rays::packet(&bundle[packet]));
                if P::IS_FLAT {
                    hit &= !bundle[packet].leaves.equals(P::KIND.primitive(leaf.first + lane));
                }
                passed |= u64::from(hit.bits()) << (packet * LANES);
            }
            passed &= rays;
            let (id, record) = self.identify(leaf.first + lane);
            for flag in set_bits(packet_flags(passed)) {
                let index = flag / LANES % BUNDLE_PACKETS;
                let packet = &mut bundle[index];
                let distance = P::distance(record, &Rays::packet(packet));
                let hit = Mask::from_bits((passed >> (index * LANES)) as u8) & packet.in_range(distance);
                packet.record(self.query, hit, distance, [id.primitive.into(), id.order.into()]);
                if self.query == Query::Occluded {
                    rays &= !(u64::from(hit.bits()) << (index * LANES));
                }
            }
        }
    }

    /// One ray against eight primitives. The caller keeps the candidate only if any passed.
    #[inline(always)]
    pub fn filter<S: Simd>(
        self,
        leaf: Leaf,
        primitives: u8,
        packets: &[RayPacket<S>],
        ray: usize,
    ) -> Candidate {
        let (packet, lane) = (&packets[ray / LANES], ray % LANES);
        let rows = Turned::<P>::new(self.tables.leaf_rows::<P>(leaf), packet.axes(lane));
        let mut lanes = P::may_hit(rows, &Rays::lane(packet, lane)).bits() & primitives;
        if P::IS_FLAT {
            let own = packet.leaves[lane].wrapping_sub(P::KIND.primitive(leaf.first));
            lanes &= !(1u32 << own.min(LANES as u32)) as u8;
        }
        Candidate { first: leaf.first as u32, ray: ray as u16, lanes }
    }

    /// Offers the ray its candidate hits.
    #[inline(always)]
    fn settle<S: Simd>(self, candidate: &Candidate, packets: &mut [RayPacket<S>]) {
        let ray = usize::from(candidate.ray);
        let (packet, lane) = (&mut packets[ray / LANES], ray % LANES);
        for offset in set_bits(candidate.lanes) {
            let (id, record) = self.identify(candidate.first as usize + offset);
            let distance = P::distance(record, &Rays::lane(packet, lane))[0];
            packet.record_lane(self.query, lane, distance, id);
        }
    }
}

impl<S: Simd, P: Primitive> Leaves<S> for Meeting<'_, P> {
    fn meet_bundle(&mut self, leaf: Leaf, bundle: &mut Bundle<S>, Party { rays, frustum, .. }: Party) {
        vectorized!(S, {
            let test = self.test;
            for slot in [0, 3, 6] {
                test.tables.prefetch_record::<S>(leaf.first + slot);
            }
            let (mut primitives, ray_count) = (leaf.lanes(), rays.count_ones() as usize);
            if let Some(frustum) = frustum
                && ray_count >= FEWEST_FOR_CULLING
                && leaf.count > 1
            {
                primitives &= P::in_frustum::<S>(
                    Turned::<P>::new(test.tables.leaf_rows::<P>(leaf), shared_axes(bundle, rays)),
                    frustum,
                )
                .bits();
            }
            if primitives.count_ones() as usize * live_packets(rays) <= ray_count {
                return test.by_packet(leaf, primitives, bundle, rays);
            }

            let (candidates, mut count) = (&mut self.candidates, 0);
            for ray in set_bits(rays) {
                let candidate = test.filter(leaf, primitives, bundle, ray);
                candidates[count % BUNDLE_RAYS] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            for candidate in &candidates[..count] {
                test.settle(candidate, bundle);
            }
        });
    }

    fn meet_each(&mut self, arrivals: Arrivals, packets: &mut [RayPacket<S>]) {
        vectorized!(S, {
            let (test, candidates, mut count) = (self.test, &mut self.candidates, 0);
            for (ray, leaf) in arrivals.iter() {
                let candidate = test.filter(leaf, leaf.lanes(), packets, ray);
                candidates[count % Arrivals::MOST] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            for candidate in &candidates[..count] {
                test.tables
                    .prefetch_record::<S>((candidate.first + candidate.lanes.trailing_zeros()) as usize);
            }
            for candidate in &candidates[..count] {
                test.settle(candidate, packets);
            }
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
fn shared_axes<S: Simd>(bundle: &Bundle<S>, rays: u64) -> [usize; 3] {
    let ray = rays.trailing_zeros() as usize % BUNDLE_RAYS;
    bundle[ray / LANES].axes(ray % LANES)
}
