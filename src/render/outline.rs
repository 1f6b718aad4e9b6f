//! Outlines. Each sample looks to either side of itself with rays of its own, so lines are as smooth
//! as the picture and need nothing from other tiles.

use super::camera_sample::CameraSample;
use crate::film::FilmTile;
use crate::integrator::{RayQueue, Wavefront};
use crate::scene::Edges;
use octaray_core::math::Vector;
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{Simd, U32, vectorized};

/// Normals that differ by more than about 35 degrees make a crease.
const CREASE_COSINE: f32 = 0.82;
/// A step this far out of both surfaces' planes, as a sine, is one part in front of another.
const STEP_SINE: f32 = 0.6;

#[derive(Default)]
pub struct Outliner<S: Simd> {
    probes: RayQueue<S>,
    /// What the probes on the first side found.
    first_side: Vec<(U32<S>, SurfaceHit<S>)>,
}

impl<S: Simd> Outliner<S> {
    /// Gives the samples that lie on an edge its colour, and takes them out of `camera_samples`.
    pub fn draw(
        &mut self,
        edges: Edges,
        wavefront: &mut Wavefront<S>,
        camera_samples: &mut [CameraSample<S>],
        film: &mut FilmTile<S>,
    ) {
        let (world, reach) = (wavefront.world, edges.width / 2.0);
        self.first_side.resize(camera_samples.len(), Default::default());
        for (probe, offset) in
            [[-reach, 0.0], [reach, 0.0], [0.0, -reach], [0.0, reach]].into_iter().enumerate()
        {
            self.probes.clear();
            self.probes.reserve(camera_samples.len());
            vectorized!(S, {
                for sample in &*camera_samples {
                    self.probes.push_camera(sample.live, sample.rays(wavefront, offset), &sample.paths());
                    wavefront.counts.camera += sample.live.count() as u64;
                }
                self.probes.close_bundle();
                wavefront.tracer.intersect(self.probes.packets_mut());
                for ((sample, packet), (first_objects, first)) in
                    camera_samples.iter_mut().zip(self.probes.packets()).zip(&mut self.first_side)
                {
                    let (objects, mut hit) = (world.accel.object_ids(packet), SurfaceHit::default());
                    if packet.has_hit().any() {
                        world.accel.surface_hit(packet, packet.has_hit(), &mut hit, None);
                    }
                    if probe % 2 == 0 {
                        (*first_objects, *first) = (objects, hit);
                        continue;
                    }
                    let step = hit.position - first.position;
                    let height = step.dot(hit.normal).abs().min(step.dot(first.normal).abs());
                    let is_crease = hit.shading_normal.dot(first.shading_normal).less(CREASE_COSINE);
                    let is_step =
                        height.greater(step.length().mul_add(STEP_SINE, hit.error_bound + first.error_bound));
                    let on_edge = sample.live
                        & (!objects.equals(*first_objects) | (packet.has_hit() & (is_crease | is_step)));
                    film.add(0, sample.paths().samples, on_edge, Vector::from(edges.colour));
                    if film.wants_coverage {
                        film.cover(0, sample.paths().samples, on_edge, 1.0.into());
                    }
                    sample.live &= !on_edge;
                }
            });
        }
    }
}
