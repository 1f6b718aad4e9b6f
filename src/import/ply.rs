//! Stanford PLY, as text or in either byte order.

use super::model::{Model, Submesh};
use super::polygons::Polygons;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{at_line_end, next_line, pieces};
use crate::input::number::{as_index, take_number};
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::{Material, TextureSlot};
use glam::{DVec3, Vec2};
use octaray_core::Mesh;
use rayon::prelude::*;

const CUT_SHORT: &str = "the file ends before all the elements that its header promises";

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

/// Where a vertex keeps each value: position, normal, colour, coordinates, and one for the rest.
const NAMES: [&[&str]; 11] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx"],
    &["ny"],
    &["nz"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
    &["s", "u", "texture_u", "texture_s"],
    &["t", "v", "texture_v", "texture_t"],
];

enum Property {
    /// With its place among [`NAMES`].
    Single(Scalar, usize),
    /// The types of the length and of the items.
    List(Scalar, Scalar, List),
}

#[derive(Clone, Copy, PartialEq)]
enum List {
    Corners,
    Coordinates,
    Other,
}

struct Element {
    is_vertex: bool,
    count: usize,
    properties: Vec<Property>,
    /// For each of [`NAMES`], what takes it to its usual range; zero if the element lacks it.
    scales: [f64; NAMES.len() + 1],
}

#[derive(Default)]
struct PlyHeader {
    /// `None` for text.
    big_endian: Option<bool>,
    elements: Vec<Element>,
    texture: Option<String>,
}

#[derive(Default)]
struct PlyPiece {
    mesh: Mesh,
    polygons: Polygons,
    corners: Vec<u32>,
    uvs: Vec<Vec2>,
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::Signed(1),
        "uchar" | "uint8" => Scalar::Unsigned(1),
        "short" | "int16" => Scalar::Signed(2),
        "ushort" | "uint16" => Scalar::Unsigned(2),
        "int" | "int32" => Scalar::Signed(4),
        "uint" | "uint32" => Scalar::Unsigned(4),
        "float" | "float32" => Scalar::Float(4),
        "double" | "float64" => Scalar::Float(8),
        _ => return None,
    })
}

impl PlyHeader {
    fn read_line(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["format", "ascii", ..] => self.big_endian = None,
            ["format", "binary_little_endian", ..] => self.big_endian = Some(false),
            ["format", "binary_big_endian", ..] => self.big_endian = Some(true),
            ["comment", "TextureFile", ref name @ ..] => self.texture = Some(name.join(" ")),
            ["element", name, count] => {
                let element = Element {
                    is_vertex: name == "vertex",
                    count: count.parse().ok()?,
                    properties: Vec::new(),
                    scales: [0.0; _],
                };
                self.elements.push(element);
            }
            ["property", "list", length, item, name] => {
                let list = match name {
                    "vertex_indices" | "vertex_index" => List::Corners,
                    "texcoord" => List::Coordinates,
                    _ => List::Other,
                };
                self.elements.last_mut()?.properties.push(Property::List(
                    scalar(length)?,
                    scalar(item)?,
                    list,
                ));
            }
            ["property", kind, name] => {
                let (element, kind) = (self.elements.last_mut()?, scalar(kind)?);
                let place = NAMES.iter().position(|names| names.contains(&name)).unwrap_or(NAMES.len());
                element.scales[place] = match kind {
                    Scalar::Unsigned(2) if (6..9).contains(&place) => 1.0 / 65_535.0,
                    Scalar::Unsigned(_) | Scalar::Signed(_) if (6..9).contains(&place) => 1.0 / 255.0,
                    _ => 1.0,
                };
                element.properties.push(Property::Single(kind, place));
            }
            ["format" | "element" | "property", ..] => return None,
            _ => {}
        }
        Some(())
    }
}

