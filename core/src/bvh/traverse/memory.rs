//! Prefetching.

use super::leaves::LeafIntersector;
use crate::bvh::tree::{Bvh, BvhNode, Child};
use crate::simd::Simd;

/// Where children lie, so that they can be fetched before their turn.
#[derive(Clone, Copy)]
pub struct ChildMemory {
    nodes: *const BvhNode,
    rows: *const f32,
    pub floats_each: usize,
    /// A small tree stays in the cache by itself.
    pub is_large: bool,
}

impl ChildMemory {
    pub(super) fn of<S: Simd>(tree: &Bvh, intersector: &dyn LeafIntersector<S>) -> Self {
        let (rows, floats_each) = intersector.memory();
        Self { nodes: tree.nodes.as_ptr(), rows, floats_each, is_large: tree.nodes.len() > 100 }
    }

    #[inline(always)]
    pub(super) fn node(self, child: Child) -> *const u8 {
        self.nodes.wrapping_add(child.0 as usize).cast()
    }

    #[inline(always)]
    pub(super) fn leaf(self, child: Child) -> *const u8 {
        self.rows.wrapping_add(child.leaf().first * self.floats_each).cast()
    }

    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(address: *const u8, lines: usize) {
        for line in 0..lines {
            S::prefetch(address.wrapping_add(line * 64));
        }
    }
}
