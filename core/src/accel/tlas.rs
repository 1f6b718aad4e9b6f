//! The leaves of the top-level acceleration structure (TLAS): takes rays into instances, and brings
//! their hits back.

use super::blas::Blas;
use super::csg::CsgIntersector;
use crate::bvh::{
    BeamRays, BundleRays, Leaf, LeafIntersector, ListRays, PacketBits, StreamRays, Traverser, Visits,
    packet_flags,
};
use crate::math::{
    BUNDLE_RAYS, DEAD, ENDLESS, FROM_CAMERA, HitId, MISS, Query, RayPacket, Vector, bundle_packets,
    packet_bits,
};
use crate::shape::{Broadcast, Crossings, HEADER, HitFilter, LocalSpace, Soup, Values};
use crate::simd::{F32, LaneBits, Mask, Simd, U32, set_bits, vectorized};

/// Where an instance's record has its BLAS's number.
pub const BLAS: usize = HEADER + LocalSpace::SIZE;

/// A ray that has reached an instance's box. Sorting brings those of one BLAS together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstanceRay {
    pub blas: u32,
    pub instance: u32,
    pub ray: u32,
}

impl InstanceRay {
    #[inline(always)]
    pub fn new(instances: &Soup, ray: usize, leaf: Leaf) -> Self {
        Self {
            blas: instances.record(leaf.first)[BLAS].to_bits(),
            instance: leaf.first as u32,
            ray: ray as u32,
        }
    }
}

/// Working memory for the rays that are inside an instance.
#[derive(Default)]
pub struct InstanceRays<S: Simd> {
    traverser: Traverser,
    packets: Vec<RayPacket<S>>,
    /// The local distance for each unit of distance outside.
    stretches: Vec<F32<S>>,
    entering: Vec<InstanceRay>,
    combiner: CsgIntersector<S>,
    /// The work done inside for each ray outside, if it is being counted.
    work: Vec<u32>,
}

pub struct TlasIntersector<'a, S: Simd> {
    pub instances: &'a Soup,
    pub blases: &'a [Blas],
    pub query: Query,
    pub filter: Option<HitFilter<'a, S>>,
    pub inside: &'a mut InstanceRays<S>,
}

impl<S: Simd> InstanceRays<S> {
    /// Counts visits if `outer` does.
    pub fn count_like(&mut self, outer: &Traverser) {
        self.traverser.visits = outer.visits.as_ref().map(|_| Visits::default());
        self.work.clear();
    }

    pub fn report_to(&mut self, outer: &mut Traverser) {
        if let (Some(outer), Some(inner)) = (&mut outer.visits, self.traverser.visits.take()) {
            let mut per_ray = std::mem::take(&mut outer.per_ray);
            per_ray.resize(per_ray.len().max(self.work.len()), 0);
            per_ray.iter_mut().zip(&self.work).for_each(|(total, work)| *total += work);
            *outer = Visits { per_ray, ..std::mem::take(outer).merge(inner) };
        }
    }

