//! Gathers meshes' attributes into whole vertices, so that a hit reads each corner from one place.

use crate::geometry::{Attribute, Mesh};
use crate::math::cofactors;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, Vec2, Vec3};
use rayon::prelude::*;
use std::ops::Range;

const VERTICES_PER_TASK: usize = 1 << 13;
const FACES_PER_TASK: usize = 1 << 14;

/// Some faces of a mesh, and their transform into rendering space.
pub struct AttributeSource<'a> {
    pub mesh: &'a Mesh,
    pub faces: Range<usize>,
    pub transform: DAffine3,
    pub is_textured: bool,
}

/// One row of a gather.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

/// What fewer vertices have.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct VertexExtras {
    /// Its length is 1 where the normal crossed with it is the way that v grows, and otherwise 2.
    pub tangent: Vec3,
    pub colour: Vec3,
    pub second_uv: Vec2,
}

/// Face 0 is for triangles with no attributes at all. `extras` and `opacities` are empty if no mesh has any.
pub struct Vertices {
    pub faces: Vec<[u32; 3]>,
    pub vertices: Vec<Vertex>,
    pub extras: Vec<VertexExtras>,
    pub opacities: Vec<f32>,
}

/// Where a vertex is in each of its mesh's lists. A place past a list's end stands for the default.
#[derive(Clone, Copy)]
struct Places {
    position: u32,
    normal: u32,
    uv: u32,
    second_uv: u32,
    colour: u32,
    opacity: u32,
    tangent: u32,
}

/// The places from this one up are the corners of the unit square, for a face with no UVs of its own.
const SQUARE: u32 = u32::MAX - 3;

impl Vertices {
    /// The sources' faces are numbered in turn, from 1.
    pub fn new(sources: &[AttributeSource]) -> Self {
        let has = |test: fn(&AttributeSource) -> bool| usize::from(sources.iter().any(test));
        let mut all = Self {
            faces: Vec::with_capacity(3 + sources.iter().map(|source| source.faces.len()).sum::<usize>()),
            vertices: vec![Vertex::default()],
            extras: vec![
                VertexExtras { colour: Vec3::ONE, ..Default::default() };
                has(|source| source.has_extras())
            ],
            opacities: vec![1.0; has(|source| !source.mesh.opacities.values.is_empty())],
        };
        all.faces.push([0; 3]);
        sources.iter().for_each(|source| all.add(source));
        // So that a whole row can be read from the last.
        all.faces.extend([[0; 3]; 2]);
        all
    }

    fn add(&mut self, source: &AttributeSource) {
        if let Some(window) = source.shared_window() {
            let shift = (self.vertices.len() as u32).wrapping_sub(window.start);
            let faces = &source.mesh.faces[source.faces.clone()];
            self.faces.extend(faces.iter().map(|face| face.map(|index| index.wrapping_add(shift))));
            return self
                .add_vertices(source, window.len(), |number| Places::all(window.start + number as u32));
        }
        let Range { start, end } = source.faces;
        let weld = |first: usize| source.weld(first..end.min(first + FACES_PER_TASK));
        let pieces: Vec<_> = (start..end).into_par_iter().step_by(FACES_PER_TASK).map(weld).collect();
        for (faces, places) in pieces {
            let first = self.vertices.len() as u32;
            self.faces.extend(faces.iter().map(|face| face.map(|index| index + first)));
            self.add_vertices(source, places.len(), |number| places[number]);
        }
    }

    fn add_vertices(
        &mut self,
        source: &AttributeSource,
        count: usize,
        places: impl Fn(usize) -> Places + Sync,
    ) {
        let (&AttributeSource { mesh, transform, .. }, matrix) = (source, source.transform.matrix3);
        let all = || (0..count).into_par_iter().with_min_len(VERTICES_PER_TASK).map(&places);
        let sign = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let for_normals = cofactors(&matrix) * sign;
        let uv = |place: u32| {
            let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y][place.saturating_sub(SQUARE) as usize];
            value(&mesh.uvs, place).unwrap_or(square)
        };
        self.vertices.par_extend(all().map(|places| Vertex {
            position: transform.transform_point3(mesh.positions[places.position as usize]).as_vec3(),
            normal:
                value(&mesh.normals, places.normal).map_or(Vec3::ZERO, |normal| {
                    (for_normals * normal.as_dvec3()).normalize_or_zero().as_vec3()
                }),
            uv: uv(places.uv),
        }));
        if !self.extras.is_empty() {
            self.extras.par_extend(all().map(|places| VertexExtras {
                tangent: value(&mesh.tangents, places.tangent).map_or(Vec3::ZERO, |tangent| {
                    let length = if f64::from(tangent.w) * sign < 0.0 { 2.0 } else { 1.0 };
                    (matrix * tangent.truncate().as_dvec3()).normalize_or_zero().as_vec3() * length
                }),
                colour: value(&mesh.colours, places.colour).unwrap_or(Vec3::ONE),
                second_uv: value(&mesh.second_uvs, places.second_uv).unwrap_or_else(|| uv(places.uv)),
            }));
        }
        if !self.opacities.is_empty() {
            self.opacities
                .par_extend(all().map(|places| value(&mesh.opacities, places.opacity).unwrap_or(1.0)));
        }
    }
}

