//! Arbitrary output variables (AOVs): passes that show something about the first hit in place of its
//! light.

use super::points::ShadingPoints;
use super::wavefront::{Wavefront, WavefrontIntegrator};
use crate::film::FilmTile;
use crate::scene::{Brdf, Pass};
use octaray_core::math::Vector;
use octaray_core::simd::{Simd, U32, vectorized};

/// For a view whose own pass is one of them.
pub struct AovIntegrator;

impl<S: Simd> WavefrontIntegrator<S> for AovIntegrator {
    fn advance(&mut self, wavefront: &mut Wavefront<S>, film: &mut FilmTile<S>) {
        let pass = wavefront.view.pass;
        wavefront.tracer.count_visits(pass == Pass::Cost);
        wavefront.find_points();
        let mut visits = wavefront.tracer.count_visits(false).per_ray;
        wavefront.record_aov(pass, 0, film);
        wavefront.record_aovs(film);
        if pass == Pass::Cost {
            let queue = &wavefront.queue;
            visits.resize(queue.packets().len() * S::LANES, 0);
            vectorized!(S, {
                for ((packet, paths), visits) in
                    queue.packets().iter().zip(&queue.paths).zip(visits.chunks(S::LANES))
                {
                    film.add(0, paths.samples, packet.live(), U32::load(visits).to_float().into());
                }
            });
        }
        wavefront.queue.clear();
    }
}

impl<S: Simd> Wavefront<'_, S> {
    /// Fills the film's other channels from the points that camera rays have found. Unless the queue
    /// carries history, those must be all of them.
    pub(super) fn record_aovs(&self, film: &mut FilmTile<S>) {
        for (index, &aov) in film.channels.aovs.iter().enumerate() {
            self.record_aov(aov, 1 + index, film);
        }
    }

    fn record_aov(&self, aov: Pass, channel: usize, film: &mut FilmTile<S>) {
        let (accel, packets) = (&self.world.accel, self.queue.packets());
        vectorized!(S, {
            for ShadingPoints { packet, live, hit, material, pbr, .. } in &self.points[..self.point_count] {
                let (rays, paths, mut lanes) = (&packets[*packet], &self.queue.paths[*packet], *live);
                if self.queue.carries_history() {
                    lanes &= paths.history.depth.at_most(0.0);
                }
                if !aov.is_averaged() {
                    lanes &= paths.samples.indices().equals(0);
                }
                if !lanes.any() {
                    continue;
                }
                let value: Vector<S> = match aov {
                    Pass::Depth => (rays.far * accel.space.scale.recip() as f32).into(),
                    Pass::Normal => hit.shading_normal,
                    Pass::ObjectId => accel.object_ids(rays).to_float().into(),
                    Pass::Albedo => {
                        let shiny = material.specular + pbr.transmission + pbr.mirror;
                        let other =
                            shiny.largest().greater(0.0).select(shiny, material.ambient + material.emission);
                        let colour = material.is(Brdf::MetallicRoughness).select(pbr.metal, material.diffuse);
                        colour.largest().greater(0.0).select(colour, other)
                    }
                    Pass::Colour | Pass::Cost => Vector::default(),
                };
                film.add(channel, paths.samples, lanes, value);
                film.cover(channel, paths.samples, lanes, 1.0.into());
            }
        });
    }
}
