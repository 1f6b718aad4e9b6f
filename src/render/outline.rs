//! Outlines. Each sample looks to either side of itself with rays of its own, so lines are as smooth
//! as the picture and need nothing from other tiles.

use super::tile::Shot;
use crate::integrator::{Queue, Stage, Tally};
use crate::math::Vector;
use crate::scene::Edges;
use crate::shape::Contact;
use crate::simd::{Simd, U32, vectorized};

/// Normals that differ by more than about 35 degrees make a crease.
const CREASE_COSINE: f32 = 0.82;
/// A step this far out of both surfaces' planes, as a sine, is one part in front of another.
const STEP_SINE: f32 = 0.6;

#[derive(Default)]
pub struct Outliner<S: Simd> {
    probes: Queue<S>,
    /// What the probes on the first side found.
    first_side: Vec<(U32<S>, Contact<S>)>,
}

impl<S: Simd> Outliner<S> {
    /// Gives the samples that lie on an edge its colour, and takes them out of `shots`.
    pub fn draw(&mut self, edges: Edges, stage: &mut Stage<S>, shots: &mut [Shot<S>], tally: &mut Tally<S>) {
        let (world, reach) = (stage.world, edges.width / 2.0);
        self.first_side.resize(shots.len(), Default::default());
        for (probe, offset) in
            [[-reach, 0.0], [reach, 0.0], [0.0, -reach], [0.0, reach]].into_iter().enumerate()
        {
            self.probes.clear();
            self.probes.reserve(shots.len());
            vectorized!(S, {
                for shot in &*shots {
                    self.probes.push_camera(shot.live, shot.rays(stage, offset), &shot.paths());
                    stage.counts.camera += shot.live.count() as u64;
                }
                self.probes.close_bundle();
                world.find_nearest(&mut stage.workspace, self.probes.bundles());
                for ((shot, packet), (first_objects, first)) in
                    shots.iter_mut().zip(self.probes.packets()).zip(&mut self.first_side)
                {
                    let (objects, mut contact) = (world.object_numbers(packet), Contact::default());
                    if packet.has_hit().any() {
                        world.contact(packet, packet.has_hit(), &mut contact, None);
                    }
                    if probe % 2 == 0 {
                        (*first_objects, *first) = (objects, contact);
                        continue;
                    }
                    let step = contact.position - first.position;
                    let height = step.dot(contact.normal).abs().min(step.dot(first.normal).abs());
                    let is_crease = contact.shading_normal.dot(first.shading_normal).less(CREASE_COSINE);
                    let is_step = height.greater(step.length().mul_add(STEP_SINE, contact.gap + first.gap));
                    let on_edge = shot.live
                        & (!objects.equals(*first_objects) | (packet.has_hit() & (is_crease | is_step)));
                    tally.add(&shot.paths(), on_edge, Vector::from(edges.colour));
                    tally.cover(&shot.paths(), on_edge);
                    shot.live &= !on_edge;
                }
            });
        }
    }
}
