//! The two queries, for callers' own rays.

use super::queries::PacketTracer;
use super::structure::Accel;
use crate::bvh::Visits;
use crate::math::{BUNDLE_RAYS, ENDLESS, MISS, RayPacket, Vector, bundle_packets};
use crate::shape::SurfaceHit;
use crate::simd::{F32, Kernel, MOST_LANES, Simd, U32, vectorized};
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Vec3;
use rayon::prelude::*;

/// Rays traced together.
const BATCH: usize = 1024;
const RAY_FLOATS: usize = size_of::<Ray>() / size_of::<f32>();

/// The points `origin + t * direction`, for `t` between 0 and `far`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of any length. A ray whose direction is zero, or not finite, hits nothing.
    pub direction: Vec3,
    /// A ray for which this is not positive is idle, and costs next to nothing.
    pub far: f32,
}

impl Ray {
    /// A ray with no end.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, far: f32::INFINITY }
    }
}

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The ray's `t`.
    pub distance: f32,
    /// The surface's unit normal, which points out of its front.
    pub normal: Vec3,
    /// Counts the scene's primitives in the order that they were added, from 0. An instance, or a
    /// combination of solids, counts as one, and so does each instance nested inside it.
    pub primitive: u32,
}

/// Something that traces batches of rays. Implement it to measure a tracer beside this one.
///
/// Rays go fastest in runs of 64 that travel together, such as those of an 8x8 block of pixels.
/// If the two slices differ in length, the longer one's tail is left alone.
pub trait Tracer: Sync {
    /// Finds each ray's closest hit.
    fn nearest(&self, rays: &[Ray], hits: &mut [Option<Hit>]);
    /// Finds whether each ray hits anything.
    fn occluded(&self, rays: &[Ray], blocked: &mut [bool]);
}

/// Both queries run on the current `rayon` pool.
impl Tracer for Accel {
    fn nearest(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.backend.dispatch(Cast { accel: self, rays, answers: Answers::Nearest(hits), counted: false });
    }

    fn occluded(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.backend.dispatch(Cast {
            accel: self,
            rays,
            answers: Answers::Occluded(blocked),
            counted: false,
        });
    }
}

/// The work that a query does, in all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effort {
    /// Visits by a ray to a node of eight boxes.
    pub nodes: u64,
    /// Primitives in the leaves that rays reached.
    pub primitives: u64,
    /// The share of the lanes in those tests that held a live ray and a real box or primitive.
    pub lanes_in_use: f64,
}

impl Accel {
    /// Runs [`Tracer::occluded`] if `occlusion`, else [`Tracer::nearest`], and counts its work.
    pub fn effort(&self, rays: &[Ray], occlusion: bool) -> Effort {
        let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
        let answers = if occlusion { Answers::Occluded(&mut blocked) } else { Answers::Nearest(&mut hits) };
        let visits = self.backend.dispatch(Cast { accel: self, rays, answers, counted: true });
        let lanes_in_use = visits.busy_lanes as f64 / visits.lanes.max(1) as f64;
        Effort { nodes: visits.nodes, primitives: visits.primitives, lanes_in_use }
    }
}

enum Answers<'a> {
    Nearest(&'a mut [Option<Hit>]),
    Occluded(&'a mut [bool]),
}

struct Cast<'a> {
    accel: &'a Accel,
    rays: &'a [Ray],
    answers: Answers<'a>,
    counted: bool,
}

impl Kernel for Cast<'_> {
    type Output = Visits;

    fn run<S: Simd>(self) -> Visits {
        let Self { accel, rays, answers, counted } = self;
        let answers: Vec<Answers> = match answers {
            Answers::Nearest(hits) => hits.chunks_mut(BATCH).map(Answers::Nearest).collect(),
            Answers::Occluded(blocked) => blocked.chunks_mut(BATCH).map(Answers::Occluded).collect(),
        };
        let share = (answers.len() / (8 * rayon::current_num_threads())).max(1);
        let batches = rays.par_chunks(BATCH).zip(answers).with_min_len(share);
        let visits = batches.map_init(
            || Caster::<S>::new(accel),
            |caster, (rays, answers)| {
                caster.tracer.count_visits(counted);
                caster.load(accel, rays);
                match answers {
                    Answers::Nearest(hits) => caster.nearest(accel, rays.len().min(hits.len()), hits),
                    Answers::Occluded(blocked) => caster.occluded(rays.len().min(blocked.len()), blocked),
                }
                caster.tracer.count_visits(false)
            },
        );
        visits.reduce(Visits::default, Visits::merge)
    }
}

