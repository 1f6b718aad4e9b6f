//! The physical integrators. The direct ones are paths that end at their first surface.

use super::direct::Reflectance;
use super::light_plan::{LightTask, Shadowing};
use super::mis::Mis;
use super::points::ShadingPoints;
use super::queue::{PathHistory, PathState};
use super::wavefront::{Wavefront, WavefrontIntegrator};
use crate::bsdf::{AlbedoTable, Albedos, Bsdf, BsdfInput, MediumStack, ShadingFrame};
use crate::film::FilmTile;
use crate::light::{Hits, LightSample, LightSampler};
use crate::sampling::Dimension;
use crate::scene::{Brdf, Integrator, LightSampling, View, limits};
use octaray_core::math::{RayPacket, Vector};
use octaray_core::simd::{F32, Mask, Simd, vectorized};

#[derive(Default)]
pub struct PathIntegrator<S: Simd> {
    /// One for each packet of points.
    bsdfs: Vec<Bsdf<S>>,
    albedos: Albedos,
}

/// The points' BSDFs, the share of the credit that light samples get, and the hits that take them.
struct WeightedBsdfs<'a, S: Simd>(&'a [Bsdf<S>], Mis, Hits);

impl<S: Simd> Reflectance<S> for WeightedBsdfs<'_, S> {
    #[inline(always)]
    fn lanes(&self, _: usize, points: &ShadingPoints<S>, paths: &PathState<S>) -> Mask<S> {
        points.live & self.2.includes(paths.history.depth)
    }

    #[inline(always)]
    fn reflect(
        &self,
        index: usize,
        _: &ShadingPoints<S>,
        _: &RayPacket<S>,
        light: &LightSample<S>,
    ) -> Vector<S> {
        let (value, pdf) = self.0[index].eval_and_pdf(light.wi);
        let contribution = light.colour * value * self.1.for_light(pdf, light.pdf);
        contribution.only(contribution.largest().greater(0.0))
    }
}

impl<S: Simd> WavefrontIntegrator<S> for PathIntegrator<S> {
    fn advance(&mut self, wavefront: &mut Wavefront<S>, film: &mut FilmTile<S>) {
        let (view, mis) = (wavefront.view, Mis::of(wavefront.view));
        let lights = wavefront.world.light_sampler::<S>(view);
        wavefront.find_points();
        wavefront.record_aovs(film);
        wavefront.each_escape(
            film,
            #[inline(always)]
            |film, paths, lanes, radiance, pdf| {
                deposit(
                    film,
                    paths,
                    lanes,
                    radiance * mis.for_bounce(paths.history.pdf, pdf),
                    (view.clamp, FOUND),
                );
            },
        );
        self.arrive(wavefront, lights, film);
        self.sample_lights(wavefront, lights);
        vectorized!(S, {
            for ShadingPoints { packet, radiance, .. } in &wavefront.points[..wavefront.point_count] {
                deposit(
                    film,
                    &wavefront.queue.paths[*packet],
                    wavefront.queue.packets()[*packet].has_hit(),
                    *radiance,
                    (view.clamp, AIMED_AT),
                );
            }
        });
        if view.integrator == Integrator::PathTracer {
            self.bounce(wavefront, lights);
        }
        wavefront.move_on();
    }
}

/// The depth up to which light is direct, where a path has found it and where it is aimed at from the path's end.
const FOUND: f32 = 1.0;
const AIMED_AT: f32 = 0.0;

/// Leaves out what rounding or a negative colour has made into no light at all, and clamps indirect light.
#[inline(always)]
fn deposit<S: Simd>(
    film: &mut FilmTile<S>,
    paths: &PathState<S>,
    lanes: Mask<S>,
    radiance: Vector<S>,
    (clamp, last_direct): (Option<f32>, f32),
) {
    let mut light = radiance * paths.throughput;
    if let Some(most) = clamp {
        let is_cut = paths.history.depth.greater(last_direct) & light.largest().greater(most);
        light *= is_cut.select(F32::splat(most) / light.largest(), 1.0.into());
    }
    let light = Vector([light[0].clamp(0.0, 1e30), light[1].clamp(0.0, 1e30), light[2].clamp(0.0, 1e30)]);
    film.add(0, paths.samples, lanes & light.largest().greater(0.0), light);
}

