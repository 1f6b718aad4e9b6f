//! Wavefront OBJ, read in parallel pieces.

use super::model::{Model, Submesh};
use super::mtl;
use super::polygons::{Polygons, fan};
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{at_line_end, next_line, pieces, take_name, take_word};
use crate::input::number::{ends_word, skip_blanks, take_digits, take_number};
use crate::input::source::{Mistake, Source};
use crate::input::warnings::Concern;
use glam::{DVec3, Vec2, Vec3};
use octaray_core::{Attribute, Mesh};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

/// Stands for a corner's missing normal or coordinates.
const ABSENT: u32 = u32::MAX;

/// What holds for the faces from some point on.
enum ObjSetting {
    Library(String),
    Material(String),
    Smooth(bool),
}

#[derive(Default)]
struct ObjPiece {
    mesh: Mesh,
    polygons: Polygons,
    changes: Vec<(usize, ObjSetting)>,
    /// Whether any reference counts back from the end, which needs the earlier pieces' counts.
    counts_back: bool,
    /// The largest position, coordinates and normal referred to, counting from 1, and in which line.
    largest: [(i64, usize); 3],
}

/// Takes `v`, `v/t`, `v//n` or `v/t/n`. Missing numbers are zero.
#[inline(always)]
pub fn take_reference(text: &mut &[u8]) -> Option<[i64; 3]> {
    let mut numbers = [0; 3];
    for number in &mut numbers {
        let sign = if text.first() == Some(&b'-') { -1 } else { 1 };
        *text = &text[usize::from(matches!(text.first(), Some(b'-' | b'+')))..];
        let digits = take_digits(text).or_else(|| {
            let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
            if digits.is_empty() { Some(0) } else { str::from_utf8(digits).ok()?.parse().ok() }
        });
        *number = sign * i64::from(digits?);
        match text.split_first() {
            Some((b'/', rest)) => *text = rest,
            _ => break,
        }
    }
    (numbers[0] != 0 && text.first().is_none_or(|&byte| ends_word(byte) || byte == b'\\')).then_some(numbers)
}

/// Whether the line is over. A backslash carries it on to the next.
#[inline(always)]
fn is_over(text: &mut &[u8]) -> bool {
    while !at_line_end(text) {
        if text[0] != b'\\' {
            return false;
        }
        *text = next_line(text);
    }
    true
}

#[inline(always)]
fn take_vector(text: &mut &[u8]) -> Option<DVec3> {
    let mut next = || if is_over(text) { None } else { take_number(text) };
    Some(DVec3::new(next()?, next()?, next()?))
}

impl ObjPiece {
    fn counts(&self) -> [usize; 3] {
        [self.mesh.positions.len(), self.mesh.uvs.values.len(), self.mesh.normals.values.len()]
    }

    /// `before` are the earlier pieces' counts, if they are known.
    fn read((start, whole): (usize, &[u8]), before: Option<[usize; 3]>) -> Result<Self, Mistake> {
        let (mut piece, mut text, mut corners) = (Self::default(), whole, Default::default());
        while !text.is_empty() {
            let offset = start + whole.len() - text.len();
            skip_blanks(&mut text);
            let mesh = &mut piece.mesh;
            let read = match take_word(&mut text) {
                b"v" => piece.read_vertex(&mut text).ok_or("expected three numbers, and perhaps a colour"),
                b"vn" => take_vector(&mut text)
                    .map(|normal| mesh.normals.values.push(normal.as_vec3()))
                    .ok_or("expected three numbers"),
                b"vt" => {
                    let u = take_number(&mut text);
                    let v = if is_over(&mut text) { Some(0.0) } else { take_number(&mut text) };
                    u.zip(v)
                        .map(|(u, v)| mesh.uvs.values.push(Vec2::new(u as f32, v as f32)))
                        .ok_or("expected two numbers")
                }
                b"f" => piece
                    .read_face(&mut text, offset, before, &mut corners)
                    .ok_or("expected three or more vertices, counted from 1"),
                keyword => {
                    let change = match keyword {
                        b"mtllib" => Some(ObjSetting::Library(take_name(text))),
                        b"usemtl" => Some(ObjSetting::Material(take_name(text))),
                        b"s" => {
                            Some(ObjSetting::Smooth(!["off", "0", ""].contains(&take_name(text).as_str())))
                        }
                        _ => None,
                    };
                    piece.changes.extend(change.map(|change| (piece.mesh.faces.len(), change)));
                    Ok(())
                }
            };
            read.map_err(|message| (offset, message))?;
            text = next_line(text);
        }
        Ok(piece)
    }