struct Caster<'a, S: Simd> {
    tracer: PacketTracer<'a, S>,
    packets: Vec<RayPacket<S>>,
    /// The caller's `t` for each unit of distance in render space. Zero for an idle ray.
    units: Vec<F32<S>>,
}

impl<'a, S: Simd> Caster<'a, S> {
    fn new(accel: &'a Accel) -> Self {
        Self { tracer: PacketTracer::new(accel), packets: Vec::new(), units: Vec::new() }
    }

    fn load(&mut self, accel: &Accel, rays: &[Ray]) {
        self.packets.resize(rays.len().div_ceil(BUNDLE_RAYS) * bundle_packets::<S>(), RayPacket::idle());
        self.units.resize(self.packets.len(), F32::default());
        let (origin, scale) = (accel.space.origin, accel.space.scale as f32);
        let (coarse, fine) = (origin.as_vec3(), (origin - origin.as_vec3().as_dvec3()).as_vec3());
        vectorized!(S, {
            let packets = self.packets.iter_mut().zip(&mut self.units);
            for (index, (packet, unit)) in packets.enumerate() {
                // A row is one float longer than a ray, so one more ray must be readable.
                let (rest, mut padded) =
                    (rays.get(index * S::LANES..).unwrap_or_default(), [Ray::zeroed(); MOST_LANES + 1]);
                let window = rest.first_chunk::<{ MOST_LANES + 1 }>().unwrap_or_else(|| {
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                });
                let rows = F32::<S>::gather(cast_slice(window), U32::lane_numbers(), RAY_FLOATS, 0);
                let (origin, direction) =
                    ((Vector::at(&rows, 0) - coarse - fine) * scale, Vector::at(&rows, 3));
                let length = direction.length();
                let is_finite = (origin.dot(origin) + length).less(f32::INFINITY);
                let live = rows[6].greater(0.0) & length.greater(1e-18) & is_finite;
                let (shrink, far) = (length.reciprocal(), (rows[6] * length * scale).clamp(1e-30, ENDLESS));
                packet.aim(MISS.into(), origin, direction * shrink, far, live);
                *unit = (shrink * scale.recip()).only(live);
            }
        });
    }

    fn nearest(&mut self, accel: &Accel, count: usize, hits: &mut [Option<Hit>]) {
        self.tracer.intersect(&mut self.packets);
        vectorized!(S, {
            let mut surface_hit = SurfaceHit::default();
            let packets = self.packets.iter().zip(&self.units);
            for (hits, (packet, &unit)) in hits[..count].chunks_mut(S::LANES).zip(packets) {
                let (hit, distance) = (packet.has_hit(), packet.far * unit);
                if !hit.any() {
                    hits.fill(None);
                    continue;
                }
                accel.surface_hit(packet, hit, &mut surface_hit, None);
                for (lane, answer) in (0..S::LANES).zip(hits) {
                    let found = Hit {
                        distance: distance[lane],
                        normal: surface_hit.normal.lane(lane),
                        primitive: packet.order[lane],
                    };
                    *answer = (hit.bits() >> lane & 1 == 1).then_some(found);
                }
            }
        });
    }

    fn occluded(&mut self, count: usize, blocked: &mut [bool]) {
        self.tracer.occlude(&mut self.packets);
        vectorized!(S, {
            let packets = self.packets.iter().zip(&self.units);
            for (blocked, (packet, unit)) in blocked[..count].chunks_mut(S::LANES).zip(packets) {
                let stopped = (unit.greater(0.0) & !packet.live()).bits();
                for (lane, answer) in (0..S::LANES).zip(blocked) {
                    *answer = stopped >> lane & 1 == 1;
                }
            }
        });
    }
}
