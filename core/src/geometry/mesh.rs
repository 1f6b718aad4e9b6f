//! Indexed triangles.

use super::error::InvalidScene;
use super::limits;
use crate::require;
use bytemuck::cast_slice;
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// Triangles that share vertices. Counter-clockwise is the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Three indices into `positions` for each triangle.
    pub faces: Vec<[u32; 3]>,
    /// Normals for smooth shading. A zero one stands for the face's own.
    pub normals: Attribute<Vec3>,
    /// Texture coordinates.
    pub uvs: Attribute<Vec2>,
    /// Another set of them, for textures that ask for it. With none, the first set serves.
    pub second_uvs: Attribute<Vec2>,
    /// Colours, which multiply the material's `diffuse` and `ambient`.
    pub colours: Attribute<Vec3>,
    /// Numbers that multiply the material's opacity.
    pub opacities: Attribute<f32>,
    /// For normal maps, the direction in which u grows. The normal crossed with that, times `w`, is v's.
    pub tangents: Attribute<Vec4>,
}

/// A value at each corner of a mesh's faces. With no values, the mesh does not have it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute<T> {
    /// The values.
    pub values: Vec<T>,
    /// Indices into `values` for each face. If empty, the mesh's own faces serve.
    pub faces: Vec<[u32; 3]>,
}

/// A mesh that has been checked once, so that any number of scenes can take it at no cost.
#[derive(Clone, Debug, Default)]
pub struct SharedMesh {
    pub(super) mesh: Arc<Mesh>,
    /// No coordinate is larger than this.
    pub(super) reach: f64,
}

impl SharedMesh {
    /// Checks that a mesh's numbers can be traced and its faces' vertices exist.
    pub fn new(mesh: impl Into<Arc<Mesh>>) -> Result<Self, InvalidScene> {
        let mesh = mesh.into();
        Ok(Self { reach: mesh.validate()?, mesh })
    }
}

impl std::ops::Deref for SharedMesh {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        &self.mesh
    }
}

impl<T: Copy> Attribute<T> {
    /// One value for each of the mesh's vertices.
    pub fn per_vertex(values: Vec<T>) -> Self {
        Self { values, faces: Vec::new() }
    }

    #[doc(hidden)]
    pub fn at(&self, mesh: &Mesh, face: usize) -> Option<[T; 3]> {
        let [a, b, c] = *self.faces.get(face).unwrap_or(&mesh.faces[face]);
        let value = |index: u32| self.values.get(index as usize).copied();
        Some([value(a)?, value(b)?, value(c)?])
    }
}

impl Mesh {
    #[doc(hidden)]
    #[inline]
    pub fn corners(&self, face: usize) -> [DVec3; 3] {
        self.faces[face].map(|index| self.positions[index as usize])
    }

    pub(crate) fn digest(&self) -> u128 {
        let Self { positions, faces, normals, uvs, second_uvs, colours, opacities, tangents } = self;
        let parts: [&[u8]; 14] = [
            cast_slice(positions),
            cast_slice(faces),
            cast_slice(&normals.values),
            cast_slice(&normals.faces),
            cast_slice(&uvs.values),
            cast_slice(&uvs.faces),
            cast_slice(&second_uvs.values),
            cast_slice(&second_uvs.faces),
            cast_slice(&colours.values),
            cast_slice(&colours.faces),
            cast_slice(&opacities.values),
            cast_slice(&opacities.faces),
            cast_slice(&tangents.values),
            cast_slice(&tangents.faces),
        ];
        XxHash3_128::oneshot(cast_slice(&parts.map(XxHash3_128::oneshot)))
    }

    /// Returns the largest magnitude of any coordinate.
    fn validate(&self) -> Result<f64, InvalidScene> {
        limits::check_magnitudes(self.positions.iter().flat_map(DVec3::to_array))?;
        if let Some(&last) = self.faces.as_flattened().iter().max() {
            let count = self.positions.len();
            require!((last as usize) < count, "a face uses vertex {last}, but there are only {count}");
        }
        require!(
            self.colours.values.iter().all(|colour| colour.is_finite())
                && self.uvs.values.iter().chain(&self.second_uvs.values).all(|pair| pair.is_finite()),
            "colours and texture coordinates must be finite"
        );
        let reach = self.positions.iter().fold(DVec3::ZERO, |reach, point| reach.max(point.abs()));
        Ok(reach.max_element())
    }
}
