//! Turns a binary tree into the 8-wide one with the least total node area, by dynamic programming
//! (Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed wide
//! BVHs", 2017).

use super::split::half_area;
use crate::bvh::tree::{Child, Node};
use crate::simd::{F32, LANES, Mask, Row, Simd, U32};
use bytemuck::Zeroable;

#[derive(Clone, Copy)]
pub struct BinaryNode<S: Simd> {
    pub bounds: F32<S>,
    /// Lane `i` is the least cost of spreading this subtree over at most `i + 1` slots of a wide
    /// node. Its low bits say how many the left child gets; none means a node of its own.
    costs: F32<S>,
    /// How many of eight slots the left child gets when this is a node of its own.
    own_share: u32,
    pub contents: Contents,
}

#[derive(Clone, Copy)]
pub enum Contents {
    Leaf(Child),
    /// The left child's index. The right one follows it, and both follow their parent.
    Pair(u32),
}

impl<S: Simd> BinaryNode<S> {
    #[inline(always)]
    pub fn new(bounds: F32<S>) -> Self {
        Self { bounds, costs: F32::default(), own_share: 0, contents: Contents::Leaf(Child::NONE) }
    }
}

const SHARE_BITS: u32 = LANES as u32 - 1;

#[inline(always)]
pub fn plan<S: Simd>(binary: &mut [BinaryNode<S>]) {
    for index in (0..binary.len()).rev() {
        let mut own = F32::splat(half_area(binary[index].bounds).max(1e-30));
        let mut spread = F32::splat(f32::INFINITY);
        if let Contents::Pair(left) = binary[index].contents {
            let (left, right) = (&binary[left as usize].costs, binary[left as usize + 1].costs);
            for share in 1..LANES as u32 {
                let rest = right.permute(U32::lane_numbers() - share);
                let cost = (left.broadcast(share as usize - 1) + rest).min(f32::MAX);
                let named = ((cost.to_bits() & !SHARE_BITS) | share).as_float();
                spread = Mask::from_bits(0xff << share).select(named.min(spread), spread);
            }
            own += spread.broadcast(LANES - 1);
            binary[index].own_share = spread.to_bits()[LANES - 1] & SHARE_BITS;
        }
        binary[index].costs = (own.to_bits() & !SHARE_BITS).as_float().min(spread);
    }
}

/// The binary nodes that become the children of the wide node made from `root`.
#[inline(always)]
fn members<S: Simd>(binary: &[BinaryNode<S>], root: u32) -> ([u32; LANES], usize) {
    let (mut found, mut count) = ([root; LANES], 0);
    let (mut pending, mut top) = ([(root, LANES as u32); LANES], 1);
    while top > 0 {
        top -= 1;
        let (index, slots) = pending[top];
        let node = &binary[index as usize];
        let planned = node.costs[slots as usize - 1].to_bits() & SHARE_BITS;
        let share = if index == root { node.own_share } else { planned };
        match node.contents {
            Contents::Pair(left) if share > 0 => {
                (pending[top], pending[top + 1]) = ((left + 1, slots - share), (left, share));
                top += 2;
            }
            _ => {
                found[count] = index;
                count += 1;
            }
        }
    }
    (found, count)
}

/// Appends the wide nodes of a planned tree, root first, and returns how many levels they have.
#[inline(always)]
pub fn emit<S: Simd>(binary: &[BinaryNode<S>], nodes: &mut Vec<Node>) -> usize {
    let nowhere = F32::<S>::splat(Node::NOWHERE);
    let nowhere = Mask::from_bits(0x0f).select(nowhere, -nowhere);
    let mut depth = 0;
    let mut pending = vec![(0, nodes.len(), 1)];
    nodes.push(Node::zeroed());
    while let Some((root, place, level)) = pending.pop() {
        depth = depth.max(level);
        let (members, count) = members(binary, root);
        let (mut boxes, mut children) = ([nowhere; LANES], [Child::NONE.0; LANES]);
        for (lane, &member) in members[..count].iter().enumerate() {
            boxes[lane] = binary[member as usize].bounds;
            children[lane] = match binary[member as usize].contents {
                Contents::Leaf(child) => child.0,
                Contents::Pair(_) => {
                    pending.push((member, nodes.len(), level + 1));
                    nodes.push(Node::zeroed());
                    nodes.len() as u32 - 1
                }
            };
        }
        let rows = F32::transpose(boxes);
        let node = &mut nodes[place];
        node.children = children;
        for axis in 0..3 {
            (node.low[axis], node.high[axis]) = (Row::from(rows[axis]), Row::from(-rows[axis + 4]));
        }
    }
    depth
}
