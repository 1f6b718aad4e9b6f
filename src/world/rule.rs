//! What makes one solid of several: a tree of unions, intersections and differences.

use super::frame::REACH;
use crate::math::{Bounds, Frame, ROUNDING};
use crate::scene::{Form, Geometry, Object, Operation, Solid, Term};
use glam::{DAffine3, DVec3};

/// Crossings this close, relative to the coordinates, are at one place: so flush faces cancel.
pub const FLUSH: f32 = 128.0 * ROUNDING;
/// Up to this many terms, comparing every operand with every other is quicker than sorting.
pub const FEW_TERMS: usize = 12;

/// How rays are best traced against a combination.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// It only intersects convex solids, as a lens or a gem does.
    Convex,
    /// It has a few solids, and no mesh.
    Few,
    Sweep,
}

pub struct Rule {
    pub terms: Vec<Term>,
    /// The operand of each primitive, by its order.
    pub operands: Vec<u32>,
    pub method: Method,
}

impl Rule {
    pub fn new(object: &Object) -> Self {
        let operands = object.items.iter().flat_map(|item| std::iter::repeat_n(item.term, item.range.len()));
        let only_intersects = object.terms.iter().all(|term| {
            term.operation.is_none_or(|operation| operation == Operation::Intersection && term.children > 0)
        });
        let method = match object.items.iter().any(|item| matches!(item.form, Form::Faces(_))) {
            false if only_intersects => Method::Convex,
            false if object.terms.len() <= FEW_TERMS => Method::Few,
            _ => Method::Sweep,
        };
        Self { terms: object.terms.clone(), operands: operands.collect(), method }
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
    pub fn count(&self, counts: &mut [i32], mut index: usize, mut step: i32) {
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
pub fn is_inside(term: &Term, count: i32) -> bool {
    match term.operation {
        None | Some(Operation::Union) => count != 0,
        Some(Operation::Intersection) => count == term.children as i32 && count > 0,
        Some(Operation::Difference) => count == 1,
    }
}
