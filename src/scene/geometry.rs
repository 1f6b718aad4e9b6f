//! A scene's shapes, in the order of their declaration.

use super::combination::Combination;
use super::shell::Outlines;
use super::solid::{Solid, Term};
use super::{InvalidScene, Mesh, limits, require};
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

/// Indices into the geometry's transforms and the scene's materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    pub transform: u32,
    pub material: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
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
    pub form: Form,
    pub range: Range<u32>,
    pub placement: Placement,
    /// In a combination, the operand that these belong to.
    pub term: u32,
}

/// Shapes that are placed together: the scene itself, a named object, or a combination.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub items: Vec<Item>,
    /// Empty unless this is a combination.
    pub terms: Vec<Term>,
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
        !self.has_faces()
            && self
                .terms
                .iter()
                .all(|term| term.operation.is_none() || term.intersects() || term.children == 1)
    }

    pub fn has_faces(&self) -> bool {
        self.items.iter().any(|item| matches!(item.form, Form::Faces(_)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Geometry {
    /// The object that shapes are being added to. In a finished scene, the scene itself.
    pub root: Object,
    pub objects: Vec<Object>,
    pub meshes: Vec<Arc<Mesh>>,
    /// Centres and radii.
    pub spheres: Vec<[f64; 4]>,
    pub transforms: Vec<DAffine3>,
    /// Primitives that take up memory, in all the objects.
    pub stored: usize,
    /// Parts that instances have copied into combinations, in all the objects.
    pub(super) copied: usize,
    /// How far the combination that `root` is, if it is one, has got.
    pub(super) combination: Option<Combination>,
    pub(super) outlines: Outlines,
    /// The objects that were being added to when `root` was begun.
    outer: Vec<(Object, Option<Combination>)>,
}

type Added = Result<(), InvalidScene>;

impl Geometry {
    pub fn add_transform(&mut self, transform: DAffine3) -> Result<u32, InvalidScene> {
        if self.transforms.last() != Some(&transform) {
            limits::check_magnitudes(transform.to_cols_array())?;
            self.transforms.push(transform);
        }
        Ok(self.transforms.len() as u32 - 1)
    }

    pub fn add_mesh(&mut self, mesh: Arc<Mesh>) -> u32 {
        if !self.meshes.last().is_some_and(|last| Arc::ptr_eq(last, &mesh)) {
            self.meshes.push(mesh);
        }
        self.meshes.len() as u32 - 1
    }

    /// `reach` bounds the coordinates of the faces' vertices.
    pub fn add_faces(&mut self, mesh: u32, faces: Range<usize>, reach: f64, placement: Placement) -> Added {
        self.add(Form::Faces(mesh), faces.start as u32..faces.end as u32, reach, placement)
    }

    pub fn add_spheres(&mut self, spheres: &[[f64; 4]], placement: Placement) -> Added {
        limits::check_magnitudes(spheres.as_flattened().iter().copied())?;
        let largest = spheres.as_flattened().iter().fold(0.0, |largest, value| value.abs().max(largest));
        let first = self.spheres.len() as u32;
        self.add(Form::Spheres, first..first + spheres.len() as u32, 2.0 * largest, placement)?;
        self.spheres.extend_from_slice(spheres);
        Ok(())
    }

    /// Adds a solid or an instance. One that its transform flattens is left out.
    pub fn add_single(&mut self, form: Form, placement: Placement) -> Added {
        let reach =
            if let Form::Instance { object, .. } = form { self.objects[object as usize].reach } else { 1.0 };
        if Self::flattens(&self.transform_of(placement).matrix3) {
            Ok(())
        } else {
            self.add(form, 0..1, reach, placement)
        }
    }

    fn add(&mut self, form: Form, range: Range<u32>, reach: f64, placement: Placement) -> Added {
        let reach = Bounds::around(DVec3::ZERO, DVec3::splat(reach))
            .transformed(self.transform_of(placement))
            .reach();
        limits::check_magnitudes([reach])?;
        self.root.reach = self.root.reach.max(reach);
        let item = Item { form, range, placement, term: 0 };
        if self.combination.is_some() { self.add_operands(item) } else { self.push(item) }
    }

    pub(super) fn push(&mut self, item: Item) -> Added {
        let (root, count) = (&mut self.root, item.range.len());
        require!(
            self.stored + count <= limits::PRIMITIVES,
            "a scene may store at most {} primitives",
            limits::PRIMITIVES
        );
        if let Form::Instance { object, .. } = item.form {
            let object = &self.objects[object as usize];
            let instances = root.instances + object.instances + 1;
            require!(
                instances <= limits::INSTANCES,
                "this makes more than {} instances, counting nested ones",
                limits::INSTANCES
            );
            require!(
                object.depth < limits::NESTING,
                "objects may be nested at most {} deep",
                limits::NESTING
            );
            (root.instances, root.depth) = (instances, root.depth.max(object.depth + 1));
            root.primitives += object.primitives;
        } else {
            root.primitives += count as u64;
        }
        self.stored += count;
        match root.items.last_mut() {
            Some(last)
                if (last.form, last.placement, last.term, last.range.end)
                    == (item.form, item.placement, item.term, item.range.start) =>
            {
                last.range.end = item.range.end;
            }
            _ => root.items.extend((count > 0).then_some(item)),
        }
        Ok(())
    }

    /// Sends later shapes to a new object, until [`Geometry::end_object`].
    pub fn begin_object(&mut self) -> Added {
        require!(
            self.outer.len() < limits::NESTING,
            "objects may be nested at most {} deep",
            limits::NESTING
        );
        self.outer.push((std::mem::take(&mut self.root), self.combination.take()));
        Ok(())
    }

    /// Returns the finished object's index.
    pub fn end_object(&mut self) -> u32 {
        let (outer, combination) = self.outer.pop().unwrap_or_default();
        self.combination = combination;
        self.objects.push(std::mem::replace(&mut self.root, outer));
        self.objects.len() as u32 - 1
    }

    pub fn transform_of(&self, placement: Placement) -> &DAffine3 {
        &self.transforms[placement.transform as usize]
    }

    pub fn primitive(&self, item: &Item, index: u32) -> Option<Primitive> {
        let transform = self.transform_of(item.placement);
        match item.form {
            Form::Faces(mesh) => {
                let corners = self.meshes[mesh as usize].corners(index as usize);
                Some(Primitive::Triangle(corners.map(|corner| transform.transform_point3(corner))))
            }
            Form::Spheres => {
                let [x, y, z, radius] = self.spheres[index as usize];
                let local =
                    DAffine3::from_mat3_translation(DMat3::IDENTITY * radius.abs(), DVec3::new(x, y, z));
                Some(Primitive::Ellipsoid(*transform * local))
            }
            Form::Solid(Solid::Sphere) => Some(Primitive::Ellipsoid(*transform)),
            Form::Solid(_) | Form::Instance { .. } => None,
        }
    }

    /// Whether a matrix squashes space to a plane or less.
    pub fn flattens(matrix: &DMat3) -> bool {
        let lengths = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length);
        let longest = DVec3::from(lengths).max_element();
        longest == 0.0 || (*matrix / longest).determinant().abs() < 1e-15
    }
}
