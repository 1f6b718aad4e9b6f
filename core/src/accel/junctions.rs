//! Places where glass touches another surface.
//!
//! A ray that passes through glass goes on from just beyond it, and so would skip whatever else is
//! there. Such surfaces are therefore found together, and settled as one: the most opaque shows, and
//! a ray that passes through it crosses all of them.

use super::structure::Accel;
use super::tlas::{InstanceRay, InstanceRays};
use crate::bvh::{BundleRays, Leaf, LeafIntersector, StreamRays, Traverser};
use crate::math::{DEAD, HitId, MISS, RayPacket, Vector, crowding_margin};
use crate::shape::{Crossings, ShapeKind, Soup, SurfaceHit};
use crate::simd::{Simd, set_bits, vectorized};
use glam::Vec3;
use std::ops::Range;

/// What each material lets through.
pub type Transmission<'a> = &'a dyn Fn(u32) -> Vec3;

/// One of the surfaces at a junction.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub material: u32,
    /// Whether the ray meets its back.
    pub is_exit: bool,
    ray: u32,
    distance: f32,
    instance: u32,
    primitive: u32,
    /// Its place in the order of declaration, and its place within its instance.
    order: [u32; 2],
    position: Vec3,
    normal: Vec3,
    error_bound: f32,
    transmission: Vec3,
}

/// The surfaces that one ray meets at one place.
pub struct Junction {
    packet: usize,
    pub lane: usize,
    layers: Range<usize>,
    /// How far from the surface that shows a ray must start, to be clear of them all.
    error_bound: f32,
    /// What the others let through.
    transmission: Vec3,
}

/// The junctions of the last batch, in the order of their rays.
#[derive(Default)]
pub struct Junctions<S: Simd> {
    list: Vec<Junction>,
    layers: Vec<Layer>,
    found: Vec<Layer>,
    probes: Vec<RayPacket<S>>,
    crossings: Crossings,
    entering: Vec<InstanceRay>,
}

impl Junction {
    /// Makes the surface that shows stand for them all.
    #[inline(always)]
    pub fn widen<S: Simd>(&self, surface_hit: &mut SurfaceHit<S>, transmission: &mut Vector<S>) {
        surface_hit.error_bound[self.lane] = self.error_bound;
        transmission.set_lane(self.lane, transmission.lane(self.lane) * self.transmission);
    }
}

impl Layer {
    /// Makes it one lane's hit.
    pub fn put_in<S: Simd>(&self, packet: &mut RayPacket<S>, lane: usize) {
        (packet.far[lane], packet.instance[lane]) = (self.distance, self.instance);
        (packet.primitive[lane], packet.order[lane]) = (self.primitive, self.order[0]);
    }

    /// How far from this one `other` is, at the most.
    fn clearance(&self, other: &Self) -> f32 {
        (other.position - self.position).dot(self.normal).abs() + other.error_bound
    }

    /// A disk is listed as a way in and a way out, and both triangles at an edge claim the ray.
    fn is_same_surface(&self, other: &Self) -> bool {
        let is_triangle = |layer: &Self| layer.primitive >> ShapeKind::SHIFT == ShapeKind::Triangle as u32;
        (self.instance, self.material, self.is_exit) == (other.instance, other.material, other.is_exit)
            && (self.primitive == other.primitive || (is_triangle(self) && is_triangle(other)))
    }
}

impl<S: Simd> Junctions<S> {
    /// Past this many surfaces at one place, the rest are duplicates in all but name.
    const MOST_LAYERS: usize = 16;

    #[inline(always)]
    pub fn in_packet(&self, packet: usize) -> &[Junction] {
        let rest = &self.list[self.list.partition_point(|junction| junction.packet < packet)..];
        &rest[..rest.iter().take_while(|junction| junction.packet == packet).count()]
    }

    /// A junction's surfaces, in the order of their declaration.
    pub fn layers(&self, junction: &Junction) -> &[Layer] {
        &self.layers[junction.layers.clone()]
    }

    /// Looks again at the crowded hits of `bundles`, and moves each to the surface that shows.
    pub(super) fn settle(
        &mut self,
        accel: &Accel,
        traverser: &mut Traverser,
        inside: &mut InstanceRays<S>,
        packets: &mut [RayPacket<S>],
        transmission: Transmission,
    ) {
        self.list.clear();
        self.layers.clear();
        if !vectorized!(
            S,
            packets.iter().any(
                #[inline(always)]
                |packet| packet.is_crowded().any()
            )
        ) {
            return;
        }
        let visits = traverser.visits.take();
        self.list_surfaces(accel, traverser, inside, packets);
        traverser.visits = visits;
        self.describe_surfaces(accel, transmission);
        for surfaces in self.found.chunk_by(|a, b| a.ray == b.ray) {
            let (nearest, first) = (&surfaces[0], self.layers.len());
            for surface in surfaces {
                let here = &self.layers[first..];
                if nearest.clearance(surface) <= nearest.error_bound + 2.0 * surface.error_bound
                    && here.len() < Self::MOST_LAYERS
                    && !here.iter().any(|layer| layer.is_same_surface(surface))
                {
                    self.layers.push(*surface);
                }
            }
            let layers = &mut self.layers[first..];
            if layers.len() < 2 || layers.iter().all(|layer| layer.transmission == Vec3::ZERO) {
                continue;
            }
            layers.sort_by_key(|layer| layer.order);
            let clearness = |&index: &usize| layers[index].transmission.max_element();
            let index = (0..layers.len()).min_by(|a, b| clearness(a).total_cmp(&clearness(b))).unwrap_or(0);
            let (shown, ray) = (&layers[index], nearest.ray as usize);
            let lane = ray % S::LANES;
            shown.put_in(&mut packets[ray / S::LANES], lane);
            self.list.push(Junction {
                packet: ray / S::LANES,
                lane,
                layers: first..first + layers.len(),
                error_bound: layers.iter().map(|layer| shown.clearance(layer)).fold(0.0, f32::max),
                transmission: layers[..index]
                    .iter()
                    .chain(&layers[index + 1..])
                    .map(|layer| layer.transmission)
                    .product(),
            });
        }
    }

