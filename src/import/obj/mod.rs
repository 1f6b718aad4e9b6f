//! Wavefront OBJ, read in parallel pieces.

mod back_to_back;
mod piece;
mod smoothing;

pub use piece::take_reference;

use super::faces::ABSENT;
use super::model::Model;
use super::mtl;
use super::not_numbers::with_only_mesh;
use super::polygons::Polygons;
use crate::input::diagnostic::{Diagnostic, quote};
use crate::input::files::Files;
use crate::input::lines::pieces;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use glam::{DVec3, Vec2, Vec3};
use octaray_core::{Attribute, Mesh};
use piece::{ObjPiece, ObjSetting};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// What exporters call the lack of a material.
const NO_MATERIAL: [&str; 4] = ["", "(null)", "none", "default"];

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
    let (mut model, mut left_out) = (Model::default(), BTreeSet::new());
    // As Blender writes them, and the scenes of research have them.
    model.has_linear_materials = true;
    for piece in pieces {
        polygons.append(&piece.polygons, first);
        changes.extend(piece.changes.into_iter().map(|(face, change)| (first + face, change)));
        left_out.extend(piece.left_out);
        first += piece.mesh.faces.len();
    }
    for what in left_out {
        model.warn_not_drawn(source, what);
    }
    let runs = add_materials(source, files, &changes, first, &mut model);
    let runs = back_to_back::separate(&mesh, &polygons, runs, &mut model);
    polygons.mend_concave(&mut mesh);
    let groups = stretches(&changes, first, |change| match change {
        ObjSetting::Smooth(group) => Some(group),
        _ => None,
    });
    let groups =
        groups.into_iter().filter_map(|(faces, group)| Some((*group.filter(|&&group| group > 0)?, faces)));
    smoothing::fill_in_normals(&mut mesh, groups.collect());
    with_only_mesh(source, mesh, runs, model)
}

/// Gives the model the materials that its faces use, and returns each run of faces with its own.
fn add_materials(
    source: &Source,
    files: &mut Files,
    changes: &[(usize, ObjSetting)],
    faces: usize,
    model: &mut Model,
) -> Vec<(Option<usize>, Range<usize>)> {
    let (mut libraries, mut has_all) = (Vec::new(), true);
    for (_, change) in changes {
        let ObjSetting::Library(names) = change else { continue };
        for library in mtl::load(source, names, files) {
            match library {
                Ok(library) => libraries.push(library),
                Err(problem) => {
                    has_all = false;
                    model.warn(
                        Concern::MissingMaterials,
                        source,
                        format!("its materials are left out: {problem}"),
                    );
                }
            }
        }
    }
    model.shared_omissions = libraries.iter().map(|library| library.omissions.clone()).collect();
    let runs = stretches(changes, faces, |change| match change {
        ObjSetting::Material(name) => Some(name),
        _ => None,
    });
    let names = || runs.iter().filter_map(|run| run.1).map(String::as_str);
    let (found, mut numbers) = (mtl::look_up(names().collect(), &libraries), HashMap::new());
    for name in names() {
        numbers.entry(name).or_insert_with(|| {
            let is_expected = has_all
                && !libraries.is_empty()
                && !NO_MATERIAL.iter().any(|none| name.eq_ignore_ascii_case(none));
            if is_expected && !found.contains_key(name) {
                let message = format!("none of its libraries has the material `{}`", quote(name.as_bytes()));
                model.warn(Concern::MissingMaterials, source, message);
            }
            found.get(name).map(|&material| model.add_material(material.clone()))
        });
    }
    runs.iter().map(|(faces, name)| (name.and_then(|name| numbers[name.as_str()]), faces.clone())).collect()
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
