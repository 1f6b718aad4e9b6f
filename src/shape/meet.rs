//! Brings rays and a leaf's primitives together, whichever way round fills the lanes better.

use super::primitive::{self, HEADER, Kind, One, Primitive, Rays};
use super::soup::Soup;
use crate::bvh::{Cursor, Frustum, Leaf, Leaves, live_packets, packet_flags};
use crate::math::{BUNDLE_RAYS, Bundle, HitId, Query, RayPacket};
use crate::simd::{LANES, Mask, Simd, set_bits, vectorized};
use std::marker::PhantomData;

/// With fewer rays than this, culling by the frustum costs more than it saves.
const FEWEST_FOR_CULLING: usize = 6;
/// Rays whose leaves are fetched from memory ahead of their turn.
const LOOKAHEAD: usize = 8;

pub struct Meeting<'a, P> {
    soup: &'a Soup,
    query: Query,
    primitive: PhantomData<P>,
}

/// A ray, and the primitives from slot `first` on that passed its filter.
#[derive(Clone, Copy, Default)]
struct Candidate {
    first: u32,
    ray: u16,
    lanes: u8,
}

impl<'a, P: Primitive> Meeting<'a, P> {
    pub fn new(soup: &'a Soup, query: Query) -> Self {
        Self { soup, query, primitive: PhantomData }
    }

    #[inline(always)]
    fn identify(&self, slot: usize) -> (HitId, One<'a>) {
        let record = self.soup.record::<P>(slot);
        let primitive = (P::KIND as u32) << Kind::SHIFT | slot as u32;
        (HitId { primitive, order: record[0].to_bits() }, One { values: &record[HEADER..], stride: 1 })
    }

    /// Eight rays against one primitive, for each packet and each of `primitives`.
    #[inline(always)]
    fn by_packet<S: Simd>(&self, leaf: Leaf, primitives: u8, bundle: &mut Bundle<S>, rays: u64) {
        let (rows, axes) = (self.soup.leaf_rows::<P>(leaf).rows, primitive::axes(bundle[0].axis[0]));
        for lane in set_bits(primitives) {
            let (id, record) = self.identify(leaf.first + lane);
            let rows = One { values: &rows[lane..], stride: leaf.count };
            for flag in set_bits(packet_flags(rays)) {
                let packet = &mut bundle[flag / LANES];
                let rays = Rays::packet(packet, axes);
                let mut hit = if P::DISTANCE_FIRST { !Mask::default() } else { P::may_hit(rows, &rays) };
                if !hit.any() {
                    continue;
                }
                let distance = P::distance(record, &rays);
                hit &= packet.in_range(distance);
                if P::DISTANCE_FIRST {
                    if !hit.any() {
                        continue;
                    }
                    hit &= P::may_hit(rows, &rays);
                }
                packet.record(self.query, hit, distance, id);
            }
        }
    }

    /// One ray against eight primitives. The caller keeps the candidate only if any passed.
    #[inline(always)]
    fn filter<S: Simd>(&self, leaf: Leaf, primitives: u8, packets: &[RayPacket<S>], ray: usize) -> Candidate {
        let rays = Rays::lane(&packets[ray / LANES], ray % LANES);
        let lanes = P::may_hit(self.soup.leaf_rows::<P>(leaf), &rays).bits() & primitives;
        Candidate { first: leaf.first as u32, ray: ray as u16, lanes }
    }

    #[inline(always)]
    fn settle<S: Simd>(&self, candidates: &[Candidate], packets: &mut [RayPacket<S>]) {
        for candidate in candidates {
            let ray = usize::from(candidate.ray);
            let (packet, lane) = (&mut packets[ray / LANES], ray % LANES);
            for offset in set_bits(candidate.lanes) {
                let (id, record) = self.identify(candidate.first as usize + offset);
                let distance = P::distance(record, &Rays::lane(packet, lane))[0];
                packet.record_lane(self.query, lane, distance, id);
            }
        }
    }
}

impl<S: Simd, P: Primitive> Leaves<S> for Meeting<'_, P> {
    fn meet_bundle(&mut self, leaf: Leaf, bundle: &mut Bundle<S>, rays: u64, frustum: Option<&Frustum>) {
        vectorized!(S, {
            let (mut primitives, ray_count) = (leaf.lanes(), rays.count_ones() as usize);
            if let Some(frustum) = frustum
                && ray_count >= FEWEST_FOR_CULLING
                && leaf.count > 1
            {
                primitives &= P::in_frustum::<S>(self.soup.leaf_rows::<P>(leaf), frustum).bits();
            }
            if primitives.count_ones() as usize * live_packets(rays) <= ray_count {
                return self.by_packet(leaf, primitives, bundle, rays);
            }
            self.soup.prefetch_record::<S>(leaf.first + leaf.count / 2);
            let (mut candidates, mut count) = ([Candidate::default(); BUNDLE_RAYS], 0);
            for ray in set_bits(rays) {
                let candidate = self.filter(leaf, primitives, bundle, ray);
                candidates[count % BUNDLE_RAYS] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            self.settle(&candidates[..count], bundle);
        });
    }

    fn meet_each(&mut self, cursors: &[Cursor], packets: &mut [RayPacket<S>]) {
        vectorized!(S, {
            for cursor in cursors.iter().take(LOOKAHEAD) {
                self.soup.prefetch_rows::<S, P>(cursor.leaf());
            }
            let (mut candidates, mut count) = ([Candidate::default(); Cursor::MOST], 0);
            for (index, cursor) in cursors.iter().enumerate() {
                if let Some(later) = cursors.get(index + LOOKAHEAD) {
                    self.soup.prefetch_rows::<S, P>(later.leaf());
                }
                let leaf = cursor.leaf();
                let candidate = self.filter(leaf, leaf.lanes(), packets, cursor.ray());
                candidates[count % Cursor::MOST] = candidate;
                count += usize::from(candidate.lanes != 0);
            }
            for candidate in &candidates[..count] {
                let slot = candidate.first + candidate.lanes.trailing_zeros();
                self.soup.prefetch_record::<S>(slot as usize);
            }
            self.settle(&candidates[..count], packets);
        });
    }

    fn are_few(&self) -> bool {
        self.soup.are_few()
    }
}