impl<S: Simd> PathIntegrator<S> {
    /// Takes the light that each surface gives off, and works out how it scatters.
    fn arrive(&mut self, wavefront: &mut Wavefront<S>, lights: &LightSampler, film: &mut FilmTile<S>) {
        let (view, uses, mis) = (wavefront.view, wavefront.world.materials.uses, Mis::of(wavefront.view));
        if uses.facets && self.albedos.ggx.is_none() {
            self.albedos = Albedos {
                ggx: Some(AlbedoTable::ggx::<S>()),
                sheen: uses.layers.then(AlbedoTable::sheen::<S>),
            };
        }
        self.bsdfs.resize_with(self.bsdfs.len().max(wavefront.point_count), Bsdf::default);
        vectorized!(S, {
            for (points, bsdf) in wavefront.points[..wavefront.point_count].iter_mut().zip(&mut self.bsdfs) {
                let ShadingPoints { packet, live, hit, radiance, material, pbr, finish, from_behind, .. } =
                    points;
                let (rays, paths) = (&wavefront.queue.packets()[*packet], &wavefront.queue.paths[*packet]);
                let PathHistory { depth, pdf, media, .. } = paths.history;
                let is_first = *live & depth.at_most(0.0);
                // An unlit surface shows, even in a mirror, but lights nothing.
                *radiance = material.emission.only(!(material.is_unlit() & pdf.greater(0.0)));
                let contested = *live & pdf.greater(0.0) & radiance.largest().greater(0.0);
                if contested.any() {
                    *radiance *= mis.for_bounce(pdf, lights.pdf(rays, contested, depth));
                }
                *radiance += material.ambient.only(is_first & material.ambient_is_meant());
                if view.clamp.is_some() && (*live & radiance.largest().greater(0.0)).any() {
                    deposit(film, paths, *live, std::mem::take(radiance), (view.clamp, FOUND));
                }
                if film.wants_coverage {
                    film.cover(0, paths.samples, is_first, 1.0.into());
                }
                let (mut goes_on, interface) =
                    (depth.less(max_depth(view)), wavefront.interfaces.get(*packet).filter(|_| uses.glass));
                if let Some(interface) = interface {
                    goes_on |= interface.is_absent(media);
                }
                *live &= goes_on;
                let is_front = !*from_behind | material.is_two_sided();
                let mut frame = ShadingFrame {
                    normal: is_front.select(hit.shading_normal, -hit.shading_normal),
                    wo: -rays.direction,
                };
                if let Some(interface) = interface.filter(|_| uses.bumps) {
                    frame = frame.letting_out(finish.untilted_normal, interface.eta);
                }
                let (matt_normal, mut upward) = (frame.normal, hit.normal);
                if uses.facets || (uses.glass && wavefront.world.has_smooth_meshes) {
                    upward *= F32::splat(1.0).times_sign(upward.dot(frame.wo));
                    frame.normal = (material.is(Brdf::MetallicRoughness) | material.is(Brdf::Glass))
                        .select(frame.facing_out(upward).normal, matt_normal);
                }
                let (finish, albedos) = (uses.layers.then_some(&*finish), self.albedos);
                bsdf.set(
                    &BsdfInput {
                        frame,
                        matt_normal,
                        upward,
                        material,
                        pbr,
                        is_front,
                        interface,
                        finish,
                        albedos,
                    },
                    view.bounce_sampling,
                );
            }
        });
    }