impl PlyPiece {
    #[inline(always)]
    fn read(&mut self, element: &Element, mut next: impl FnMut(Scalar) -> Option<f64>) -> Option<()> {
        let mut values = [0.0; NAMES.len() + 1];
        self.corners.clear();
        self.uvs.clear();
        for property in &element.properties {
            match *property {
                Property::Single(kind, place) => values[place] = next(kind)? * element.scales[place],
                Property::List(length, kind, list) => {
                    let length = as_index(next(length)?)?;
                    for _ in 0..if list == List::Coordinates { length / 2 } else { length } {
                        match list {
                            List::Corners => self.corners.push(as_index(next(kind)?)?),
                            List::Coordinates => {
                                self.uvs.push(Vec2::new(next(kind)? as f32, next(kind)? as f32))
                            }
                            List::Other => drop(next(kind)?),
                        }
                    }
                }
            }
        }
        let Mesh { positions, faces, normals, uvs, colours, .. } = &mut self.mesh;
        if element.is_vertex {
            let (vector, has) = (
                |first: usize| DVec3::from_slice(&values[first..]),
                |place: usize| element.scales[place] > 0.0,
            );
            positions.push(vector(0));
            normals.values.extend(has(3).then(|| vector(3).as_vec3()));
            colours.values.extend(has(6).then(|| vector(6).as_vec3()));
            uvs.values.extend(has(9).then(|| vector(9).truncate().as_vec2()));
            return Some(());
        }
        if !self.uvs.is_empty() && self.uvs.len() == self.corners.len() {
            let own = uvs.values.len() as u32..(uvs.values.len() + self.corners.len()) as u32;
            uvs.faces.resize(faces.len(), [u32::MAX; 3]);
            super::polygons::fan(&own.collect::<Vec<_>>(), &mut uvs.faces);
            uvs.values.append(&mut self.uvs);
        }
        self.polygons.add(&self.corners, faces);
        Some(())
    }

    fn append(&mut self, other: &Self) {
        let (mesh, from) = (&mut self.mesh, &other.mesh);
        if !from.uvs.faces.is_empty() {
            let first = mesh.uvs.values.len() as u32;
            mesh.uvs.faces.resize(mesh.faces.len(), [u32::MAX; 3]);
            mesh.uvs
                .faces
                .extend(from.uvs.faces.iter().map(|face| face.map(|index| index.saturating_add(first))));
        }
        self.polygons.append(&other.polygons, mesh.faces.len());
        mesh.positions.extend_from_slice(&from.positions);
        mesh.faces.extend_from_slice(&from.faces);
        mesh.normals.values.extend_from_slice(&from.normals.values);
        mesh.colours.values.extend_from_slice(&from.colours.values);
        mesh.uvs.values.extend_from_slice(&from.uvs.values);
    }
}

#[inline(always)]
fn take_binary(bytes: &mut &[u8], kind: Scalar, big_endian: bool) -> Option<f64> {
    let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = kind;
    let word = bytes
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
    *bytes = bytes.get(size..)?;
    // The value's bits end up at the top.
    let spare = 64 - 8 * size;
    let bits = if big_endian { u64::from_be_bytes(word) } else { u64::from_le_bytes(word) << spare };
    Some(match kind {
        Scalar::Signed(_) => (bits as i64 >> spare) as f64,
        Scalar::Unsigned(_) => (bits >> spare) as i64 as f64,
        Scalar::Float(4) => f32::from_bits((bits >> 32) as u32).into(),
        Scalar::Float(_) => f64::from_bits(bits),
    })
}

fn read_binary(header: &PlyHeader, mut body: &[u8], big_endian: bool) -> Option<PlyPiece> {
    let mut piece = PlyPiece::default();
    for element in &header.elements {
        // The header is not trusted with more memory than the file could fill.
        let room = element.count.min(body.len() / 3);
        if element.is_vertex {
            piece.mesh.positions.reserve(room)
        } else {
            piece.mesh.faces.reserve(room)
        }
        (0..element.count).try_for_each(|_| {
            piece.read(
                element,
                #[inline(always)]
                |kind| take_binary(&mut body, kind, big_endian),
            )
        })?;
    }
    Some(piece)
}

