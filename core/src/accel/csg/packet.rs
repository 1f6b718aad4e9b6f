//! Traces unions, intersections and differences: a packet at a time where their tree allows.

use super::sweep::{Sweep, SweepJob};
use crate::accel::blas::Blas;
use crate::accel::csg_tree::{CsgMethod, CsgTree, FEW_NODES, FLUSH};
use crate::bvh::{Traverser, enter_box};
use crate::math::{DEAD, ENDLESS, HitId, Query, RayPacket, UNIT_ROUNDOFF, Vector};
use crate::shape::{ShapeKind, Span};
use crate::simd::{F32, LaneBits, Mask, Simd, U32, vectorized};

/// Working memory.
#[derive(Default)]
pub struct CsgIntersector<S: Simd> {
    spans: Vec<Span<S>>,
    /// Each packet's lanes that are left to the sweep.
    unsure: Vec<LaneBits>,
    sweep: Sweep,
    approaches: Vec<Approach<S>>,
}

/// A packet's rays are moved up to the result's box, so that telling flush faces from thin parts
/// does not depend on how far away they started.
#[derive(Clone, Copy)]
struct Approach<S: Simd> {
    /// How far each has been moved, and where it ended before.
    step: F32<S>,
    far: F32<S>,
    /// The lanes that reach the box.
    arrives: Mask<S>,
    /// Bounds the numbers that a crossing's distance comes from, besides that distance.
    size: F32<S>,
}

impl<S: Simd> Approach<S> {
    #[inline(always)]
    fn begin(csg: &CsgTree, packet: &mut RayPacket<S>) -> Self {
        // Far more than the rounding in the step, so that a ray which was outside stays outside.
        let margin = (packet.origin.abs().largest() + 1.0 + csg.reach / 32.0) * (4096.0 * UNIT_ROUNDOFF);
        let low = Vector::from(csg.bounds.low.as_vec3()) - margin;
        let high = Vector::from(csg.bounds.high.as_vec3()) + margin;
        packet.prepare();
        let (step, arrives) = enter_box([low, high], packet.inverse, packet.shift, packet.far);
        let (far, arrives) = (packet.far, arrives & step.less(packet.far));
        packet.origin = packet.direction.mul_add(step.only(arrives), packet.origin);
        packet.far = arrives.select(far - step, DEAD.into());
        // Long operands round more coarsely, which the distance that has been skipped allowed for.
        let size = packet.origin.abs().largest() + 1.0 + step.min(csg.reach / 32.0);
        Self { step, far, arrives, size }
    }

    #[inline(always)]
    fn end(&self, packet: &mut RayPacket<S>, query: Query) {
        packet.far = match query {
            Query::Occluded => (self.arrives & !packet.live()).select(DEAD.into(), self.far),
            _ => (self.arrives & packet.has_hit()).select(packet.far + self.step, self.far),
        };
    }
}

impl<S: Simd> CsgIntersector<S> {
    pub fn trace(
        &mut self,
        blas: &Blas,
        csg: &CsgTree,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
        query: Query,
    ) {
        let Self { spans, unsure, sweep, approaches } = self;
        approaches.clear();
        unsure.clear();
        unsure.resize(packets.len(), 0);
        vectorized!(S, {
            for (packet, unsure) in packets.iter_mut().zip(&mut *unsure) {
                let approach = Approach::begin(csg, packet);
                approaches.push(approach);
                if csg.method == CsgMethod::Sweep || !packet.live().any() {
                    *unsure = packet.live().bits();
                    continue;
                }
                spans.clear();
                blas.shapes.iter().for_each(|shapes| shapes.list_spans(packet, spans));
                let size = approach.size;
                let found;
                (found, *unsure) = match csg.method {
                    CsgMethod::Convex => (first_of_convex(spans, size), 0),
                    _ => first_of_few(csg, spans, size, packet),
                };
                let hit = packet.in_range(found.distance) & found.distance.less(ENDLESS);
                packet.record(query, hit & !Mask::from_bits(*unsure), found.distance, found.id);
            }
        });
        if unsure.iter().any(|&lanes| lanes != 0) {
            let size = |ray: usize| approaches[ray / S::LANES].size[ray % S::LANES];
            sweep.trace(&SweepJob { blas, csg, query, wanted: unsure, size: &size }, traverser, packets);
        }
        vectorized!(S, {
            for (packet, approach) in packets.iter_mut().zip(&*approaches) {
                approach.end(packet, query);
            }
        });
    }
}

