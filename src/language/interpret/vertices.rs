//! The language's lists of vertices, and the triangles that are made from them. Each is a mesh that
//! the geometry holds from the start, since a combination looks at its operands as they come.

use crate::input::number::as_index;
use crate::language::command::Command;
use crate::language::lex::Chunk;
use crate::scene::Scene;
use glam::{DVec3, Vec2, Vec3};
use octaray_core::{GeometryBuilder, InvalidScene, Mesh, MeshId, Placement, SharedMesh, require};

type Listed = Result<(), InvalidScene>;

pub struct VertexLists {
    plain: MeshId,
    smooth: MeshId,
    /// Copies of the plain vertices that `texturedTri` uses, with the UVs.
    textured: MeshId,
}

fn check_index(index: f64, count: usize, keyword: &str) -> Listed {
    require!(count > 0, "there is no `{keyword}` before this line");
    require!(
        index < count as f64,
        "there is no {keyword} {index}; expected an index from 0 to {}",
        count - 1
    );
    Ok(())
}

/// Three indices, and the largest of them.
fn face(numbers: &[f64]) -> Result<([u32; 3], f64), InvalidScene> {
    let index = |corner: usize| {
        let problem = || {
            InvalidScene(format!("{} is not an index; expected a whole number from 0 up", numbers[corner]))
        };
        as_index(numbers[corner]).ok_or_else(problem)
    };
    Ok(([index(0)?, index(1)?, index(2)?], DVec3::from_slice(numbers).max_element()))
}

fn add_faces(
    builder: &mut GeometryBuilder,
    list: MeshId,
    faces: &[[u32; 3]],
    placement: Placement,
) -> Listed {
    let mesh = builder.grow_mesh(list, 0.0)?;
    let first = mesh.faces.len();
    mesh.faces.extend_from_slice(faces);
    builder.add_faces(list, first..first + faces.len(), placement)
}

impl VertexLists {
    /// Makes room in `scene` for what the `chunks` plainly hold, since growing touches twice the memory.
    pub fn new(scene: &mut Scene, chunks: &[Chunk]) -> Result<Self, InvalidScene> {
        let builder = &mut scene.builder;
        let [plain, smooth, textured] = [(); 3].map(|()| builder.insert_mesh(&SharedMesh::default()));
        let (mut vertices, mut spheres, mut runs, mut colours) = (0, 0, 0, 0);
        for statement in chunks.iter().flat_map(|chunk| &chunk.statements) {
            match statement.command {
                Some(Command::Vertex) => vertices += statement.count as usize / 3,
                Some(Command::Sphere) => (spheres, runs) = (spheres + statement.count as usize / 4, runs + 1),
                Some(Command::Tri) => runs += 1,
                Some(Command::Diffuse) => colours += 1,
                _ => {}
            }
        }
        builder.reserve_spheres(spheres);
        builder.reserve_items(runs);
        let mesh = builder.grow_mesh(plain, 0.0)?;
        mesh.positions.reserve(vertices);
        mesh.faces.reserve(chunks.iter().map(|chunk| chunk.indices.len() / 3).sum());
        scene.reserve_materials(runs.min(colours) + 1);
        Ok(Self { plain, smooth, textured })
    }

    pub fn finish(self, builder: &mut GeometryBuilder) -> Listed {
        let Mesh { positions, colours, .. } = builder.grow_mesh(self.plain, 0.0)?;
        if !colours.values.is_empty() {
            colours.values.resize(positions.len(), Vec3::ONE);
        }
        Ok(())
    }

    /// `reach` is the largest magnitude among the coordinates.
    pub fn add_vertices(&self, builder: &mut GeometryBuilder, coordinates: &[f64], reach: f64) -> Listed {
        let points = coordinates.as_chunks::<3>().0.iter().map(|&point| DVec3::from(point));
        builder.grow_mesh(self.plain, reach).map(|mesh| mesh.positions.extend(points))
    }

    pub fn add_coloured_vertex(
        &self,
        builder: &mut GeometryBuilder,
        position: DVec3,
        colour: Vec3,
    ) -> Listed {
        let Mesh { positions, colours, .. } = builder.grow_mesh(self.plain, position.abs().max_element())?;
        colours.values.resize(positions.len(), Vec3::ONE);
        colours.values.push(colour);
        positions.push(position);
        Ok(())
    }

    pub fn add_smooth_vertex(&self, builder: &mut GeometryBuilder, position: DVec3, normal: DVec3) -> Listed {
        let mesh = builder.grow_mesh(self.smooth, position.abs().max_element())?;
        mesh.positions.push(position);
        mesh.normals.values.push(normal.normalize_or_zero().as_vec3());
        Ok(())
    }

    pub fn add_uv(&self, builder: &mut GeometryBuilder, uv: Vec2) -> Listed {
        builder.grow_mesh(self.textured, 0.0).map(|mesh| mesh.uvs.values.push(uv))
    }

    /// Adds a run of `tri` lines. `last` is their largest index.
    pub fn add_triangles(
        &self,
        builder: &mut GeometryBuilder,
        faces: &[[u32; 3]],
        last: f64,
        placement: Placement,
    ) -> Listed {
        check_index(last, builder.mesh(self.plain)?.positions.len(), "vertex")?;
        add_faces(builder, self.plain, faces, placement)
    }

    /// Adds one triangle of any kind.
    pub fn add_triangle(
        &self,
        builder: &mut GeometryBuilder,
        command: Command,
        numbers: &[f64],
        placement: Placement,
    ) -> Listed {
        match command {
            Command::Tri => {
                let (corners, last) = face(numbers)?;
                self.add_triangles(builder, &[corners], last, placement)?;
            }
            Command::TriNormal => {
                let (corners, last) = face(numbers)?;
                check_index(last, builder.mesh(self.smooth)?.positions.len(), "vertexnormal")?;
                add_faces(builder, self.smooth, &[corners], placement)?;
            }
            _ => {
                let (vertices, last_vertex) = face(&[numbers[0], numbers[2], numbers[4]])?;
                let (uvs, last_uv) = face(&[numbers[1], numbers[3], numbers[5]])?;
                let positions = &builder.mesh(self.plain)?.positions;
                check_index(last_vertex, positions.len(), "vertex")?;
                let corners = vertices.map(|index| positions[index as usize]);
                let reach = corners.iter().fold(0.0, |reach, corner| corner.abs().max_element().max(reach));
                let mesh = builder.grow_mesh(self.textured, reach)?;
                check_index(last_uv, mesh.uvs.values.len(), "textureCoord")?;
                let first = mesh.positions.len() as u32;
                mesh.positions.extend(corners);
                mesh.uvs.faces.push(uvs);
                add_faces(builder, self.textured, &[[first, first + 1, first + 2]], placement)?;
            }
        }
        builder.end_operand_if_closed();
        Ok(())
    }
}
