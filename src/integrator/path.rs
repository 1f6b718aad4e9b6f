//! The physical integrators. The direct ones are paths that end at their first surface.

use super::queue::{History, Paths};
use super::stage::{Points, Stage};
use super::{Tally, Transport};
use crate::math::{DEAD, MISS, Vector};
use crate::sample::Purpose;
use crate::scene::{Integrator, LightSampling, View, limits};
use crate::shade::{Emitters, Media, Scatter};
use crate::simd::{F32, Mask, Simd, vectorized};

#[derive(Default)]
pub struct PathTracer<S: Simd> {
    /// One for each of the stage's points.
    scatters: Vec<Scatter<S>>,
}

/// How the two ways of finding a light share the credit.
#[derive(Clone, Copy)]
struct Credit {
    sampling: LightSampling,
    light_samples: f32,
}

impl Credit {
    fn of(view: &View) -> Self {
        let sampling =
            if view.integrator == Integrator::PathTracer { view.light_sampling } else { LightSampling::On };
        Self { sampling, light_samples: view.light_samples as f32 }
    }

    /// The share of a bounce that finds a light, by Veach's power heuristic. A density of zero means
    /// that the other way could not have found it.
    #[inline(always)]
    fn for_bounce<S: Simd>(self, bounce: F32<S>, light: F32<S>) -> F32<S> {
        let alone = bounce.at_most(0.0) | light.at_most(0.0);
        let ratio = light * self.light_samples / bounce;
        match self.sampling {
            LightSampling::Off => 1.0.into(),
            LightSampling::On => F32::splat(1.0).only(alone),
            LightSampling::Multiple => alone.select(1.0.into(), ratio.mul_add(ratio, 1.0).reciprocal()),
        }
    }

    /// The share of a ray that is aimed at a light.
    #[inline(always)]
    fn for_aim<S: Simd>(self, bounce: F32<S>, light: F32<S>) -> F32<S> {
        let (alone, ratio) = (light.at_most(0.0), bounce / (light * self.light_samples));
        match self.sampling {
            LightSampling::Off => F32::splat(1.0).only(alone),
            LightSampling::On => 1.0.into(),
            LightSampling::Multiple => alone.select(1.0.into(), ratio.mul_add(ratio, 1.0).reciprocal()),
        }
    }
}

/// One group of lights, or the sky after the last.
#[derive(Clone, Copy)]
struct Aim<'a> {
    emitters: &'a Emitters,
    group: usize,
    part: u32,
    parts: u32,
}

impl<S: Simd> Transport<S> for PathTracer<S> {
    fn advance(&mut self, stage: &mut Stage<S>, tally: &mut Tally<S>) {
        let (world, view) = (stage.world, stage.view);
        let goes_on = view.integrator == Integrator::PathTracer;
        let emitters = world.emitters(view.integrator);
        stage.find_points();
        if !world.sky.is_black() {
            add_sky(stage, tally);
        }
        self.arrive(stage, emitters, tally);
        // With no bounce to find it by, even a plain sky must be aimed at.
        let aims_at_sky =
            world.sky.is_sampled() || (view.integrator == Integrator::Direct && !world.sky.is_black());
        for group in 0..emitters.group_count() + usize::from(aims_at_sky) {
            let is_random = group == emitters.group_count() || emitters.is_random(group);
            let parts = if is_random { view.light_samples } else { 1 };
            match emitters.quad(group) {
                Some(_) if Credit::of(view).sampling == LightSampling::Off => {}
                Some(quad) if view.integrator == Integrator::AnalyticDirect => vectorized!(S, {
                    for Points { radiance, contact, look, .. } in &mut stage.points[..stage.point_count] {
                        *radiance += look.diffuse * quad.unshadowed(contact.position, contact.shading_normal);
                    }
                }),
                _ => (0..parts).for_each(|part| self.light(stage, Aim { emitters, group, part, parts })),
            }
        }
        vectorized!(S, {
            for (points, packet) in
                stage.points[..stage.point_count].iter().map(|points| (points, points.packet))
            {
                let (paths, hit) = (&stage.queue.paths[packet], stage.queue.packets()[packet].has_hit());
                add_light(tally, paths, hit, points.radiance);
            }
        });
        if goes_on {
            self.bounce(stage);
        }
        stage.move_on();
    }
}