    fn make_room(&mut self, bundles: usize) {
        if self.packets.len() < bundles * bundle_packets::<S>() {
            self.packets.resize(bundles * bundle_packets::<S>(), RayPacket::idle());
            self.stretches.resize(bundles * bundle_packets::<S>(), F32::default());
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        packet: usize,
        local: LocalSpace<impl Values<S>>,
        [origin, direction]: [Vector<S>; 2],
        (far, source): (F32<S>, U32<S>),
        live: Mask<S>,
    ) {
        let direction = local.vector(direction);
        let stretch = direction.length();
        let rays = &mut self.packets[packet];
        // A little further, so that a hit that ties with the present one is still found.
        let far = (far * stretch * 1.000_001).min(ENDLESS);
        rays.aim(
            source.equals(FROM_CAMERA).select(source, MISS.into()),
            local.vector(local.offset(origin)),
            direction * stretch.reciprocal(),
            far,
            live,
        );
        rays.forget_hits();
        self.stretches[packet] = stretch.only(live & far.greater(0.0));
    }

    /// Takes in the rays of `group`, which have all reached one BLAS, and returns how many bundles
    /// they fill.
    #[inline(always)]
    fn enter_each(&mut self, instances: &Soup, group: &[InstanceRay], packets: &[RayPacket<S>]) -> usize {
        let bundles = group.len().div_ceil(BUNDLE_RAYS);
        self.make_room(bundles);
        for index in 0..bundles * bundle_packets::<S>() {
            let members = group.get(index * S::LANES..).unwrap_or_default();
            if members.is_empty() {
                self.packets[index].far = DEAD.into();
                continue;
            }
            let mut source = U32::default();
            let (mut rays, mut far, mut slots) =
                ([Vector::default(); 2], F32::default(), U32::splat(members[0].instance));
            for (lane, &InstanceRay { instance, ray, .. }) in (0..S::LANES).zip(members) {
                let (packet, from) = (&packets[ray as usize / S::LANES], ray as usize % S::LANES);
                rays[0].set_lane(lane, packet.origin.lane(from));
                rays[1].set_lane(lane, packet.direction.lane(from));
                (far[lane], source[lane], slots[lane]) = (packet.far[from], packet.source[from], instance);
            }
            let records = instances.gather::<S, 2>(slots);
            self.enter(
                index,
                LocalSpace(&records.as_flattened()[HEADER..]),
                rays,
                (far, source),
                far.greater(0.0),
            );
        }
        bundles
    }

    /// Tells `found` of each surface of `blas` that the rays of `group` cross, with its distance
    /// outside. Of a combination, only the first counts.
    pub fn list(
        &mut self,
        (instances, blas): (&Soup, &Blas),
        group: &[InstanceRay],
        packets: &[RayPacket<S>],
        crossings: &mut Crossings,
        found: &mut dyn FnMut(InstanceRay, f32, HitId),
    ) {
        vectorized!(S, {
            let bundles = self.enter_each(instances, group, packets);
            if blas.csg.is_some() {
                self.trace(blas, bundles, (Query::Nearest, None), &|_| 0);
                for (index, members) in group.chunks(S::LANES).enumerate() {
                    let ((hit, distance), rays) = (self.hits(index, Query::Nearest), &self.packets[index]);
                    for lane in set_bits(hit.bits()) {
                        found(
                            members[lane],
                            distance[lane],
                            HitId { primitive: rays.primitive[lane], order: rays.order[lane] },
                        );
                    }
                }
                return;
            }
            blas.list_crossings(
                &mut self.traverser,
                &mut self.packets[..bundles * bundle_packets::<S>()],
                crossings,
                usize::MAX,
            );
            for crossing in &crossings.list {
                let ray = crossing.ray as usize;
                found(
                    group[ray],
                    crossing.distance / self.stretches[ray / S::LANES][ray % S::LANES],
                    crossing.id,
                );
            }
        });
    }

    /// `outer_ray` says which ray outside each one inside is.
    #[inline(never)]
    fn trace(
        &mut self,
        blas: &Blas,
        bundles: usize,
        (query, filter): (Query, Option<HitFilter<S>>),
        outer_ray: &dyn Fn(usize) -> usize,
    ) {
        let (traverser, packets) =
            (&mut self.traverser, &mut self.packets[..bundles * bundle_packets::<S>()]);
        let notes_crowds = query == Query::NearestOfCrowd;
        if notes_crowds {
            vectorized!(S, packets.iter_mut().for_each(RayPacket::begin_crowding));
        }
        if let Some(csg) = &blas.csg {
            // A combination settles its own flush faces.
            self.combiner.trace(
                blas,
                csg,
                traverser,
                packets,
                if notes_crowds { Query::Nearest } else { query },
            );
        } else {
            traverser.prepare(packets, blas.scope);
            blas.shapes.iter().for_each(|shapes| shapes.trace(traverser, packets, query, filter));
            if notes_crowds {
                vectorized!(S, packets.iter_mut().for_each(RayPacket::end_crowding));
            }
        }
        for (ray, work) in traverser.visits.iter_mut().flat_map(|visits| visits.per_ray.drain(..)).enumerate()
        {
            self.work.resize(self.work.len().max(outer_ray(ray) + 1), 0);
            self.work[outer_ray(ray)] += work;
        }
    }

    /// The lanes of a packet that hit something, and how far away that is outside.
    #[inline(always)]
    fn hits(&self, packet: usize, query: Query) -> (Mask<S>, F32<S>) {
        let (rays, stretch) = (&self.packets[packet], self.stretches[packet]);
        let hit = if query == Query::Occluded { !rays.live() } else { rays.has_hit() };
        (hit & stretch.greater(0.0), rays.far / stretch)
    }
}

impl<'a, S: Simd> TlasIntersector<'a, S> {
    #[inline(always)]
    fn filter_in(&self, instance: usize) -> Option<HitFilter<'a, S>> {
        self.filter?.painted(self.instances.header(instance)[1])
    }

    /// Takes rays that have all reached instances of one BLAS, with one filter, through them.
    fn intersect_each(&mut self, group: &[InstanceRay], packets: &mut [RayPacket<S>]) {
        let filter = self.filter_in(group[0].instance as usize);
        let (instances, query, inside) = (self.instances, self.query, &mut *self.inside);
        vectorized!(S, {
            let bundles = inside.enter_each(instances, group, packets);
            let outer_ray = |ray: usize| group.get(ray).map_or(0, |member| member.ray as usize);
            inside.trace(&self.blases[group[0].blas as usize], bundles, (query, filter), &outer_ray);
            for (index, members) in group.chunks(S::LANES).enumerate() {
                let (hit, distance) = inside.hits(index, query);
                for lane in set_bits(hit.bits()) {
                    let InstanceRay { instance: slot, ray, .. } = members[lane];
                    let (packet, to) = (&mut packets[ray as usize / S::LANES], ray as usize % S::LANES);
                    let inner = &inside.packets[index];
                    let id =
                        HitId { primitive: inner.primitive[lane], order: instances.header(slot as usize)[0] };
                    if query == Query::Occluded {
                        packet.far[to] = DEAD;
                    } else if packet.record_lane(query, to, distance[lane], id) {
                        packet.instance[to] = slot;
                        if query == Query::NearestOfCrowd {
                            packet
                                .mark_crowded(Mask::from_bits((inner.is_crowded().bits() >> lane & 1) << to));
                        }
                    }
                }
            }
        });
    }

