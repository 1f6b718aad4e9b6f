//! The classic ray tracer: lights, hard shadows and mirrors.

use super::RayCounts;
use super::queue::{Paths, Queue};
use crate::bvh::Walker;
use crate::math::{BUNDLE_PACKETS, BUNDLE_RAYS, Bundle, DEAD, RayPacket, Vector};
use crate::scene::{View, limits};
use crate::shade::{Lamp, Look};
use crate::shape::Contact;
use crate::simd::{F32, LANES, Mask, Simd, set_bits, vectorized};
use crate::world::World;

/// Eight hits that are being shaded.
#[derive(Clone, Copy, Default)]
struct Points<S: Simd> {
    /// The packet that they came from, which is also their place among the shadow rays.
    packet: usize,
    live: Mask<S>,
    contact: Contact<S>,
    look: Look<S>,
    glossy: bool,
    highlight: F32<S>,
    /// The light that leaves towards the viewer, so far.
    radiance: Vector<S>,
    /// What the present lamp adds where it is not blocked.
    gain: Vector<S>,
}

pub struct Whitted<'a, S: Simd> {
    world: &'a World,
    max_depth: u32,
    pub walker: Walker,
    pub counts: RayCounts,
    /// The caller fills this with camera rays.
    pub queue: Queue<S>,
    next: Queue<S>,
    points: Vec<Points<S>>,
    point_count: usize,
    shadows: Vec<Bundle<S>>,
}

impl<'a, S: Simd> Whitted<'a, S> {
    pub fn new(world: &'a World, view: &View) -> Self {
        Self {
            world,
            max_depth: view.max_depth.unwrap_or(limits::DEPTH),
            walker: Walker::default(),
            counts: RayCounts::default(),
            queue: Queue::default(),
            next: Queue::default(),
            points: Vec::new(),
            point_count: 0,
            shadows: Vec::new(),
        }
    }

    /// Adds the light that arrives along each queued ray to its sample.
    pub fn run(&mut self, samples: &mut [Vector<S>]) {
        for depth in 0..=self.max_depth {
            self.world.find_nearest(&mut self.walker, self.queue.bundles());
            self.find_points();
            if self.point_count == 0 {
                return;
            }
            for lamp in &self.world.lamps {
                self.light(lamp);
            }
            self.deposit(samples, depth == 0);
            if depth < self.max_depth {
                self.reflect();
                std::mem::swap(&mut self.queue, &mut self.next);
            }
            if self.queue.is_empty() {
                return;
            }
        }
    }

    fn find_points(&mut self) {
        let packets = self.queue.packets();
        let bundles = packets.len() / BUNDLE_PACKETS;
        self.shadows.resize(self.shadows.len().max(bundles), [RayPacket::idle(); BUNDLE_PACKETS]);
        self.points.resize(self.points.len().max(packets.len()), Points::default());
        self.point_count = vectorized!(S, {
            let (world, mut count) = (self.world, 0);
            for (index, (packet, shadow)) in packets.iter().zip(self.shadows.as_flattened_mut()).enumerate() {
                let live = packet.has_hit();
                if !live.any() {
                    shadow.far = DEAD.into();
                    continue;
                }
                let points = &mut self.points[count];
                (points.packet, points.live) = (index, live);
                world.contact(packet, live, &mut points.contact);
                count += 1;
            }
            for points in &mut self.points[..count] {
                points.radiance = world.materials.look(points.contact.material, &mut points.look);
                points.glossy = (points.look.specular.abs().largest().greater(0.0) & points.live).any();
            }
            count
        });
    }

    fn light(&mut self, lamp: &Lamp) {
        let (packets, shadows) = (self.queue.packets(), self.shadows.as_flattened_mut());
        let count = vectorized!(S, {
            // Short loops let the CPU overlap the square roots and powers of several packets.
            let all = &mut self.points[..self.point_count];
            for points in &mut *all {
                let origin = points.contact.start_towards(lamp.bearing(points.contact.position));
                let beam = lamp.beam(origin);
                points.gain = beam.colour;
                shadows[points.packet].aim(
                    packets[points.packet].primitive,
                    origin,
                    beam.towards,
                    beam.reach,
                    points.live,
                );
            }
            for points in all.iter_mut().filter(|points| points.glossy) {
                let (incoming, to_light) =
                    (packets[points.packet].direction, shadows[points.packet].direction);
                points.highlight = points.look.alignment(points.contact.shading_normal, incoming, to_light);
            }
            for points in all.iter_mut().filter(|points| points.glossy) {
                points.highlight = points.highlight.power(points.look.shininess);
            }
            let mut count = 0;
            for points in all {
                let shadow = &mut shadows[points.packet];
                let facing = points.contact.shading_normal.dot(shadow.direction).max(0.0);
                points.gain *= points.look.specular.mul_add(points.highlight, points.look.diffuse * facing);
                let shown = (points.gain * self.queue.paths[points.packet].weight).abs().largest();
                let matters = points.live & shown.greater(self.world.faintest_weight * lamp.brightness());
                (!matters).set(&mut shadow.far, DEAD);
                count += matters.count();
            }
            count
        });
        if count == 0 {
            return;
        }
        self.counts.shadow += count as u64;
        self.world.find_occluded(&mut self.walker, &mut self.shadows[..packets.len() / BUNDLE_PACKETS]);
        vectorized!(S, {
            for points in &mut self.points[..self.point_count] {
                points.radiance += points.gain.only(self.shadows.as_flattened()[points.packet].live());
            }
        });
    }

    /// `whole` says that each packet's samples are still a packet of `samples`.
    fn deposit(&self, samples: &mut [Vector<S>], whole: bool) {
        vectorized!(S, {
            for points in &self.points[..self.point_count] {
                let paths = &self.queue.paths[points.packet];
                let light = points.radiance * paths.weight;
                if whole {
                    samples[paths.sample[0] as usize / LANES] += light.only(points.live);
                    continue;
                }
                for lane in set_bits(points.live.bits()) {
                    let sample = paths.sample[lane] as usize;
                    for axis in 0..3 {
                        samples[sample / LANES][axis][sample % LANES] += light[axis][lane];
                    }
                }
            }
        });
    }

    /// Queues the mirror rays that can still show.
    fn reflect(&mut self) {
        let packets = self.queue.packets();
        self.next.restart(packets.len());
        vectorized!(S, {
            for bundle in self.points[..self.point_count]
                .chunk_by_mut(|a, b| a.packet / BUNDLE_PACKETS == b.packet / BUNDLE_PACKETS)
            {
                let mut count = 0;
                for points in &mut *bundle {
                    points.gain = self.queue.paths[points.packet].weight * points.look.specular;
                    points.live &= points.gain.abs().largest().greater(self.world.faintest_weight);
                    count += points.live.count();
                }
                if count == 0 {
                    continue;
                }
                // Neighbours that mostly survive stay one bundle, since they may travel together.
                if count > BUNDLE_RAYS / 2 && self.next.would_straddle(count) {
                    self.next.close_bundle();
                }
                for points in &*bundle {
                    let direction = packets[points.packet]
                        .direction
                        .reflect(points.contact.shading_normal)
                        .renormalized();
                    let paths = Paths { weight: points.gain, ..self.queue.paths[points.packet] };
                    self.next.push(
                        points.live,
                        packets[points.packet].primitive,
                        points.contact.start_towards(direction),
                        direction,
                        paths,
                    );
                }
                self.counts.bounce += count as u64;
            }
            self.next.close_bundle();
        });
    }
}
