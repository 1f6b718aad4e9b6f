//! The classic ray tracer: lights, shadows, mirrors and glass.

use super::queue::{History, Paths};
use super::stage::{Points, Stage, dimness};
use super::{Tally, Transport};
use crate::math::{BUNDLE_PACKETS, DEAD, MISS, Vector};
use crate::sample::Purpose;
use crate::scene::{Shading, limits};
use crate::shade::{Lamp, Media};
use crate::shape::One;
use crate::simd::{F32, Mask, Simd, vectorized};

/// The most branches that one camera ray splits into in glass. Each split shares them out by
/// weight, and a path with only one left follows the stronger way, so time grows with depth and not
/// with two to its power.
const BRANCHES: f32 = 48.0;

pub struct Whitted;

impl<S: Simd> Transport<S> for Whitted {
    fn advance(&mut self, stage: &mut Stage<S>, tally: &mut Tally<S>) {
        let (world, view) = (stage.world, stage.view);
        let max_depth =
            if view.shading < Shading::Reflection { 0 } else { view.max_depth.unwrap_or(limits::DEPTH) };
        for depth in 0.. {
            stage.find_points();
            let is_see_through = view.transparent && depth == 0;
            if !world.sky.is_black() && !is_see_through {
                stage.add_sky(tally);
            }
            stage.start_shading();
            for (index, lamp) in world.lamps.iter().enumerate().filter(|_| view.shading > Shading::Flat) {
                let parts = if lamp.has_area() { view.light_samples } else { 1 };
                (0..parts).for_each(|part| stage.light(lamp, index, [part, parts], depth == 0));
            }
            stage.deposit(tally, is_see_through);
            if world.materials.uses.glass && view.shading == Shading::Refraction {
                stage.split(depth == 0, max_depth);
            } else if depth < max_depth && (world.materials.uses.gloss || world.materials.uses.beyond) {
                stage.reflect();
            }
            stage.move_on();
            if stage.queue.is_empty() {
                return;
            }
        }
    }
}

