//! NaN and infinity, which exporters write for what they could not work out. They cost only the
//! faces that need them.

use super::model::{Model, Node, Submesh};
use crate::input::diagnostic::Diagnostic;
use crate::input::number::{skip_blanks, take_number};
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::limits::MAGNITUDE;
use glam::{DVec3, Vec2, Vec3};
use octaray_core::{Mesh, SharedMesh};
use std::ops::Range;
use std::sync::Arc;

/// Like [`take_number`], but gives NaN for a value that cannot be traced, however it is spelled.
#[inline(always)]
pub fn take_value(text: &mut &[u8]) -> Option<f64> {
    let start = *text;
    match take_number(text) {
        // Microsoft's `1.#INF` looks like a number and a comment.
        Some(number) if text.first() != Some(&b'#') => Some(number),
        number => match after_non_number(start) {
            Some(rest) => {
                *text = rest;
                Some(f64::NAN)
            }
            None => number,
        },
    }
}

#[cold]
fn after_non_number(mut text: &[u8]) -> Option<&[u8]> {
    skip_blanks(&mut text);
    let word = text.split_off(..text.iter().take_while(|&&byte| byte > b' ').count())?;
    let word = str::from_utf8(word).ok()?.trim_start_matches(['-', '+']).to_ascii_lowercase();
    let is_named = ["nan", "1.#in", "1.#qnan", "1.#snan"].iter().any(|name| word.starts_with(name));
    (is_named || word.parse().is_ok_and(|size: f64| size > MAGNITUDE)).then_some(text)
}

pub fn is_traceable(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAGNITUDE)).all()
}

/// Checks a mesh, and adds a submesh to `model` for each run of its faces, with its material.
/// Returns their numbers.
pub fn add_mesh(
    source: &Source,
    mesh: Mesh,
    runs: impl IntoIterator<Item = (Option<usize>, Range<usize>)>,
    model: &mut Model,
) -> Result<Range<usize>, Diagnostic> {
    // A sound mesh is gone through only once.
    let mesh = Arc::new(mesh);
    let mesh = match SharedMesh::new(mesh.clone()) {
        Ok(sound) => sound,
        Err(_) => {
            let mut mesh = Arc::unwrap_or_clone(mesh);
            let lost = mend(&mut mesh);
            let reason = format!("a corner that is not a number, or is beyond {MAGNITUDE:e}");
            if lost > 0 && lost == mesh.faces.len() {
                return Err(Diagnostic::about_file(source.path(), format!("every face has {reason}")));
            } else if lost > 0 {
                let message =
                    format!("triangles with {reason}, are left out: {lost} of {}", mesh.faces.len());
                model.warn(Concern::NotDrawn, source, message);
            }
            Submesh::whole(source, mesh)?.mesh
        }
    };
    let first = model.submeshes.len();
    model.submeshes.extend(runs.into_iter().map(|(material, faces)| Submesh {
        mesh: mesh.clone(),
        faces,
        material,
    }));
    Ok(first..model.submeshes.len())
}

/// The same, for a format whose one node shows its one mesh.
pub fn with_only_mesh(
    source: &Source,
    mesh: Mesh,
    runs: impl IntoIterator<Item = (Option<usize>, Range<usize>)>,
    mut model: Model,
) -> Result<Model, Diagnostic> {
    let submeshes = add_mesh(source, mesh, runs, &mut model)?;
    model.nodes = vec![Node { submeshes, ..Node::default() }];
    Ok(model)
}

/// Shrinks the faces that cannot be traced to a point, so that the others keep their numbers, and
/// counts them.
fn mend(mesh: &mut Mesh) -> usize {
    let Mesh { positions, faces, uvs, colours, .. } = mesh;
    uvs.values.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
    colours.values.iter_mut().filter(|colour| !colour.is_finite()).for_each(|colour| *colour = Vec3::ONE);
    let is_lost = |face: &[u32; 3]| {
        face.iter().any(|&corner| positions.get(corner as usize).is_some_and(|&at| !is_traceable(at)))
    };
    let refuge = faces.iter().find(|face| !is_lost(face)).map_or(0, |face| face[0]);
    let mut lost = 0;
    for face in faces.iter_mut().filter(|face| is_lost(face)) {
        (*face, lost) = ([refuge; 3], lost + 1);
    }
    let place = positions.get(refuge as usize).copied().filter(|&at| is_traceable(at)).unwrap_or_default();
    positions.iter_mut().filter(|at| !is_traceable(**at)).for_each(|at| *at = place);
    lost
}
