//! Shadow rays.

use super::points::ShadingPoints;
use super::terminator::Terminator;
use crate::world::World;
use octaray_core::accel::PacketTracer;
use octaray_core::math::{DEAD, MISS, RayPacket, Vector};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, Simd, U32, vectorized};

/// A shadow ray that has passed this many surfaces counts as blocked.
const MOST_LAYERS: usize = 256;

/// One ray for each of the queue's.
#[derive(Default)]
pub struct ShadowRays<S: Simd> {
    packets: Vec<RayPacket<S>>,
    /// How many of those are in use.
    length: usize,
    /// For each packet of points, used only where a ray must see what it hits.
    queries: Vec<ShadowQuery<S>>,
    terminator: Terminator<S>,
}

/// What a packet of shadow rays is after, if that is more than a clear path.
#[derive(Clone, Copy, Default)]
pub struct ShadowQuery<S: Simd> {
    /// The `order` of the shape whose light the ray is after, or [`MISS`].
    pub target: U32<S>,
    /// The lanes that glass only tints.
    pub passes_glass: Mask<S>,
    /// How far there is still to go, and who has arrived.
    left: F32<S>,
    arrived: Mask<S>,
}

impl<S: Simd> ShadowRays<S> {
    pub fn make_room(&mut self, packets: usize) {
        self.length = packets;
        if self.packets.len() < packets {
            self.packets.resize(packets, RayPacket::idle());
            self.queries.resize(packets, ShadowQuery::default());
        }
    }

    #[inline(always)]
    pub fn packets_mut(&mut self) -> &mut [RayPacket<S>] {
        &mut self.packets
    }

    #[inline(always)]
    pub fn parts(&mut self) -> (&mut [RayPacket<S>], &mut [ShadowQuery<S>]) {
        (&mut self.packets, &mut self.queries)
    }

    /// Traces the rays, and adds each point's contribution to its radiance where they get through.
    /// With `has_queries`, they look at what they hit. Returns how many more rays that took.
    pub fn trace(
        &mut self,
        world: &World,
        tracer: &mut PacketTracer<S>,
        all: &mut [ShadingPoints<S>],
        has_queries: bool,
    ) -> usize {
        let packets = &mut self.packets[..self.length];
        let detours = if world.has_smooth_meshes { self.terminator.soften(tracer, all, packets) } else { 0 };
        if has_queries {
            return detours + self.answer_queries(world, tracer, all);
        }
        tracer.occlude(packets);
        self.add_unblocked(all);
        detours
    }

    /// Adds each point's contribution to its radiance where its ray is still live.
    pub fn add_unblocked(&self, all: &mut [ShadingPoints<S>]) {
        vectorized!(S, {
            for points in all {
                points.radiance += points.contribution.only(self.packets[points.packet].live());
            }
        });
    }

    fn answer_queries(
        &mut self,
        world: &World,
        tracer: &mut PacketTracer<S>,
        all: &mut [ShadingPoints<S>],
    ) -> usize {
        let (packets, materials) = (&mut self.packets[..self.length], &world.materials);
        vectorized!(S, {
            for (points, query) in all.iter().zip(&mut self.queries) {
                (query.left, query.arrived) = (packets[points.packet].far, Mask::default());
            }
            let (mut hit, mut onward_rays) = (SurfaceHit::default(), 0);
            for _ in 0..MOST_LAYERS {
                world.intersect_visible(tracer, packets);
                let before = onward_rays;
                for (points, query) in all.iter_mut().zip(&mut self.queries) {
                    let packet = &mut packets[points.packet];
                    let (has_hit, is_aimed) = (packet.has_hit(), !query.target.equals(MISS));
                    query.arrived |= query.left.greater(0.0) & !has_hit & !is_aimed;
                    let found = has_hit & is_aimed & packet.order.equals(query.target);
                    let mut passes = has_hit & query.passes_glass;
                    if !(found | passes).any() {
                        (packet.far, query.left) = (DEAD.into(), DEAD.into());
                        continue;
                    }
                    world.accel.surface_hit(packet, found | passes, &mut hit, None);
                    let emission = materials.gather(hit.material).emission;
                    let mut transmission = if materials.uses.glass {
                        materials.gather_pbr(hit.material).transmission
                    } else {
                        Vector::default()
                    };
                    for junction in tracer.junctions.in_packet(points.packet) {
                        junction.widen(&mut hit, &mut transmission);
                    }
                    points.contribution *= found.select(emission, passes.select(transmission, 1.0.into()));
                    query.arrived |= found;
                    passes &= transmission.largest().greater(0.0);
                    query.left = passes.select((query.left - packet.far).max(1e-30), DEAD.into());
                    let origin = hit.spawn_origin(packet.direction);
                    packet.aim(packet.hit_primitive(), origin, packet.direction, query.left, passes);
                    onward_rays += passes.count();
                }
                if onward_rays == before {
                    break;
                }
            }
            for (points, query) in all.iter_mut().zip(&self.queries) {
                points.radiance += points.contribution.only(query.arrived);
            }
            onward_rays
        })
    }
}
