//! Tests full packets of scattered rays against every primitive of a leaf.

use super::intersector::LeafTest;
use super::polygons::Polygons;
use super::primitive::{RayLanes, Shape, ShapeKind};
use crate::bvh::{BareRays, Leaf, ListRays, ScatteredPacket};
use crate::math::{HitId, Query, RayPacket, TIE, Vector, crowding_margin, in_range};
use crate::simd::{F32, Mask, Row, Simd, U32, set_bits};

/// A leaf, made ready for any number of packets.
pub struct ReadyLeaf<'a, P> {
    test: LeafTest<'a, P>,
    leaf: Leaf,
    polygons: Option<Polygons>,
    /// Each primitive's place in the order of declaration.
    orders: Row,
}

/// Each ray's nearest hit in one leaf.
struct LeafHits<S: Simd> {
    distance: F32<S>,
    /// The primitive, and its order.
    id: [U32<S>; 2],
    /// The lanes that have one, and those that only a test of one ray at a time can settle.
    sure: Mask<S>,
    doubtful: Mask<S>,
}

impl<'a, P: Shape> ReadyLeaf<'a, P> {
    #[inline(always)]
    pub fn new<S: Simd>(test: LeafTest<'a, P>, leaf: Leaf) -> Self {
        let polygons = if P::KIND == ShapeKind::Triangle {
            Some(Polygons::new::<S::Narrow>(test.tables, leaf))
        } else {
            None
        };
        Self { test, leaf, polygons, orders: test.tables.leaf_records::<S::Narrow>(leaf)[0].into() }
    }

    #[inline(always)]
    pub fn intersect_packets<S: Simd>(
        &self,
        scattered: &[ScatteredPacket],
        packets: &mut [RayPacket<S>],
        doubts: &mut Vec<u32>,
    ) {
        for &ScatteredPacket { index, lanes } in scattered {
            let packet = &mut packets[index as usize];
            let hits = self.hits(&BareRays::of(packet, lanes));
            packet.record(self.test.query, hits.sure, hits.distance, hits.id);
            for lane in set_bits(hits.doubtful.bits()) {
                doubts.push(index * S::LANES as u32 + lane as u32);
            }
        }
    }

    #[inline(always)]
    pub fn intersect_list<S: Simd>(
        &self,
        ListRays { numbers, count, table }: ListRays,
        packets: &mut [RayPacket<S>],
        doubts: &mut Vec<u32>,
    ) {
        for first in (0..count).step_by(S::LANES) {
            let (numbers, rays) = table.gather::<S>(&numbers[first..], count - first);
            let LeafHits { distance, id: [primitive, order], sure, doubtful } = self.hits(&rays);
            for lane in set_bits(sure.bits()) {
                let (ray, lane) = (numbers[lane % S::LANES] as usize, lane % S::LANES);
                let (packet, id) =
                    (&mut packets[ray / S::LANES], HitId { primitive: primitive[lane], order: order[lane] });
                packet.record_lane(self.test.query, ray % S::LANES, distance[lane], id);
                table.set_far(ray, packet.far[ray % S::LANES]);
            }
            for lane in set_bits(doubtful.bits()) {
                doubts.push(numbers[lane]);
            }
        }
    }

    #[inline(always)]
    fn hits<S: Simd>(&self, bare: &BareRays<S>) -> LeafHits<S> {
        let BareRays { origin, direction, far, source } = *bare;
        let rays =
            RayLanes { origin, direction, permuted_origin: Vector::default(), shear: [F32::default(); 2] };
        let (mut nearest, mut is_clear) = (Nearest::default(), !Mask::default());
        if let Some(polygons) = &self.polygons {
            let (error, mut outside, mut side) =
                (origin.abs().largest() + polygons.size, F32::default(), F32::default());
            for lane in set_bits(polygons.lanes) {
                let hit = polygons.meet(lane % 8, &rays);
                let wins = nearest.offer(
                    hit.distance.greater(0.0) & !hit.outside.greater(error),
                    hit.distance,
                    lane,
                );
                (outside, side) = (wins.select(hit.outside, outside), wins.select(hit.side, side));
            }
            is_clear = outside.less(-error);
            // The two halves' materials may differ, but on their diagonal either will do.
            nearest.lane += U32::splat(1).only(side.greater(0.0) & is_clear);
        } else {
            for lane in 0..self.leaf.count {
                let record = self.test.identify(self.leaf.first + lane).1;
                let distance = P::distance(record, &rays);
                nearest.offer(P::may_hit(record, &rays) & distance.greater(0.0), distance, lane);
            }
        }
        let Nearest { distance, second, lane } = nearest;
        let primitive = lane + P::KIND.primitive(self.leaf.first);
        match self.test.query {
            Query::Occluded => {}
            Query::Nearest => is_clear &= second.greater(distance * (1.0 + 2.0 * TIE)),
            Query::NearestOfCrowd => is_clear &= second.greater(distance + crowding_margin(origin, distance)),
        }
        if P::IS_FLAT {
            is_clear &= !primitive.equals(source);
        }
        let (found, order) = (in_range(distance, far), F32::from(self.orders).permute(lane).to_bits());
        LeafHits { distance, id: [primitive, order], sure: found & is_clear, doubtful: found & !is_clear }
    }
}

/// The two nearest distances so far, and the place in the leaf of the first.
struct Nearest<S: Simd> {
    distance: F32<S>,
    second: F32<S>,
    lane: U32<S>,
}

impl<S: Simd> Default for Nearest<S> {
    #[inline(always)]
    fn default() -> Self {
        Self { distance: f32::INFINITY.into(), second: f32::INFINITY.into(), lane: U32::default() }
    }
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn offer(&mut self, hit: Mask<S>, distance: F32<S>, lane: usize) -> Mask<S> {
        let distance = hit.select(distance, f32::INFINITY.into());
        let wins = distance.less(self.distance);
        self.second = self.second.min(distance.max(self.distance));
        self.distance = distance.min(self.distance);
        wins.set(&mut self.lane, lane as u32);
        wins
    }
}
