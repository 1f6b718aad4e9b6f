//! The classic ray tracer, after Whitted: lights, shadows, mirrors and glass.

use super::classic::{ClassicShading, dimness};
use super::light_plan::{LightTask, Shadowing};
use super::points::ShadingPoints;
use super::queue::{PathHistory, PathState};
use super::wavefront::{Wavefront, WavefrontIntegrator};
use crate::bsdf::{MediumStack, refract};
use crate::film::FilmTile;
use crate::light::LightParams;
use crate::sampling::Dimension;
use crate::scene::{Brdf, Shading, limits};
use octaray_core::math::{FROM_CAMERA, MOST_BUNDLE_PACKETS, Vector, bundle_packets};
use octaray_core::simd::{F32, Mask, Simd, vectorized};

/// The most branches that one camera ray splits into in glass. Each split shares them out by
/// throughput, and a path with only one left follows the stronger way, so time grows with depth and not
/// with two to its power.
const BRANCHES: f32 = 48.0;

#[derive(Default)]
pub struct WhittedIntegrator<S: Simd> {
    shading: ClassicShading<S>,
}

impl<S: Simd> WavefrontIntegrator<S> for WhittedIntegrator<S> {
    fn advance(&mut self, wavefront: &mut Wavefront<S>, film: &mut FilmTile<S>) {
        let (view, uses) = (wavefront.view, wavefront.world.materials.uses);
        let max_depth =
            if view.shading < Shading::Reflection { 0 } else { view.max_depth.unwrap_or(limits::DEPTH) };
        let refracts = wavefront.draws_veils() || (uses.glass && view.shading == Shading::Refraction);
        let shadowing = match view.shading {
            level if level < Shading::Shadows => Shadowing::Nothing,
            _ if refracts => Shadowing::Opaque,
            _ => Shadowing::Everything,
        };
        for depth in 0.. {
            wavefront.find_points();
            if depth == 0 {
                wavefront.record_aovs(film);
            }
            wavefront.each_escape(
                film,
                #[inline(always)]
                |film, paths, lanes, radiance, _| {
                    film.add(0, paths.samples, lanes, radiance * paths.throughput)
                },
            );
            self.shading.begin(wavefront, depth == 0);
            if view.shading > Shading::Flat {
                self.add_lights(wavefront, shadowing);
            }
            deposit(wavefront, film);
            if refracts {
                split(wavefront, depth == 0, max_depth);
            } else if depth < max_depth && (uses.gloss || uses.pbr) {
                reflect(wavefront);
            }
            wavefront.move_on();
            if wavefront.queue.is_empty() {
                return;
            }
        }
    }
}

impl<S: Simd> WhittedIntegrator<S> {
    fn add_lights(&mut self, wavefront: &mut Wavefront<S>, shadowing: Shadowing) {
        let stand_ins = wavefront.environment.stand_ins.clone();
        for (index, light) in wavefront.world.lights.iter().chain(&*stand_ins).enumerate() {
            let samples = if light.has_area() { wavefront.view.light_samples } else { 1 };
            self.shading.faintest = wavefront.faintest_throughput * light.brightness() / samples as f32;
            self.shading.source = light.source();
            wavefront.add_light(
                LightTask { samples, shadowing, source: light.source() },
                &self.shading,
                #[inline(always)]
                |points, sampler| {
                    let point = if light.has_area() {
                        sampler.pair(Dimension::Light(index))
                    } else {
                        [F32::default(); 2]
                    };
                    LightParams::splat(light).sample(light.kind, &points.hit, point)
                },
            );
        }
    }
}

fn deposit<S: Simd>(wavefront: &mut Wavefront<S>, film: &mut FilmTile<S>) {
    let (draws_veils, (packets, all_paths)) = (wavefront.draws_veils(), wavefront.queue.parts());
    vectorized!(S, {
        for points in &wavefront.points[..wavefront.point_count] {
            let paths = &mut all_paths[points.packet];
            let light = points.radiance * paths.throughput;
            paths.gathered += light.largest();
            film.add(0, paths.samples, points.live, light);
            if film.wants_coverage {
                // A camera ray stays one through veils, and each covers its share of what is left.
                let through = if draws_veils {
                    points.pbr.transmission.largest().only(!points.is_clear())
                } else {
                    F32::default()
                };
                let lanes = points.live & packets[points.packet].source.equals(FROM_CAMERA);
                film.cover(0, paths.samples, lanes, paths.throughput.largest() * (-through + 1.0));
            }
        }
    });
}

/// Queues the mirror rays that can still show.
fn reflect<S: Simd>(wavefront: &mut Wavefront<S>) {
    let (is_random, has_pbr) = (wavefront.queue.carries_history(), wavefront.world.materials.uses.pbr);
    let (packets, all_paths) = wavefront.queue.parts();
    wavefront.next.reserve(packets.len());
    vectorized!(S, {
        for bundle in wavefront.points[..wavefront.point_count].chunk_by_mut(in_one_bundle) {
            let (mut count, mut throughputs) = (0, [Vector::default(); MOST_BUNDLE_PACKETS]);
            for (points, throughput) in bundle.iter_mut().zip(&mut throughputs) {
                let mirror = if has_pbr {
                    points.material.classic_mirror(&points.pbr)
                } else {
                    points.material.specular
                };
                let paths = &all_paths[points.packet];
                *throughput = paths.throughput * mirror;
                points.live &= throughput
                    .abs()
                    .largest()
                    .greater(dimness(paths.gathered) * wavefront.faintest_throughput);
                count += points.live.count();
            }
            if count == 0 {
                continue;
            }
            wavefront.next.expect(count);
            for (points, &throughput) in bundle.iter().zip(&throughputs) {
                let (packet, paths) = (&packets[points.packet], &mut all_paths[points.packet]);
                let mut direction = packet.direction.reflect(points.hit.shading_normal).renormalized();
                if wavefront.world.has_smooth_meshes {
                    direction = keep_mirror_side(points, packet.direction, direction);
                }
                paths.throughput = throughput;
                if is_random {
                    paths.history.key = paths.sampler(true).next_key();
                }
                wavefront.next.push(
                    points.live,
                    packet.hit_primitive(),
                    (points.hit.spawn_origin(direction), direction),
                    paths,
                );
            }
            wavefront.counts.bounce += count as u64;
        }
    });
}