impl<S: Simd> Stage<'_, S> {
    fn add_sky(&self, tally: &mut Tally<S>) {
        vectorized!(S, {
            for (packet, paths) in self.queue.packets().iter().zip(&self.queue.paths) {
                let escapes = packet.live() & !packet.has_hit();
                if escapes.any() {
                    tally.add(paths, escapes, self.world.sky.seen(packet.direction, false).0 * paths.weight);
                }
            }
        });
    }

    fn start_shading(&mut self) {
        let has_highlights = self.view.shading >= Shading::Specular
            && (self.world.materials.uses.gloss || self.world.materials.uses.beyond);
        vectorized!(S, {
            for points in &mut self.points[..self.point_count] {
                let Points { packet, radiance, is_glossy, look, live, .. } = points;
                let paths = &self.queue.paths[*packet];
                *radiance = look.ambient + look.emission;
                points.dimness = dimness((*radiance * paths.weight).largest() + paths.gathered);
                *is_glossy = has_highlights && (look.specular.abs().largest().greater(0.0) & *live).any();
            }
        });
    }

    /// Adds sample `part` of the `parts` on lamp number `index`.
    fn light(&mut self, lamp: &Lamp, index: usize, [part, parts]: [u32; 2], is_first: bool) {
        let (even, uses) = (self.spreads_evenly() && self.view.stratify_lights, self.world.materials.uses);
        let (packets, paths, (shadows, errands)) =
            (self.queue.packets(), &self.queue.paths, self.shadows.parts());
        let (all, faintest) =
            (&mut self.points[..self.point_count], self.faintest_weight * lamp.brightness() / parts as f32);
        // Short loops let the CPU overlap the square roots and powers of several packets.
        let count = vectorized!(S, {
            for points in &mut *all {
                let mut numbers = [F32::default(); 2];
                if lamp.has_area() {
                    numbers =
                        paths[points.packet].numbers(even).part(part, parts).pair(Purpose::Light(index));
                }
                let (origin, beam) = Lamp::beam(lamp.form, One(lamp.values()), &points.contact, numbers);
                points.gain = beam.colour * (parts as f32).recip();
                shadows[points.packet].aim(
                    packets[points.packet].hit_primitive(),
                    origin,
                    beam.towards,
                    beam.reach,
                    points.live,
                );
            }
            for points in all.iter_mut().filter(|points| points.is_glossy) {
                let (incoming, to_light) =
                    (packets[points.packet].direction, shadows[points.packet].direction);
                points.highlight = points.look.alignment(
                    points.contact.shading_normal,
                    incoming,
                    to_light,
                    uses.phong_highlights,
                );
            }
            for points in all.iter_mut().filter(|points| points.is_glossy) {
                points.highlight = points.highlight.power(points.look.shininess);
            }
            let mut count = 0;
            for points in &mut *all {
                let shadow = &mut shadows[points.packet];
                let matt = points.look.diffuse * points.contact.shading_normal.dot(shadow.direction).max(0.0);
                points.gain *= if points.is_glossy {
                    points.look.specular.mul_add(points.highlight, matt)
                } else {
                    matt
                };
                let mut least = points.dimness * faintest;
                if is_first {
                    // What the camera sees directly loses nothing but a highlight's far tail.
                    least = least.only(matt.largest().at_most(0.0));
                }
                let matters =
                    points.live & (points.gain * paths[points.packet].weight).abs().largest().greater(least);
                (!matters).set(&mut shadow.far, DEAD);
                count += matters.count();
            }
            count
        });
        if self.view.shading < Shading::Shadows {
            return vectorized!(S, {
                for points in all {
                    points.radiance += points.gain.only(shadows[points.packet].live());
                }
            });
        }
        let has_errands = uses.glass && self.view.shading == Shading::Refraction;
        if has_errands {
            vectorized!(S, {
                for (errand, points) in errands.iter_mut().zip(all) {
                    (errand.target, errand.passes_glass) = (MISS.into(), points.live);
                }
            });
        }
        self.gather_light(count, has_errands);
    }

    fn deposit(&mut self, tally: &mut Tally<S>, covers: bool) {
        vectorized!(S, {
            for points in &self.points[..self.point_count] {
                let paths = &mut self.queue.paths[points.packet];
                let light = points.radiance * paths.weight;
                paths.gathered += light.largest();
                tally.add(paths, points.live, light);
                if covers {
                    tally.cover(paths, points.live);
                }
            }
        });
    }

    /// Queues the mirror rays that can still show.
    fn reflect(&mut self) {
        let (is_random, beyond) = (self.queue.carries_history(), self.world.materials.uses.beyond);
        let (packets, all_paths) = self.queue.parts();
        self.next.reserve(packets.len());
        vectorized!(S, {
            for bundle in self.points[..self.point_count].chunk_by_mut(in_one_bundle) {
                let mut count = 0;
                for points in &mut *bundle {
                    let mirror = if beyond { points.look.classic_mirror() } else { points.look.specular };
                    let paths = &all_paths[points.packet];
                    points.gain = paths.weight * mirror;
                    points.live &=
                        points.gain.abs().largest().greater(dimness(paths.gathered) * self.faintest_weight);
                    count += points.live.count();
                }
                if count == 0 {
                    continue;
                }
                self.next.expect(count);
                for points in &*bundle {
                    let (packet, paths) = (&packets[points.packet], &mut all_paths[points.packet]);
                    let mut direction =
                        packet.direction.reflect(points.contact.shading_normal).renormalized();
                    if self.world.has_smooth_meshes {
                        direction = points.keep_mirror_side(packet.direction, direction);
                    }
                    paths.weight = points.gain;
                    if is_random {
                        paths.history.key = paths.numbers(true).next_key();
                    }
                    self.next.push(
                        points.live,
                        packet.hit_primitive(),
                        (points.contact.start_towards(direction), direction),
                        paths,
                    );
                }
                self.counts.bounce += count as u64;
            }
        });
    }

    /// Queues the reflected rays, and then the refracted ones.
    fn split(&mut self, is_first: bool, max_depth: u32) {
        let packets = self.queue.packets();
        self.next.reserve(2 * packets.len());
        vectorized!(S, {
            for bundle in self.points[..self.point_count].chunk_by(in_one_bundle) {
                let mut branches = [[Default::default(); BUNDLE_PACKETS]; 2];
                let mut counts = [0; 2];
                for (index, points @ Points { packet, live, contact, look, .. }) in bundle.iter().enumerate()
                {
                    let (incoming, paths) = (packets[*packet].direction, &self.queue.paths[*packet]);
                    let normal = contact.shading_normal
                        * F32::splat(-1.0).times_sign(contact.shading_normal.dot(incoming));
                    let (interface, faintest) =
                        (&self.interfaces[*packet], dimness(paths.gathered) * self.faintest_weight);
                    let (reflected, refracted) = interface.refract(incoming, normal);
                    let mut directions = [incoming.reflect(normal).renormalized(), refracted];
                    if self.world.has_smooth_meshes {
                        directions = [
                            points.keep_mirror_side(incoming, directions[0]),
                            contact.keep_side(incoming, refracted, !Mask::default()),
                        ];
                    }
                    let clear = look.beyond.transmission;
                    let mirror = look.classic_mirror() + clear.largest() * reflected;
                    let is_absent = interface.is_absent(paths.history.media);
                    let depths =
                        [paths.history.count + 1.0, paths.history.count + F32::splat(1.0).only(!is_absent)];
                    let mut weights = [
                        (paths.weight * mirror).only(depths[0].at_most(max_depth as f32)),
                        (paths.weight * clear * (-reflected + 1.0)).only(depths[1].at_most(max_depth as f32)),
                    ];

                    let strengths = [weights[0].abs().largest(), weights[1].abs().largest()];
                    let (total, allowed) = (
                        strengths[0] + strengths[1],
                        if is_first { BRANCHES.into() } else { paths.history.branches },
                    );
                    let both = strengths[0].min(strengths[1]).greater(faintest);
                    let mirrored = (allowed * strengths[0] / total).floor().clamp(1.0, allowed - 1.0);
                    let shares = [mirrored, allowed - mirrored];
                    let (must_choose, passes) =
                        (both & allowed.less(2.0), strengths[1].greater(strengths[0]));
                    let (boost, key) =
                        (total / strengths[0].max(strengths[1]), paths.numbers(true).next_key());
                    for (way, direction) in directions.into_iter().enumerate() {
                        let is_weaker = if way == 0 { passes } else { !passes };
                        weights[way] *= must_choose.select(boost, 1.0.into());
                        let live = *live & strengths[way].greater(faintest) & !(must_choose & is_weaker);
                        let allowed = (both & !must_choose).select(shares[way], allowed);
                        let media: Media<S> = if way == 0 { paths.history.media } else { interface.beyond };
                        let history =
                            History { key, count: depths[way], branches: allowed, media, ..paths.history };
                        branches[way][index] =
                            (live, direction, Paths { weight: weights[way], history, ..*paths });
                        counts[way] += live.count();
                    }
                }
                for (branches, count) in branches.iter().zip(counts).filter(|&(_, count)| count > 0) {
                    self.next.expect(count);
                    for (points, (live, direction, paths)) in bundle.iter().zip(branches) {
                        let ray = (points.contact.start_towards(*direction), *direction);
                        self.next.push(*live, packets[points.packet].hit_primitive(), ray, paths);
                    }
                    self.counts.bounce += count as u64;
                }
            }
        });
    }
}

impl<S: Simd> Points<S> {
    /// The core language's formula follows the mirror direction wherever it leads. Meshes and glass
    /// keep it on the viewer's side.
    #[inline(always)]
    fn keep_mirror_side(&self, incoming: Vector<S>, direction: Vector<S>) -> Vector<S> {
        (self.look.is_two_sided() | self.look.beyond.transmission.largest().greater(0.0))
            .select(self.contact.keep_side(incoming, direction, Mask::default()), direction)
    }
}

#[inline(always)]
fn in_one_bundle<S: Simd>(first: &Points<S>, second: &Points<S>) -> bool {
    first.packet / BUNDLE_PACKETS == second.packet / BUNDLE_PACKETS
}
