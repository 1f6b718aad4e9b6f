//! Turns binary trees into the 8-wide one with the least total node area, by dynamic programming
//! (Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed wide
//! BVHs", 2017).

use super::split::half_area;
use crate::bvh::tree::{BvhNode, Child, NODE_WIDTH};
use crate::simd::{F32, Mask, ROW_WIDTH, Row, Simd, U32};

const SHARE_BITS: u32 = ROW_WIDTH as u32 - 1;

/// A binary node: a packed box whose two spare lanes hold the rest.
#[derive(Clone, Copy)]
pub struct BinaryNode(pub Row);

impl BinaryNode {
    /// `contents` is a leaf, or the left child's index. The right child follows the left.
    #[inline(always)]
    pub fn new(mut bounds: Row, contents: Child) -> Self {
        bounds.0[3] = f32::from_bits(contents.0);
        Self(bounds)
    }

    #[inline(always)]
    pub fn contents(&self) -> Child {
        Child(self.0.0[3].to_bits())
    }

    #[inline(always)]
    pub fn bounds<S: Simd>(&self) -> F32<S> {
        F32::from(self.0).only(Mask::from_bits(0x77))
    }

    /// How many of `slots` in a wide node the left child gets; 0 if this is better off as a node of
    /// its own. One slot is no choice, so that entry holds the share within such a node.
    #[inline(always)]
    fn share(&self, slots: u32) -> u32 {
        self.0.0[7].to_bits() >> (4 * (slots - 1)) & SHARE_BITS
    }
}

/// Finds each node's box, and chooses its shares. Lane `i` of its entry in `costs` becomes the least cost of spreading
/// it over at most `i + 1` slots. A leaf's entry is kept if `leaves_are_costed`.
#[inline(always)]
pub fn plan<S: Simd>(binary: &mut [BinaryNode], costs: &mut [Row], leaves_are_costed: bool) {
    for index in (0..binary.len()).rev() {
        let contents = binary[index].contents();
        if !contents.is_node() {
            if !leaves_are_costed {
                costs[index] = F32::<S>::splat(half_area(binary[index].bounds::<S>()).max(1e-30)).into();
            }
            continue;
        }
        let left = contents.0 as usize;
        let bounds = binary[left].bounds::<S>().min(binary[left + 1].bounds::<S>());
        let area = F32::<S>::splat(half_area(bounds).max(1e-30));
        let mut spread = F32::<S>::splat(f32::INFINITY);
        for share in 1..NODE_WIDTH as u32 {
            let rest = F32::from(costs[left + 1]).permute(U32::lane_numbers() - share);
            let cost = (rest + costs[left].0[share as usize - 1]).min(f32::MAX);
            // The low bits name the share, so that the minimum carries it.
            let named = ((cost.to_bits() & !SHARE_BITS) | share).as_float();
            spread = Mask::from_bits(0xff << share).select(named.min(spread), spread);
        }
        let whole = spread.broadcast::<S>(NODE_WIDTH - 1);
        let best = ((area + whole).to_bits() & !SHARE_BITS).as_float().min(spread);
        costs[index] = best.into();
        // Gathers each lane's share into its own four bits of one word.
        let named = Mask::lane(0).select(whole, best).to_bits() & SHARE_BITS;
        let mut shares =
            (named * U32::new(std::array::from_fn(|lane| 1 << (4 * lane)))).only(Mask::first(NODE_WIDTH));
        for distance in [4, 2, 1] {
            shares |= shares.permute(U32::lane_numbers() ^ distance);
        }
        let spare = Mask::lane(3).select(contents.0.into(), shares).as_float();
        binary[index] = BinaryNode(Mask::from_bits(0x77).select(bounds, spare).into());
    }
}

/// A node of one of the cells' binary trees, or of the one that joins them.
#[derive(Clone, Copy)]
pub struct BinaryCursor<'a> {
    pub tree: &'a [BinaryNode],
    pub index: u32,
    /// The trees that this one's leaves stand for. Empty in a cell's own tree.
    pub below: &'a [&'a [BinaryNode]],
}