/// Leaves out what rounding or a negative colour has made into no light at all.
#[inline(always)]
fn add_light<S: Simd>(tally: &mut Tally<S>, paths: &Paths<S>, lanes: Mask<S>, radiance: Vector<S>) {
    let light = radiance * paths.weight;
    let light = Vector([light[0].clamp(0.0, 1e30), light[1].clamp(0.0, 1e30), light[2].clamp(0.0, 1e30)]);
    tally.add(paths, lanes & light.largest().greater(0.0), light);
}

fn add_sky<S: Simd>(stage: &Stage<S>, tally: &mut Tally<S>) {
    let (sky, credit) = (&stage.world.sky, Credit::of(stage.view));
    vectorized!(S, {
        for (packet, paths) in stage.queue.packets().iter().zip(&stage.queue.paths) {
            let mut escapes = packet.live() & !packet.has_hit();
            if stage.view.transparent {
                escapes &= paths.history.count.greater(0.0);
            }
            if escapes.any() {
                let (radiance, density) = sky.seen(packet.direction, true);
                add_light(
                    tally,
                    paths,
                    escapes,
                    radiance * credit.for_bounce(paths.history.density, density),
                );
            }
        }
    });
}

impl<S: Simd> PathTracer<S> {
    /// Takes the light that each surface gives off, and works out how it scatters.
    fn arrive(&mut self, stage: &mut Stage<S>, emitters: &Emitters, tally: &mut Tally<S>) {
        let (view, materials, credit) = (stage.view, &stage.world.materials, Credit::of(stage.view));
        self.scatters.resize(self.scatters.len().max(stage.point_count), Scatter::default());
        vectorized!(S, {
            for (points, scatter) in stage.points[..stage.point_count].iter_mut().zip(&mut self.scatters) {
                let Points { packet, live, contact, radiance, look, from_behind, .. } = points;
                let (packet, paths) = (&stage.queue.packets()[*packet], &stage.queue.paths[*packet]);
                let History { count, density, .. } = paths.history;
                let is_first = *live & count.at_most(0.0);
                *radiance = look.emission;
                let contested = *live & density.greater(0.0) & look.emission.largest().greater(0.0);
                if contested.any() {
                    *radiance *= credit.for_bounce(density, emitters.density(packet, contested));
                }
                *radiance += look.ambient.only(is_first & look.ambient_is_meant());
                if view.transparent {
                    tally.cover(paths, is_first);
                }
                let mut goes_on = count.less(max_depth(view));
                if materials.uses.glass {
                    goes_on |= stage.interfaces[points.packet].is_absent(paths.history.media);
                }
                *live &= goes_on;
                let is_dark_side = *from_behind & !look.is_two_sided();
                scatter.set(
                    look,
                    contact.shading_normal,
                    -packet.direction,
                    is_dark_side,
                    view.bounce_sampling,
                );
                if materials.uses.glass {
                    scatter.set_interface(stage.interfaces[points.packet]);
                }
            }
        });
    }

