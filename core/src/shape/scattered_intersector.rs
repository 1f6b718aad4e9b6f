//! Tests full packets of scattered rays against every primitive of some leaves.

use super::filter::{SoupFilter, gaps};
use super::intersector::LeafTest;
use super::polygons::Polygon;
use super::primitive::{RayLanes, Shape, ShapeKind};
use crate::bvh::{BareRays, Leaf, ListRays, ScatteredPacket};
use crate::math::{FROM_CAMERA, HitId, Query, RayPacket, TIE, Vector, crowding_margin, in_range};
use crate::simd::{F32, Mask, Simd, U32, set_bits};

/// Some leaves, made ready for any number of packets. Their primitives are given places in turn.
pub struct ReadyLeaves<'a, P, const PLACES: usize> {
    test: LeafTest<'a, P>,
    /// By place: the number that a hit has, and the place in the order of declaration.
    primitives: [u32; PLACES],
    orders: [u32; PLACES],
    used: usize,
    /// By place, and for any place: what its material lets through.
    gaps: [u32; PLACES],
    has_gaps: bool,
    /// What is to be tested: its first place and, for triangles, its polygon.
    places: [u32; PLACES],
    polygons: [Polygon; PLACES],
    count: usize,
}

/// Polygons whose planes are met before any is measured. Short loops let the CPU overlap more of them.
const AT_ONCE: usize = 16;

/// What [`Polygon::meet`] gave, and for which polygons.
#[derive(Default)]
struct PlanesMet<S: Simd> {
    planes: [[F32<S>; 2]; AT_ONCE],
    indices: [usize; AT_ONCE],
}

/// Each ray's nearest hit in the leaves.
struct LeafHits<S: Simd> {
    distance: F32<S>,
    /// The primitive, and its order.
    id: [U32<S>; 2],
    /// The lanes that have one, and those that only a test of one ray at a time can settle.
    sure: Mask<S>,
    doubtful: Mask<S>,
}

