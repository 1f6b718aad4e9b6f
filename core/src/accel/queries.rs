//! The two queries, on a batch of packets. This is the seam between tracing and shading.

use super::junctions::{Junctions, Transmission};
use super::structure::Accel;
use super::tlas::{InstanceRays, TlasIntersector};
use crate::bvh::{PacketBits, PacketBoxes, Shadows, ShaftTraversal, Traverser, Visits};
use crate::math::{MISS, Query, RayPacket};
use crate::shape::HitFilter;
use crate::simd::{Simd, vectorized};
use glam::Vec4;

/// One thread's way to trace packets through an [`Accel`], with its working memory.
pub struct PacketTracer<'a, S: Simd> {
    pub accel: &'a Accel,
    /// Those that the last [`PacketTracer::intersect_visible`] found.
    pub junctions: Junctions<S>,
    /// What rays pass through. The operands of a combination are always whole.
    pub filter: Option<HitFilter<'a, S>>,
    traverser: Traverser,
    inside: InstanceRays<S>,
    shafts: ShaftTraversal<S>,
    kernels: &'a Kernels<S>,
}

/// Calls through these pointers keep other crates from compiling the traversal again.
pub(super) struct Kernels<S: Simd> {
    trace: fn(&mut PacketTracer<S>, &mut [RayPacket<S>], Query),
    settle: fn(&mut PacketTracer<S>, &mut [RayPacket<S>], Transmission),
    judge_shadows: fn(&mut PacketTracer<S>, Vec4, &PacketBoxes, PacketBits) -> Shadows,
}

impl<S: Simd> Kernels<S> {
    pub(super) const ALL: Self = Self { trace, settle, judge_shadows };
}

impl<'a, S: Simd> PacketTracer<'a, S> {
    /// `S` must be the instruction set that `accel` was built for.
    pub fn new(accel: &'a Accel) -> Self {
        let kernels = accel.kernels.downcast_ref().expect("dispatched on the accel's own back end");
        Self {
            accel,
            junctions: Junctions::default(),
            filter: None,
            traverser: Traverser::default(),
            inside: InstanceRays::default(),
            shafts: ShaftTraversal::default(),
            kernels,
        }
    }

    /// Finds each live ray's closest hit.
    pub fn intersect(&mut self, packets: &mut [RayPacket<S>]) {
        (self.kernels.trace)(self, packets, Query::Nearest);
    }

    /// The same, but where a clear surface touches another it finds the one that shows, and lists the
    /// place in `junctions`.
    pub fn intersect_visible(&mut self, packets: &mut [RayPacket<S>], transmission: Transmission) {
        (self.kernels.trace)(self, packets, Query::NearestOfCrowd);
        (self.kernels.settle)(self, packets, transmission);
    }

    /// Ends each live ray that hits anything.
    pub fn occlude(&mut self, packets: &mut [RayPacket<S>]) {
        (self.kernels.trace)(self, packets, Query::Occluded);
    }

    /// Answers [`PacketTracer::occlude`] for whole packets, where it can, before they have any rays.
    /// `light` is a position and 1, or a direction and 0.
    pub fn judge_shadows(&mut self, light: Vec4, boxes: &PacketBoxes, wanted: PacketBits) -> Shadows {
        (self.kernels.judge_shadows)(self, light, boxes, wanted)
    }

    /// Whether anything may lie between the rays of one bundle.
    pub fn may_hit_between(&mut self, corners: &mut [RayPacket<S>]) -> bool {
        self.traverser.prepare(corners, self.accel.scope);
        self.accel.soups().any(|soup| self.traverser.may_reach_leaf::<S>(&soup.tree))
    }

    /// Starts or stops counting the work of queries, and returns what was counted before.
    pub fn count_visits(&mut self, counts: bool) -> Visits {
        std::mem::replace(&mut self.traverser.visits, counts.then(Visits::default)).unwrap_or_default()
    }
}

fn trace<S: Simd>(tracer: &mut PacketTracer<S>, packets: &mut [RayPacket<S>], query: Query) {
    let PacketTracer { accel, traverser, inside, filter, .. } = tracer;
    let filter = filter.filter(|filter| filter.has_holes || query != Query::Occluded);
    if query != Query::Occluded {
        vectorized!(S, {
            for packet in &mut *packets {
                packet.forget_hits();
                if accel.instances.is_some() {
                    packet.instance = MISS.into();
                }
                if query == Query::NearestOfCrowd {
                    packet.begin_crowding();
                }
            }
        });
    }
    traverser.prepare(packets, accel.scope);
    for shapes in &accel.root.shapes {
        shapes.trace(traverser, packets, query, filter);
    }
    if let Some(instances) = &accel.instances {
        inside.count_like(traverser);
        traverser.traverse(
            &instances.tree,
            &mut TlasIntersector { instances, blases: &accel.blases, query, filter, inside },
            packets,
        );
        inside.report_to(traverser);
    }
    if query == Query::NearestOfCrowd {
        vectorized!(S, packets.iter_mut().for_each(RayPacket::end_crowding));
    }
}

fn judge_shadows<S: Simd>(
    tracer: &mut PacketTracer<S>,
    light: Vec4,
    boxes: &PacketBoxes,
    wanted: PacketBits,
) -> Shadows {
    let (PacketTracer { accel, shafts, .. }, mut shadows) = (&mut *tracer, Shadows::default());
    vectorized!(S, {
        shafts.aim(boxes, light);
        for shapes in &accel.root.shapes {
            shapes.judge_shadows(shafts, light, boxes, wanted, &mut shadows);
        }
        if let Some(instances) = &accel.instances {
            shafts.run(&instances.tree, boxes, wanted, None, &mut shadows);
        }
    });
    if tracer.filter.is_some_and(|filter| filter.has_holes) {
        return Shadows { blocked: 0, unsure: shadows.unsure | shadows.blocked };
    }
    shadows
}

fn settle<S: Simd>(tracer: &mut PacketTracer<S>, packets: &mut [RayPacket<S>], transmission: Transmission) {
    tracer.junctions.settle(tracer.accel, &mut tracer.traverser, &mut tracer.inside, packets, transmission);
}
