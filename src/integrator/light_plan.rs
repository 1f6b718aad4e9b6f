//! Sorts packets of points by what one light needs of them: nothing, only shading, or shadow rays too.

use super::points::ShadingPoints;
use crate::world::World;
use glam::Vec4;
use octaray_core::accel::PacketTracer;
use octaray_core::bvh::{PacketBits, PacketBoxes, Shadows};
use octaray_core::math::RayPacket;
use octaray_core::shape::ShapeKind;
use octaray_core::simd::{LaneBits, Mask, Simd, set_bits, vectorized};

/// Fewer packets than this do not repay a walk of their own.
const FEWEST_JUDGED: u32 = 8;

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

/// How one light is to be taken.
#[derive(Clone, Copy)]
pub struct LightTask {
    pub samples: u32,
    pub shadowing: Shadowing,
    /// If it has no size: its position and 1, or its direction and 0.
    pub source: Option<Vec4>,
}

#[derive(Default)]
pub struct LightPlan {
    /// The points that see all of the light, and those that need rays, each with the lanes that take it.
    pub lit: Vec<(usize, LaneBits)>,
    pub unsure: Vec<(usize, LaneBits)>,
    /// Around the points, which all the lights share. The first `boxed` are up to date.
    boxes: Vec<PacketBoxes>,
    boxed: usize,
}

impl LightPlan {
    pub fn forget_points(&mut self) {
        self.boxed = 0;
    }

    /// Returns the number of lanes that face the light, and are hidden from it.
    #[inline(always)]
    pub fn make<S: Simd>(
        &mut self,
        LightTask { shadowing, source, .. }: LightTask,
        world: &World,
        tracer: &mut PacketTracer<S>,
        rays: &[RayPacket<S>],
        all: &[ShadingPoints<S>],
        lanes_of: impl Fn(usize, &ShadingPoints<S>) -> Mask<S>,
    ) -> usize {
        self.lit.clear();
        self.unsure.clear();
        vectorized!(S, {
            let (mut lanes, mut hidden) = ([0; PacketBoxes::MOST], 0);
            for (window, points) in all.chunks(PacketBoxes::MOST).enumerate() {
                let (first, mut wanted) = (window * PacketBoxes::MOST, 0);
                for (index, (points, lanes)) in points.iter().zip(&mut lanes).enumerate() {
                    *lanes = lanes_of(first + index, points).bits();
                    wanted |= PacketBits::from(*lanes != 0) << index;
                }
                let Shadows { blocked, unsure } = match source {
                    _ if shadowing == Shadowing::Nothing => Shadows::default(),
                    Some(source) if wanted.count_ones() >= FEWEST_JUDGED => {
                        let boxes = self.boxes_of(window, world, rays, all);
                        let judged = wanted & boxes.present;
                        let found = if judged == 0 {
                            Shadows::default()
                        } else {
                            tracer.judge_shadows(source, boxes, judged)
                        };
                        let blocked = if shadowing == Shadowing::Everything { found.blocked } else { 0 };
                        Shadows { blocked, unsure: (found.unsure | !judged) & !blocked }
                    }
                    _ => Shadows { blocked: 0, unsure: wanted },
                };
                let entry = |index: usize| (first + index, lanes[index % PacketBoxes::MOST]);
                self.lit.extend(set_bits(wanted & !blocked & !unsure).map(entry));
                self.unsure.extend(set_bits(wanted & unsure).map(entry));
                for (index, lanes) in set_bits(wanted & blocked).map(entry) {
                    hidden += (Mask::from_bits(lanes) & all[index].faces(source.unwrap_or_default())).count();
                }
            }
            hidden
        })
    }

    #[inline(never)]
    fn boxes_of<S: Simd>(
        &mut self,
        window: usize,
        world: &World,
        rays: &[RayPacket<S>],
        all: &[ShadingPoints<S>],
    ) -> &PacketBoxes {
        self.boxes.resize_with(self.boxes.len().max(window + 1), PacketBoxes::default);
        vectorized!(S, {
            for (boxes, all) in
                self.boxes[..=window].iter_mut().zip(all.chunks(PacketBoxes::MOST)).skip(self.boxed)
            {
                boxes.present = 0;
                for (index, &ShadingPoints { packet, live, ref hit, .. }) in all.iter().enumerate() {
                    // Points on several primitives, or on a curved one, are too near some to be judged. A
                    // smooth mesh's shadow rays may take detours.
                    let (sources, lane) =
                        (rays[packet].hit_primitive(), set_bits(live.bits()).next().unwrap_or(0));
                    let is_curved = world.has_smooth_meshes && (live & hit.curvature.bend.greater(0.0)).any();
                    if ShapeKind::is_judged(sources[lane])
                        && !(live & !sources.equals(sources[lane])).any()
                        && !is_curved
                    {
                        boxes.set(index, live, hit.position, hit.error_bound * 2.0, sources[lane]);
                    }
                }
                if boxes.present.count_ones() >= FEWEST_JUDGED {
                    boxes.finish::<S>()
                } else {
                    boxes.present = 0
                }
            }
        });
        self.boxed = self.boxed.max(window + 1);
        &self.boxes[window]
    }
}
