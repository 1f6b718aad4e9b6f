//! Unions, intersections and differences. The body's tree lists where a ray crosses operands, and
//! only those change the answer, so a thousand holes that the ray misses cost nothing.

use super::body::Body;
use super::frame::REACH;
use crate::bvh::Walker;
use crate::math::{Bounds, Bundle, ENDLESS, Frame, HitId, Query, ROUNDING, in_range};
use crate::scene::{Form, Geometry, Object, Operation, Solid, Term};
use crate::shape::{Crossing, Kind, Overlap};
use crate::simd::{F32, LANES, Simd, vectorized};
use glam::{DAffine3, DVec3};

/// Crossings this close, relative to the coordinates, are at one place: so flush faces cancel.
const FLUSH: f32 = 128.0 * ROUNDING;

pub struct Rule {
    terms: Vec<Term>,
    /// The operand of each primitive, by its order.
    operands: Vec<u32>,
    /// Whether it only intersects convex solids, as a lens or a gem does.
    is_convex: bool,
}

impl Rule {
    pub fn new(object: &Object) -> Self {
        let operands = object.items.iter().flat_map(|item| std::iter::repeat_n(item.term, item.range.len()));
        let only_intersects = object.terms.iter().all(|term| {
            term.operation.is_none_or(|operation| operation == Operation::Intersection && term.children > 0)
        });
        let is_convex =
            only_intersects && object.items.iter().all(|item| !matches!(item.form, Form::Faces(_)));
        Self { terms: object.terms.clone(), operands: operands.collect(), is_convex }
    }

    /// A box around the result, in `frame`.
    pub fn bounds(&self, geometry: &Geometry, object: &Object, frame: &Frame) -> Bounds {
        let (everywhere, to_frame) =
            (Bounds::around(DVec3::ZERO, DVec3::splat(REACH)), frame.after(&DAffine3::IDENTITY));
        let is_intersection =
            |term: &Term| term.operation == Some(Operation::Intersection) && term.children > 0;
        let mut boxes: Vec<_> = self
            .terms
            .iter()
            .map(|term| if is_intersection(term) { everywhere } else { Bounds::EMPTY })
            .collect();
        for item in &object.items {
            let own = item.range.clone().map(|index| match item.form {
                Form::Solid(Solid::Plane) => everywhere,
                _ => geometry.primitive_bounds(item, index, &[]).transformed(&to_frame),
            });
            boxes[item.term as usize] = own.fold(boxes[item.term as usize], Bounds::union);
        }
        for (index, term) in self.terms.iter().enumerate().skip(1).rev() {
            let (own, parent) = (boxes[index], &mut boxes[term.parent as usize]);
            match self.terms[term.parent as usize].operation {
                Some(Operation::Intersection) => *parent = parent.intersection(own),
                Some(Operation::Difference) if term.place > 0 => {}
                _ => *parent = parent.union(own),
            }
        }
        boxes[0]
    }

    /// Adds `step` to a term's count, and carries any change of inside and outside to the root.
    fn count(&self, counts: &mut [i32], mut index: usize, mut step: i32) {
        loop {
            let (term, before) = (&self.terms[index], counts[index]);
            counts[index] += step;
            let (was, is) = (is_inside(term, before), is_inside(term, counts[index]));
            if was == is || index == 0 {
                return;
            }
            index = term.parent as usize;
            // What a difference takes away counts double, so that 1 means just its first child.
            let weight = if self.terms[index].operation == Some(Operation::Difference) && term.place > 0 {
                2
            } else {
                1
            };
            step = if is { weight } else { -weight };
        }
    }
}

/// An operand counts windings, and an operation the children that the point is inside.
fn is_inside(term: &Term, count: i32) -> bool {
    match term.operation {
        None | Some(Operation::Union) => count != 0,
        Some(Operation::Intersection) => count == term.children as i32 && count > 0,
        Some(Operation::Difference) => count == 1,
    }
}

/// Working memory.
#[derive(Default)]
pub struct Sweep {
    crossings: Vec<Crossing>,
    sorted: Vec<Crossing>,
    /// Where each ray's crossings end in `sorted`.
    ends: Vec<usize>,
    fars: Vec<[f32; LANES]>,
    /// All zero between rays: infinitely far along a ray, it is outside everything.
    counts: Vec<i32>,
}