fn value<T: Copy>(attribute: &Attribute<T>, place: u32) -> Option<T> {
    attribute.values.get(place as usize).copied()
}

impl Places {
    fn all(place: u32) -> Self {
        let [position, normal, uv, second_uv, colour, opacity, tangent] = [place; _];
        Self { position, normal, uv, second_uv, colour, opacity, tangent }
    }

    /// Tangents that were worked out come one to a corner, though most agree.
    fn is_like(&self, other: &Self, mesh: &Mesh) -> bool {
        let key = |of: &Self| [of.position, of.normal, of.uv, of.second_uv, of.colour, of.opacity];
        key(self) == key(other) && value(&mesh.tangents, self.tangent) == value(&mesh.tangents, other.tangent)
    }
}

impl AttributeSource<'_> {
    fn has_extras(&self) -> bool {
        let Mesh { colours, tangents, second_uvs, .. } = self.mesh;
        !colours.values.is_empty() || self.is_textured && tangents.values.len() + second_uvs.values.len() > 0
    }

    /// For each attribute in the order of [`Places`], how many values it has and its own faces.
    fn lists(&self) -> [(usize, &[[u32; 3]]); 6] {
        fn list<T>(attribute: &Attribute<T>, is_used: bool) -> (usize, &[[u32; 3]]) {
            (if is_used { attribute.values.len() } else { 0 }, &attribute.faces)
        }
        let Self { mesh, is_textured, .. } = *self;
        [
            list(&mesh.normals, true),
            list(&mesh.uvs, is_textured),
            list(&mesh.second_uvs, is_textured),
            list(&mesh.colours, true),
            list(&mesh.opacities, true),
            list(&mesh.tangents, is_textured),
        ]
    }

    /// The vertices that its faces use, if every attribute is numbered as they are and few others lie among them.
    fn shared_window(&self) -> Option<Range<u32>> {
        let faces = &self.mesh.faces[self.faces.clone()];
        let (low, end) = faces
            .as_flattened()
            .iter()
            .fold((u32::MAX, 0), |(low, end), &index| (low.min(index), end.max(index + 1)));
        let is_shared = |(count, own): (usize, &[[u32; 3]])| {
            count == 0
                || count >= end as usize && (own.is_empty() || own.get(self.faces.clone()) == Some(faces))
        };
        let needs_square = self.is_textured && self.mesh.uvs.values.is_empty();
        Some(low.min(end)..end).filter(|window| {
            window.len() <= 3 * faces.len() && !needs_square && self.lists().into_iter().all(is_shared)
        })
    }

    /// Makes vertices of some faces' corners. A corner shares the last one made at its position, if they are alike.
    fn weld(&self, faces: Range<usize>) -> (Vec<[u32; 3]>, Vec<Places>) {
        let (lists, slots) = (self.lists(), (2 * faces.len()).next_power_of_two());
        let (mut last, mut made) = (vec![u32::MAX; slots], Vec::<Places>::with_capacity(faces.len()));
        let faces = faces.map(|face| {
            let positions = self.mesh.faces[face];
            let [normals, uvs, second_uvs, colours, opacities, tangents] = lists.map(|(count, own)| {
                Some(*own.get(face).unwrap_or(&positions))
                    .filter(|places| places.iter().all(|&place| (place as usize) < count))
            });
            // Two triangles `a b c` and `a c d` show the whole square.
            let square = if face % 2 == 1 { [0, 2, 3] } else { [0, 1, 2] }.map(|corner| SQUARE + corner);
            let uvs = uvs.or(self.is_textured.then_some(square));
            std::array::from_fn(|corner| {
                let [normal, uv, second_uv, colour, opacity, tangent] =
                    [normals, uvs, second_uvs, colours, opacities, tangents]
                        .map(|places| places.map_or(u32::MAX, |places| places[corner]));
                let places =
                    Places { position: positions[corner], normal, uv, second_uv, colour, opacity, tangent };
                let slot = &mut last[places.position as usize & (slots - 1)];
                if !made.get(*slot as usize).is_some_and(|other| other.is_like(&places, self.mesh)) {
                    *slot = made.len() as u32;
                    made.push(places);
                }
                *slot
            })
        });
        (faces.collect(), made)
    }
}