    #[inline(always)]
    fn read_vertex(&mut self, text: &mut &[u8]) -> Option<()> {
        self.mesh.positions.push(take_vector(text)?);
        if let Some(colour) = take_vector(text) {
            let colours = &mut self.mesh.colours.values;
            colours.resize(self.mesh.positions.len() - 1, Vec3::ONE);
            colours.push(colour.as_vec3() / if colour.max_element() > 1.5 { 255.0 } else { 1.0 });
        }
        Some(())
    }

    #[inline(always)]
    fn read_face(
        &mut self,
        text: &mut &[u8],
        offset: usize,
        before: Option<[usize; 3]>,
        corners: &mut [Vec<u32>; 3],
    ) -> Option<()> {
        corners.iter_mut().for_each(Vec::clear);
        while !is_over(text) {
            for (kind, mut number) in
                take_reference(text)?.into_iter().enumerate().filter(|&(_, number)| number != 0)
            {
                if number < 0 {
                    self.counts_back = true;
                    number =
                        before.map_or(1, |before| number + 1 + (before[kind] + self.counts()[kind]) as i64);
                    (number > 0).then_some(())?;
                }
                if number > self.largest[kind].0 {
                    self.largest[kind] = (number, offset);
                }
                corners[kind].push((number - 1) as u32);
            }
        }
        (corners[0].len() >= 3).then_some(())?;
        let Mesh { faces, normals, uvs, .. } = &mut self.mesh;
        for (own, list) in [(&corners[1], &mut uvs.faces), (&corners[2], &mut normals.faces)] {
            if own.len() == corners[0].len() {
                list.resize(faces.len(), [ABSENT; 3]);
                fan(own, list);
            }
        }
        self.polygons.add(&corners[0], faces);
        Some(())
    }
}

/// Joins the pieces' lists, padding each to the length that `wanted` gives. None has any: none.
fn join<T: Copy>(
    pieces: &[ObjPiece],
    list: fn(&Mesh) -> &Vec<T>,
    wanted: fn(&Mesh) -> usize,
    padding: T,
) -> Vec<T> {
    let mut joined = Vec::new();
    if pieces.iter().any(|piece| !list(&piece.mesh).is_empty()) {
        joined.reserve(pieces.iter().map(|piece| wanted(&piece.mesh)).sum());
        for ObjPiece { mesh, .. } in pieces {
            joined.extend_from_slice(list(mesh));
            joined.extend(std::iter::repeat_n(padding, wanted(mesh) - list(mesh).len()));
        }
    }
    joined
}

/// Values that no face refers to are of no use.
fn attribute<T>(values: Vec<T>, faces: Vec<[u32; 3]>) -> Attribute<T> {
    Attribute { values: if faces.is_empty() { Vec::new() } else { values }, faces }
}

