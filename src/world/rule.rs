//! What makes one solid of several: a tree of unions, intersections and differences.

use super::frame::REACH;
use crate::math::{Bounds, Frame, ROUNDING};
use crate::scene::{Geometry, Object, Operation, Term};
use glam::DVec3;

/// Crossings this close, relative to the coordinates, are at one place: so flush faces cancel. The
/// two sides of one operand never do, however thin it is.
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
    /// A box around the result, in the body's frame.
    pub bounds: Bounds,
    /// No coordinate of an operand that has bounds is larger than this.
    pub reach: f32,
}

impl Rule {
    pub fn new(geometry: &Geometry, object: &Object, frame: &Frame) -> Self {
        let operands = object.items.iter().flat_map(|item| std::iter::repeat_n(item.term, item.range.len()));
        let method = match object.has_faces() {
            _ if object.is_convex() => Method::Convex,
            false if object.terms.len() <= FEW_TERMS => Method::Few,
            _ => Method::Sweep,
        };
        let everywhere = Bounds::around(DVec3::ZERO, DVec3::splat(REACH));
        let sample = geometry.sample_bounds(object, &[]).into_iter().fold(Bounds::EMPTY, Bounds::union);
        Self {
            terms: object.terms.clone(),
            operands: operands.collect(),
            method,
            bounds: frame.bounds(geometry.combination_bounds(object)).intersection(everywhere),
            reach: frame.bounds(sample).reach() as f32,
        }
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
