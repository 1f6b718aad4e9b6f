//! A scene lowered for tracing, and the queries on it.

mod body;
mod cache;
mod cast;
mod combine;
mod frame;
mod instances;
mod junctions;
mod lights;
mod lower;
mod nested;
mod rule;
mod sources;
mod surface;
mod sweep;

pub use cache::WorldCache;
pub use cast::{Effort, Hit, Ray, Tracer};

use crate::bvh::Walker;
use crate::math::{Bundle, Frame, MISS, Query, RayPacket};
use crate::scene::{InvalidScene, Scene};
use crate::shade::{Emitters, Lamp, Materials, Prepared, Sky};
use crate::shape::Soup;
use crate::simd::{Backend, Simd, vectorized};
use body::Body;
use glam::Vec3;
use junctions::Junctions;
use nested::{Inside, Nested};
use std::ops::Range;
use std::sync::OnceLock;

/// A scene's shapes, materials and lights, ready to be traced any number of times, from any number
/// of threads.
pub struct World {
    pub(crate) backend: Backend,
    pub(crate) frame: Frame,
    pub(crate) materials: Materials,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) sky: Sky,
    /// Whether any shape has a texture or vertex colours.
    pub(crate) has_coats: bool,
    pub(crate) has_smooth_meshes: bool,
    /// No light is brighter than this, which says how faint a path must be before it cannot show.
    pub(crate) brightest: f32,
    /// The shapes that are not in any object.
    root: Body,
    instances: Option<Soup>,
    /// What the instances place.
    bodies: Vec<Body>,
    bounds: [Vec3; 2],
    /// The orders of each run of triangles that counts as one object.
    meshes: Vec<Range<u32>>,
    /// For each of the physical integrators.
    emitters: [OnceLock<Emitters>; 3],
}

/// One thread's working memory for queries.
#[derive(Default)]
pub(crate) struct Workspace<S: Simd> {
    pub walker: Walker,
    pub junctions: Junctions<S>,
    inside: Inside<S>,
}

impl World {
    /// Lowers a scene and builds its trees on the current `rayon` pool, for the best back end.
    pub fn new(scene: &Scene) -> Result<Self, InvalidScene> {
        Self::with_backend(scene, Backend::default())
    }

    /// Like [`World::new`], for a chosen back end.
    pub fn with_backend(scene: &Scene, backend: Backend) -> Result<Self, InvalidScene> {
        lower::lower(scene, backend, None, &mut Prepared::default())
    }

    /// The back end that traces this world.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The surface area heuristic's cost: the nodes and leaves that a random line through the
    /// scene's bounds is expected to visit if it hits nothing. An instance counts as one leaf.
    pub fn tree_cost(&self) -> f64 {
        self.soups().map(|soup| soup.tree.surface_area_cost(self.bounds)).sum()
    }

    fn soups(&self) -> impl Iterator<Item = &Soup> {
        self.root.shapes.iter().map(|shapes| &shapes.soup).chain(&self.instances)
    }

    /// Finds each live ray's closest hit.
    pub(crate) fn find_nearest<S: Simd>(&self, workspace: &mut Workspace<S>, bundles: &mut [Bundle<S>]) {
        self.forget_hits(bundles);
        self.trace(workspace, bundles, Query::Nearest);
    }

    /// The same, but where glass touches something it finds the surface that shows, and lists the
    /// place in the workspace's `junctions`.
    pub(crate) fn find_visible<S: Simd>(&self, workspace: &mut Workspace<S>, bundles: &mut [Bundle<S>]) {
        if !self.materials.uses.glass {
            return self.find_nearest(workspace, bundles);
        }
        self.forget_hits(bundles);
        vectorized!(S, bundles.as_flattened_mut().iter_mut().for_each(RayPacket::begin_crowding));
        self.trace(workspace, bundles, Query::NearestOfCrowd);
        vectorized!(S, bundles.as_flattened_mut().iter_mut().for_each(RayPacket::end_crowding));
        workspace.junctions.settle(self, &mut workspace.walker, &mut workspace.inside, bundles);
    }

    fn forget_hits<S: Simd>(&self, bundles: &mut [Bundle<S>]) {
        vectorized!(S, {
            for packet in bundles.as_flattened_mut() {
                packet.forget_hits();
                if self.instances.is_some() {
                    packet.instance = MISS.into();
                }
            }
        });
    }

    /// Ends each live ray that hits anything.
    pub(crate) fn find_occluded<S: Simd>(&self, workspace: &mut Workspace<S>, bundles: &mut [Bundle<S>]) {
        self.trace(workspace, bundles, Query::Occluded);
    }

    /// Whether anything may lie between the rays of one bundle.
    pub(crate) fn may_hit_between<S: Simd>(
        &self,
        workspace: &mut Workspace<S>,
        corners: &mut [Bundle<S>],
    ) -> bool {
        workspace.walker.prepare(corners, self.bounds);
        self.soups().any(|soup| workspace.walker.may_reach_leaf::<S>(&soup.tree))
    }

    fn trace<S: Simd>(&self, workspace: &mut Workspace<S>, bundles: &mut [Bundle<S>], query: Query) {
        let Workspace { walker, inside, .. } = workspace;
        walker.prepare(bundles, self.bounds);
        for shapes in &self.root.shapes {
            shapes.trace(walker, bundles, query);
        }
        if let Some(instances) = &self.instances {
            inside.count_like(walker);
            walker.walk(
                &instances.tree,
                &mut Nested { instances, bodies: &self.bodies, query, inside },
                bundles,
            );
            inside.report_to(walker);
        }
    }
}