impl<'a, P: Shape, const PLACES: usize> ReadyLeaves<'a, P, PLACES> {
    #[inline(always)]
    pub fn new(test: LeafTest<'a, P>) -> Self {
        let (zeros, polygons) = ([0; PLACES], [Polygon::default(); PLACES]);
        Self {
            test,
            primitives: zeros,
            orders: zeros,
            used: 0,
            gaps: zeros,
            has_gaps: false,
            places: zeros,
            polygons,
            count: 0,
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, leaf: Leaf, filter: Option<&SoupFilter<S>>) {
        let (tables, first) = (self.test.tables, self.used);
        (U32::<S::Narrow>::lane_numbers() + P::KIND.primitive(leaf.first))
            .store(&mut self.primitives[first..]);
        tables.leaf_records::<S::Narrow>(leaf)[0].to_bits().store(&mut self.orders[first..]);
        self.used += leaf.count;
        if let Some(filter) = filter {
            for (gaps, slot) in self.gaps[first..self.used].iter_mut().zip(leaf.first..) {
                *gaps = filter.gaps_of(slot).into();
                self.has_gaps |= *gaps != 0;
            }
        }
        if P::KIND == ShapeKind::Triangle {
            Polygon::each_in::<S::Narrow>(
                tables,
                leaf,
                #[inline(always)]
                |lane, polygon| {
                    (self.places[self.count], self.polygons[self.count]) = ((first + lane) as u32, polygon);
                    self.count += 1;
                },
            );
        }
    }

    #[inline(always)]
    pub fn intersect_packets<S: Simd>(
        &self,
        scattered: &[ScatteredPacket],
        packets: &mut [RayPacket<S>],
        doubts: &mut Vec<u32>,
    ) {
        let mut met = PlanesMet::default();
        for &ScatteredPacket { index, lanes } in scattered {
            let packet = &mut packets[index as usize];
            let hits = self.hits(&BareRays::of(packet, lanes), &mut met);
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
        let mut met = PlanesMet::default();
        for first in (0..count).step_by(S::LANES) {
            let (numbers, rays) = table.gather::<S>(&numbers[first..], count - first);
            let LeafHits { distance, id: [primitive, order], sure, doubtful } = self.hits(&rays, &mut met);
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
    fn hits<S: Simd>(&self, bare: &BareRays<S>, met: &mut PlanesMet<S>) -> LeafHits<S> {
        let BareRays { origin, direction, far, source } = *bare;
        let rays =
            RayLanes { origin, direction, permuted_origin: Vector::default(), shear: [F32::default(); 2] };
        let (mut nearest, mut is_clear) = (Nearest::default(), !Mask::default());
        if P::KIND == ShapeKind::Triangle {
            let (size, mut outside, mut side) = (origin.abs().largest(), F32::default(), F32::default());
            let reach = far * (1.0 + TIE);
            for (polygons, places) in
                self.polygons[..self.count].chunks(AT_ONCE).zip(self.places.chunks(AT_ONCE))
            {
                // A closed room's walls are out of every shadow ray's reach.
                let mut count = 0;
                for (index, polygon) in polygons.iter().enumerate() {
                    let [distance, cosine] = polygon.meet(&rays);
                    let distance = distance.greater(0.0).select(distance, f32::INFINITY.into());
                    (met.planes[count % AT_ONCE], met.indices[count % AT_ONCE]) = ([distance, cosine], index);
                    count += usize::from(distance.less(reach).any());
                }
                for (&plane, &index) in met.planes[..count].iter().zip(&met.indices) {
                    let ([own_outside, own_side], error) =
                        (polygons[index].measure(&rays, plane), size + polygons[index].size);
                    let wins = nearest.offer(!own_outside.greater(error), plane[0], places[index]);
                    (outside, side) =
                        (wins.select(own_outside + error, outside), wins.select(own_side, side));
                }
            }
            is_clear = outside.less(0.0);
            // The two halves' materials may differ, but on their diagonal either will do.
            nearest.place += U32::splat(1).only(side.greater(0.0) & is_clear);
        } else {
            for (place, &primitive) in (0..).zip(&self.primitives[..self.used]) {
                let record = self.test.identify((primitive - P::KIND.primitive(0)) as usize).1;
                let distance = P::distance(record, &rays);
                nearest.offer(P::may_hit(record, &rays) & distance.greater(0.0), distance, place);
            }
        }
        let Nearest { distance, second, place } = nearest;
        let primitive = U32::look_up(&self.primitives, self.used, place);
        match self.test.query {
            Query::Occluded => {}
            Query::Nearest => is_clear &= second.greater(distance * (1.0 + 2.0 * TIE)),
            Query::NearestOfCrowd => is_clear &= second.greater(distance + crowding_margin(origin, distance)),
        }
        if P::IS_FLAT {
            is_clear &= !primitive.equals(source);
        }
        if self.has_gaps {
            let heeded = source
                .equals(FROM_CAMERA)
                .select(U32::splat(u32::MAX), u32::from(gaps::HOLES | gaps::LIGHT).into());
            is_clear &= (U32::look_up(&self.gaps, self.used, place) & heeded).equals(0);
        }
        let (found, order) = (in_range(distance, far), U32::look_up(&self.orders, self.used, place));
        LeafHits { distance, id: [primitive, order], sure: found & is_clear, doubtful: found & !is_clear }
    }
}

/// The two nearest distances so far, and the place of the first.
struct Nearest<S: Simd> {
    distance: F32<S>,
    second: F32<S>,
    place: U32<S>,
}

impl<S: Simd> Default for Nearest<S> {
    #[inline(always)]
    fn default() -> Self {
        Self { distance: f32::INFINITY.into(), second: f32::INFINITY.into(), place: U32::default() }
    }
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn offer(&mut self, hit: Mask<S>, distance: F32<S>, place: u32) -> Mask<S> {
        let distance = hit.select(distance, f32::INFINITY.into());
        let wins = distance.less(self.distance);
        self.second = self.second.min(distance.max(self.distance));
        self.distance = distance.min(self.distance);
        wins.set(&mut self.place, place);
        wins
    }
}
