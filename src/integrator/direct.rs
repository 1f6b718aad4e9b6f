//! Direct lighting, or next event estimation: the loop that takes one light sample at every point.

use super::light_plan::{LightTask, Shadowing};
use super::points::ShadingPoints;
use super::queue::PathState;
use super::wavefront::Wavefront;
use crate::light::LightSample;
use crate::sampling::Sampler;
use octaray_core::math::{MISS, RayPacket, Vector};
use octaray_core::simd::{Mask, Simd, vectorized};

/// How an integrator's surfaces answer to light.
pub trait Reflectance<S: Simd> {
    /// The lanes that may reflect any of the present light.
    fn lanes(&self, index: usize, points: &ShadingPoints<S>, paths: &PathState<S>) -> Mask<S>;

    /// What a light sample adds to the `index`-th points if nothing is in its way.
    fn reflect(
        &self,
        index: usize,
        points: &ShadingPoints<S>,
        rays: &RayPacket<S>,
        light: &LightSample<S>,
    ) -> Vector<S>;

    /// The lanes where that `contribution` is worth a shadow ray.
    #[inline(always)]
    fn matters(
        &self,
        _index: usize,
        _points: &ShadingPoints<S>,
        _paths: &PathState<S>,
        _wi: Vector<S>,
        contribution: Vector<S>,
    ) -> Mask<S> {
        contribution.largest().greater(0.0)
    }
}

impl<S: Simd> Wavefront<'_, S> {
    /// Adds one light to each point's radiance, as the mean of some samples that `sample_light` takes.
    /// That gives the shadow rays' origins too.
    #[inline(always)]
    pub(super) fn add_light(
        &mut self,
        task @ LightTask { samples, shadowing, .. }: LightTask,
        reflectance: &impl Reflectance<S>,
        sample_light: impl Fn(&ShadingPoints<S>, Sampler<S>) -> (Vector<S>, LightSample<S>),
    ) {
        let (even, share) = (self.spreads_evenly() && self.view.stratify_lights, (samples as f32).recip());
        let has_queries = matches!(shadowing, Shadowing::Opaque | Shadowing::ByLight);
        let (rays, paths, all) =
            (self.queue.packets(), &self.queue.paths, &mut self.points[..self.point_count]);
        self.counts.shadow += self.plan.make(
            task,
            self.world,
            &mut self.tracer,
            rays,
            all,
            #[inline(always)]
            |index, points| reflectance.lanes(index, points, &paths[points.packet]),
        ) as u64;
        let answered = vectorized!(S, {
            let mut count = 0;
            for &(index, lanes) in &self.plan.lit {
                let points = &mut all[index];
                for part in 0..samples {
                    let light =
                        sample_light(points, paths[points.packet].sampler(even).part(part, samples)).1;
                    let contribution = reflectance.reflect(index, points, &rays[points.packet], &light);
                    let lanes = Mask::from_bits(lanes);
                    points.radiance = contribution.only(lanes).mul_add(share, points.radiance);
                    count += (lanes
                        & reflectance.matters(index, points, &paths[points.packet], light.wi, contribution))
                    .count();
                }
            }
            count
        });
        self.counts.shadow += if shadowing == Shadowing::Nothing { 0 } else { answered as u64 };
        for part in (0..samples).take_while(|_| !self.plan.unsure.is_empty()) {
            let (shadows, queries) = self.shadows.begin(self.plan.unsure.len());
            let count = vectorized!(S, {
                let mut count = 0;
                for ((&(index, lanes), shadow), query) in self.plan.unsure.iter().zip(shadows).zip(queries) {
                    let points = &all[index];
                    let (rays, paths) = (&rays[points.packet], &paths[points.packet]);
                    let (origin, light) = sample_light(points, paths.sampler(even).part(part, samples));
                    let contribution = reflectance.reflect(index, points, rays, &light) * share;
                    let matters = Mask::from_bits(lanes)
                        & reflectance.matters(index, points, paths, light.wi, contribution);
                    shadow.aim(rays.hit_primitive(), origin, light.wi, light.distance, matters);
                    (query.points, query.contribution) = (index, contribution);
                    match shadowing {
                        Shadowing::Opaque => (query.target, query.passes_glass) = (MISS.into(), matters),
                        Shadowing::ByLight => {
                            (query.target, query.passes_glass) =
                                (light.target, light.pdf.at_most(0.0) & light.target.equals(MISS))
                        }
                        Shadowing::Nothing | Shadowing::Everything => {}
                    }
                    count += matters.count();
                }
                count
            });
            if count > 0 {
                self.counts.shadow += (count
                    + self.shadows.trace(self.world, (&mut self.tracer, &self.textures), all, has_queries))
                    as u64;
            }
        }
    }
}
