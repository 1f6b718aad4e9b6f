//! The primitives of one object, in its own frame.

use super::cache::WorldCache;
use super::rule::Rule;
use super::sources::Sources;
use crate::bvh::{Tree, Walker};
use crate::math::{Bundle, Frame};
use crate::scene::{Object, Scene};
use crate::shape::{Crossings, Kind, Shapes};
use crate::simd::Simd;
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

pub struct Body {
    pub frame: Frame,
    pub shapes: Vec<Arc<Shapes>>,
    pub bounds: [Vec3; 2],
    /// What makes one solid of the shapes, if this is a combination.
    pub rule: Option<Rule>,
    /// The material of its primitives that gives off most light.
    pub brightest_material: u32,
}

/// The box around some trees.
pub fn bounds_of<'a>(trees: impl Iterator<Item = &'a Tree>) -> [Vec3; 2] {
    let empty = [Vec3::INFINITY, Vec3::NEG_INFINITY];
    trees.fold(empty, |[low, high], tree| [low.min(tree.bounds[0]), high.max(tree.bounds[1])])
}

impl Body {
    pub fn new<S: Simd>(
        scene: &Scene,
        object: &Object,
        sources: &Sources,
        cache: Option<&WorldCache>,
    ) -> Self {
        let kinds: Vec<_> = Kind::ALL.into_iter().filter_map(|kind| sources.of(kind)).collect();
        let shapes = kinds.par_iter().map(|source| {
            let build = || Arc::new(Shapes::new::<S>(source.kind, source, source.details()));
            cache.map_or_else(build, |cache| cache.shapes(source.digest(), build))
        });
        let shapes: Vec<_> = shapes.collect();
        let emission = |&material: &u32| {
            scene.materials.get(material as usize).map_or(0.0, |found| found.emission.max_element())
        };
        let materials = object.items.iter().map(|item| item.placement.material);
        Self {
            frame: sources.frame,
            bounds: bounds_of(shapes.iter().map(|shapes| &shapes.soup.tree)),
            rule: (!object.terms.is_empty()).then(|| Rule::new(&scene.geometry, object, &sources.frame)),
            brightest_material: materials.max_by(|a, b| emission(a).total_cmp(&emission(b))).unwrap_or(0),
            shapes,
        }
    }

    /// Lists up to `most` of the places where live rays cross its primitives.
    pub fn list_crossings<S: Simd>(
        &self,
        walker: &mut Walker,
        bundles: &mut [Bundle<S>],
        crossings: &mut Crossings,
        most: usize,
    ) {
        crossings.begin(most);
        walker.prepare(bundles, self.bounds);
        self.shapes.iter().for_each(|shapes| shapes.list_crossings(walker, bundles, crossings));
    }
}
