//! Traces unions, intersections and differences: a packet at a time where their rule allows.

use super::body::Body;
use super::rule::{FEW_TERMS, FLUSH, Method, Rule};
use super::sweep::{Job, Sweep};
use crate::bvh::{Walker, enter_box};
use crate::math::{Bundle, DEAD, ENDLESS, HitId, Query, ROUNDING, RayPacket, Vector};
use crate::scene::Operation;
use crate::shape::{Kind, Span};
use crate::simd::{F32, LANES, Mask, Simd, U32, vectorized};

/// Working memory.
#[derive(Default)]
pub struct Combiner<S: Simd> {
    spans: Vec<Span<S>>,
    /// Each packet's lanes that are left to the sweep.
    unsure: Vec<u8>,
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
    fn begin(rule: &Rule, packet: &mut RayPacket<S>) -> Self {
        // Far more than the rounding in the step, so that a ray which was outside stays outside.
        let margin = (packet.origin.abs().largest() + 1.0 + rule.reach / 32.0) * (4096.0 * ROUNDING);
        let low = Vector::from(rule.bounds.low.as_vec3()) - margin;
        let high = Vector::from(rule.bounds.high.as_vec3()) + margin;
        packet.prepare();
        let (step, arrives) = enter_box([low, high], packet.inverse, packet.shift, packet.far);
        let (far, arrives) = (packet.far, arrives & step.less(packet.far));
        packet.origin = packet.direction.mul_add(step.only(arrives), packet.origin);
        packet.far = arrives.select(far - step, DEAD.into());
        // Long operands round more coarsely, which the distance that has been skipped allowed for.
        let size = packet.origin.abs().largest() + 1.0 + step.min(rule.reach / 32.0);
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

impl<S: Simd> Combiner<S> {
    pub fn trace(
        &mut self,
        body: &Body,
        rule: &Rule,
        walker: &mut Walker,
        bundles: &mut [Bundle<S>],
        query: Query,
    ) {
        let Self { spans, unsure, sweep, approaches } = self;
        approaches.clear();
        unsure.clear();
        unsure.resize(bundles.as_flattened().len(), 0);
        vectorized!(S, {
            for (packet, unsure) in bundles.as_flattened_mut().iter_mut().zip(&mut *unsure) {
                let approach = Approach::begin(rule, packet);
                approaches.push(approach);
                if rule.method == Method::Sweep || !packet.live().any() {
                    *unsure = packet.live().bits();
                    continue;
                }
                spans.clear();
                body.shapes.iter().for_each(|shapes| shapes.list_spans(packet, spans));
                let size = approach.size;
                let found;
                (found, *unsure) = match rule.method {
                    Method::Convex => (first_of_convex(spans, size), 0),
                    _ => first_of_few(rule, spans, size, packet),
                };
                let hit = packet.in_range(found.distance) & found.distance.less(ENDLESS);
                packet.record(query, hit & !Mask::from_bits(*unsure), found.distance, found.id);
            }
        });
        if unsure.iter().any(|&lanes| lanes != 0) {
            let size = |ray: usize| approaches[ray / LANES].size[ray % LANES];
            sweep.trace(&Job { body, rule, query, wanted: unsure, size: &size }, walker, bundles);
        }
        vectorized!(S, {
            for (packet, approach) in bundles.as_flattened_mut().iter_mut().zip(&*approaches) {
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
    rule: &Rule,
    spans: &[Span<S>],
    size: F32<S>,
    packet: &RayPacket<S>,
) -> (Boundary<S>, u8) {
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
            let (mut insides, mut changes) = ([0; FEW_TERMS], 0);
            for other in spans {
                let before = (other.enter.at_most(near) & near.less(other.leave)).bits();
                let after = (other.enter.at_most(far) & far.less(other.leave)).bits();
                insides[rule.operands[other.id.order as usize] as usize] =
                    u16::from_le_bytes([before, after]);
                unsure |= tried.bits() & changes & (before ^ after);
                changes |= before ^ after;
            }
            let inside = inside_result(rule, insides);
            let (before, after) = (inside as u8, (inside >> LANES) as u8);
            let mut boundary = Boundary::new(distance, span.id);
            let is_cut = Mask::from_bits(if enters { before } else { after });
            boundary.id[0] |= U32::splat(Kind::CUT).only(is_cut);
            first.replace(tried & Mask::from_bits(before ^ after), boundary);
        }
    }
    (first, unsure)
}

/// Which points are inside the result, a bit each, from which are inside each operand.
#[inline(always)]
fn inside_result(rule: &Rule, mut insides: [u16; FEW_TERMS]) -> u16 {
    // Children follow their parents, so each term is whole before it is used.
    let mut excluded = [0; FEW_TERMS];
    for (index, term) in rule.terms.iter().enumerate().skip(1).rev() {
        let (own, parent) = (insides[index] & !excluded[index], term.parent as usize);
        match rule.terms[parent].operation {
            Some(Operation::Intersection) if term.place > 0 => excluded[parent] |= !own,
            Some(Operation::Difference) if term.place > 0 => excluded[parent] |= own,
            _ => insides[parent] |= own,
        }
    }
    insides[0] & !excluded[0]
}
