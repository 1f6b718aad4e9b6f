//! Direct lighting, or next event estimation: the loop that takes one light sample at every point.

use super::points::ShadingPoints;
use super::queue::PathState;
use super::wavefront::Wavefront;
use crate::light::LightSample;
use crate::sampling::Sampler;
use octaray_core::math::{DEAD, MISS, RayPacket, Vector};
use octaray_core::simd::{Mask, Simd, vectorized};

/// What stops a light.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shadowing {
    Nothing,
    /// Any surface.
    Everything,
    /// Any but glass, which tints it.
    Opaque,
    /// The same for a light that has no size, which no bounce could find; any surface for the others.
    /// A glowing shape counts only if the ray hits it.
    ByLight,
}

/// How an integrator's surfaces answer to light.
pub trait Reflectance<S: Simd> {
    /// Sees the whole batch first. Short loops let the CPU overlap the work of several packets.
    #[inline(always)]
    fn prepare(&mut self, _all: &[ShadingPoints<S>], _rays: &[RayPacket<S>], _shadows: &[RayPacket<S>]) {}

    /// Turns the light that arrives at the `index`-th points from `wi` into their contribution, for a
    /// sample that counts for `share` of the light. Returns the lanes that are worth a shadow ray.
    fn reflect(
        &self,
        index: usize,
        points: &mut ShadingPoints<S>,
        paths: &PathState<S>,
        wi: Vector<S>,
        share: f32,
    ) -> Mask<S>;
}

impl<S: Simd> Wavefront<'_, S> {
    /// Adds one light to the radiance of some `lanes` of each point, as the mean of some `samples` that `sample_light`
    /// takes. That gives the shadow rays' origins too.
    #[inline(always)]
    pub(super) fn add_light(
        &mut self,
        samples: u32,
        shadowing: Shadowing,
        lanes: impl Fn(&ShadingPoints<S>, &PathState<S>) -> Mask<S>,
        reflectance: &mut impl Reflectance<S>,
        sample_light: impl Fn(&ShadingPoints<S>, Sampler<S>) -> (Vector<S>, LightSample<S>),
    ) {
        let (even, share) = (self.spreads_evenly() && self.view.stratify_lights, (samples as f32).recip());
        let has_queries = matches!(shadowing, Shadowing::Opaque | Shadowing::ByLight);
        let (rays, paths, all) =
            (self.queue.packets(), &self.queue.paths, &mut self.points[..self.point_count]);
        for part in 0..samples {
            let (shadows, queries) = self.shadows.parts();
            let count = vectorized!(S, {
                for (points, query) in all.iter_mut().zip(queries) {
                    points.lit = lanes(points, &paths[points.packet]);
                    if !points.lit.any() {
                        shadows[points.packet].far = DEAD.into();
                        continue;
                    }
                    let (origin, light) =
                        sample_light(points, paths[points.packet].sampler(even).part(part, samples));
                    shadows[points.packet].aim(
                        rays[points.packet].hit_primitive(),
                        origin,
                        light.wi,
                        light.distance,
                        points.lit,
                    );
                    (points.contribution, points.light_pdf) = (light.colour, light.pdf);
                    match shadowing {
                        Shadowing::Opaque => (query.target, query.passes_glass) = (MISS.into(), points.lit),
                        Shadowing::ByLight => {
                            (query.target, query.passes_glass) =
                                (light.target, light.pdf.at_most(0.0) & light.target.equals(MISS))
                        }
                        Shadowing::Nothing | Shadowing::Everything => {}
                    }
                }
                reflectance.prepare(all, rays, shadows);
                let mut count = 0;
                for (index, points) in all.iter_mut().enumerate() {
                    if points.lit.any() {
                        let shadow = &mut shadows[points.packet];
                        let matters = points.lit
                            & reflectance.reflect(
                                index,
                                points,
                                &paths[points.packet],
                                shadow.direction,
                                share,
                            );
                        (!matters).set(&mut shadow.far, DEAD);
                        count += matters.count();
                    }
                }
                count
            });
            if shadowing == Shadowing::Nothing {
                self.shadows.add_unblocked(all);
            } else if count > 0 {
                self.counts.shadow +=
                    (count + self.shadows.trace(self.world, &mut self.tracer, all, has_queries)) as u64;
            }
        }
    }
}
