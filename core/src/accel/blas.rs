//! A bottom-level acceleration structure (BLAS): the primitives of one object, in its own space.

use super::cache::SoupCache;
use super::csg_tree::CsgTree;
use super::sources::SoupSources;
use crate::bvh::{Bvh, Traverser};
use crate::geometry::{Geometry, Object};
use crate::math::{RayPacket, RenderSpace};
use crate::shape::{Crossings, ShapeKind, ShapeSet};
use crate::simd::Simd;
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

pub struct Blas {
    pub space: RenderSpace,
    pub shapes: Vec<Arc<ShapeSet>>,
    pub bounds: [Vec3; 2],
    /// What makes one solid of the shapes, if this is a combination.
    pub csg: Option<CsgTree>,
}

/// The box around some trees.
pub fn bounds_of<'a>(trees: impl Iterator<Item = &'a Bvh>) -> [Vec3; 2] {
    let empty = [Vec3::INFINITY, Vec3::NEG_INFINITY];
    trees.fold(empty, |[low, high], tree| [low.min(tree.bounds[0]), high.max(tree.bounds[1])])
}

impl Blas {
    pub fn new<S: Simd>(
        geometry: &Geometry,
        object: &Object,
        sources: &SoupSources,
        cache: Option<&SoupCache>,
    ) -> Self {
        let kinds: Vec<_> = ShapeKind::ALL.into_iter().filter_map(|kind| sources.of(kind)).collect();
        let shapes = kinds.par_iter().map(|source| {
            let build = || Arc::new(ShapeSet::new::<S::Narrow>(source.kind, source, &source.attributes()));
            cache.map_or_else(build, |cache| cache.shapes(source.digest(), build))
        });
        let shapes: Vec<_> = shapes.collect();
        Self {
            space: sources.space,
            bounds: bounds_of(shapes.iter().map(|shapes| &shapes.soup.tree)),
            csg: (!object.csg.is_empty()).then(|| CsgTree::new(geometry, object, &sources.space)),
            shapes,
        }
    }

    /// Lists up to `most` of the places where live rays cross its primitives.
    pub fn list_crossings<S: Simd>(
        &self,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
        crossings: &mut Crossings,
        most: usize,
    ) {
        crossings.begin(most);
        traverser.prepare(packets, self.bounds);
        self.shapes.iter().for_each(|shapes| shapes.list_crossings(traverser, packets, crossings));
    }
}
