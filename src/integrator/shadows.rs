//! Shadow rays.

use super::points::ShadingPoints;
use super::terminator::Terminator;
use crate::bsdf::transmittance;
use crate::material::Veils;
use crate::texture::{TextureSite, TextureTable};
use crate::world::World;
use octaray_core::accel::PacketTracer;
use octaray_core::math::{DEAD, MISS, RayPacket, Vector, bundle_packets};
use octaray_core::shape::{HitAttributes, SurfaceHit};
use octaray_core::simd::{F32, Mask, ROW_WIDTH, Simd, U32, vectorized};

/// A shadow ray that has passed this many surfaces counts as blocked.
const MOST_LAYERS: usize = 256;

pub struct ShadowRays<S: Simd> {
    packets: Vec<RayPacket<S>>,
    queries: Vec<ShadowQuery<S>>,
    /// How many of those are in use.
    count: usize,
    terminator: Terminator<S>,
    pub veils: Veils,
}

/// What a packet of shadow rays is after.
#[derive(Clone, Copy, Default)]
pub struct ShadowQuery<S: Simd> {
    /// The points that they leave, and the light that they bring those if they get through.
    pub points: usize,
    pub contribution: Vector<S>,
    /// The `order` of the shape whose light the ray is after, or [`MISS`].
    pub target: U32<S>,
    /// The lanes that glass only tints.
    pub passes_glass: Mask<S>,
    /// How far there is still to go, and who has arrived.
    left: F32<S>,
    arrived: Mask<S>,
}

impl<S: Simd> ShadowQuery<S> {
    /// For [`ShadowRays::probe`], with rays in these `lanes`.
    #[inline(always)]
    pub fn begin_probe(&mut self, lanes: Mask<S>) {
        (self.contribution, self.target, self.passes_glass) = (1.0.into(), MISS.into(), lanes);
    }
}

impl<S: Simd> ShadowRays<S> {
    pub fn new(veils: Veils) -> Self {
        Self { packets: Vec::new(), queries: Vec::new(), count: 0, terminator: Terminator::default(), veils }
    }

    /// This many packets, to be filled in.
    pub fn begin(&mut self, count: usize) -> (&mut [RayPacket<S>], &mut [ShadowQuery<S>]) {
        let end = count.next_multiple_of(bundle_packets::<S>());
        if self.packets.len() < end {
            self.packets.resize(end, RayPacket::idle());
            self.queries.resize(end, ShadowQuery::default());
        }
        self.count = count;
        self.packets[count..end].iter_mut().for_each(|packet| packet.far = F32::new([DEAD; ROW_WIDTH]));
        (&mut self.packets[..count], &mut self.queries[..count])
    }

    /// Traces the rays, and adds their light to the points' radiance where they get through.
    /// With `has_queries`, they look at what they hit. Returns how many more rays that took.
    pub fn trace(
        &mut self,
        world: &World,
        (tracer, textures): (&mut PacketTracer<S>, &TextureTable),
        all: &mut [ShadingPoints<S>],
        has_queries: bool,
    ) -> usize {
        let (packets, queries) = (
            &mut self.packets[..self.count.next_multiple_of(bundle_packets::<S>())],
            &self.queries[..self.count],
        );
        let hits = queries.iter().map(|query| &all[query.points].hit);
        let detours = if world.has_smooth_meshes { self.terminator.soften(tracer, hits, packets) } else { 0 };
        if has_queries {
            let onward_rays = self.answer_queries(world, (tracer, textures), 1.0);
            vectorized!(S, {
                for query in &self.queries[..self.count] {
                    all[query.points].radiance += query.contribution.only(query.arrived);
                }
            });
            return detours + onward_rays;
        }
        tracer.occlude(packets);
        vectorized!(S, {
            for (query, packet) in queries.iter().zip(&*packets) {
                all[query.points].radiance += query.contribution.only(packet.live());
            }
        });
        detours
    }

