//! A bottom-level acceleration structure (BLAS): the primitives of one object, in its own space.

use super::cache::SoupCache;
use super::csg_tree::CsgTree;
use super::sources::SoupSources;
use crate::bvh::{Scope, Traverser};
use crate::geometry::{Geometry, Object};
use crate::math::{RayPacket, RenderSpace};
use crate::shape::{Crossings, ShapeKind, ShapeSet};
use crate::simd::Simd;
use rayon::prelude::*;
use std::sync::Arc;

pub struct Blas {
    pub space: RenderSpace,
    pub shapes: Vec<Arc<ShapeSet>>,
    pub scope: Scope,
    /// What makes one solid of the shapes, if this is a combination.
    pub csg: Option<CsgTree>,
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
            scope: Scope::of(shapes.iter().map(|shapes| &shapes.soup.tree)),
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
        traverser.prepare(packets, self.scope);
        self.shapes.iter().for_each(|shapes| shapes.list_crossings(traverser, packets, crossings));
    }
}