    /// Takes samples from each group of lights, and then from the environment.
    fn sample_lights(&self, wavefront: &mut Wavefront<S>, lights: &LightSampler) {
        let (view, mis) = (wavefront.view, Mis::of(wavefront.view));
        for group in 0..lights.group_count() {
            let by_light = lights.has_targets(group)
                || (wavefront.world.materials.uses.glass && lights.has_points(group));
            let shadowing = if by_light { Shadowing::ByLight } else { Shadowing::Everything };
            match lights.quad(group) {
                Some(_) if mis.sampling == LightSampling::Off => {}
                Some(quad) if view.integrator == Integrator::AnalyticDirect => vectorized!(S, {
                    for ShadingPoints { radiance, hit, material, .. } in
                        &mut wavefront.points[..wavefront.point_count]
                    {
                        *radiance += material.diffuse * quad.unshadowed(hit.position, hit.shading_normal);
                    }
                }),
                _ => {
                    let samples = if lights.is_random(group) { view.light_samples } else { 1 };
                    wavefront.add_light(
                        LightTask { samples, shadowing, source: lights.source(group) },
                        &WeightedBsdfs(&self.bsdfs, mis, lights.hits(group)),
                        #[inline(always)]
                        |points, sampler| lights.sample(group, &points.hit, points.is_clear(), sampler),
                    );
                }
            }
        }
        // With no bounce to find it by, even a plain colour must be aimed at.
        let (environment, group) = (&wavefront.environment, lights.group_count());
        if environment.is_sampled() || (view.integrator == Integrator::Direct && !environment.is_black()) {
            let environment = environment.clone();
            wavefront.add_light(
                LightTask { samples: view.light_samples, shadowing: Shadowing::Everything, source: None },
                &WeightedBsdfs(&self.bsdfs, mis, Hits::All),
                #[inline(always)]
                |points, sampler| {
                    let light =
                        environment.sample(sampler, group, points.hit.shading_normal, points.is_clear());
                    (points.hit.spawn_origin(light.wi), light)
                },
            );
        }
    }

    fn bounce(&self, wavefront: &mut Wavefront<S>, lights: &LightSampler) {
        // A ray that can scatter no more matters only if it finds light.
        let culls_last = !wavefront.environment.shows() && !wavefront.world.materials.uses.glass;
        let (world, view, even) = (wavefront.world, wavefront.view, wavefront.spreads_evenly());
        let packets = wavefront.queue.packets();
        wavefront.next.reserve(packets.len());
        vectorized!(S, {
            for (points, bsdf) in wavefront.points[..wavefront.point_count].iter().zip(&self.bsdfs) {
                if !points.live.any() {
                    continue;
                }
                let (rays, paths) = (&packets[points.packet], &wavefront.queue.paths[points.packet]);
                let (sampler, before) = (paths.sampler(even), paths.history);
                let [lobe, fate] = sampler.pair(Dimension::Lobe);
                let sample = bsdf.sample(lobe, sampler.pair(Dimension::Direction));
                let (mut throughput, mut direction) = (paths.throughput * sample.weight, sample.wi);
                let mut history = PathHistory {
                    key: sampler.next_key(),
                    depth: before.depth + 1.0,
                    pdf: sample.pdf,
                    ..before
                };
                if world.materials.uses.glass {
                    let interface = &wavefront.interfaces[points.packet];
                    (sample.is_transmitted & interface.is_absent(before.media))
                        .set(&mut history.depth, before.depth);
                    history.media =
                        MediumStack::choose(sample.is_transmitted, interface.beyond, before.media);
                    throughput = throughput.only(history.depth.at_most(max_depth(view)));
                }
                if world.has_smooth_meshes {
                    direction = points.hit.keep_side(rays.direction, direction, sample.is_transmitted);
                }
                let chance = survival(view.russian_roulette, throughput.largest(), history.depth);
                let mut live = points.live
                    & throughput.largest().greater(wavefront.faintest_throughput)
                    & fate.less(chance);
                let (origin, is_last) =
                    (points.hit.spawn_origin(direction), history.depth.at_least(max_depth(view)));
                if culls_last && (live & is_last).any() {
                    live &= !is_last | lights.may_be_hit(origin, direction);
                }
                let onward = PathState { throughput: throughput * chance.reciprocal(), history, ..*paths };
                wavefront.next.push(live, rays.hit_primitive(), (origin, direction), &onward);
                wavefront.counts.bounce += live.count() as u64;
            }
        });
    }
}

/// The surfaces that a path may scatter from.
fn max_depth(view: &View) -> f32 {
    if view.integrator == Integrator::PathTracer {
        view.max_depth.unwrap_or(limits::DEPTH) as f32
    } else {
        1.0
    }
}

/// Russian roulette: the chance that a path of this throughput goes on after `depth` surfaces.
#[inline(always)]
fn survival<S: Simd>(roulette: Option<bool>, throughput: F32<S>, depth: F32<S>) -> F32<S> {
    let chance = match roulette {
        Some(false) => return 1.0.into(),
        Some(true) => throughput,
        // Ending bright paths adds more noise than it saves time.
        None => throughput * 3.0,
    };
    // Paths that lose nothing must end too, some time.
    chance.min(depth.greater(32.0).select(F32::splat(0.97), 1.0.into()))
}
