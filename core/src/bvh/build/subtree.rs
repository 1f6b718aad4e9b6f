//! Builds the tree over one cell, and joins the cells' trees.

use super::collapse::{self, BinaryCursor, BinaryNode, Branch};
use super::morton::MortonOrder;
use super::split::{self, Split, Spread};
use crate::bvh::tree::{Bvh, BvhNode, Child, Leaf};
use crate::simd::{ROW_WIDTH, Row, Simd, vectorized};
use bytemuck::{Zeroable, zeroed_vec};
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;

/// Below this many binary levels, sets are simply halved, which caps the depth.
const MOST_SAH_LEVELS: usize = 40;

/// How much time a tree is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// Morton order, with the surface area heuristic only for the last few leaves.
    Quick,
    Best,
}

/// A binary node that has yet to be made, and its boxes.
struct Pending {
    index: usize,
    range: Range<usize>,
    level: usize,
    in_spare: bool,
    /// Whether they are still in Morton order.
    is_sorted: bool,
}

/// A planned binary tree over one cell.
pub struct Subtree {
    nodes: Vec<BinaryNode>,
    /// The root's entry from [`collapse::plan`].
    costs: Row,
}

/// Working memory, reused from cell to cell.
#[derive(Default)]
pub struct SubtreeBuilder {
    spare: Vec<Row>,
    binary: Vec<BinaryNode>,
    costs: Vec<Row>,
    /// For each place in the last cell, which of its boxes went there; and then a row of spare numbers.
    pub order: Vec<u32>,
    placed: usize,
    morton: MortonOrder,
    /// The last cell's leaves, counting places from 0.
    pub leaves: Vec<Leaf>,
}

impl SubtreeBuilder {
    /// Builds over packed `boxes`, whose primitives will be stored from place `first` on.
    pub fn build<S: Simd>(
        &mut self,
        boxes: &mut [Row],
        first: usize,
        leaf_size: usize,
        quality: Quality,
    ) -> Vec<Subtree> {
        self.start(boxes);
        let (ordinary, count) = vectorized!(S, {
            split::pad::<S>(boxes);
            let count = if leaf_size > 1 { split::pair_up::<S>(boxes) } else { boxes.len() };
            (set_aside_oversized::<S>(&mut boxes[..count]), count)
        });
        let ranges = [0..ordinary, ordinary..count].into_iter().filter(|range| !range.is_empty());
        let subtrees = ranges.map(|range| {
            self.divide::<S>(&mut boxes[range], first, leaf_size, quality);
            self.plan::<S>(false);
            Subtree { nodes: self.binary.clone(), costs: self.costs[0] }
        });
        subtrees.collect()
    }

    /// Makes one wide tree of them all. There must be at least one.
    pub fn join<S: Simd>(&mut self, subtrees: &[Subtree]) -> Bvh {
        let mut boxes: Vec<Row> = subtrees.iter().map(|subtree| subtree.nodes[0].0).collect();
        self.start(&mut boxes);
        self.divide::<S>(&mut boxes, 0, 1, Quality::Best);
        let placed: Vec<&Subtree> =
            self.order[..self.placed].iter().map(|&index| &subtrees[index as usize]).collect();
        for (node, costs) in self.binary.iter().zip(&mut self.costs) {
            if node.contents().is_leaf() {
                *costs = placed[node.contents().leaf().first].costs;
            }
        }
        self.plan::<S>(true);

        let below: Vec<_> = placed.iter().map(|subtree| subtree.nodes.as_slice()).collect();
        let root = BinaryCursor { tree: &self.binary, index: 0, below: &below }.resolved();
        let (mut top, mut branches) = (zeroed_vec(collapse::count(root)), Vec::new());
        let depth = emit::<S>(root, &mut top, 0, &mut branches);

        // Counting first lets each branch be written where it stays.
        let sizes: Vec<usize> = branches
            .par_iter()
            .with_min_len(8)
            .with_max_len(16)
            .map(|branch| collapse::count(branch.root))
            .collect();
        let mut nodes = zeroed_vec(top.len() + sizes.iter().sum::<usize>());
        let (head, mut rest) = nodes.split_at_mut(top.len());
        head.copy_from_slice(&top);
        let (mut first, mut jobs) = (top.len(), Vec::new());
        for (branch, size) in branches.iter().zip(sizes) {
            head[branch.parent].children[branch.lane] = first as u32;
            jobs.push((branch.root, rest.split_off_mut(..size).unwrap_or_default(), first));
            first += size;
        }
        let depths = (jobs.into_par_iter().with_min_len(8).with_max_len(16))
            .map(|(root, nodes, first)| emit::<S>(root, nodes, first, &mut Vec::new()));
        let depth = depth + depths.max().unwrap_or(0);
        let packed = &self.binary[0].0.0;
        let bounds = [Vec3::from_slice(packed), -Vec3::from_slice(&packed[4..])];
        Bvh::new(nodes, depth, bounds)
    }