    fn light(&self, stage: &mut Stage<S>, Aim { emitters, group, part, parts }: Aim) {
        let (world, credit) = (stage.world, Credit::of(stage.view));
        let even = stage.spreads_evenly() && stage.view.stratify_lights;
        // No bounce can find a light that has no size, so behind glass only a tinted shadow ray does.
        let has_errands = emitters.has_targets || (world.materials.uses.glass && emitters.has_points);
        let (packets, (shadows, errands)) = (stage.queue.packets(), stage.shadows.parts());
        let all = &mut stage.points[..stage.point_count];
        let count = vectorized!(S, {
            for (points, errand) in all.iter_mut().zip(errands) {
                if !points.live.any() {
                    shadows[points.packet].far = DEAD.into();
                    continue;
                }
                let numbers = stage.queue.paths[points.packet].numbers(even).part(part, parts);
                let (origin, beam) = if group < emitters.group_count() {
                    emitters.beam(group, &points.contact, numbers)
                } else {
                    let (choice, point) =
                        (numbers.bits(Purpose::Choice(group))[0], numbers.pair(Purpose::Light(group)));
                    let is_clear = points.look.beyond.transmission.largest().greater(0.0);
                    let beam = world.sky.beam(choice, point, points.contact.shading_normal, is_clear);
                    (points.contact.start_towards(beam.towards), beam)
                };
                shadows[points.packet].aim(
                    packets[points.packet].hit_primitive(),
                    origin,
                    beam.towards,
                    beam.reach,
                    points.live,
                );
                (points.gain, points.highlight) = (beam.colour, beam.density);
                if has_errands {
                    (errand.target, errand.passes_glass) =
                        (beam.target, beam.density.at_most(0.0) & beam.target.equals(MISS));
                }
            }
            let mut count = 0;
            for (points, scatter) in
                all.iter_mut().zip(&self.scatters).filter(|(points, _)| points.live.bits() != 0)
            {
                let shadow = &mut shadows[points.packet];
                let (value, density) = scatter.evaluate(shadow.direction);
                points.gain *= value * (credit.for_aim(density, points.highlight) * (parts as f32).recip());
                let matters = points.live & points.gain.largest().greater(0.0);
                (!matters).set(&mut shadow.far, DEAD);
                count += matters.count();
            }
            count
        });
        stage.gather_light(count, has_errands);
    }

    fn bounce(&self, stage: &mut Stage<S>) {
        let (view, even, has_glass) = (stage.view, stage.spreads_evenly(), stage.world.materials.uses.glass);
        let packets = stage.queue.packets();
        stage.next.reserve(packets.len());
        vectorized!(S, {
            for (points, scatter) in stage.points[..stage.point_count].iter().zip(&self.scatters) {
                if !points.live.any() {
                    continue;
                }
                let paths = &stage.queue.paths[points.packet];
                let (numbers, mut count) = (paths.numbers(even), paths.history.count + 1.0);
                let [lobe, fate] = numbers.pair(Purpose::Lobe);
                let bounce = scatter.sample(lobe, numbers.pair(Purpose::Direction));
                let mut weight = paths.weight * bounce.weight;
                if has_glass {
                    (bounce.passes_through & scatter.interface.is_absent(paths.history.media))
                        .set(&mut count, paths.history.count);
                    weight = weight.only(count.at_most(max_depth(view)));
                }
                let chance = survival(view.russian_roulette, weight.largest(), count);
                let live = points.live & weight.largest().greater(stage.faintest_weight) & fate.less(chance);
                let mut history =
                    History { key: numbers.next_key(), count, density: bounce.density, ..paths.history };
                let (incoming, mut direction) = (packets[points.packet].direction, bounce.direction);
                if stage.world.has_smooth_meshes {
                    direction = points.contact.keep_side(incoming, direction, bounce.passes_through);
                }
                if has_glass {
                    history.media =
                        Media::choose(bounce.passes_through, scatter.interface.beyond, history.media);
                }
                let onward = Paths { weight: weight * chance.reciprocal(), history, ..*paths };
                stage.next.push(
                    live,
                    packets[points.packet].hit_primitive(),
                    (points.contact.start_towards(direction), direction),
                    &onward,
                );
                stage.counts.bounce += live.count() as u64;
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

/// The chance that a path of this weight goes on after `count` surfaces.
#[inline(always)]
fn survival<S: Simd>(roulette: Option<bool>, weight: F32<S>, count: F32<S>) -> F32<S> {
    let chance = match roulette {
        Some(false) => return 1.0.into(),
        Some(true) => weight,
        // Ending bright paths adds more noise than it saves time.
        None => weight * 3.0,
    };
    // Paths that lose nothing must end too, some time.
    chance.min(count.greater(32.0).select(F32::splat(0.97), 1.0.into()))
}
