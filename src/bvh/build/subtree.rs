//! Builds the tree over one cell, and joins the cells' trees.

use super::collapse::{self, BinaryNode, Contents};
use super::split::{self, Split, Spread};
use crate::bvh::tree::{Child, Leaf, Node, Tree};
use crate::simd::{F32, LANES, Row, Simd, vectorized};
use bytemuck::{Zeroable, zeroed_vec};
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;

/// Below this many binary levels, sets are simply halved, which caps the depth.
const MOST_SAH_LEVELS: usize = 40;

/// The wide nodes over one cell.
#[derive(Default)]
pub struct Subtree {
    nodes: Vec<Node>,
    /// Nodes whose children go into the joining tree.
    roots: Vec<usize>,
    depth: usize,
}

/// Working memory, reused from cell to cell.
pub struct SubtreeBuilder<S: Simd> {
    spare: Vec<Row>,
    binary: Vec<BinaryNode<S>>,
    /// For each place in the last subtree, which of its boxes went there.
    pub order: Vec<u32>,
    /// The last subtree's leaves, counting places from 0.
    pub leaves: Vec<Leaf>,
}

impl<S: Simd> Default for SubtreeBuilder<S> {
    fn default() -> Self {
        Self { spare: Vec::new(), binary: Vec::new(), order: Vec::new(), leaves: Vec::new() }
    }
}

impl<S: Simd> SubtreeBuilder<S> {
    /// Builds over packed `boxes`, whose primitives will be stored from place `first` on.
    pub fn build(&mut self, boxes: &mut [Row], first: usize, leaf_size: usize) -> Subtree {
        self.start(boxes);
        let ordinary = vectorized!(S, set_aside_oversized::<S>(boxes));
        let mut subtree = Subtree::default();
        subtree.nodes.reserve(boxes.len() / (4 * leaf_size));
        for range in [0..ordinary, ordinary..boxes.len()] {
            if !range.is_empty() {
                subtree.roots.push(subtree.nodes.len());
                let depth = self.grow(boxes, range, first, leaf_size, &mut subtree.nodes);
                subtree.depth = subtree.depth.max(depth);
            }
        }
        subtree
    }

    /// Makes one tree of them all. There must be at least one primitive.
    pub fn join(&mut self, subtrees: Vec<Subtree>) -> Tree {
        let (mut boxes, mut tops, mut below) = (Vec::new(), Vec::new(), 0);
        for subtree in &subtrees {
            for node in subtree.roots.iter().map(|&root| &subtree.nodes[root]) {
                for lane in (0..LANES).filter(|&lane| node.child(lane) != Child::NONE) {
                    let [low, high] = node.corners(lane);
                    boxes.push(Row([low.x, low.y, low.z, 0.0, -high.x, -high.y, -high.z, 0.0]));
                    tops.push((node.child(lane), below));
                }
            }
            below += subtree.nodes.len();
        }
        self.start(&mut boxes);
        let mut joining = Vec::new();
        let depth = self.grow(&mut boxes, 0..tops.len(), 0, 1, &mut joining);
        let above = joining.len();
        for child in joining.iter_mut().flat_map(|node| &mut node.children) {
            if Child(*child).is_leaf() {
                let (top, start) = tops[self.order[Child(*child).leaf().first] as usize];
                *child = moved(top.0, above + start);
            }
        }

        let mut nodes = zeroed_vec(above + below);
        nodes[..above].copy_from_slice(&joining);
        let (mut rest, mut start, mut copies) = (&mut nodes[above..], above, Vec::new());
        for subtree in &subtrees {
            let place = rest.split_off_mut(..subtree.nodes.len()).unwrap_or_default();
            copies.push((&subtree.nodes, place, start));
            start += subtree.nodes.len();
        }
        copies.into_par_iter().with_min_len(16).for_each(|(nodes, place, start)| {
            for (node, place) in nodes.iter().zip(place) {
                *place = Node { children: node.children.map(|child| moved(child, start)), ..*node };
            }
        });
        let packed = self.binary[0].bounds.lanes();
        let deepest = subtrees.iter().map(|subtree| subtree.depth).max().unwrap_or(1);
        let bounds = [Vec3::from_slice(packed), -Vec3::from_slice(&packed[4..])];
        Tree { nodes, depth: depth + deepest - 1, bounds }
    }