    fn start(&mut self, boxes: &mut [Row]) {
        split::number(boxes);
        self.spare.resize(boxes.len().max(self.spare.len()), Row::zeroed());
        self.order.resize(boxes.len() + ROW_WIDTH, 0);
        self.placed = 0;
        self.leaves.clear();
    }

    #[inline(never)]
    fn plan<S: Simd>(&mut self, leaves_are_costed: bool) {
        vectorized!(S, collapse::plan::<S>(&mut self.binary, &mut self.costs, leaves_are_costed));
    }

    /// Makes the binary tree, with boxes only for its leaves. The boxes pass back and forth between `boxes` and `spare`.
    #[inline(never)]
    fn divide<S: Simd>(&mut self, boxes: &mut [Row], first: usize, leaf_size: usize, quality: Quality) {
        self.binary.clear();
        self.binary.push(BinaryNode(Row::zeroed()));
        let is_sorted = quality == Quality::Quick && boxes.len() <= MortonOrder::MOST_BOXES;
        vectorized!(S, {
            let mut pending = Vec::with_capacity(MOST_SAH_LEVELS);
            let mut next =
                Some(Pending { index: 0, range: 0..boxes.len(), level: 0, in_spare: is_sorted, is_sorted });
            if is_sorted {
                self.morton.sort::<S>(boxes, &mut self.spare);
            }
            while let Some(mut job) = next.take().or_else(|| pending.pop()) {
                let range = job.range.clone();
                let (mut from, mut to) = (&mut boxes[range.clone()], &mut self.spare[range.clone()]);
                if job.in_spare {
                    (from, to) = (to, from);
                }
                let mut on_left = 0;
                if job.is_sorted && range.len() > split::MOST_CUT {
                    on_left = self.morton.split(range.clone()).unwrap_or(0);
                    job.is_sorted = on_left > 0;
                }
                if on_left == 0 {
                    let spread = Spread::<S>::of(from);
                    if spread.count <= leaf_size {
                        let leaf = Leaf { first: self.placed, count: spread.count };
                        for packed in &*from {
                            self.order[self.placed..][..2]
                                .copy_from_slice(&[split::tag(packed), split::tag(packed) + 1]);
                            self.placed += split::count(packed);
                        }
                        let stored = Child::from_leaf(Leaf { first: first + leaf.first, ..leaf });
                        self.binary[job.index] = BinaryNode::new(spread.bounds.into(), stored);
                        self.leaves.push(leaf);
                        continue;
                    }
                    if job.is_sorted {
                        on_left = split::best_cut::<S>(from, spread.count, leaf_size);
                    } else if job.level < MOST_SAH_LEVELS
                        && let Some(split) = Split::best(from, spread.centres, leaf_size)
                    {
                        on_left = split.partition(from, to);
                        job.in_spare = !job.in_spare;
                    }
                }
                if on_left == 0 || on_left >= range.len() {
                    on_left = range.len() / 2;
                }
                let (left, middle, level) = (self.binary.len(), range.start + on_left, job.level + 1);
                self.binary[job.index] = BinaryNode::new(Row::zeroed(), Child(left as u32));
                self.binary.extend([BinaryNode(Row::zeroed()); 2]);
                pending.push(Pending { index: left + 1, range: middle..range.end, level, ..job });
                next = Some(Pending { index: left, range: range.start..middle, level, ..job });
            }
        });
        self.costs.resize(self.binary.len().max(self.costs.len()), Row::zeroed());
    }
}

#[inline(never)]
fn emit<'a, S: Simd>(
    root: BinaryCursor<'a>,
    nodes: &mut [BvhNode],
    first: usize,
    branches: &mut Vec<Branch<'a>>,
) -> usize {
    vectorized!(S, collapse::emit::<S>(root, nodes, first, branches))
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