    /// Traces rays that leave no shape, for their [`ShadowRays::loss`]. Each wall of glass passes only a share,
    /// `through_glass`, of what it otherwise would. Returns how many more rays that took.
    pub fn probe(
        &mut self,
        world: &World,
        (tracer, textures): (&mut PacketTracer<S>, &TextureTable),
        through_glass: f32,
    ) -> usize {
        if world.materials.lets_light_through(self.veils) {
            return self.answer_queries(world, (tracer, textures), through_glass);
        }
        let packets = &mut self.packets[..self.count.next_multiple_of(bundle_packets::<S>())];
        tracer.occlude(packets);
        vectorized!(S, {
            for (query, packet) in self.queries.iter_mut().zip(&*packets) {
                query.arrived = packet.live();
            }
        });
        0
    }

    /// The share of light that each of a packet's probes lost.
    #[inline(always)]
    pub fn loss(&self, packet: usize) -> Vector<S> {
        let query = &self.queries[packet];
        (-query.contribution.only(query.arrived) + 1.0).only(query.passes_glass)
    }

    fn answer_queries(
        &mut self,
        world: &World,
        (tracer, textures): (&mut PacketTracer<S>, &TextureTable),
        through_glass: f32,
    ) -> usize {
        let (packets, queries) = (
            &mut self.packets[..self.count.next_multiple_of(bundle_packets::<S>())],
            &mut self.queries[..self.count],
        );
        let materials = &world.materials;
        vectorized!(S, {
            for (packet, query) in packets.iter().zip(&mut *queries) {
                (query.left, query.arrived) = (packet.far, Mask::default());
            }
            let is_anything_clear =
                Mask::from_bits(if materials.lets_light_through(self.veils) { S::ALL_LANES } else { 0 });
            let (mut hit, mut onward_rays) = (SurfaceHit::default(), 0);
            let (mut material, mut pbr, mut finish) = Default::default();
            for _ in 0..MOST_LAYERS {
                world.intersect_visible(tracer, packets, self.veils);
                let before = onward_rays;
                for (index, (packet, query)) in packets.iter_mut().zip(&mut *queries).enumerate() {
                    let (has_hit, is_aimed) = (packet.has_hit(), !query.target.equals(MISS));
                    query.arrived |= query.left.greater(0.0) & !has_hit & !is_aimed;
                    let found = has_hit & is_aimed & packet.order.equals(query.target);
                    let mut passes = has_hit & query.passes_glass & is_anything_clear;
                    if !(found | passes).any() {
                        (packet.far, query.left) = (DEAD.into(), DEAD.into());
                        continue;
                    }
                    let (live, mut attributes) = (found | passes, HitAttributes::default());
                    world.accel.surface_hit(
                        packet,
                        live,
                        &mut hit,
                        world.has_attributes.then_some(&mut attributes),
                    );
                    let site = TextureSite::exact(found, &attributes);
                    if found.any() {
                        query.contribution *=
                            found.select(materials.glow((textures, &site), hit.material), 1.0.into());
                        query.arrived |= found;
                    }
                    if !passes.any() {
                        (packet.far, query.left) = (DEAD.into(), DEAD.into());
                        continue;
                    }
                    let site = TextureSite { live: passes, ..site };
                    if materials.uses.tints || self.veils.are_drawn() {
                        materials.describe(
                            (textures, &site),
                            &mut hit,
                            (&mut material, &mut pbr, &mut finish),
                        );
                    } else {
                        pbr = materials.gather_pbr(hit.material);
                    }
                    if self.veils.are_drawn() {
                        materials.draw_veils(
                            (self.veils, &hit.material, &site),
                            (&mut material, &mut pbr, &mut finish),
                        );
                    }
                    let mut transmission =
                        pbr.transmission * pbr.clearness.min(1.0).mul_add(through_glass - 1.0, 1.0);
                    if materials.uses.absorption {
                        let (leaves, unit) = (
                            hit.normal.dot(packet.direction).greater(0.0),
                            world.accel.space.scale.recip() as f32,
                        );
                        transmission *= transmittance(
                            pbr.medium.only(passes & leaves),
                            packet.far.only(passes) * unit,
                            &materials.media,
                        );
                    }
                    for junction in tracer.junctions.in_packet(index) {
                        junction.widen(&mut hit, &mut transmission);
                    }
                    query.contribution *= passes.select(transmission, 1.0.into());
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
            onward_rays
        })
    }
}
