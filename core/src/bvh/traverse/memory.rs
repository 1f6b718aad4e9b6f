//! Prefetching.

use super::leaves::LeafIntersector;
use crate::bvh::tree::{Bvh, BvhNode, Child};
use crate::simd::Simd;
use std::hint::select_unpredictable;

/// Where children lie, so that they can be fetched before their turn.
#[derive(Clone, Copy)]
pub struct ChildMemory {
    nodes: *const BvhNode,
    rows: *const f32,
    floats_each: usize,
    /// A small tree stays in the cache by itself.
    pub is_large: bool,
}

impl ChildMemory {
    pub(super) fn of<S: Simd>(tree: &Bvh, intersector: &dyn LeafIntersector<S>) -> Self {
        let (rows, floats_each) = intersector.memory();
        Self { nodes: tree.nodes.as_ptr(), rows, floats_each, is_large: tree.nodes.len() > 100 }
    }

    #[inline(always)]
    pub(super) fn prefetch_child<S: Simd>(self, child: Child) {
        if self.is_large {
            let node = self.nodes.wrapping_add(child.0 as usize).cast::<u8>();
            let leaf = self.rows.wrapping_add(child.leaf().first * self.floats_each).cast();
            for line in 0..5 {
                S::prefetch(select_unpredictable(child.is_node(), node, leaf).wrapping_add(line * 64));
            }
        }
    }
}