    fn start(&mut self, boxes: &mut [Row]) {
        split::number(boxes);
        self.spare.resize(boxes.len().max(self.spare.len()), Row::zeroed());
        self.order.resize(boxes.len(), 0);
        self.leaves.clear();
    }

    /// Appends the wide tree over `range` to `nodes`, and returns its depth.
    fn grow(
        &mut self,
        boxes: &mut [Row],
        range: Range<usize>,
        first: usize,
        leaf_size: usize,
        nodes: &mut Vec<Node>,
    ) -> usize {
        vectorized!(S, self.divide(boxes, range, first, leaf_size));
        vectorized!(S, {
            collapse::plan(&mut self.binary);
            collapse::emit(&self.binary, nodes)
        })
    }

    /// Makes the binary tree. The boxes pass back and forth between `boxes` and `spare`.
    #[inline(always)]
    fn divide(&mut self, boxes: &mut [Row], range: Range<usize>, first: usize, leaf_size: usize) {
        self.binary.clear();
        self.binary.push(BinaryNode::new(F32::default()));
        let mut pending = vec![(0, range, 0, false)];
        while let Some((index, range, level, mut in_spare)) = pending.pop() {
            let (mut from, mut to) = (&mut boxes[range.clone()], &mut self.spare[range.clone()]);
            if in_spare {
                (from, to) = (to, from);
            }
            let spread = Spread::<S>::of(from);
            self.binary[index].bounds = spread.bounds;
            if range.len() <= leaf_size {
                for (place, packed) in self.order[range.clone()].iter_mut().zip(&*from) {
                    *place = split::tag(packed);
                }
                let leaf = Leaf { first: range.start, count: range.len() };
                let stored = Leaf { first: first + leaf.first, ..leaf };
                self.binary[index].contents = Contents::Leaf(Child::from_leaf(stored));
                self.leaves.push(leaf);
                continue;
            }
            let mut on_left = 0;
            if level < MOST_SAH_LEVELS
                && let Some(split) = Split::best(from, spread.centres, leaf_size)
            {
                on_left = split.partition(from, to);
                in_spare = !in_spare;
            }
            if on_left == 0 || on_left == range.len() {
                on_left = range.len().div_ceil(leaf_size) / 2 * leaf_size;
            }
            let (left, middle) = (self.binary.len(), range.start + on_left);
            self.binary[index].contents = Contents::Pair(left as u32);
            self.binary.extend([BinaryNode::new(spread.bounds); 2]);
            pending.push((left + 1, middle..range.end, level + 1, in_spare));
            pending.push((left, range.start..middle, level + 1, in_spare));
        }
    }
}

/// A child's code once its subtree's nodes begin at `start`.
fn moved(child: u32, start: usize) -> u32 {
    if Child(child).is_node() { child + start as u32 } else { child }
}

/// Moves boxes far larger than their neighbours to the end, and returns how many others there are.
/// Binning by centres would leave a floor among the small things on it for many levels.
#[inline(always)]
fn set_aside_oversized<S: Simd>(boxes: &mut [Row]) -> usize {
    let mut total = 0.0;
    for &packed in &*boxes {
        // Summing exponents gives a geometric mean, which the oversized boxes hardly move.
        total += split::half_area::<S>(packed.into()).to_bits() as f64;
    }
    let typical = f32::from_bits((total / boxes.len() as f64) as u32);
    let limit = typical * boxes.len().max(256) as f32;
    let (mut index, mut ordinary) = (0, boxes.len());
    while index < ordinary {
        if split::half_area::<S>(boxes[index].into()) > limit {
            ordinary -= 1;
            boxes.swap(index, ordinary);
        } else {
            index += 1;
        }
    }
    ordinary
}
