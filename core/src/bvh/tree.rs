//! The finished BVH.

use crate::math::{Bounds, Vector, each_axis};
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Row, Simd};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};

/// The most children of a node, and the most primitives in a leaf. Each is tested a register at a
/// time, so either may be anything from 2 to `ROW_WIDTH`, whatever the width of a packet.
pub const NODE_WIDTH: usize = 8;
pub const LEAF_WIDTH: usize = 8;
const _: () = assert!(NODE_WIDTH <= ROW_WIDTH && LEAF_WIDTH <= ROW_WIDTH);

/// A run of up to [`LEAF_WIDTH`] primitives.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub first: usize,
    pub count: usize,
}

impl Leaf {
    /// One bit for each primitive.
    #[inline(always)]
    pub fn lanes(self) -> LaneBits {
        ((1u32 << self.count) - 1) as LaneBits
    }
}

/// A node's index, a leaf, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Child(pub u32);

impl Child {
    const LEAF: u32 = 1 << 31;
    pub const NONE: Self = Self(u32::MAX);

    pub fn from_leaf(leaf: Leaf) -> Self {
        Self(Self::LEAF | (leaf.first as u32) << 3 | (leaf.count as u32 - 1))
    }

    #[inline(always)]
    pub fn is_node(self) -> bool {
        self.0 & Self::LEAF == 0
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        (self.0 as i32) < Self::NONE.0 as i32
    }

    #[inline(always)]
    pub fn leaf(self) -> Leaf {
        Leaf { first: ((self.0 & !Self::LEAF) >> 3) as usize, count: (self.0 & 7) as usize + 1 }
    }
}

/// Eight boxes, one to a lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BvhNode {
    pub low: [Row; 3],
    pub high: [Row; 3],
    pub children: [u32; ROW_WIDTH],
}

impl BvhNode {
    /// An unused lane holds a point here, which no ray reaches.
    pub const NOWHERE: f32 = 3e38;

    #[inline(always)]
    pub fn child(&self, lane: usize) -> Child {
        Child(self.children[lane])
    }

    /// One child's box, in every lane.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, lane: usize) -> [Vector<S>; 2] {
        [
            each_axis!(axis => self.low[axis].0[lane].into()),
            each_axis!(axis => self.high[axis].0[lane].into()),
        ]
    }

    /// Every child's box, one to a lane, with its coordinates in the order of `axes`.
    #[inline(always)]
    pub fn all_corners<S: Simd>(&self, axes: [usize; 3]) -> [Vector<S>; 2] {
        [each_axis!(i => self.low[axes[i]].into()), each_axis!(i => self.high[axes[i]].into())]
    }

    /// Each child, with the corners of its box.
    fn boxes(&self) -> impl Iterator<Item = (Child, [Vec3; 2])> {
        let corners = |lane: usize| [self.low, self.high].map(|rows| Vec3::from(rows.map(|row| row.0[lane])));
        (0..NODE_WIDTH)
            .map(move |lane| (self.child(lane), corners(lane)))
            .filter(|&(child, _)| child != Child::NONE)
    }

    #[inline(always)]
    pub fn used<S: Simd>(&self) -> Mask<S> {
        F32::from(self.low[0]).less(Self::NOWHERE)
    }
}

/// Half the surface area of a box with these sides, in each lane.
#[inline(always)]
pub fn half_areas<S: Simd>(sides: Vector<S>) -> F32<S> {
    sides[0].mul_add(sides[1] + sides[2], sides[1] * sides[2])
}

/// What rays need to know of some trees before they walk any.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The box around them all.
    pub bounds: [Vec3; 2],
    /// The finest `grain` of any that has more than one node. With none, it is infinite.
    pub grain: f32,
}

impl Scope {
    pub fn of<'a>(trees: impl Iterator<Item = &'a Bvh>) -> Self {
        let empty = Self { bounds: [Vec3::INFINITY, Vec3::NEG_INFINITY], grain: f32::INFINITY };
        trees.fold(empty, |Self { bounds: [low, high], grain }, tree| Self {
            bounds: [low.min(tree.bounds[0]), high.max(tree.bounds[1])],
            grain: if tree.nodes.len() > 1 { grain.min(tree.grain) } else { grain },
        })
    }
}

pub struct Bvh {
    /// The root comes first.
    pub nodes: Vec<BvhNode>,
    /// Levels of nodes, which sizes the walks' stacks.
    pub depth: usize,
    pub bounds: [Vec3; 2],
    /// The longest side of a typical leaf's box.
    pub grain: f32,
}

impl Bvh {
    pub(super) fn new(nodes: Vec<BvhNode>, depth: usize, bounds: [Vec3; 2]) -> Self {
        let sample = nodes.iter().step_by(nodes.len().div_ceil(32)).flat_map(BvhNode::boxes);
        let mut sides: Vec<f32> = sample
            .filter(|(child, _)| child.is_leaf())
            .map(|(_, [low, high])| (high - low).max_element())
            .collect();
        sides.sort_by(f32::total_cmp);
        Self { nodes, depth, bounds, grain: sides.get(sides.len() / 2).copied().unwrap_or(f32::INFINITY) }
    }

    /// Every leaf, with the corners of its box.
    pub fn leaves(&self) -> impl Iterator<Item = (Leaf, [Vec3; 2])> {
        self.nodes
            .iter()
            .flat_map(BvhNode::boxes)
            .filter(|(child, _)| child.is_leaf())
            .map(|(child, corners)| (child.leaf(), corners))
    }

    /// The boxes of the root's children.
    pub fn top_boxes(&self) -> impl Iterator<Item = Bounds> {
        self.nodes[0].boxes().map(|(_, [low, high])| Bounds { low: low.as_dvec3(), high: high.as_dvec3() })
    }

    /// The root's children that have more than this share of its area.
    #[inline(always)]
    pub fn large_children<S: Simd>(&self, share: f32) -> Mask<S> {
        let ([low, high], whole) = (self.nodes[0].all_corners([0, 1, 2]), self.bounds[1] - self.bounds[0]);
        half_areas(high - low).greater(whole.dot(whole.yzx()) * share)
    }

    /// The number of nodes and leaves that a random line through `bounds` is expected to visit.
    pub fn surface_area_cost(&self, bounds: [Vec3; 2]) -> f64 {
        let area = |[low, high]: [Vec3; 2]| {
            let size = (high - low).as_dvec3();
            size.x * size.y + size.y * size.z + size.z * size.x
        };
        let children = self.nodes.iter().flat_map(BvhNode::boxes).map(|(_, corners)| area(corners));
        1.0 + children.sum::<f64>() / area(bounds).max(f64::MIN_POSITIVE)
    }
}