impl Sweep {
    pub fn trace<S: Simd>(
        &mut self,
        body: &Body,
        rule: &Rule,
        walker: &mut Walker,
        bundles: &mut [Bundle<S>],
        query: Query,
    ) {
        if rule.is_convex {
            return trace_convex(body, bundles, query);
        }
        // Only the crossings beyond a ray's end tell whether it ends inside a mesh.
        let has_mesh = body.shapes.iter().any(|shapes| shapes.kind == Kind::Triangle);
        self.fars.clear();
        for packet in bundles.as_flattened_mut() {
            self.fars.push(*packet.far.lanes());
            packet.far = F32::new(
                packet.far.lanes().map(|far| if has_mesh && far > 0.0 { ENDLESS } else { far * 1.001 }),
            );
        }
        self.crossings.clear();
        walker.prepare(bundles, body.bounds);
        body.shapes.iter().for_each(|shapes| shapes.list_crossings(walker, bundles, &mut self.crossings));
        self.sort_by_ray(self.fars.len() * LANES);
        self.counts.resize(self.counts.len().max(rule.terms.len()), 0);

        let mut start = 0;
        for (index, packet) in bundles.as_flattened_mut().iter_mut().enumerate() {
            packet.far = F32::new(self.fars[index]);
            for (lane, &end) in (0..LANES).zip(&self.ends[index * LANES..]) {
                let crossings = &mut self.sorted[std::mem::replace(&mut start, end)..end];
                if !crossings.is_empty()
                    && let size = packet.origin.lane(lane).abs().max_element() + 1.0
                    && let Some((distance, id)) = first_boundary(rule, crossings, size, &mut self.counts)
                {
                    packet.record_lane(query, lane, distance, id);
                }
            }
        }
    }

    fn sort_by_ray(&mut self, rays: usize) {
        self.ends.clear();
        self.ends.resize(rays, 0);
        self.crossings.iter().for_each(|crossing| self.ends[crossing.ray as usize] += 1);
        let mut total = 0;
        self.ends.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        self.sorted.clone_from(&self.crossings);
        for &crossing in &self.crossings {
            self.sorted[self.ends[crossing.ray as usize]] = crossing;
            self.ends[crossing.ray as usize] += 1;
        }
    }
}

/// A ray is inside a convex result for one stretch, so whole packets find it with nothing to sort.
fn trace_convex<S: Simd>(body: &Body, bundles: &mut [Bundle<S>], query: Query) {
    vectorized!(S, {
        for packet in bundles.as_flattened_mut() {
            let mut overlap = Overlap::whole(packet);
            // Planes go last, because bounded solids turn most rays away.
            for planes in [false, true] {
                for shapes in body.shapes.iter().filter(|shapes| (shapes.kind == Kind::Plane) == planes) {
                    shapes.narrow(&mut overlap, packet);
                }
            }
            let Overlap { enter, leave: mut first, alive } = overlap;
            let [x, y, z] = packet.origin.0;
            let size = x.abs().max(y.abs()).max(z.abs()) + 1.0;
            let is_thick =
                (first.distance - enter.distance).greater((size + enter.distance.max(0.0)) * FLUSH);
            first.replace(enter.distance.greater(0.0), enter);
            let hit = alive & is_thick & in_range(first.distance, packet.far) & first.distance.less(ENDLESS);
            packet.record(query, hit, first.distance, first.id);
        }
    });
}

/// Goes along one ray from its far end, and keeps the nearest place where the result changes.
fn first_boundary(
    rule: &Rule,
    crossings: &mut [Crossing],
    size: f32,
    counts: &mut [i32],
) -> Option<(f32, HitId)> {
    crossings
        .sort_unstable_by_key(|crossing| (crossing.distance.to_bits(), crossing.id.order, !crossing.enters));
    let operand = |crossing: &Crossing| rule.operands[crossing.id.order as usize] as usize;
    let (root, mut found) = (&rule.terms[0], None);
    for place in crossings.chunk_by(|a, b| b.distance - a.distance <= FLUSH * (size + a.distance)).rev() {
        let (inside_beyond, mut cause) = (is_inside(root, counts[0]), &place[0]);
        for (index, crossing) in place.iter().enumerate().rev() {
            // Both triangles at an edge report the one crossing.
            let same =
                |other: &Crossing| other.enters == crossing.enters && operand(other) == operand(crossing);
            if !place[index + 1..].iter().take(16).any(same) {
                let before = is_inside(root, counts[0]);
                rule.count(counts, operand(crossing), if crossing.enters { -1 } else { 1 });
                cause = if is_inside(root, counts[0]) == before { cause } else { crossing };
            }
        }
        if is_inside(root, counts[0]) != inside_beyond && cause.distance < ENDLESS {
            let cut = if cause.enters == inside_beyond { 0 } else { Kind::CUT };
            found = Some((cause.distance, HitId { primitive: cause.id.primitive | cut, ..cause.id }));
        }
    }
    for crossing in &*crossings {
        rule.count(counts, operand(crossing), -counts[operand(crossing)]);
    }
    found
}
