//! What every integrator works with, and the first step of each bounce: from rays to surfaces.

use super::RayCounts;
use super::queue::Queue;
use super::shadows::Shadows;
use crate::camera::Projector;
use crate::math::{BUNDLE_PACKETS, DEAD, Vector};
use crate::scene::{Integrator, Pass, Pattern, View};
use crate::shade::{Interface, Look, Media};
use crate::shape::{Coat, Contact};
use crate::simd::{F32, Mask, Simd, vectorized};
use crate::world::{Workspace, World};

/// A sixty-fourth of one step of an 8-bit channel.
const FAINTEST_LIGHT: f32 = 1.0 / 16384.0;
/// Gamma, tone mapping and the physical integrators' long paths bring out far fainter light.
const FAINTEST_AMPLIFIED_LIGHT: f32 = FAINTEST_LIGHT / 1024.0;

/// A sample that has gathered less light than this has its threshold lowered in proportion.
const DIM_SAMPLE: f32 = 1.0 / 16.0;

/// The share of the usual threshold that holds for a sample with this much light so far. What is
/// left out is then under a thousandth of the rest, so float images keep faint light.
#[inline(always)]
pub fn dimness<S: Simd>(gathered: F32<S>) -> F32<S> {
    (gathered * DIM_SAMPLE.recip()).clamp(1e-7, 1.0)
}

/// Eight hits that are being shaded.
#[derive(Clone, Copy, Default)]
pub struct Points<S: Simd> {
    /// The packet that they came from, which is also their place among the shadow rays.
    pub packet: usize,
    pub live: Mask<S>,
    pub contact: Contact<S>,
    /// The light that leaves towards the viewer, so far.
    pub radiance: Vector<S>,
    /// What the present light adds where it is not blocked.
    pub gain: Vector<S>,
    pub highlight: F32<S>,
    /// In the ray tracer, the [`dimness`] of the sample before any lamp's light here.
    pub dimness: F32<S>,
    pub is_glossy: bool,
    pub look: Look<S>,
    /// Where the ray met the back of the surface, even one that was then turned to face it.
    pub from_behind: Mask<S>,
}

pub struct Stage<'a, S: Simd> {
    pub world: &'a World,
    pub view: &'a View,
    pub projector: Projector,
    pub workspace: Workspace<S>,
    pub counts: RayCounts,
    pub queue: Queue<S>,
    pub(super) next: Queue<S>,
    pub(super) points: Vec<Points<S>>,
    pub(super) point_count: usize,
    /// What lies on either side of each packet's hits, if the world has glass.
    pub(super) interfaces: Vec<Interface<S>>,
    pub(super) shadows: Shadows<S>,
    /// Light that a path carries with less weight than this cannot show.
    pub(super) faintest_weight: f32,
}

impl<'a, S: Simd> Stage<'a, S> {
    pub fn new(world: &'a World, view: &'a View) -> Self {
        let is_classic = view.integrator == Integrator::RayTracer;
        let has_history =
            !is_classic || world.materials.uses.glass || world.lamps.iter().any(|lamp| lamp.has_area());
        let is_plain = is_classic && view.gamma == 1.0 && view.tone_map.is_none();
        Self {
            world,
            view,
            projector: Projector::new(view, &world.frame),
            workspace: Workspace::default(),
            counts: RayCounts::default(),
            queue: Queue::new(has_history),
            next: Queue::new(has_history),
            points: Vec::new(),
            point_count: 0,
            interfaces: Vec::new(),
            shadows: Shadows::default(),
            faintest_weight: if is_plain { FAINTEST_LIGHT } else { FAINTEST_AMPLIFIED_LIGHT }
                / world.brightest.max(1.0),
        }
    }

    /// Whether a pixel's samples of anything but its own area are spread evenly.
    pub fn spreads_evenly(&self) -> bool {
        self.view.pattern != Some(Pattern::Random)
    }

    /// Whether samples need keys for random numbers, even at their pixels' centres.
    pub fn needs_keys(&self) -> bool {
        self.queue.carries_history() || self.view.camera.lens.is_some()
    }

