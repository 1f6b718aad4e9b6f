//! What every integrator works with, and the first stage of each bounce: from rays to surfaces.

use super::counts::RayCounts;
use super::describer::Describer;
use super::light_plan::LightPlan;
use super::mis::Mis;
use super::points::ShadingPoints;
use super::queue::RayQueue;
use super::shadows::ShadowRays;
use crate::bsdf::{MediumInterface, MediumStack};
use crate::camera::RayGenerator;
use crate::film::FilmTile;
use crate::light::{Environment, LightRecord};
use crate::material::Veils;
use crate::scene::{Integrator, LightSampling, Pattern, Shading, View};
use crate::texture::TextureTable;
use crate::world::World;
use octaray_core::accel::PacketTracer;
use octaray_core::simd::{Mask, Simd, vectorized};
use std::sync::Arc;

/// A sixty-fourth of one step of an 8-bit channel.
const FAINTEST_LIGHT: f32 = 1.0 / 16384.0;
/// Gamma, tone mapping and the physical integrators' long paths bring out far fainter light.
const FAINTEST_AMPLIFIED_LIGHT: f32 = FAINTEST_LIGHT / 1024.0;

/// Follows the rays in a wavefront's queue.
pub trait WavefrontIntegrator<S: Simd> {
    /// Takes every path at least one bounce further, and leaves in the queue those that go on.
    fn advance(&mut self, wavefront: &mut Wavefront<S>, film: &mut FilmTile<S>);
}

/// One thread's batch of paths.
pub struct Wavefront<'a, S: Simd> {
    pub world: &'a World,
    pub view: &'a View,
    pub camera: RayGenerator,
    pub environment: Environment,
    pub(super) textures: Arc<TextureTable>,
    pub tracer: PacketTracer<'a, S>,
    pub counts: RayCounts,
    /// The present tile's top left pixel.
    pub corner: [u32; 2],
    pub queue: RayQueue<S>,
    pub(super) next: RayQueue<S>,
    pub(super) points: Vec<ShadingPoints<S>>,
    pub(super) point_count: usize,
    /// What lies on either side of each packet's hits, if the world has glass.
    pub(super) interfaces: Vec<MediumInterface<S>>,
    pub(super) plan: LightPlan,
    pub(super) shadows: ShadowRays<S>,
    /// Light that a path carries with less throughput than this cannot show.
    pub(super) faintest_throughput: f32,
}

impl<'a, S: Simd> Wavefront<'a, S> {
    pub fn new(world: &'a World, view: &'a View) -> Self {
        let is_classic = view.integrator == Integrator::RayTracer;
        let is_plain = is_classic && view.has_plain_tone();
        let veils = match view.shading {
            _ if !is_classic || !world.materials.gaps.has_veils() => Veils::ByChance,
            Shading::Refraction => Veils::Drawn,
            _ => Veils::DrawnAlone,
        };
        let has_history = !is_classic
            || world.materials.lets_light_through(veils)
            || world.lights.iter().any(|light| light.has_area());
        let environment = world.environment.for_view(view, Mis::of(view).sampling == LightSampling::Multiple);
        let brightest = world.brightest_material
            + environment.brightness()
            + world.lights.iter().map(LightRecord::brightness).sum::<f32>();
        Self {
            world,
            view,
            camera: RayGenerator::new(view, &world.accel.space),
            environment,
            textures: world.materials.textures(view.curve()),
            tracer: world.tracer(veils),
            counts: RayCounts::default(),
            corner: [0; 2],
            queue: RayQueue::new(has_history),
            next: RayQueue::new(has_history),
            points: Vec::new(),
            point_count: 0,
            interfaces: Vec::new(),
            plan: LightPlan::default(),
            shadows: ShadowRays::new(veils),
            faintest_throughput: if is_plain { FAINTEST_LIGHT } else { FAINTEST_AMPLIFIED_LIGHT }
                / (brightest.max(1.0) * view.exposure.exp2().max(1.0)),
        }
    }

    /// Whether a pixel's samples of anything but its own area are spread evenly.
    pub fn spreads_evenly(&self) -> bool {
        self.view.pattern != Some(Pattern::Random)
    }

    /// Whether samples need keys for random numbers, even at their pixels' centres.
    pub fn needs_keys(&self) -> bool {
        self.queue.carries_history() || self.view.camera.lens.is_some()
    }

    pub(super) fn draws_veils(&self) -> bool {
        self.shadows.veils.are_drawn()
    }

