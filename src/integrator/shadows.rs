//! Shadow rays.

use super::stage::Stage;
use super::terminator::Terminator;
use crate::math::{BUNDLE_PACKETS, Bundle, DEAD, MISS, RayPacket};
use crate::shape::Contact;
use crate::simd::{F32, Mask, Simd, U32, vectorized};

/// A shadow ray that has passed this many surfaces counts as blocked.
const MOST_LAYERS: usize = 256;

/// One ray for each of the queue's.
#[derive(Default)]
pub struct Shadows<S: Simd> {
    bundles: Vec<Bundle<S>>,
    /// For each of the stage's points, used only where a ray must see what it hits.
    pub errands: Vec<Errand<S>>,
    terminator: Terminator<S>,
}

#[derive(Clone, Copy, Default)]
pub struct Errand<S: Simd> {
    /// The `order` of the shape whose light the ray is after, or [`MISS`].
    pub target: U32<S>,
    /// The lanes that glass only tints.
    pub passes_glass: Mask<S>,
    /// How far there is still to go, and who has arrived.
    left: F32<S>,
    arrived: Mask<S>,
}

impl<S: Simd> Shadows<S> {
    pub fn make_room(&mut self, bundles: usize) {
        if self.bundles.len() < bundles {
            self.bundles.resize(bundles, [RayPacket::idle(); BUNDLE_PACKETS]);
            self.errands.resize(bundles * BUNDLE_PACKETS, Errand::default());
        }
    }

    #[inline(always)]
    pub fn packets_mut(&mut self) -> &mut [RayPacket<S>] {
        self.bundles.as_flattened_mut()
    }

    #[inline(always)]
    pub fn parts(&mut self) -> (&mut [RayPacket<S>], &mut [Errand<S>]) {
        (self.bundles.as_flattened_mut(), &mut self.errands)
    }
}

impl<S: Simd> Stage<'_, S> {
    /// Traces `count` shadow rays, and adds each point's gain to its radiance where they get through.
    /// With `has_errands`, the rays look at what they hit.
    pub(super) fn gather_light(&mut self, count: usize, has_errands: bool) {
        if count == 0 {
            return;
        }
        self.counts.shadow += count as u64;
        let bundles = &mut self.shadows.bundles[..self.queue.packets().len() / BUNDLE_PACKETS];
        if self.world.has_smooth_meshes {
            let all = &self.points[..self.point_count];
            self.counts.shadow +=
                self.shadows.terminator.soften(self.world, &mut self.workspace, all, bundles) as u64;
        }
        if has_errands {
            return self.run_errands();
        }
        self.world.find_occluded(&mut self.workspace, bundles);
        vectorized!(S, {
            for points in &mut self.points[..self.point_count] {
                points.radiance += points.gain.only(bundles.as_flattened()[points.packet].live());
            }
        });
    }

    fn run_errands(&mut self) {
        let (world, all) = (self.world, &mut self.points[..self.point_count]);
        let bundles = &mut self.shadows.bundles[..self.queue.packets().len() / BUNDLE_PACKETS];
        vectorized!(S, {
            for (points, errand) in all.iter().zip(&mut self.shadows.errands) {
                (errand.left, errand.arrived) = (bundles.as_flattened()[points.packet].far, Mask::default());
            }
            let mut contact = Contact::default();
            for _ in 0..MOST_LAYERS {
                world.find_visible(&mut self.workspace, bundles);
                let mut going_on = 0;
                for (points, errand) in all.iter_mut().zip(&mut self.shadows.errands) {
                    let packet = &mut bundles.as_flattened_mut()[points.packet];
                    let (hit, is_aimed) = (packet.has_hit(), !errand.target.equals(MISS));
                    errand.arrived |= errand.left.greater(0.0) & !hit & !is_aimed;
                    let found = hit & is_aimed & packet.order.equals(errand.target);
                    let mut passes = hit & errand.passes_glass;
                    if !(found | passes).any() {
                        (packet.far, errand.left) = (DEAD.into(), DEAD.into());
                        continue;
                    }
                    world.contact(packet, found | passes, &mut contact, None);
                    let (emission, mut transmission) = world.materials.as_shadow_rays_see(contact.material);
                    for junction in self.workspace.junctions.in_packet(points.packet) {
                        junction.widen(&mut contact, &mut transmission);
                    }
                    points.gain *= found.select(emission, passes.select(transmission, 1.0.into()));
                    errand.arrived |= found;
                    passes &= transmission.largest().greater(0.0);
                    errand.left = passes.select((errand.left - packet.far).max(1e-30), DEAD.into());
                    let origin = contact.start_towards(packet.direction);
                    packet.aim(packet.hit_primitive(), origin, packet.direction, errand.left, passes);
                    going_on += passes.count();
                }
                if going_on == 0 {
                    break;
                }
                self.counts.shadow += going_on as u64;
            }
            for (points, errand) in all.iter_mut().zip(&self.shadows.errands) {
                points.radiance += points.gain.only(errand.arrived);
            }
        });
    }
}