    /// Traces the crowded rays again, and lists all that they cross, ray by ray and nearest first.
    fn list_surfaces(
        &mut self,
        accel: &Accel,
        traverser: &mut Traverser,
        inside: &mut InstanceRays<S>,
        packets: &[RayPacket<S>],
    ) {
        let Self { found, probes, crossings, entering, .. } = self;
        found.clear();
        packets.clone_into(probes);
        vectorized!(S, {
            for probe in &mut *probes {
                probe.far = probe
                    .is_crowded()
                    .select(probe.far + crowding_margin(probe.origin, probe.far), DEAD.into());
            }
        });
        traverser.prepare(probes, accel.scope);
        crossings.begin(usize::MAX);
        accel.root.shapes.iter().for_each(|shapes| shapes.list_crossings(traverser, probes, crossings));
        let layer = |ray, distance, instance, primitive, order| Layer {
            ray,
            distance,
            instance,
            primitive,
            order,
            ..Layer::default()
        };
        found.extend(crossings.list.iter().map(|crossing| {
            layer(crossing.ray, crossing.distance, MISS, crossing.id.primitive, [crossing.id.order, 0])
        }));
        if let Some(instances) = &accel.instances {
            entering.clear();
            traverser.traverse(&instances.tree, &mut Reached { instances, entering }, probes);
            entering.sort_unstable();
            for group in
                entering.chunk_by(|a, b| a.blas == b.blas).flat_map(|group| group.chunks(StreamRays::MOST))
            {
                let mut add = |InstanceRay { instance, ray, .. }, distance, id: HitId| {
                    let order = [instances.header(instance as usize)[0], id.order];
                    found.push(layer(ray, distance, instance, id.primitive, order));
                };
                let blas = &accel.blases[group[0].blas as usize];
                inside.list((instances, blas), group, probes, crossings, &mut add);
            }
        }
        found.retain(|layer| {
            layer.distance <= probes[layer.ray as usize / S::LANES].far[layer.ray as usize % S::LANES]
        });
        found.sort_unstable_by_key(|layer| (layer.ray, layer.distance.to_bits(), layer.order));
    }

    fn describe_surfaces(&mut self, accel: &Accel, transmission: Transmission) {
        let probes = &self.probes;
        vectorized!(S, {
            let mut surface_hit = SurfaceHit::default();
            for layers in self.found.chunks_mut(S::LANES) {
                let mut packet = RayPacket::<S>::idle();
                for (lane, layer) in layers.iter().enumerate() {
                    let (probe, from) =
                        (&probes[layer.ray as usize / S::LANES], layer.ray as usize % S::LANES);
                    packet.origin.set_lane(lane, probe.origin.lane(from));
                    packet.direction.set_lane(lane, probe.direction.lane(from));
                    (packet.far[lane], packet.primitive[lane], packet.instance[lane]) =
                        (layer.distance, layer.primitive, layer.instance);
                }
                accel.surface_hit(&packet, packet.has_hit(), &mut surface_hit, None);
                for (lane, layer) in layers.iter_mut().enumerate() {
                    (layer.position, layer.normal) =
                        (surface_hit.position.lane(lane), surface_hit.normal.lane(lane));
                    (layer.error_bound, layer.material) =
                        (surface_hit.error_bound[lane], surface_hit.material[lane]);
                    layer.is_exit = layer.normal.dot(packet.direction.lane(lane)) > 0.0;
                    layer.transmission = transmission(layer.material);
                }
            }
        });
    }
}

/// Lists the instances that rays reach.
struct Reached<'a> {
    instances: &'a Soup,
    entering: &'a mut Vec<InstanceRay>,
}

impl<S: Simd> LeafIntersector<S> for Reached<'_> {
    fn intersect_bundle(&mut self, leaf: Leaf, _: &mut [RayPacket<S>], visitors: BundleRays) {
        self.entering.extend(
            set_bits(visitors.rays)
                .map(|ray| InstanceRay::new(self.instances, visitors.first_ray + ray, leaf)),
        );
    }

    fn intersect_stream(&mut self, rays: StreamRays, _: &mut [RayPacket<S>]) {
        self.entering.extend(rays.iter().map(|(ray, leaf)| InstanceRay::new(self.instances, ray, leaf)));
    }

    fn memory(&self) -> (*const f32, usize) {
        (self.instances.record(0).as_ptr(), self.instances.record(0).len())
    }

    fn are_few(&self) -> bool {
        false
    }
}
