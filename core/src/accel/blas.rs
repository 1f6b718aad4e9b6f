//! A bottom-level acceleration structure (BLAS): the primitives of one object, in its own space.

use super::cache::SoupCache;
use super::csg_tree::CsgTree;
use super::sources::SoupSources;
use crate::bvh::{Quality, Scope, Traverser};
use crate::geometry::{Geometry, Object};
use crate::math::{RayPacket, RenderSpace};
use crate::shape::{Crossings, ShapeKind, ShapeSet};
use crate::simd::Simd;
use rayon::prelude::*;
use std::sync::Arc;

/// With fewer rays than this for each primitive, the best tree takes longer to build than it saves.
const FEWEST_RAYS_EACH: f64 = 12.0;
/// A smaller tree is built in under a millisecond anyway.
const FEWEST_QUICK: usize = 8192;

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
        rays: Option<f64>,
    ) -> Self {
        let kinds: Vec<_> = ShapeKind::ALL.into_iter().filter_map(|kind| sources.of(kind)).collect();
        let shapes = kinds.par_iter().map(|source| {
            let is_brief = rays.is_some_and(|rays| rays < source.len() as f64 * FEWEST_RAYS_EACH);
            let quality =
                if is_brief && source.len() >= FEWEST_QUICK { Quality::Quick } else { Quality::Best };
            let build = || Arc::new(ShapeSet::new::<S>(source.kind, source, &source.attributes(), quality));
            cache.map_or_else(build, |cache| cache.shapes(source.digest() ^ quality as u128, build))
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
