//! From geometry to an acceleration structure.

use super::blas::Blas;
use super::cache::SoupCache;
use super::instances::TlasSource;
use super::queries::Kernels;
use super::sources::{Quad, SoupSources, TexturePeriod};
use super::space::{Viewpoint, choose_space};
use super::structure::Accel;
use crate::bvh::Scope;
use crate::geometry::{Geometry, ItemKind};
use crate::math::Bounds;
use crate::shape::{ShapeKind, Soup};
use crate::simd::{Backend, Kernel, Simd};
use rayon::prelude::*;

/// What a renderer knows that the geometry does not.
#[derive(Clone, Copy, Default)]
pub struct BuildOptions<'a> {
    /// Where precision matters most.
    pub viewpoint: Option<Viewpoint>,
    /// A bound on the coordinates of anything else that rendering space must hold.
    pub reach: f64,
    /// More shapes, after the geometry's own.
    pub quads: &'a [Quad],
    /// `None` if no material has a texture.
    pub textures: Option<TexturePeriod<'a>>,
    pub cache: Option<&'a SoupCache>,
    /// Roughly how many rays will ever be traced, if that is known. Few are not worth the best trees.
    pub rays: Option<f64>,
}

impl Accel {
    /// Builds on the current `rayon` pool, for the best back end.
    pub fn new(geometry: &Geometry) -> Self {
        Self::with_backend(geometry, Backend::default())
    }

    /// Like [`Accel::new`], for a chosen back end.
    pub fn with_backend(geometry: &Geometry, backend: Backend) -> Self {
        Self::build(geometry, backend, &BuildOptions::default())
    }

    // Never inlined, so that other crates do not compile the builder again.
    #[doc(hidden)]
    #[inline(never)]
    pub fn build(geometry: &Geometry, backend: Backend, options: &BuildOptions) -> Self {
        backend.dispatch(Build { geometry, backend, options })
    }
}

struct Build<'a> {
    geometry: &'a Geometry,
    backend: Backend,
    options: &'a BuildOptions<'a>,
}

impl Kernel for Build<'_> {
    type Output = Accel;

    fn run<S: Simd>(self) -> Accel {
        let Self {
            geometry,
            backend,
            options: &BuildOptions { viewpoint, reach, quads, textures, cache, rays },
        } = self;
        let bounds = geometry.bounds_of_objects();
        let objects =
            geometry.objects.par_iter().zip(&bounds).zip(Viewpoint::in_each_object(viewpoint, geometry));
        let blases = objects.map(|((object, &own), viewpoint)| {
            let space = choose_space(geometry, (object, own), &bounds, viewpoint, 0.0);
            Blas::new::<S>(
                geometry,
                object,
                &SoupSources::new(geometry, object, space, &[], textures),
                cache,
                rays,
            )
        });
        let blases: Vec<Blas> = blases.collect();

        let space = choose_space(geometry, (&geometry.root, Bounds::EMPTY), &bounds, viewpoint, reach);
        let sources = SoupSources::new(geometry, &geometry.root, space, quads, textures);
        let root = Blas::new::<S>(geometry, &geometry.root, &sources, cache, rays);
        let placed = TlasSource::new(geometry, &space, &blases);
        let instances = (!placed.is_empty()).then(|| Soup::of_instances::<S>(&placed));

        let meshes = SoupSources::in_order(geometry, &geometry.root)
            .filter(|(item, _)| matches!(item.kind, ItemKind::Faces(_)) && item.range.len() > 1)
            .map(|(item, order)| order..order + item.range.len() as u32);
        let quad_meshes = (sources.first_quad..).step_by(2).take(quads.len()).map(|order| order..order + 2);
        Accel {
            scope: Scope::of(
                root.shapes.iter().map(|shapes| &shapes.soup).chain(&instances).map(|soup| &soup.tree),
            ),
            meshes: meshes.chain(quad_meshes).collect(),
            plain: [ShapeKind::Triangle, ShapeKind::Sphere].map(|kind| {
                root.shapes
                    .iter()
                    .find(|shapes| shapes.kind == kind && shapes.soup.attributes.is_none())
                    .cloned()
            }),
            first_quad: sources.first_quad,
            kernels: Box::new(Kernels::<S>::ALL),
            backend,
            space,
            root,
            instances,
            blases,
        }
    }
}
