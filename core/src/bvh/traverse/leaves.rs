//! What a walk asks of the primitives that it reaches.

use super::frustum::Frustum;
use crate::bvh::tree::{Child, Leaf};
use crate::math::{BundleBits, RayPacket};
use crate::simd::Simd;

/// The rays of a bundle that have reached a leaf together.
#[derive(Clone, Copy)]
pub struct BundleRays<'a> {
    /// A bit set.
    pub rays: BundleBits,
    /// The number in the batch of the bundle's first ray.
    pub first_ray: usize,
    pub frustum: Option<&'a Frustum>,
}

/// Rays that have each reached a leaf.
#[derive(Clone, Copy)]
pub struct StreamRays<'a> {
    pub(super) rays: &'a [u32],
    pub(super) children: &'a [u32],
}

impl StreamRays<'_> {
    /// The most that come at once.
    pub const MOST: usize = 128;

    /// Each ray's number in its batch, and its leaf.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, Leaf)> {
        self.rays.iter().zip(self.children).map(|(&ray, &child)| (ray as usize, Child(child).leaf()))
    }
}

/// The primitives under a tree.
pub trait LeafIntersector<S: Simd> {
    /// Tests some of a bundle's rays against one leaf.
    fn intersect_bundle(&mut self, leaf: Leaf, bundle: &mut [RayPacket<S>], visitors: BundleRays);

    /// Tests each ray against the leaf that it has reached.
    fn intersect_stream(&mut self, arrivals: StreamRays, packets: &mut [RayPacket<S>]);

    /// Whether there are so few that a stream never pays.
    fn are_few(&self) -> bool;

    /// What the tests read first, and how many floats of it each primitive has.
    fn memory(&self) -> (*const f32, usize);
}