/// The lines of `text` that are not blank, each from its start to the end of `text`.
fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = std::iter::from_fn(move || {
        let line = text;
        text = next_line(line);
        (!line.is_empty()).then_some(line)
    });
    all.filter(|line| !at_line_end(&mut { line }))
}

fn read_text(source: &Source, header: &PlyHeader, body: &[u8]) -> Result<PlyPiece, Diagnostic> {
    let texts = pieces(body);
    let counts: Vec<usize> = texts.par_iter().map(|(_, text)| lines(text).count()).collect();
    let running =
        |total: &mut usize, count: usize| Some(std::mem::replace(total, total.saturating_add(count)));
    let firsts: Vec<usize> = counts.iter().copied().scan(0, running).collect();
    let ends: Vec<usize> =
        header.elements.iter().map(|element| element.count).chain([0]).scan(0, running).skip(1).collect();
    if counts.iter().sum::<usize>() < ends.last().copied().unwrap_or(0) {
        return Err(Diagnostic::about_file(source.path(), CUT_SHORT));
    }
    let pieces = texts.par_iter().zip(firsts).with_max_len(1).map(|(&(start, text), first)| {
        let mut piece = PlyPiece::default();
        for (number, mut line) in (first..).zip(lines(text)) {
            let Some(element) = header.elements.get(ends.partition_point(|&end| end <= number)) else {
                break;
            };
            let offset = source.text().len() - body.len() + start + text.len() - line.len();
            let read = piece.read(
                element,
                #[inline(always)]
                |_| take_number(&mut line),
            );
            read.ok_or((offset, "expected the numbers that the header describes"))?;
        }
        Ok(piece)
    });
    let pieces = Diagnostic::first_of(source, pieces.collect())?;
    let mut whole = PlyPiece::default();
    whole.mesh.positions.reserve(pieces.iter().map(|piece| piece.mesh.positions.len()).sum());
    whole.mesh.faces.reserve(pieces.iter().map(|piece| piece.mesh.faces.len()).sum());
    pieces.iter().for_each(|piece| whole.append(piece));
    Ok(whole)
}

pub fn read(source: &Source, files: &mut Files) -> Result<Model, Diagnostic> {
    let (mut header, mut text) = (PlyHeader::default(), source.text());
    if !text.get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
        return Err(Diagnostic::about_file(source.path(), "a PLY file must begin with `ply`, in ASCII"));
    }
    loop {
        let (offset, line) = (
            source.text().len() - text.len(),
            String::from_utf8_lossy(&text[..text.len() - next_line(text).len()]),
        );
        let words: Vec<&str> = line.split_whitespace().collect();
        if text.is_empty() || header.read_line(&words).is_none() {
            return Err(Diagnostic::at(source, offset, "the header is damaged or cut short"));
        }
        text = next_line(text);
        if words == ["end_header"] {
            break;
        }
    }
    header.elements.retain(|element| !element.properties.is_empty());
    let PlyPiece { mut mesh, polygons, .. } = match header.big_endian {
        None => read_text(source, &header, text)?,
        Some(order) => read_binary(&header, text, order)
            .ok_or_else(|| Diagnostic::about_file(source.path(), CUT_SHORT))?,
    };
    if !mesh.uvs.faces.is_empty() {
        mesh.uvs.faces.resize(mesh.faces.len(), [u32::MAX; 3]);
    }
    polygons.mend_concave(&mut mesh);
    let mut model = Model::flat(vec![Submesh::whole(source, mesh)?]);
    match header.texture.map(|name| files.image(source, &name)) {
        Some(Ok(image)) => {
            let material =
                Material::matt(glam::Vec3::ONE).with_texture(TextureSlot::BaseColour, image.into());
            model.submeshes[0].material = Some(model.add_material(material));
        }
        Some(Err(problem)) => {
            model.warn(Concern::MissingTexture, source, format!("its texture is left out: {problem}"))
        }
        None => {}
    }
    Ok(model)
}
