//! Indexed triangles.

use super::{InvalidScene, limits, require};
use bytemuck::cast_slice;
use glam::{DVec3, Vec2, Vec3};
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
    pub coordinates: Attribute<Vec2>,
    /// Colours, which multiply the material's `diffuse` and `ambient`.
    pub colours: Attribute<Vec3>,
}

/// A value at each corner of a mesh's faces. With no values, the mesh does not have it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute<T> {
    /// The values.
    pub values: Vec<T>,
    /// Indices into `values` for each face. If empty, the mesh's own faces serve.
    pub faces: Vec<[u32; 3]>,
}

impl<T: Copy> Attribute<T> {
    /// One value for each of the mesh's vertices.
    pub fn per_vertex(values: Vec<T>) -> Self {
        Self { values, faces: Vec::new() }
    }

    pub(crate) fn at(&self, mesh: &Mesh, face: usize) -> Option<[T; 3]> {
        let [a, b, c] = *self.faces.get(face).unwrap_or(&mesh.faces[face]);
        let value = |index: u32| self.values.get(index as usize).copied();
        Some([value(a)?, value(b)?, value(c)?])
    }
}

impl Mesh {
    #[inline]
    pub(crate) fn corners(&self, face: usize) -> [DVec3; 3] {
        self.faces[face].map(|index| self.positions[index as usize])
    }

    pub(crate) fn digest(&self) -> u128 {
        let Self { positions, faces, normals, coordinates, colours } = self;
        let parts: [&[u8]; 8] = [
            cast_slice(positions),
            cast_slice(faces),
            cast_slice(&normals.values),
            cast_slice(&normals.faces),
            cast_slice(&coordinates.values),
            cast_slice(&coordinates.faces),
            cast_slice(&colours.values),
            cast_slice(&colours.faces),
        ];
        XxHash3_128::oneshot(cast_slice(&parts.map(XxHash3_128::oneshot)))
    }

    /// Returns the largest magnitude of any coordinate.
    pub(crate) fn validate(&self) -> Result<f64, InvalidScene> {
        limits::check_magnitudes(self.positions.iter().flat_map(DVec3::to_array))?;
        if let Some(&last) = self.faces.as_flattened().iter().max() {
            let count = self.positions.len();
            require!((last as usize) < count, "a face uses vertex {last}, but there are only {count}");
        }
        require!(
            self.colours.values.iter().all(|colour| colour.is_finite())
                && self.coordinates.values.iter().all(|pair| pair.is_finite()),
            "colours and texture coordinates must be finite"
        );
        let reach = self.positions.iter().fold(DVec3::ZERO, |reach, point| reach.max(point.abs()));
        Ok(reach.max_element())
    }
}