/// Where each ray of a packet crosses a surface, and the primitive and order of that surface.
#[derive(Clone, Copy)]
struct Boundary<S: Simd> {
    distance: F32<S>,
    id: [U32<S>; 2],
}

impl<S: Simd> Boundary<S> {
    #[inline(always)]
    fn new(distance: F32<S>, id: HitId) -> Self {
        Self { distance, id: [id.primitive.into(), id.order.into()] }
    }

    #[inline(always)]
    fn nowhere(distance: f32) -> Self {
        Self { distance: distance.into(), id: [U32::default(); 2] }
    }

    #[inline(always)]
    fn replace(&mut self, lanes: Mask<S>, other: Self) {
        lanes.set(&mut self.distance, other.distance);
        lanes.set(&mut self.id[0], other.id[0]);
        lanes.set(&mut self.id[1], other.id[1]);
    }
}

/// A ray is inside a convex result for one stretch: where all the spans overlap.
#[inline(always)]
fn first_of_convex<S: Simd>(spans: &[Span<S>], size: F32<S>) -> Boundary<S> {
    let (mut last_in, mut first_out) =
        (Boundary::nowhere(f32::NEG_INFINITY), Boundary::nowhere(f32::INFINITY));
    let mut meets_all = !Mask::default();
    for &Span { enter, leave, id } in spans {
        let entry = Boundary::new(enter, id);
        // Of flush faces, the one written first shows.
        let is_flush = last_in.distance.at_most(enter) & entry.id[1].less(last_in.id[1]);
        last_in.replace(enter.greater(last_in.distance) | is_flush, entry);
        let exit = Boundary::new(leave, id);
        let is_flush = leave.at_most(first_out.distance) & exit.id[1].less(first_out.id[1]);
        first_out.replace(leave.less(first_out.distance) | is_flush, exit);
        meets_all &= enter.at_most(leave);
    }
    let is_thick = (first_out.distance - last_in.distance)
        .greater((size + last_in.distance.max(0.0)) * FLUSH)
        | last_in.id[1].equals(first_out.id[1]);
    first_out.replace(last_in.distance.greater(0.0), last_in);
    Boundary { distance: first_out.distance.only(meets_all & is_thick), ..first_out }
}

/// Tries each end of each span. Also gives the lanes that meet flush faces or thin operands, which
/// it cannot settle.
#[inline(always)]
fn first_of_few<S: Simd>(
    csg: &CsgTree,
    spans: &[Span<S>],
    size: F32<S>,
    packet: &RayPacket<S>,
) -> (Boundary<S>, LaneBits) {
    let (mut first, mut unsure) = (Boundary::nowhere(ENDLESS), 0);
    for span in spans {
        for (distance, enters) in [(span.enter, true), (span.leave, false)] {
            let tried =
                span.enter.at_most(span.leave) & packet.in_range(distance) & distance.less(first.distance);
            if !tried.any() {
                continue;
            }
            let margin = (size + distance) * FLUSH;
            let (near, far) = ((distance - margin).max(0.0), distance + margin);
            unsure |= (tried & (span.leave - span.enter).less(margin * 2.0)).bits();
            let (mut insides, mut changes) = ([0; FEW_NODES], 0);
            for other in spans {
                let before = (other.enter.at_most(near) & near.less(other.leave)).bits();
                let after = (other.enter.at_most(far) & far.less(other.leave)).bits();
                insides[csg.operands[other.id.order as usize] as usize] =
                    u32::from(before) | u32::from(after) << LaneBits::BITS;
                unsure |= tried.bits() & changes & (before ^ after);
                changes |= before ^ after;
            }
            let inside = csg.inside_result(insides);
            let (before, after) = (inside as LaneBits, (inside >> LaneBits::BITS) as LaneBits);
            let mut boundary = Boundary::new(distance, span.id);
            let is_cut = Mask::from_bits(if enters { before } else { after });
            boundary.id[0] |= U32::splat(ShapeKind::CUT).only(is_cut);
            first.replace(tried & Mask::from_bits(before ^ after), boundary);
        }
    }
    (first, unsure)
}
