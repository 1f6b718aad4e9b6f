//! Finished geometry: objects made of runs of primitives, in the order of their declaration.

use super::csg::{CsgNode, CsgRole};
use super::mesh::Mesh;
use super::solid::Solid;
use crate::math::Bounds;
use glam::{DAffine3, DMat3, DVec3};
use std::ops::Range;
use std::sync::Arc;

/// One of the core language's shapes, in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    /// Three corners.
    Triangle([DVec3; 3]),
    /// The unit sphere under this transform.
    Ellipsoid(DAffine3),
}

impl Primitive {
    /// A box around it.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Triangle(corners) => Bounds::of(*corners),
            Self::Ellipsoid(transform) => Solid::Sphere.bounds(transform),
        }
    }
}

/// A stored transform, and the number of a material, which means nothing to the geometry.
/// Another builder either refuses it, or takes it for a fixed transform of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    pub(crate) transform: u32,
    #[doc(hidden)]
    pub material: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// Faces of the mesh with this index.
    Faces(u32),
    Spheres,
    Solid(Solid),
    /// With `repaint`, the placement's material replaces the object's own.
    Instance {
        object: u32,
        repaint: bool,
    },
}

/// Consecutive primitives of one form and placement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub kind: ItemKind,
    pub range: Range<u32>,
    pub placement: Placement,
    /// In a combination, the CSG node that these belong to.
    pub node: u32,
}

/// Shapes that are placed together: the scene itself, a named object, or a combination.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub items: Vec<Item>,
    /// The CSG tree. Empty unless this is a combination.
    pub csg: Vec<CsgNode>,
    /// Its primitives, counting those of every instance in it.
    pub primitives: u64,
    /// The instances that one of it becomes when nested ones are spelled out.
    pub instances: u64,
    /// How deeply objects are nested in it.
    pub depth: usize,
    /// No coordinate of any shape in it is larger than this.
    pub reach: f64,
}

impl Object {
    /// Each primitive, as its item and its number there.
    pub fn each_primitive(&self) -> impl Iterator<Item = (&Item, u32)> {
        self.items.iter().flat_map(|item| item.range.clone().map(move |index| (item, index)))
    }

    /// A few hundred of them, evenly spread.
    pub fn sample(&self) -> impl Iterator<Item = (&Item, u32)> {
        let step = self.items.iter().map(|item| item.range.len()).sum::<usize>().div_ceil(256).max(1);
        let mut skip = 0;
        self.items.iter().flat_map(move |item| {
            let chosen = item.range.clone().skip(skip).step_by(step);
            skip = skip + chosen.len() * step - item.range.len();
            chosen.map(move |index| (item, index))
        })
    }

    /// Whether this is a combination that only intersects convex solids, as a lens or a gem does.
    pub fn is_convex(&self) -> bool {
        let is_convex = |node: &CsgNode| {
            node.operation.is_none()
                || (node.children_that(CsgRole::Adds), node.children_that(CsgRole::Removes)) == (1, 0)
        };
        !self.has_faces() && self.csg.iter().all(is_convex)
    }

    pub fn has_faces(&self) -> bool {
        self.items.iter().any(|item| matches!(item.kind, ItemKind::Faces(_)))
    }
}

/// Shapes that a [`GeometryBuilder`](crate::GeometryBuilder) has gathered.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    /// The shapes that are shown, as opposed to set aside.
    #[doc(hidden)]
    pub root: Object,
    #[doc(hidden)]
    pub objects: Vec<Object>,
    #[doc(hidden)]
    pub meshes: Vec<Arc<Mesh>>,
    /// Centres and radii.
    pub(crate) spheres: Vec<[f64; 4]>,
    pub(crate) transforms: Vec<DAffine3>,
}

impl Geometry {
    /// The number of triangles and other shapes, counting those of every instance.
    pub fn primitive_count(&self) -> u64 {
        self.root.primitives
    }

    /// The primitives in the order that they were added, for another tracer to build on. `None` if
    /// there are more than triangles, spheres and ellipsoids.
    pub fn primitives(&self) -> Option<Vec<Primitive>> {
        self.root.each_primitive().map(|(item, index)| self.primitive(item, index)).collect()
    }

    pub(crate) fn transform_of(&self, placement: Placement) -> &DAffine3 {
        &self.transforms[placement.transform as usize]
    }

    pub(crate) fn primitive(&self, item: &Item, index: u32) -> Option<Primitive> {
        let transform = self.transform_of(item.placement);
        match item.kind {
            ItemKind::Faces(mesh) => {
                let corners = self.meshes[mesh as usize].corners(index as usize);
                Some(Primitive::Triangle(corners.map(|corner| transform.transform_point3(corner))))
            }
            ItemKind::Spheres => {
                let [x, y, z, radius] = self.spheres[index as usize];
                let local =
                    DAffine3::from_mat3_translation(DMat3::IDENTITY * radius.abs(), DVec3::new(x, y, z));
                Some(Primitive::Ellipsoid(*transform * local))
            }
            ItemKind::Solid(Solid::Sphere) => Some(Primitive::Ellipsoid(*transform)),
            ItemKind::Solid(_) | ItemKind::Instance { .. } => None,
        }
    }
}

/// Whether a matrix squashes space to a plane or less.
pub fn flattens(matrix: &DMat3) -> bool {
    let lengths = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length);
    let longest = DVec3::from(lengths).max_element();
    longest == 0.0 || (*matrix / longest).determinant().abs() < 1e-15
}