    /// Traces the queue, and fills `points` with its hits.
    pub(super) fn find_points(&mut self) {
        let world = self.world;
        self.workspace.walker.visits = (self.view.pass == Pass::Cost).then(Default::default);
        world.find_visible(&mut self.workspace, self.queue.bundles());
        let (packets, uses) = (self.queue.packets(), world.materials.uses);
        self.shadows.make_room(packets.len() / BUNDLE_PACKETS);
        self.points.resize(self.points.len().max(packets.len()), Points::default());
        let mut count = 0;
        for (index, (packet, shadow)) in packets.iter().zip(self.shadows.packets_mut()).enumerate() {
            if packet.primitive.lanes().iter().all(|&primitive| primitive == crate::math::MISS) {
                shadow.far = F32::new([DEAD; 8]);
            } else {
                self.points[count].packet = index;
                count += 1;
            }
        }
        self.point_count = count;
        let all = &mut self.points[..count];
        if world.has_coats || uses.beyond {
            // More samples each stand for less of the pixel.
            let share = (self.view.samples_taken() as f32).sqrt().min(4.0).recip();
            let ([at_eye, growth], eye) =
                (self.projector.footprint().map(|width| width * share), self.projector.eye());
            vectorized!(S, {
                for Points { packet, live, contact, look, .. } in &mut *all {
                    let (packet, mut coat) = (&packets[*packet], Coat::default());
                    *live = packet.has_hit();
                    world.contact(packet, *live, contact, world.has_coats.then_some(&mut coat));
                    world.materials.look(contact.material, look);
                    let width = (contact.position - eye).length().max(packet.far).mul_add(growth, at_eye);
                    let slant = contact.normal.dot(packet.direction).abs().max(1e-3).sqrt();
                    world.materials.finish(contact.material, *live, &coat, width / slant, look);
                }
            });
        } else {
            vectorized!(S, {
                for points in &mut *all {
                    points.live = packets[points.packet].has_hit();
                    world.contact(&packets[points.packet], points.live, &mut points.contact, None);
                }
                for points in &mut *all {
                    world.materials.look(points.contact.material, &mut points.look);
                }
            });
        }
        if uses.sides || self.queue.carries_history() {
            vectorized!(S, {
                for Points { packet, contact, look, from_behind, .. } in all {
                    *from_behind = contact.normal.dot(packets[*packet].direction).greater(0.0);
                    look.emission = look.emission.only(!(*from_behind & look.is_dark_behind()));
                    contact.turn_over(*from_behind & look.is_two_sided());
                    // Files are often wound against their own normals.
                    let disagree = look.is_two_sided() & contact.shading_normal.dot(contact.normal).less(0.0);
                    contact.shading_normal = disagree.select(-contact.shading_normal, contact.shading_normal);
                }
            });
        }
        if uses.glass {
            self.find_interfaces();
        }
    }

    fn find_interfaces(&mut self) {
        let (materials, junctions) = (&self.world.materials, &self.workspace.junctions);
        self.interfaces.resize(self.points.len(), Interface::default());
        let mut surfaces = Vec::new();
        vectorized!(S, {
            for Points { packet, contact, look, from_behind, .. } in &mut self.points[..self.point_count] {
                let (media, glass) = (self.queue.paths[*packet].history.media, &mut look.beyond);
                let interface = &mut self.interfaces[*packet];
                *interface =
                    media.meet(glass.medium, glass.refractive_index, *from_behind, &materials.indices);
                for junction in junctions.in_packet(*packet) {
                    junction.widen(contact, &mut glass.transmission);
                    surfaces.extend(junctions.layers(junction).iter().map(|layer| {
                        let (medium, index) = materials.medium(layer.material);
                        (medium, index, layer.is_exit)
                    }));
                    let whole = media.meet_all(&mut surfaces, &materials.indices);
                    let lane = Mask::from_bits(1 << junction.lane());
                    lane.set(&mut interface.ratio, whole.ratio);
                    interface.beyond = Media::choose(lane, whole.beyond, interface.beyond);
                }
            }
        });
    }

    /// Makes `next` the queue.
    pub(super) fn move_on(&mut self) {
        vectorized!(S, self.next.close_bundle());
        std::mem::swap(&mut self.queue, &mut self.next);
        self.next.clear();
    }
}