    /// Takes some `packets`, each with the lanes that `lanes` gives, through one instance.
    fn intersect_chosen(
        &mut self,
        leaf: Leaf,
        packets: &mut [RayPacket<S>],
        chosen: PacketBits,
        lanes: &dyn Fn(usize) -> LaneBits,
        first_ray: usize,
    ) {
        let filter = self.filter_in(leaf.first);
        let (record, query, inside) = (self.instances.record(leaf.first), self.query, &mut *self.inside);
        let (count, local) = (chosen.count_ones() as usize, LocalSpace(Broadcast(&record[HEADER..])));
        let bundles = count.div_ceil(bundle_packets::<S>());
        inside.make_room(bundles);
        vectorized!(S, {
            for (inner, outer) in set_bits(chosen).enumerate() {
                let RayPacket { origin, direction, far, source, .. } = packets[outer];
                inside.enter(inner, local, [origin, direction], (far, source), Mask::from_bits(lanes(outer)));
            }
            for packet in &mut inside.packets[count..bundles * bundle_packets::<S>()] {
                packet.far = DEAD.into();
            }
            let outer_ray = |ray: usize| {
                first_ray + set_bits(chosen).nth(ray / S::LANES).unwrap_or(0) * S::LANES + ray % S::LANES
            };
            inside.trace(&self.blases[record[BLAS].to_bits() as usize], bundles, (query, filter), &outer_ray);
            for (inner, outer) in set_bits(chosen).enumerate() {
                let ((hit, distance), packet, rays) =
                    (inside.hits(inner, query), &mut packets[outer], &inside.packets[inner]);
                let hit = if query == Query::Occluded { hit } else { hit & packet.in_range(distance) };
                let taken = packet.record(query, hit, distance, [rays.primitive, record[0].to_bits().into()]);
                taken.set(&mut packet.instance, leaf.first as u32);
                if query == Query::NearestOfCrowd {
                    packet.mark_crowded(taken & rays.is_crowded());
                }
            }
        });
    }
}

impl<S: Simd> LeafIntersector<S> for TlasIntersector<'_, S> {
    fn intersect_beam(
        &mut self,
        leaf: Leaf,
        packets: &mut [RayPacket<S>],
        BeamRays { beam, reached, .. }: BeamRays,
    ) {
        self.intersect_chosen(leaf, packets, reached, &|_| S::ALL_LANES, beam.first * S::LANES);
        vectorized!(S, beam.note_hits(self.query, packets, reached));
    }

    fn intersect_bundle(
        &mut self,
        leaf: Leaf,
        bundle: &mut [RayPacket<S>],
        BundleRays { rays, first_ray, .. }: BundleRays,
    ) {
        let chosen =
            set_bits(packet_flags::<S>(rays)).fold(0, |chosen, flag| chosen | 1 << (flag / S::LANES));
        self.intersect_chosen(leaf, bundle, chosen, &|packet| packet_bits::<S>(rays, packet), first_ray);
    }

    fn intersect_list(
        &mut self,
        leaf: Leaf,
        ListRays { numbers, count, table }: ListRays,
        packets: &mut [RayPacket<S>],
        _: &mut Vec<u32>,
    ) {
        let mut group = std::mem::take(&mut self.inside.entering);
        group.clear();
        group
            .extend(numbers[..count].iter().map(|&ray| InstanceRay::new(self.instances, ray as usize, leaf)));
        self.intersect_each(&group, packets);
        for ray in group.iter().map(|member| member.ray as usize) {
            table.set_far(ray, packets[ray / S::LANES].far[ray % S::LANES]);
        }
        self.inside.entering = group;
    }

    fn intersect_stream(&mut self, rays: StreamRays, packets: &mut [RayPacket<S>]) {
        let (instances, mut sorted) = (self.instances, std::mem::take(&mut self.inside.entering));
        sorted.clear();
        sorted.extend(rays.iter().map(|(ray, leaf)| InstanceRay::new(instances, ray, leaf)));
        sorted.sort_unstable();
        let filter = self.filter;
        let paint =
            |ray: &InstanceRay| Some(filter?.painted(instances.header(ray.instance as usize)[1])?.paint);
        for group in sorted.chunk_by(|a, b| a.blas == b.blas && paint(a) == paint(b)) {
            self.intersect_each(group, packets);
        }
        self.inside.entering = sorted;
    }

    fn memory(&self) -> (*const f32, usize) {
        (self.instances.record(0).as_ptr(), self.instances.record(0).len())
    }

    fn are_few(&self) -> bool {
        self.instances.tree.nodes.len() == 1
    }
}