/// Queues the reflected rays, and then the refracted ones.
fn split<S: Simd>(wavefront: &mut Wavefront<S>, is_first: bool, max_depth: u32) {
    let packets = wavefront.queue.packets();
    wavefront.next.reserve(2 * packets.len());
    vectorized!(S, {
        for bundle in wavefront.points[..wavefront.point_count].chunk_by(in_one_bundle) {
            let mut branches = [[Default::default(); MOST_BUNDLE_PACKETS]; 2];
            let mut counts = [0; 2];
            for (index, points @ ShadingPoints { packet, live, hit, material, pbr, .. }) in
                bundle.iter().enumerate()
            {
                let (incoming, paths) = (packets[*packet].direction, &wavefront.queue.paths[*packet]);
                let normal =
                    hit.shading_normal * F32::splat(-1.0).times_sign(hit.shading_normal.dot(incoming));
                let (interface, faintest) =
                    (&wavefront.interfaces[*packet], dimness(paths.gathered) * wavefront.faintest_throughput);
                let (reflected, refracted) = refract(incoming, normal, interface.eta);
                let mut directions = [incoming.reflect(normal).renormalized(), refracted];
                if wavefront.world.has_smooth_meshes {
                    directions = [
                        keep_mirror_side(points, incoming, directions[0]),
                        hit.keep_side(incoming, refracted, !Mask::default()),
                    ];
                }
                // glTF's gloss takes its share first.
                let rest =
                    -pbr.dielectric.largest().only(material.is(Brdf::MetallicRoughness) & points.is_clear())
                        + 1.0;
                let clear = pbr.transmission * rest;
                let mirror = material.classic_mirror(pbr) + pbr.clearness * reflected * rest;
                // What passes where nothing is clear has met a veil, which is no bounce either.
                let is_absent = interface.is_absent(paths.history.media) | !points.is_clear();
                let depths =
                    [paths.history.depth + 1.0, paths.history.depth + F32::splat(1.0).only(!is_absent)];
                let mut throughputs = [
                    (paths.throughput * mirror).only(depths[0].at_most(max_depth as f32)),
                    (paths.throughput * clear * (-reflected + 1.0)).only(depths[1].at_most(max_depth as f32)),
                ];

                let strengths = [throughputs[0].abs().largest(), throughputs[1].abs().largest()];
                let (total, allowed) = (
                    strengths[0] + strengths[1],
                    if is_first { BRANCHES.into() } else { paths.history.branches },
                );
                let both = strengths[0].min(strengths[1]).greater(faintest);
                let mirrored = (allowed * strengths[0] / total).floor().clamp(1.0, allowed - 1.0);
                let shares = [mirrored, allowed - mirrored];
                let (must_choose, passes) = (both & allowed.less(2.0), strengths[1].greater(strengths[0]));
                let (boost, key) = (total / strengths[0].max(strengths[1]), paths.sampler(true).next_key());
                for (way, direction) in directions.into_iter().enumerate() {
                    let is_weaker = if way == 0 { passes } else { !passes };
                    throughputs[way] *= must_choose.select(boost, 1.0.into());
                    let live = *live & strengths[way].greater(faintest) & !(must_choose & is_weaker);
                    let allowed = (both & !must_choose).select(shares[way], allowed);
                    let media: MediumStack<S> = if way == 0 { paths.history.media } else { interface.beyond };
                    let history =
                        PathHistory { key, depth: depths[way], branches: allowed, media, ..paths.history };
                    branches[way][index] =
                        (live, direction, PathState { throughput: throughputs[way], history, ..*paths });
                    counts[way] += live.count();
                }
            }
            for (way, (branches, count)) in
                branches.iter().zip(counts).enumerate().filter(|&(_, (_, count))| count > 0)
            {
                wavefront.next.expect(count);
                for (points, (live, direction, paths)) in bundle.iter().zip(branches) {
                    let ray = (points.hit.spawn_origin(*direction), *direction);
                    let (packet, mut source) =
                        (&packets[points.packet], packets[points.packet].hit_primitive());
                    if way == 1 {
                        (packet.source.equals(FROM_CAMERA) & !points.is_clear())
                            .set(&mut source, packet.source);
                    }
                    wavefront.next.push(*live, source, ray, paths);
                }
                wavefront.counts.bounce += count as u64;
            }
        }
    });
}

/// The core language's formula follows the mirror direction wherever it leads. Meshes and glass
/// keep it on the viewer's side.
#[inline(always)]
fn keep_mirror_side<S: Simd>(
    points: &ShadingPoints<S>,
    incoming: Vector<S>,
    direction: Vector<S>,
) -> Vector<S> {
    (points.material.is_two_sided() | points.is_clear())
        .select(points.hit.keep_side(incoming, direction, Mask::default()), direction)
}

#[inline(always)]
fn in_one_bundle<S: Simd>(first: &ShadingPoints<S>, second: &ShadingPoints<S>) -> bool {
    first.packet / bundle_packets::<S>() == second.packet / bundle_packets::<S>()
}
