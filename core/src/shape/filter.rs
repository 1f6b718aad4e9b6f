//! Surfaces that some rays pass through as if they were not there: cut-outs, and the backs of
//! single-sided ones. They are left out during the walk, so whatever lies at the same place is still found.

use super::primitive::{Broadcast, RayLanes, Shape, ShapeKind};
use super::soup::Soup;
use super::surface_hit::HitAttributes;
use crate::math::{FROM_CAMERA, HitId, MISS, Query, RayPacket, Vector};
use crate::simd::{F32, Mask, Simd, U32, set_bits, vectorized};

/// What a material lets through, as bits.
pub mod gaps {
    /// Camera rays that meet its back.
    pub const BACK: u8 = 1;
    /// Any ray, where [`Coverage`](super::Coverage) says so.
    pub const HOLES: u8 = 2;
    /// Any ray but the camera's.
    pub const LIGHT: u8 = 4;
}

/// Marks a slot whose shape the ray is leaving, so that each wall has its own luck.
const LEAVING: u32 = 1 << 31;

/// Hits that may have fallen in holes.
pub struct TentativeHits<S: Simd> {
    pub live: Mask<S>,
    pub materials: U32<S>,
    pub attributes: HitAttributes<S>,
    /// Random bits, which depend only on the ray and the primitive.
    pub noise: U32<S>,
}

/// The renderer's side of the matter.
pub trait Coverage<S: Simd> {
    /// The lanes that meet a surface.
    fn covers(&self, hits: &TentativeHits<S>) -> Mask<S>;
}

#[derive(Clone, Copy)]
pub struct HitFilter<'a, S: Simd> {
    /// The [`gaps`] of each material.
    pub gaps: &'a [u8],
    /// Whether any gap is for rays besides the camera's.
    pub has_holes: bool,
    /// Whether hits get their `noise`, or zeros.
    pub has_noise: bool,
    /// The material that stands for every other, or [`MISS`].
    pub paint: u32,
    pub coverage: &'a dyn Coverage<S>,
}

impl<S: Simd> HitFilter<'_, S> {
    /// What holds inside an instance with this `paint`.
    #[inline(always)]
    pub fn painted(self, paint: u32) -> Option<Self> {
        (self.gaps.get(paint as usize) != Some(&0)).then_some(Self { paint, ..self })
    }
}

/// A [`HitFilter`] at work on one soup. Lone rays' hits wait until they fill a packet.
pub struct SoupFilter<'a, S: Simd> {
    filter: HitFilter<'a, S>,
    soup: &'a Soup,
    query: Query,
    origin: Vector<S>,
    direction: Vector<S>,
    distance: F32<S>,
    slots: U32<S>,
    rays: U32<S>,
    waiting: usize,
}

impl<'a, S: Simd> SoupFilter<'a, S> {
    pub fn new(filter: HitFilter<'a, S>, soup: &'a Soup, query: Query) -> Self {
        let (origin, direction, distance, slots, rays) = Default::default();
        Self { filter, soup, query, origin, direction, distance, slots, rays, waiting: 0 }
    }

    #[inline(always)]
    pub fn gaps_of(&self, slot: usize) -> u8 {
        let material = if self.filter.paint == MISS { self.soup.header(slot)[1] } else { self.filter.paint };
        self.filter.gaps.get(material as usize).copied().unwrap_or(0)
    }

    /// Offers a primitive with these `gaps` to some lanes of a packet, and returns those that took it.
    #[inline(always)]
    pub fn offer<P: Shape>(
        &self,
        gaps: u8,
        (slot, id, record): (usize, HitId, Broadcast),
        lanes: Mask<S>,
        packet: &mut RayPacket<S>,
    ) -> Mask<S> {
        let [enter, leave] = P::span(record, &RayLanes::packet(packet));
        let leave =
            if gaps & gaps::BACK == 0 { leave } else { leave.only(!packet.source.equals(FROM_CAMERA)) };
        let lanes = if gaps & gaps::LIGHT == 0 { lanes } else { lanes & packet.source.equals(FROM_CAMERA) };
        let (mut left, mut taken) = (lanes, Mask::default());
        for (distance, side) in [(enter, 0), (leave, LEAVING)] {
            let mut hit = left & packet.in_range(distance);
            if !hit.any() {
                continue;
            }
            if gaps & gaps::HOLES != 0 {
                hit &= self.covers::<P>(
                    hit,
                    (slot as u32 | side).into(),
                    &[packet.origin, packet.direction],
                    distance,
                );
            }
            taken |= self.record::<P>(gaps, (slot, id), hit, distance, packet);
            left &= !hit;
        }
        taken
    }

