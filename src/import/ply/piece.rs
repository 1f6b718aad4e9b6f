//! Gathers a run of a PLY file's elements.

use super::header::{Element, List, Property, Scalar, place};
use crate::import::faces::ABSENT;
use crate::import::polygons::{Polygons, fan};
use crate::input::number::as_index;
use glam::{DVec3, DVec4, Vec2, Vec4};
use octaray_core::Mesh;

#[derive(Default)]
pub struct PlyPiece {
    pub mesh: Mesh,
    pub polygons: Polygons,
    /// For each triangle, if faces have them: its colour and alpha, and its texture's number.
    pub face_colours: Vec<Vec4>,
    pub face_textures: Vec<u32>,
    corners: Vec<u32>,
    uvs: Vec<Vec2>,
}

/// Appends the triangles of strips, between which are negative numbers.
fn take_strips(length: u32, mut next: impl FnMut() -> Option<f64>, faces: &mut Vec<[u32; 3]>) -> Option<()> {
    let (mut last, mut count) = ([0; 2], 0u32);
    for _ in 0..length {
        let number = next()?;
        if number < 0.0 || number == f64::from(u32::MAX) {
            count = 0;
            continue;
        }
        let ([a, b], c) = (last, as_index(number)?);
        // A strip turns a corner by repeating a vertex.
        if count >= 2 && a != b && b != c && c != a {
            faces.push(if count % 2 == 0 { [a, b, c] } else { [b, a, c] });
        }
        (last, count) = ([b, c], count + 1);
    }
    Some(())
}

/// Gives `value` to the faces from `first` to `end`, and `otherwise` to earlier ones that have none.
fn fill<T: Copy>(list: &mut Vec<T>, [first, end]: [usize; 2], value: T, otherwise: T) {
    list.resize(first, otherwise);
    list.resize(end, value);
}

impl PlyPiece {
    #[inline(always)]
    pub fn read(&mut self, element: &Element, mut next: impl FnMut(Scalar) -> Option<f64>) -> Option<()> {
        let mut values = [0.0; place::COUNT];
        let Mesh { positions, faces, normals, uvs, colours, opacities, .. } = &mut self.mesh;
        let first = faces.len();
        self.corners.clear();
        self.uvs.clear();
        for property in &element.properties {
            match *property {
                Property::Single(kind, place) => values[place] = next(kind)? * element.scales[place],
                Property::List(length, kind, list) => {
                    let length = as_index(next(length)?)?;
                    match list {
                        List::Corners => {
                            for _ in 0..length {
                                self.corners.push(as_index(next(kind)?)?);
                            }
                        }
                        List::Strips => take_strips(length, || next(kind), faces)?,
                        List::Coordinates if length % 2 == 0 => {
                            for _ in 0..length / 2 {
                                self.uvs.push(Vec2::new(next(kind)? as f32, next(kind)? as f32));
                            }
                        }
                        _ => (0..length).try_for_each(|_| next(kind).map(drop))?,
                    }
                }
            }
        }
        let has = |place: usize| element.scales[place] > 0.0;
        let vector = |first: usize| DVec3::from_slice(&values[first..]);
        if element.is_vertex {
            positions.push(vector(place::POSITION));
            normals.values.extend(has(place::NORMAL).then(|| vector(place::NORMAL).as_vec3()));
            colours.values.extend(has(place::COLOUR).then(|| vector(place::COLOUR).as_vec3()));
            opacities.values.extend(has(place::ALPHA).then(|| values[place::ALPHA] as f32));
            uvs.values.extend(has(place::UV).then(|| vector(place::UV).truncate().as_vec2()));
            return Some(());
        }
        if self.uvs.len() >= 3 && self.uvs.len() == self.corners.len() {
            let own = uvs.values.len() as u32..(uvs.values.len() + self.corners.len()) as u32;
            uvs.faces.resize(faces.len(), [ABSENT; 3]);
            fan(&own.collect::<Vec<_>>(), &mut uvs.faces);
            uvs.values.append(&mut self.uvs);
        }
        self.polygons.add(&self.corners, faces);
        let own = [first, faces.len()];
        if has(place::COLOUR) && first < faces.len() {
            let colour = DVec4::from_slice(&values[place::COLOUR..]).as_vec4();
            fill(&mut self.face_colours, own, colour, Vec4::ONE);
        }
        if has(place::TEXTURE) {
            fill(&mut self.face_textures, own, as_index(values[place::TEXTURE]).unwrap_or(ABSENT), 0);
        }
        Some(())
    }

    pub fn append(&mut self, other: &Self) {
        let (mesh, from) = (&mut self.mesh, &other.mesh);
        if !from.uvs.faces.is_empty() {
            let first = mesh.uvs.values.len() as u32;
            mesh.uvs.faces.resize(mesh.faces.len(), [ABSENT; 3]);
            mesh.uvs
                .faces
                .extend(from.uvs.faces.iter().map(|face| face.map(|index| index.saturating_add(first))));
        }
        if !other.face_colours.is_empty() {
            self.face_colours.resize(mesh.faces.len(), Vec4::ONE);
            self.face_colours.extend_from_slice(&other.face_colours);
        }
        if !other.face_textures.is_empty() {
            self.face_textures.resize(mesh.faces.len(), 0);
            self.face_textures.extend_from_slice(&other.face_textures);
        }
        self.polygons.append(&other.polygons, mesh.faces.len());
        mesh.positions.extend_from_slice(&from.positions);
        mesh.faces.extend_from_slice(&from.faces);
        mesh.normals.values.extend_from_slice(&from.normals.values);
        mesh.colours.values.extend_from_slice(&from.colours.values);
        mesh.opacities.values.extend_from_slice(&from.opacities.values);
        mesh.uvs.values.extend_from_slice(&from.uvs.values);
    }
}
