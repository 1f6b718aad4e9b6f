//! A scene lowered for tracing, and the queries on it.

mod cast;
mod lower;
mod sources;
mod surface;

pub use cast::{Effort, Hit, Ray, Tracer};

use crate::bvh::Walker;
use crate::math::{Bundle, Frame, Query};
use crate::scene::{InvalidScene, Scene};
use crate::shade::{Lamp, Materials};
use crate::shape::Soup;
use crate::simd::{Backend, Simd, vectorized};
use glam::Vec3;

/// A scene's shapes, materials and lights, ready to be traced any number of times, from any number
/// of threads.
pub struct World {
    pub(crate) backend: Backend,
    pub(crate) frame: Frame,
    pub(crate) materials: Materials,
    pub(crate) lamps: Vec<Lamp>,
    /// Light that a path carries with less weight than this cannot show.
    pub(crate) faintest_weight: f32,
    soups: Vec<Soup>,
    bounds: [Vec3; 2],
}

impl World {
    /// Lowers a scene and builds its trees on the current `rayon` pool, for the best back end.
    pub fn new(scene: &Scene) -> Result<Self, InvalidScene> {
        Self::with_backend(scene, Backend::default())
    }

    /// Like [`World::new`], for a chosen back end.
    pub fn with_backend(scene: &Scene, backend: Backend) -> Result<Self, InvalidScene> {
        lower::lower(scene, backend)
    }

    /// The back end that traces this world.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The surface area heuristic's cost: the nodes and leaves that a random line through the
    /// scene's bounds is expected to visit if it hits nothing.
    pub fn tree_cost(&self) -> f64 {
        self.soups.iter().map(|soup| soup.tree.surface_area_cost(self.bounds)).sum()
    }

    /// Finds each live ray's closest hit.
    pub(crate) fn find_nearest<S: Simd>(&self, walker: &mut Walker, bundles: &mut [Bundle<S>]) {
        vectorized!(S, {
            for packet in bundles.as_flattened_mut() {
                packet.forget_hits();
            }
        });
        self.trace(walker, bundles, Query::Nearest);
    }

    /// Ends each live ray that hits anything.
    pub(crate) fn find_occluded<S: Simd>(&self, walker: &mut Walker, bundles: &mut [Bundle<S>]) {
        self.trace(walker, bundles, Query::Occluded);
    }

    /// Whether anything may lie between the rays of one bundle.
    pub(crate) fn may_hit_between<S: Simd>(&self, walker: &mut Walker, corners: &mut [Bundle<S>]) -> bool {
        walker.prepare(corners, self.bounds);
        self.soups.iter().any(|soup| walker.may_reach_leaf::<S>(&soup.tree))
    }

    fn trace<S: Simd>(&self, walker: &mut Walker, bundles: &mut [Bundle<S>], query: Query) {
        walker.prepare(bundles, self.bounds);
        for soup in &self.soups {
            soup.trace(walker, bundles, query);
        }
    }
}
