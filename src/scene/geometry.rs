//! A scene's shapes, in the order of their declaration.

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
            Self::Ellipsoid(transform) => Bounds::around(DVec3::ZERO, DVec3::ONE).transformed(transform),
        }
    }
}

/// Indices into the geometry's transforms and the scene's materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub transform: u32,
    pub material: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Faces of the mesh with this index.
    Faces(u32),
    Spheres,
}

/// Consecutive primitives of one form and placement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub form: Form,
    pub range: Range<u32>,
    pub placement: Placement,
}

#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub items: Vec<Item>,
    pub meshes: Vec<Arc<Mesh>>,
    /// Centres and radii.
    pub spheres: Vec<[f64; 4]>,
    pub transforms: Vec<DAffine3>,
    pub primitive_count: usize,
    /// No coordinate of any shape is larger than this.
    pub reach: f64,
}

impl Geometry {
    pub fn add_transform(&mut self, transform: DAffine3) -> Result<u32, InvalidScene> {
        if self.transforms.last() != Some(&transform) {
            limits::check_magnitudes(transform.to_cols_array())?;
            self.transforms.push(transform);
        }
        Ok(self.transforms.len() as u32 - 1)
    }

    pub fn add_mesh(&mut self, mesh: Arc<Mesh>) -> u32 {
        self.meshes.push(mesh);
        self.meshes.len() as u32 - 1
    }

    /// `reach` bounds the coordinates of the faces' vertices.
    pub fn add_faces(
        &mut self,
        mesh: u32,
        faces: Range<usize>,
        reach: f64,
        placement: Placement,
    ) -> Result<(), InvalidScene> {
        self.add(Form::Faces(mesh), faces, reach, placement)
    }

    pub fn add_spheres(&mut self, spheres: &[[f64; 4]], placement: Placement) -> Result<(), InvalidScene> {
        limits::check_magnitudes(spheres.as_flattened().iter().copied())?;
        let largest = spheres.as_flattened().iter().fold(0.0, |largest, value| value.abs().max(largest));
        let first = self.spheres.len();
        self.add(Form::Spheres, first..first + spheres.len(), 2.0 * largest, placement)?;
        self.spheres.extend_from_slice(spheres);
        Ok(())
    }

    fn add(
        &mut self,
        form: Form,
        range: Range<usize>,
        reach: f64,
        placement: Placement,
    ) -> Result<(), InvalidScene> {
        let transform = &self.transforms[placement.transform as usize];
        let reach = Bounds::around(DVec3::ZERO, DVec3::splat(reach)).transformed(transform).reach();
        limits::check_magnitudes([reach])?;
        require!(
            self.primitive_count + range.len() <= limits::PRIMITIVES,
            "a scene may have at most {} primitives",
            limits::PRIMITIVES
        );
        self.reach = self.reach.max(reach);
        self.primitive_count += range.len();
        let range = range.start as u32..range.end as u32;
        match self.items.last_mut() {
            Some(last) if (last.form, last.placement, last.range.end) == (form, placement, range.start) => {
                last.range.end = range.end;
            }
            _ if range.is_empty() => {}
            _ => self.items.push(Item { form, range, placement }),
        }
        Ok(())
    }

    pub fn primitive(&self, item: &Item, index: u32) -> Option<Primitive> {
        let transform = &self.transforms[item.placement.transform as usize];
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
        }
    }

    /// The box around one primitive of an item.
    pub fn primitive_bounds(&self, item: &Item, index: u32) -> Bounds {
        self.primitive(item, index).map_or(Bounds::EMPTY, |primitive| primitive.bounds())
    }

    /// Whether a matrix squashes space to a plane or less.
    pub fn flattens(matrix: &DMat3) -> bool {
        let lengths = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(DVec3::length);
        let longest = DVec3::from(lengths).max_element();
        longest == 0.0 || (*matrix / longest).determinant().abs() < 1e-15
    }
}
