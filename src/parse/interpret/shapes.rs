//! Vertex lists, triangles and spheres.

use super::warnings::Concern;
use super::{Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::lex::Chunk;
use crate::parse::number::as_index;
use crate::scene::{Geometry, InvalidScene, Mesh, Placement, require};
use glam::DVec3;
use std::sync::Arc;

/// A list of vertices that is still growing, with the triangles made from it.
struct List {
    mesh: Mesh,
    /// The mesh's place in the geometry.
    index: u32,
    /// The largest magnitude of any coordinate.
    reach: f64,
    /// The command that adds vertices.
    keyword: &'static str,
}

pub struct Lists {
    plain: List,
    smooth: List,
}

impl Lists {
    pub fn new(geometry: &mut Geometry, chunks: &[Chunk]) -> Self {
        let mut list = |keyword| List {
            mesh: Mesh::default(),
            index: geometry.add_mesh(Arc::default()),
            reach: 0.0,
            keyword,
        };
        let mut lists = Self { plain: list("vertex"), smooth: list("vertexnormal") };
        let (mut vertices, mut spheres) = (0, 0);
        for statement in chunks.iter().flat_map(|chunk| &chunk.statements) {
            match statement.command {
                Some(Command::Vertex) => vertices += statement.count as usize / 3,
                Some(Command::Sphere) => spheres += statement.count as usize / 4,
                _ => {}
            }
        }
        geometry.spheres.reserve(spheres);
        lists.plain.mesh.positions.reserve(vertices);
        lists.plain.mesh.faces.reserve(chunks.iter().map(|chunk| chunk.indices.len() / 3).sum());
        lists
    }

    pub fn finish(self, geometry: &mut Geometry) {
        for list in [self.plain, self.smooth] {
            geometry.meshes[list.index as usize] = Arc::new(list.mesh);
        }
    }
}

impl List {
    /// `last` is the largest index in `faces`.
    fn add_faces(
        &mut self,
        faces: &[[u32; 3]],
        last: f64,
        geometry: &mut Geometry,
        placement: Placement,
    ) -> Outcome {
        let (count, keyword) = (self.mesh.positions.len(), self.keyword);
        require!(count > 0, "there is no `{keyword}` before this line");
        require!(
            last < count as f64,
            "there is no {keyword} {last}; expected an index from 0 to {}",
            count - 1
        );
        let first = self.mesh.faces.len();
        geometry.add_faces(self.index, first..first + faces.len(), self.reach, placement)?;
        self.mesh.faces.extend_from_slice(faces);
        Ok(())
    }
}

/// Three indices, and the largest of them.
fn face(numbers: &[f64]) -> Outcome<([u32; 3], f64)> {
    let index = |corner: usize| {
        let problem = || format!("{} is not an index; expected a whole number from 0 up", numbers[corner]);
        as_index(numbers[corner]).ok_or_else(|| InvalidScene(problem()))
    };
    Ok(([index(0)?, index(1)?, index(2)?], DVec3::from_slice(numbers).max_element()))
}

impl Interpreter<'_> {
    pub(super) fn add_vertices(&mut self, coordinates: &[f64], reach: f64) -> Outcome {
        let list = &mut self.lists.plain;
        list.reach = list.reach.max(reach);
        list.mesh.positions.extend(coordinates.as_chunks::<3>().0.iter().map(|&point| DVec3::from(point)));
        Ok(())
    }

    pub(super) fn add_triangles(&mut self, faces: &[[u32; 3]], last: f64) -> Outcome {
        let placement = self.placement()?;
        self.lists.plain.add_faces(faces, last, &mut self.scene.geometry, placement)
    }

    pub(super) fn add_triangle(&mut self, numbers: &[f64]) -> Outcome {
        let (face, last) = face(numbers)?;
        self.add_triangles(&[face], last)
    }

    pub(super) fn add_smooth_vertex(&mut self, position: DVec3, normal: DVec3) {
        let list = &mut self.lists.smooth;
        list.reach = list.reach.max(position.abs().max_element());
        list.mesh.positions.push(position);
        list.mesh.normals.values.push(normal.normalize_or_zero().as_vec3());
    }

    pub(super) fn add_smooth_triangle(&mut self, numbers: &[f64]) -> Outcome {
        let ((face, last), placement) = (face(numbers)?, self.placement()?);
        self.lists.smooth.add_faces(&[face], last, &mut self.scene.geometry, placement)
    }

    pub(super) fn add_spheres(&mut self, numbers: &[f64]) -> Outcome {
        if Geometry::flattens(&self.transform.matrix3) {
            self.warn(Concern::FlatShape, || "a zero scale flattens this sphere, so it is skipped".into());
            return Ok(());
        }
        let placement = self.placement()?;
        self.scene.geometry.add_spheres(numbers.as_chunks().0, placement)
    }
}
