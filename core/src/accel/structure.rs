//! What an acceleration structure holds.

use super::blas::Blas;
use crate::bvh::Scope;
use crate::math::RenderSpace;
use crate::shape::{ShapeSet, Soup};
use crate::simd::Backend;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

/// Geometry with its BVHs built, ready to be traced any number of times, from any number of threads.
pub struct Accel {
    pub(super) backend: Backend,
    #[doc(hidden)]
    pub space: RenderSpace,
    /// The order of the first quad's first triangle.
    #[doc(hidden)]
    pub first_quad: u32,
    /// The shapes that are not in any object.
    pub(super) root: Blas,
    /// Its triangles, if they have no vertex attributes, and its spheres.
    pub(super) plain: [Option<Arc<ShapeSet>>; 2],
    /// The TLAS, and what its instances place.
    pub(super) instances: Option<Soup>,
    pub(super) blases: Vec<Blas>,
    pub(super) scope: Scope,
    /// The orders of each run of triangles that counts as one object.
    pub(super) meshes: Vec<Range<u32>>,
    /// The `Kernels` of the back end.
    pub(super) kernels: Box<dyn Any + Send + Sync>,
}

impl Accel {
    /// The back end that traces it.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The surface area heuristic's cost: the nodes and leaves that a random line through the
    /// scene's bounds is expected to visit if it hits nothing. An instance counts as one leaf.
    pub fn tree_cost(&self) -> f64 {
        self.soups().map(|soup| soup.tree.surface_area_cost(self.scope.bounds)).sum()
    }

    /// The diagonal of each top-level BVH, in rendering space.
    #[doc(hidden)]
    pub fn sizes(&self) -> impl Iterator<Item = f32> {
        self.soups().map(|soup| soup.tree.bounds[0].distance(soup.tree.bounds[1]))
    }

    /// The box around everything, in rendering space.
    #[doc(hidden)]
    pub fn bounds(&self) -> [glam::Vec3; 2] {
        self.scope.bounds
    }

    pub(super) fn soups(&self) -> impl Iterator<Item = &Soup> {
        self.root.shapes.iter().map(|shapes| &shapes.soup).chain(&self.instances)
    }
}