    /// Foliage is often doubled. Twins with holes and one material are no crowd: they count as one.
    #[inline(always)]
    fn record<P: Shape>(
        &self,
        gaps: u8,
        (slot, id): (usize, HitId),
        hit: Mask<S>,
        distance: F32<S>,
        packet: &mut RayPacket<S>,
    ) -> Mask<S> {
        let (before, was_crowded) = (packet.primitive, packet.is_crowded());
        let taken = packet.record(self.query, hit, distance, [id.primitive.into(), id.order.into()]);
        if self.query == Query::NearestOfCrowd && gaps & gaps::HOLES != 0 {
            let mut left =
                packet.is_crowded() & !was_crowded & (before >> ShapeKind::SHIFT).equals(P::KIND as u32);
            while let Some(lane) = set_bits(left.bits()).next() {
                let same = left & before.equals(before[lane]);
                if self.soup.header((before[lane] & (ShapeKind::CUT - 1)) as usize)[1]
                    == self.soup.header(slot)[1]
                {
                    packet.unmark_crowded(same);
                }
                left &= !same;
            }
        }
        taken
    }

    /// [`SoupFilter::offer`], for one ray of a batch. [`SoupFilter::flush`] must follow.
    #[inline(always)]
    pub fn offer_one<P: Shape>(
        &mut self,
        gaps: u8,
        (slot, id, record): (usize, HitId, Broadcast),
        ray: usize,
        packets: &mut [RayPacket<S>],
    ) {
        let (index, lane) = (ray / S::LANES, ray % S::LANES);
        if gaps & gaps::LIGHT != 0 && packets[index].source[lane] != FROM_CAMERA {
            return;
        }
        let [enter, leave] = P::span(record, &RayLanes::<S::Narrow>::lane(&packets[index], lane));
        let is_culled = gaps & gaps::BACK != 0 && packets[index].source[lane] == FROM_CAMERA;
        for (distance, side) in [(enter[0], 0), (if is_culled { 0.0 } else { leave[0] }, LEAVING)] {
            let packet = &mut packets[index];
            if gaps & gaps::HOLES == 0 {
                packet.record_lane(self.query, lane, distance, id);
            } else if packet.in_range(distance.into()).bits() >> lane & 1 == 1 {
                let place = self.waiting % S::LANES;
                self.origin.set_lane(place, packet.origin.lane(lane));
                self.direction.set_lane(place, packet.direction.lane(lane));
                (self.distance[place], self.slots[place], self.rays[place]) =
                    (distance, slot as u32 | side, ray as u32);
                self.waiting += 1;
                if self.waiting == S::LANES {
                    self.flush::<P>(packets);
                }
            }
        }
    }

    #[inline(never)]
    pub fn flush<P: Shape>(&mut self, packets: &mut [RayPacket<S>]) {
        let count @ 1.. = std::mem::take(&mut self.waiting) else { return };
        vectorized!(S, {
            let live = Mask::first(count);
            let hit = self.covers::<P>(live, self.slots, &[self.origin, self.direction], self.distance);
            for place in set_bits((hit & live).bits()) {
                let (ray, slot) = (self.rays[place] as usize, (self.slots[place] & !LEAVING) as usize);
                let id = HitId { primitive: P::KIND.primitive(slot), order: self.soup.header(slot)[0] };
                let (packet, lane, distance) =
                    (&mut packets[ray / S::LANES], ray % S::LANES, self.distance[place]);
                if self.query == Query::NearestOfCrowd {
                    let hit = Mask::lane(lane) & packet.in_range(distance.into());
                    self.record::<P>(gaps::HOLES, (slot, id), hit, distance.into(), packet);
                } else {
                    packet.record_lane(self.query, lane, distance, id);
                }
            }
        });
    }

    #[inline(always)]
    fn covers<P: Shape>(
        &self,
        live: Mask<S>,
        slots: U32<S>,
        ray: &[Vector<S>; 2],
        distance: F32<S>,
    ) -> Mask<S> {
        let mut covered = live;
        self.find_coverage::<P>(&mut covered, &slots, ray, &distance);
        covered
    }

    #[inline(never)]
    fn find_coverage<P: Shape>(
        &self,
        lanes: &mut Mask<S>,
        slots: &U32<S>,
        &[origin, direction]: &[Vector<S>; 2],
        distance: &F32<S>,
    ) {
        vectorized!(S, {
            let mut hits = TentativeHits {
                live: *lanes,
                materials: U32::default(),
                attributes: HitAttributes::default(),
                noise: U32::default(),
            };
            let point = direction.mul_add(distance.only(*lanes), origin);
            hits.materials =
                P::coverage_attributes(self.soup, *slots & !LEAVING, point, &mut hits.attributes);
            if self.filter.paint != MISS {
                hits.materials = self.filter.paint.into();
            }
            if self.filter.has_noise {
                hits.noise = *slots;
                for axis in 0..3 {
                    hits.noise = (hits.noise ^ origin[axis].to_bits()) * 0x9e37_79b1;
                    hits.noise = (hits.noise ^ hits.noise >> 15 ^ direction[axis].to_bits()) * 0x85eb_ca6b;
                    hits.noise ^= hits.noise >> 13;
                }
            }
            *lanes = self.filter.coverage.covers(&hits);
        });
    }
}