impl BinaryCursor<'_> {
    /// Steps from a leaf of the joining tree to the root that it stands for.
    #[inline(always)]
    pub fn resolved(self) -> Self {
        let contents = self.tree[self.index as usize].contents();
        if self.below.is_empty() || contents.is_node() {
            return self;
        }
        Self { tree: self.below[contents.leaf().first], index: 0, below: &[] }
    }

    #[inline(always)]
    fn node(&self) -> &BinaryNode {
        &self.tree[self.index as usize]
    }

    #[inline(always)]
    fn is_in_tree_of(&self, ancestor: &Self) -> bool {
        self.below.len() == ancestor.below.len()
    }

    /// The binary nodes that become the children of the wide node made from this one.
    #[inline(always)]
    fn members(self) -> ([Self; NODE_WIDTH], usize) {
        let (mut found, mut count) = ([self; NODE_WIDTH], 0);
        let (mut pending, mut top) = ([(self, NODE_WIDTH as u32, self.node().share(1)); NODE_WIDTH], 1);
        while top > 0 {
            top -= 1;
            let (place, slots, share) = pending[top];
            let left = place.node().contents();
            if !left.is_node() || share == 0 {
                found[count] = place;
                count += 1;
                continue;
            }
            for (index, slots) in [(left.0 + 1, slots - share), (left.0, share)] {
                let child = Self { index, ..place }.resolved();
                pending[top] = (child, slots, if slots > 1 { child.node().share(slots) } else { 0 });
                top += 1;
            }
        }
        (found, count)
    }
}

/// A part of a cell's tree that hangs from a joining node, and can be emitted on its own.
pub struct Branch<'a> {
    pub root: BinaryCursor<'a>,
    pub parent: usize,
    pub lane: usize,
}

/// How many wide nodes [`emit`] makes from `root`.
pub fn count(root: BinaryCursor) -> usize {
    let (members, used) = root.members();
    let inner = members[..used].iter().filter(|member| member.node().contents().is_node());
    1 + inner.filter(|member| member.is_in_tree_of(&root)).map(|&member| count(member)).sum::<usize>()
}

/// Fills `nodes`, which are numbered from `first`, with the wide nodes from `root` down, and returns how
/// many levels they have. Where the joining tree leads into a cell's, the rest is left in `branches`.
#[inline(always)]
pub fn emit<'a, S: Simd>(
    root: BinaryCursor<'a>,
    nodes: &mut [BvhNode],
    first: usize,
    branches: &mut Vec<Branch<'a>>,
) -> usize {
    let nowhere = F32::<S>::splat(BvhNode::NOWHERE);
    let nowhere = Mask::from_bits(0x0f).select(nowhere, -nowhere);
    let (mut made, mut depth) = (1, 0);
    let mut pending = vec![(root, 0, 1)];
    while let Some((place, parent, level)) = pending.pop() {
        depth = depth.max(level);
        let (members, count) = place.members();
        let (mut boxes, mut children) = ([nowhere; ROW_WIDTH], [Child::NONE.0; ROW_WIDTH]);
        for (lane, &member) in members[..count].iter().enumerate() {
            boxes[lane] = member.node().0.into();
            if !member.node().contents().is_node() {
                children[lane] = member.node().contents().0;
            } else if member.is_in_tree_of(&place) {
                children[lane] = (first + made) as u32;
                pending.push((member, made, level + 1));
                made += 1;
            } else {
                branches.push(Branch { root: member, parent, lane });
            }
        }
        let rows = F32::transpose(boxes);
        let node = &mut nodes[parent];
        node.children = children;
        for axis in 0..3 {
            (node.low[axis], node.high[axis]) = (Row::from(rows[axis]), Row::from(-rows[axis + 4]));
        }
    }
    depth
}