    /// Traces the queue, and fills `points` with its hits.
    pub(super) fn find_points(&mut self) {
        let world = self.world;
        world.intersect_visible(&mut self.tracer, self.queue.packets_mut(), self.shadows.veils);
        let (packets, uses) = (self.queue.packets(), world.materials.uses);
        self.plan.forget_points();
        self.points.resize_with(self.points.len().max(packets.len()), ShadingPoints::default);
        let count = vectorized!(S, {
            let mut count = 0;
            for (index, packet) in packets.iter().enumerate() {
                self.points[count].packet = index;
                count += usize::from(packet.has_hit().any());
            }
            count
        });
        self.point_count = count;
        let (all, is_sided) = (&mut self.points[..count], uses.sides || self.queue.carries_history());
        if world.has_attributes || uses.pbr {
            let describer =
                Describer::new(world, (self.view, &self.camera), &self.textures, self.shadows.veils);
            let has_pdfs = self.view.integrator == Integrator::PathTracer;
            vectorized!(S, {
                for points in &mut *all {
                    let (packet, pdf) =
                        (&packets[points.packet], self.queue.paths[points.packet].history.pdf);
                    points.live = packet.has_hit();
                    describer.describe(
                        (packet, if has_pdfs { pdf.greater(0.0) } else { Mask::default() }),
                        points,
                    );
                }
            });
            if self.shadows.veils.are_drawn() {
                describer.lay_decals(&self.tracer.junctions, packets, all);
            }
        } else {
            vectorized!(S, {
                for points in &mut *all {
                    points.live = packets[points.packet].has_hit();
                    world.accel.surface_hit(&packets[points.packet], points.live, &mut points.hit, None);
                }
                for points in &mut *all {
                    let first = points.hit.material[0];
                    let only = (!is_sided && points.hit.material.equals(first).all()).then_some(first);
                    if only.is_none() || points.only_material != only {
                        points.material = world.materials.gather(points.hit.material);
                        points.only_material = only;
                    }
                }
            });
        }
        if is_sided {
            vectorized!(S, {
                for ShadingPoints { packet, hit, material, from_behind, .. } in all {
                    *from_behind = hit.normal.dot(packets[*packet].direction).greater(0.0);
                    material.emission = material.emission.only(!(*from_behind & material.is_dark_behind()));
                    hit.flip(*from_behind & material.is_two_sided());
                    // Files are often wound against their own normals.
                    let disagree = material.is_two_sided() & hit.shading_normal.dot(hit.normal).less(0.0);
                    hit.shading_normal = disagree.select(-hit.shading_normal, hit.shading_normal);
                }
            });
        }
        if uses.glass || self.draws_veils() {
            self.find_interfaces();
        }
        if uses.absorption {
            self.absorb();
        }
    }

    /// Dims the paths by the glass that they have just come through.
    fn absorb(&mut self) {
        let (unit, (packets, all_paths)) = (self.world.accel.space.scale.recip() as f32, self.queue.parts());
        vectorized!(S, {
            for (packet, paths) in packets.iter().zip(all_paths) {
                paths.throughput *= paths
                    .history
                    .media
                    .transmittance(packet.far.only(packet.has_hit()) * unit, &self.world.materials.media);
            }
        });
    }

    fn find_interfaces(&mut self) {
        let (materials, junctions) = (&self.world.materials, &self.tracer.junctions);
        self.interfaces.resize(self.points.len(), MediumInterface::default());
        let mut surfaces = Vec::new();
        vectorized!(S, {
            for ShadingPoints { packet, hit, pbr, from_behind, .. } in &mut self.points[..self.point_count] {
                let (media, interface) =
                    (self.queue.paths[*packet].history.media, &mut self.interfaces[*packet]);
                *interface = media.meet(pbr.medium, pbr.ior, *from_behind, &materials.media);
                for junction in junctions.in_packet(*packet) {
                    let before = pbr.transmission.lane(junction.lane).max_element().max(f32::MIN_POSITIVE);
                    junction.widen(hit, &mut pbr.transmission);
                    pbr.clearness[junction.lane] *=
                        pbr.transmission.lane(junction.lane).max_element() / before;
                    surfaces.extend(junctions.layers(junction).iter().map(|layer| {
                        let glass = materials.pbr(layer.material);
                        (glass.medium, glass.ior, layer.is_exit)
                    }));
                    let (whole, lane) =
                        (media.meet_all(&mut surfaces, &materials.media), Mask::lane(junction.lane));
                    lane.set(&mut interface.eta, whole.eta);
                    interface.beyond = MediumStack::choose(lane, whole.beyond, interface.beyond);
                }
            }
        });
    }

    /// Makes `next` the queue.
    pub(super) fn move_on(&mut self) {
        vectorized!(S, self.next.close_bundle());
        std::mem::swap(&mut self.queue, &mut self.next);
        self.next.clear();
    }
}
