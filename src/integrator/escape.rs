//! Rays that hit nothing: the environment, the backdrop, and the shadows on the floor.

use super::queue::PathState;
use super::wavefront::Wavefront;
use crate::film::FilmTile;
use crate::sampling::Sampler;
use crate::scene::{Denoiser, Integrator};
use glam::Vec3;
use octaray_core::math::{ENDLESS, FROM_CAMERA, MISS, Vector, inverse_of};
use octaray_core::simd::{F32, Mask, Simd, vectorized};

/// What is left of the floor's light where the sky is hidden, for that which the shapes pass on. The ray
/// tracer's one shadow hides only part of the sky.
const UMBRA: f32 = 0.14;
const HARD_UMBRA: f32 = 0.6;
/// Pages blend alpha with bytes and not with light, which deepens a shadow by about as much.
const SHADOW_ALPHA: f32 = 0.62;
/// The share of the picture's shorter side over which it fades.
const FADING_RIM: f32 = 0.14;
/// Each wall of glass turns some light aside, so even the clearest casts a shadow.
const THROUGH_GLASS: f32 = 0.8;
/// A bounce with this pdf sees half of the backdrop, and half of the map.
const HALF_SHARP: f32 = 6.0;

impl<S: Simd> Wavefront<'_, S> {
    /// Tells `deposit` of the lanes of each packet that see the environment, of its radiance there, and
    /// of the pdf with which it would have been sampled, where there was a choice.
    #[inline(always)]
    pub(super) fn each_escape(
        &mut self,
        film: &mut FilmTile<S>,
        deposit: impl Fn(&mut FilmTile<S>, &PathState<S>, Mask<S>, Vector<S>, F32<S>),
    ) {
        if !self.environment.shows() {
            return;
        }
        let (has_floor, is_classic) =
            (self.environment.floor.is_some(), self.view.integrator == Integrator::RayTracer);
        let is_shadowed = self.environment.floor.is_some_and(|height| self.shade_floor(height, is_classic));
        let ahead = self.view.camera.axes()[2].as_vec3();
        let umbra = if is_classic { HARD_UMBRA } else { UMBRA };
        vectorized!(S, {
            for (index, (packet, paths)) in self.queue.packets().iter().zip(&self.queue.paths).enumerate() {
                let (mut escapes, is_direct) =
                    (packet.live() & !packet.has_hit(), packet.source.equals(FROM_CAMERA));
                if !escapes.any() {
                    continue;
                }
                let shadow =
                    if is_shadowed { self.shadows.loss(index) * (1.0 - umbra) } else { Vector::default() };
                if self.view.transparent {
                    if has_floor {
                        film.cover(
                            0,
                            paths.samples,
                            escapes & is_direct,
                            shadow.largest() * paths.throughput.largest() * self.shadow_alpha(paths),
                        );
                    }
                    escapes &= !is_direct;
                }
                let bounce = if is_classic { F32::default() } else { paths.history.pdf };
                let (mut radiance, mut pdf) =
                    (Vector::from(self.environment.backdrop.unwrap_or_default()), F32::default());
                if self.environment.backdrop.is_none() {
                    (radiance, pdf) =
                        self.environment.eval(packet.direction, (escapes & bounce.greater(0.0)).any());
                } else if (escapes & !is_direct).any() {
                    let own;
                    (own, pdf) = self.environment.eval(packet.direction, !is_classic);
                    let sharpness = bounce.greater(0.0).select(bounce / (bounce + HALF_SHARP), 1.0.into());
                    // It fades towards the camera's side, so that clear glass has something to show.
                    let nearness = packet.direction.dot(ahead).mul_add(0.9, 0.3).clamp(0.3, 1.0);
                    let share = is_direct.select(
                        1.0.into(),
                        (sharpness * nearness).only((packet.direction[1] * self.environment.up).less(0.0)),
                    );
                    radiance = radiance.mul_add(share, own * (-share + 1.0));
                }
                deposit(film, paths, escapes, radiance * (-shadow + 1.0), pdf);
            }
        });
    }

    /// What a shadow is multiplied by in a transparent picture. Where the scene has a backdrop, it fades out
    /// towards the picture's sides, or they would show on a page.
    #[inline(always)]
    fn shadow_alpha(&self, paths: &PathState<S>) -> F32<S> {
        let (size, mut alpha) = (self.view.size.map(|side| side as f32), F32::splat(SHADOW_ALPHA));
        for (axis, place) in
            paths.samples.places().into_iter().enumerate().filter(|_| self.environment.backdrop.is_some())
        {
            let place = (place + self.corner[axis]).to_float();
            let share =
                (place.min(-place + (size[axis] - 1.0)) / (size[0].min(size[1]) * FADING_RIM)).min(1.0);
            alpha *= share * (-share + 2.0);
        }
        alpha
    }

    /// Sends a shadow ray from wherever a ray that hit nothing meets the floor. Says whether there were any.
    #[inline(never)]
    fn shade_floor(&mut self, height: f32, is_classic: bool) -> bool {
        let (even, [low, high], packets) =
            (self.spreads_evenly(), self.world.accel.bounds(), self.queue.packets());
        let key = self.environment.stand_ins.first().map_or(Vec3::Y, |light| light.position);
        let tile_key = (self.corner[1] << 16 | self.corner[0]) ^ self.view.seed.wrapping_mul(0x9e37_79b9);
        let (shadows, queries) = self.shadows.begin(packets.len());
        let count = vectorized!(S, {
            let mut count = 0;
            for (((packet, paths), shadow), query) in
                packets.iter().zip(&self.queue.paths).zip(shadows).zip(queries)
            {
                let distance = (F32::splat(height) - packet.origin[1]) / packet.direction[1];
                let mut lands = packet.live()
                    & !packet.has_hit()
                    & packet.direction[1].less(0.0)
                    & distance.at_least(0.0)
                    & distance.less(1e12);
                let (mut origin, mut towards) = (Vector::default(), Vector::from(key));
                if lands.any() {
                    origin = packet.direction.mul_add(distance.only(lands), packet.origin);
                    origin[1] = height.into();
                    if !is_classic {
                        let mut sampler = paths.sampler(even);
                        if self.view.denoiser == Denoiser::Filter {
                            let shared =
                                Sampler::across_tile(tile_key, paths.samples.pixels(), sampler.index);
                            let is_direct = packet.source.equals(FROM_CAMERA);
                            is_direct.set(&mut sampler.key, shared.key);
                            is_direct.set(&mut sampler.index, shared.index);
                        }
                        towards = self.environment.sample_for_floor(sampler);
                    }
                    // Most of them miss the box around all the shapes.
                    let inverse = inverse_of(towards);
                    let (first, second) =
                        ((Vector::from(low) - origin) * inverse, (Vector::from(high) - origin) * inverse);
                    let (mut enter, mut leave) = (F32::default(), F32::splat(ENDLESS));
                    for axis in 0..3 {
                        (enter, leave) = (
                            enter.max(first[axis].min(second[axis])),
                            leave.min(first[axis].max(second[axis])),
                        );
                    }
                    lands &= enter.at_most(leave * 1.001);
                }
                shadow.aim(MISS.into(), origin, towards, ENDLESS.into(), lands);
                query.begin_probe(lands);
                count += lands.count();
            }
            count
        });
        if count > 0 {
            let more = self.shadows.probe(self.world, (&mut self.tracer, &self.textures), THROUGH_GLASS);
            self.counts.shadow += (count + more) as u64;
        }
        count > 0
    }
}
