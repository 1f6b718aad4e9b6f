//! Vertex lists and shapes.

use super::warnings::Concern;
use super::{Interpreter, Outcome};
use crate::parse::command::Command;
use crate::parse::lex::Chunk;
use crate::parse::number::as_index;
use crate::scene::{Form, Geometry, Mesh, Placement, require};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use std::sync::Arc;

/// A list of vertices that is still growing, with the triangles made from it. The geometry holds
/// it from the start, since a combination looks at its operands as they come.
struct List {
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
    /// Copies of the plain vertices that `texturedTri` uses, with the texture coordinates.
    textured: List,
}

impl Lists {
    pub fn new(geometry: &mut Geometry, chunks: &[Chunk]) -> Self {
        let mut list = |keyword| List { index: geometry.add_mesh(Arc::default()), reach: 0.0, keyword };
        let lists = Self { plain: list("vertex"), smooth: list("vertexnormal"), textured: list("vertex") };
        let (mut vertices, mut spheres) = (0, 0);
        for statement in chunks.iter().flat_map(|chunk| &chunk.statements) {
            match statement.command {
                Some(Command::Vertex) => vertices += statement.count as usize / 3,
                Some(Command::Sphere) => spheres += statement.count as usize / 4,
                _ => {}
            }
        }
        geometry.spheres.reserve(spheres);
        lists.plain.mesh(geometry).positions.reserve(vertices);
        lists.plain.mesh(geometry).faces.reserve(chunks.iter().map(|chunk| chunk.indices.len() / 3).sum());
        lists
    }

    pub fn finish(self, geometry: &mut Geometry) {
        let Mesh { positions, colours, .. } = self.plain.mesh(geometry);
        if !colours.values.is_empty() {
            colours.values.resize(positions.len(), Vec3::ONE);
        }
    }
}

impl List {
    fn mesh<'a>(&self, geometry: &'a mut Geometry) -> &'a mut Mesh {
        Arc::make_mut(&mut geometry.meshes[self.index as usize])
    }

    /// `last` is the largest index in `faces`.
    fn add_faces(
        &self,
        faces: &[[u32; 3]],
        last: f64,
        geometry: &mut Geometry,
        placement: Placement,
    ) -> Outcome {
        let mesh = self.mesh(geometry);
        check_index(last, mesh.positions.len(), self.keyword)?;
        let first = mesh.faces.len();
        mesh.faces.extend_from_slice(faces);
        Ok(geometry.add_faces(self.index, first..first + faces.len(), self.reach, placement)?)
    }
}

fn check_index(index: f64, count: usize, keyword: &str) -> Outcome {
    require!(count > 0, "there is no `{keyword}` before this line");
    require!(
        index < count as f64,
        "there is no {keyword} {index}; expected an index from 0 to {}",
        count - 1
    );
    Ok(())
}

/// Three indices, and the largest of them.
fn face(numbers: &[f64]) -> Outcome<([u32; 3], f64)> {
    let index = |corner: usize| {
        let problem = || format!("{} is not an index; expected a whole number from 0 up", numbers[corner]);
        as_index(numbers[corner]).ok_or_else(problem)
    };
    Ok(([index(0)?, index(1)?, index(2)?], DVec3::from_slice(numbers).max_element()))
}

impl Interpreter<'_> {
    pub(super) fn add_vertices(&mut self, coordinates: &[f64], reach: f64) -> Outcome {
        let list = &mut self.lists.plain;
        list.reach = list.reach.max(reach);
        list.mesh(&mut self.parsed.scene.geometry)
            .positions
            .extend(coordinates.as_chunks::<3>().0.iter().map(|&point| DVec3::from(point)));
        Ok(())
    }

    pub(super) fn add_triangles(&mut self, faces: &[[u32; 3]], last: f64) -> Outcome {
        let placement = self.placement()?;
        self.lists.plain.add_faces(faces, last, &mut self.parsed.scene.geometry, placement)
    }

    pub(super) fn add_triangle(&mut self, command: Command, numbers: &[f64]) -> Outcome {
        let placement = self.placement()?;
        let (Lists { plain, smooth, textured }, geometry) =
            (&mut self.lists, &mut self.parsed.scene.geometry);
        let (list, (corners, last)) = match command {
            Command::Tri => (plain, face(numbers)?),
            Command::TriNormal => (smooth, face(numbers)?),
            _ => {
                let (vertices, last_vertex) = face(&[numbers[0], numbers[2], numbers[4]])?;
                let (coordinates, last) = face(&[numbers[1], numbers[3], numbers[5]])?;
                let positions = &plain.mesh(geometry).positions;
                check_index(last_vertex, positions.len(), "vertex")?;
                let (corners, mesh) =
                    (vertices.map(|index| positions[index as usize]), textured.mesh(geometry));
                check_index(last, mesh.coordinates.values.len(), "textureCoord")?;
                let first = mesh.positions.len() as u32;
                mesh.positions.extend(corners);
                mesh.coordinates.faces.push(coordinates);
                textured.reach = plain.reach;
                (textured, ([first, first + 1, first + 2], 0.0))
            }
        };
        list.add_faces(&[corners], last, geometry, placement)?;
        geometry.end_shell_if_closed();
        Ok(())
    }

    pub(super) fn add_coloured_vertex(&mut self, position: DVec3, colour: Vec3) -> Outcome {
        let Mesh { positions, colours, .. } = self.lists.plain.mesh(&mut self.parsed.scene.geometry);
        colours.values.resize(positions.len(), Vec3::ONE);
        colours.values.push(colour);
        self.add_vertices(&position.to_array(), position.abs().max_element())
    }

    pub(super) fn add_coordinates(&mut self, u: f64, v: f64) {
        self.lists
            .textured
            .mesh(&mut self.parsed.scene.geometry)
            .coordinates
            .values
            .push(Vec2::new(u as f32, v as f32));
    }

    pub(super) fn add_smooth_vertex(&mut self, position: DVec3, normal: DVec3) {
        let list = &mut self.lists.smooth;
        list.reach = list.reach.max(position.abs().max_element());
        let mesh = list.mesh(&mut self.parsed.scene.geometry);
        mesh.positions.push(position);
        mesh.normals.values.push(normal.normalize_or_zero().as_vec3());
    }

    pub(super) fn add_spheres(&mut self, numbers: &[f64]) -> Outcome {
        if !self.is_flattened(&self.brush.transform.clone()) {
            let placement = self.placement()?;
            self.parsed.scene.geometry.add_spheres(numbers.as_chunks().0, placement)?;
        }
        Ok(())
    }

    /// Adds a solid or an instance, under `local` and then the transform in force.
    pub(super) fn add_single(&mut self, form: Form, local: DAffine3) -> Outcome {
        let transform = self.brush.transform * local;
        if !self.is_flattened(&transform) {
            let placement = self.parsed.scene.place(transform, &self.brush.material)?;
            self.parsed.scene.geometry.add_single(form, placement)?;
        }
        Ok(())
    }

    fn is_flattened(&mut self, transform: &DAffine3) -> bool {
        let is_flat = Geometry::flattens(&transform.matrix3);
        if is_flat {
            self.warn(Concern::FlatShape, || {
                "a zero size or scale flattens this shape, so it is skipped".into()
            });
        }
        is_flat
    }
}
