//! A CSG tree, and which points are inside it.

use super::space::REACH;
use crate::geometry::{CsgNode, CsgRole, Geometry, Object};
use crate::math::{Bounds, RenderSpace, UNIT_ROUNDOFF};
use glam::DVec3;

/// Crossings this close, relative to the coordinates, are at one place: so flush faces cancel. The
/// two sides of one operand never do, however thin it is.
pub const FLUSH: f32 = 128.0 * UNIT_ROUNDOFF;
/// Up to this many nodes, comparing every operand with every other is quicker than sorting.
pub const FEW_NODES: usize = 12;

/// How rays are best traced against a combination.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CsgMethod {
    /// It only intersects convex solids, as a lens or a gem does.
    Convex,
    /// It has a few solids, and no mesh.
    Few,
    Sweep,
}

pub struct CsgTree {
    pub nodes: Vec<CsgNode>,
    /// The operand of each primitive, by its order.
    pub operands: Vec<u32>,
    pub method: CsgMethod,
    /// A box around the result, in the BLAS's space.
    pub bounds: Bounds,
    /// No coordinate of an operand that has bounds is larger than this.
    pub reach: f32,
}

impl CsgTree {
    pub fn new(geometry: &Geometry, object: &Object, space: &RenderSpace) -> Self {
        let operands = object.items.iter().flat_map(|item| std::iter::repeat_n(item.node, item.range.len()));
        let method = match object.has_faces() {
            _ if object.is_convex() => CsgMethod::Convex,
            false if object.csg.len() <= FEW_NODES => CsgMethod::Few,
            _ => CsgMethod::Sweep,
        };
        let everywhere = Bounds::around(DVec3::ZERO, DVec3::splat(REACH));
        let sample = geometry.sample_bounds(object, &[]).into_iter().fold(Bounds::EMPTY, Bounds::union);
        Self {
            nodes: object.csg.clone(),
            operands: operands.collect(),
            method,
            bounds: space.bounds(geometry.combination_bounds(object)).intersection(everywhere),
            reach: space.bounds(sample).reach() as f32,
        }
    }

    /// Changes an operand's winding number by `step`, and carries any change of inside and outside
    /// to the root.
    pub fn cross(&self, states: &mut [NodeState], mut index: usize, mut step: i32) {
        let mut role = CsgRole::Adds;
        loop {
            let (node, state) = (&self.nodes[index], &mut states[index]);
            let was_inside = state.is_inside(node);
            state.0[role as usize] += step;
            if state.is_inside(node) == was_inside || index == 0 {
                return;
            }
            (index, role, step) = (node.parent as usize, node.role, if was_inside { -1 } else { 1 });
        }
    }

    /// Which points are inside the result, a bit each, from which are inside each operand.
    #[inline(always)]
    pub fn inside_result(&self, mut insides: [u32; FEW_NODES]) -> u32 {
        // Children follow their parents, so each node is whole before it is used.
        let mut excluded = [0; FEW_NODES];
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            let (own, parent) = (insides[index] & !excluded[index], node.parent as usize);
            match node.role {
                CsgRole::Adds => insides[parent] |= own,
                CsgRole::Restricts => excluded[parent] |= !own,
                CsgRole::Removes => excluded[parent] |= own,
            }
        }
        insides[0] & !excluded[0]
    }
}

/// For one point and each role, how many of a node's children the point is inside. An operand has
/// its winding number in the first.
#[derive(Clone, Copy, Default)]
pub struct NodeState([i32; 3]);

impl NodeState {
    pub fn winding(self) -> i32 {
        self.0[CsgRole::Adds as usize]
    }

    pub fn is_inside(self, node: &CsgNode) -> bool {
        let [adds, restricts, removes] = self.0;
        adds != 0 && restricts == node.children_that(CsgRole::Restricts) as i32 && removes == 0
    }
}