pub fn read(source: &Source, files: &mut Files) -> Result<Model, Diagnostic> {
    source.check_is_text()?;
    let texts = pieces(source.text());
    let pieces: Vec<_> = texts.par_iter().with_max_len(1).map(|&text| ObjPiece::read(text, None)).collect();
    let mut pieces = Diagnostic::first_of(source, pieces)?;
    let mut totals = [0; 3];
    let starts: Vec<_> = pieces
        .iter()
        .map(|piece| {
            let before = totals;
            totals = [0, 1, 2].map(|kind| before[kind] + piece.counts()[kind]);
            before
        })
        .collect();
    let again = pieces.par_iter_mut().zip(texts).zip(starts).filter(|((piece, _), _)| piece.counts_back);
    let again = again
        .map(|((piece, text), before)| ObjPiece::read(text, Some(before)).map(|resolved| *piece = resolved));
    Diagnostic::first_of(source, again.collect())?;
    for (kind, what) in ["vertex", "texture vertex", "normal"].into_iter().enumerate() {
        // Some exporters refer to normals or coordinates that they then leave out altogether.
        let mut largest =
            pieces.iter().map(|piece| piece.largest[kind]).filter(|_| kind == 0 || totals[kind] > 0);
        if let Some((number, offset)) = largest.find(|&(number, _)| number > totals[kind] as i64) {
            return Err(Diagnostic::at(
                source,
                offset,
                format!("there is no {what} {number}: the file has {}", totals[kind]),
            ));
        }
    }

    let (vertices, faces) = (|mesh: &Mesh| mesh.positions.len(), |mesh: &Mesh| mesh.faces.len());
    let mut mesh = Mesh {
        positions: join(&pieces, |mesh| &mesh.positions, vertices, DVec3::ZERO),
        faces: join(&pieces, |mesh| &mesh.faces, faces, [0; 3]),
        normals: attribute(
            join(&pieces, |mesh| &mesh.normals.values, |mesh| mesh.normals.values.len(), Vec3::ZERO),
            join(&pieces, |mesh| &mesh.normals.faces, faces, [ABSENT; 3]),
        ),
        uvs: attribute(
            join(&pieces, |mesh| &mesh.uvs.values, |mesh| mesh.uvs.values.len(), Vec2::ZERO),
            join(&pieces, |mesh| &mesh.uvs.faces, faces, [ABSENT; 3]),
        ),
        colours: Attribute::per_vertex(join(&pieces, |mesh| &mesh.colours.values, vertices, Vec3::ONE)),
        ..Mesh::default()
    };
    let (mut polygons, mut changes, mut first) = (Polygons::default(), Vec::new(), 0);
    for piece in pieces {
        polygons.append(&piece.polygons, first);
        changes.extend(piece.changes.into_iter().map(|(face, change)| (first + face, change)));
        first += piece.mesh.faces.len();
    }
    polygons.mend_concave(&mut mesh);
    let smooth =
        stretches(
            &changes,
            first,
            |change| if let ObjSetting::Smooth(on) = change { Some(on) } else { None },
        );
    smooth_missing_normals(
        &mut mesh,
        smooth.into_iter().filter(|(_, on)| *on == Some(&true)).flat_map(|(faces, _)| faces),
    );

    let whole = Submesh::whole(source, mesh)?;
    let runs =
        stretches(
            &changes,
            first,
            |change| if let ObjSetting::Material(name) = change { Some(name) } else { None },
        );
    let mut model =
        Model::flat(runs.iter().map(|run| Submesh { faces: run.0.clone(), ..whole.clone() }).collect());
    let mut libraries = Vec::new();
    for (_, change) in &changes {
        if let ObjSetting::Library(names) = change {
            match mtl::load(source, names, files) {
                Ok(named) => libraries.extend(named),
                Err(problem) => model.warn(
                    Concern::MissingMaterials,
                    source,
                    format!("its materials are left out: {problem}"),
                ),
            }
        }
    }
    model.shared_omissions = libraries.iter().map(|library| library.omissions.clone()).collect();
    let found = mtl::look_up(runs.iter().filter_map(|run| run.1).map(String::as_str).collect(), &libraries);
    let numbers: HashMap<_, _> =
        found.into_iter().map(|(name, material)| (name, model.add_material(material.clone()))).collect();
    for (submesh, (_, name)) in model.submeshes.iter_mut().zip(&runs) {
        submesh.material = name.and_then(|name| numbers.get(name.as_str()).copied());
    }
    Ok(model)
}

/// The runs of faces between the changes that `pick` picks, each with what holds for it.
fn stretches<'a, T>(
    changes: &'a [(usize, ObjSetting)],
    faces: usize,
    pick: impl Fn(&'a ObjSetting) -> Option<&'a T>,
) -> Vec<(Range<usize>, Option<&'a T>)> {
    let mut starts = vec![(0, None)];
    starts.extend(changes.iter().filter_map(|(face, change)| Some((*face, Some(pick(change)?)))));
    starts.push((faces, None));
    starts
        .windows(2)
        .filter(|pair| pair[0].0 < pair[1].0)
        .map(|pair| (pair[0].0..pair[1].0, pair[0].1))
        .collect()
}

/// Gives those of `faces` that have no normals the mean of their neighbours', except at sharp edges.
fn smooth_missing_normals(mesh: &mut Mesh, faces: impl Iterator<Item = usize>) {
    const SHARP_COSINE: f64 = 0.7;
    let lacking: Vec<usize> = faces.filter(|&face| mesh.normals.at(mesh, face).is_none()).collect();
    if lacking.is_empty() {
        return;
    }
    let area = |mesh: &Mesh, face: usize| {
        let [a, b, c] = mesh.corners(face);
        (b - a).cross(c - a)
    };
    let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
    for &face in &lacking {
        mesh.faces[face].iter().for_each(|&corner| sums[corner as usize] += area(mesh, face));
    }
    if mesh.normals.values.is_empty() {
        mesh.normals.faces = vec![[ABSENT; 3]; mesh.faces.len()];
    }
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());
    let flat = mesh.normals.values.len() as u32;
    mesh.normals.values.extend([Vec3::ZERO].into_iter().chain(sums.iter().map(|sum| sum.as_vec3())));
    for face in lacking {
        let normal = area(mesh, face).normalize_or_zero();
        mesh.normals.faces[face] = mesh.faces[face].map(|corner| {
            if sums[corner as usize].dot(normal) > SHARP_COSINE { flat + 1 + corner } else { flat }
        });
    }
}
