//! Keeps the edge of a smooth mesh's own shadow from following its facets.
//!
//! Near that edge the shading normal faces a light that the facet does not, or that a neighbouring
//! facet hides. Only there, a shadow ray takes a detour: up to the curved surface that the normals
//! suggest (Hanika, "Hacking the shadow terminator", 2021), and from there to the light. Both legs
//! are traced, so the light has a clear path all the way and never leaks through anything.

use octaray_core::accel::PacketTracer;
use octaray_core::math::{DEAD, ENDLESS, MISS, RayPacket};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{Mask, Simd, vectorized};

/// A neighbour's facet tilts from ours by about this many times our bend, and lies within this many
/// times our size.
const NEIGHBOURHOOD: f32 = 2.0;
/// The cosine between shading normals past which two facets are not one smooth surface.
const SAME_SURFACE: f32 = 0.5;

/// Working memory.
#[derive(Default)]
pub struct Terminator<S: Simd> {
    probes: Vec<RayPacket<S>>,
    /// For each packet of points: the lanes whose light is behind their own facet, and all those
    /// that want a detour.
    lanes: Vec<[Mask<S>; 2]>,
}

impl<S: Simd> Terminator<S> {
    /// Moves the shadow rays that need a detour, and ends those that have none. Returns the number
    /// of rays that this took. Each packet leaves one of `hits`.
    pub fn soften<'a>(
        &mut self,
        tracer: &mut PacketTracer<S>,
        hits: impl ExactSizeIterator<Item = &'a SurfaceHit<S>> + Clone,
        shadows: &mut [RayPacket<S>],
    ) -> usize {
        self.probes.resize(self.probes.len().max(shadows.len()), RayPacket::idle());
        self.lanes.resize(hits.len(), Default::default());
        let probes = &mut self.probes[..shadows.len()];
        vectorized!(S, {
            probes.iter_mut().for_each(|probe| probe.far = DEAD.into());
            let (mut grazing_count, mut wants_detour) = (0, false);
            for ((packet, hit), lanes) in hits.clone().enumerate().zip(&mut self.lanes) {
                let (shadow, curvature, up) = (&shadows[packet], hit.curvature, hit.upward());
                let seems_lit = shadow.live()
                    & curvature.bend.greater(0.0)
                    & hit.shading_normal.dot(shadow.direction).greater(0.0);
                let rise = up.dot(shadow.direction);
                let behind = seems_lit & rise.at_most(0.0);
                let grazing = seems_lit & !behind & rise.less(curvature.bend * NEIGHBOURHOOD);
                *lanes = [behind; 2];
                wants_detour |= behind.any();
                if grazing.any() {
                    let far = shadow.far.min(curvature.size * NEIGHBOURHOOD);
                    probes[packet].aim(shadow.source, shadow.origin, shadow.direction, far, grazing);
                    grazing_count += grazing.count();
                }
            }
            if grazing_count > 0 {
                tracer.intersect(probes);
                let mut blocker = SurfaceHit::default();
                for ((packet, hit), [_, detours]) in hits.clone().enumerate().zip(&mut self.lanes) {
                    let probe = &probes[packet];
                    if probe.has_hit().any() {
                        tracer.accel.surface_hit(probe, probe.has_hit(), &mut blocker, None);
                        // The facet is in the way, but by its shading normal the ray is past the surface.
                        let sides = blocker.upward().dot(probe.direction)
                            * blocker.shading_normal.dot(probe.direction);
                        let agreement = blocker.shading_normal.dot(hit.shading_normal).abs();
                        *detours |= probe.has_hit() & sides.less(0.0) & agreement.greater(SAME_SURFACE);
                        wants_detour |= detours.any();
                    }
                }
            }
            if !wants_detour {
                return grazing_count;
            }

            let mut rising_count = 0;
            for ((packet, hit), [_, detours]) in hits.clone().enumerate().zip(&self.lanes) {
                let (probe, up) = (&mut probes[packet], hit.upward());
                let height = hit.curvature.bulge.times_sign(up.dot(hit.normal));
                probe.aim(shadows[packet].source, hit.spawn_origin(up), up, height, *detours);
                rising_count += probe.live().count();
            }
            tracer.occlude(probes);
            for (packet, [behind, detours]) in self.lanes.iter().enumerate() {
                if detours.any() {
                    let (probe, shadow) = (&probes[packet], &mut shadows[packet]);
                    set_out_from_end(probe, shadow);
                    (*behind & !probe.live()).set(&mut shadow.far, DEAD);
                }
            }
            grazing_count + rising_count
        })
    }
}

/// Starts each shadow ray where its `first_leg` ends, if that is clear, and keeps its own end.
#[inline(always)]
fn set_out_from_end<S: Simd>(first_leg: &RayPacket<S>, shadow: &mut RayPacket<S>) {
    let origin = first_leg.direction.mul_add(first_leg.far, first_leg.origin);
    let way = shadow.direction.mul_add(shadow.far, shadow.origin - origin);
    let (is_clear, has_end) = (first_leg.live(), shadow.far.less(ENDLESS));
    (is_clear & has_end).set(&mut shadow.direction, way.unit());
    (is_clear & has_end).set(&mut shadow.far, way.length());
    is_clear.set(&mut shadow.origin, origin);
    is_clear.set(&mut shadow.source, MISS);
}
