//! OBJ has no material for a polygon's back, so exporters write the polygon again, wound the other
//! way. Each of such a pair must show only its front, or the first would hide the second.

use crate::import::faces::area;
use crate::import::model::Model;
use crate::import::polygons::{Polygons, corners_of};
use glam::DVec3;
use octaray_core::Mesh;
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

const SEVERAL: u16 = u16::MAX;

/// Faces, after their material.
type Run = (Option<usize>, Range<usize>);

/// Cuts such polygons out of their runs, and makes their materials single-sided. The polygons must
/// still be fans.
pub fn separate(mesh: &Mesh, polygons: &Polygons, runs: Vec<Run>, model: &mut Model) -> Vec<Run> {
    if runs.iter().all(|run| run.0 == runs[0].0) {
        return runs;
    }
    let material = |faces: &Range<usize>| runs[runs.partition_point(|run| run.1.end <= faces.start)].0;
    // Where glass touches something, rays must meet its back to leave it.
    let is_glass = |faces| {
        material(faces).is_some_and(|own| {
            model.materials[own].transmission.is_some() || model.materials[own].extras().clearness > 0.0
        })
    };
    let normal = |faces: &Range<usize>| faces.clone().map(|face| area(mesh, face)).sum::<DVec3>();
    let (suspects, mut paired) = (suspects(mesh, polygons, &runs), Vec::new());
    for alike in suspects.chunk_by(|a, b| a.0 == b.0) {
        let (first, all) = (&alike[0].1, || alike.iter().map(|polygon| &polygon.1));
        let front = normal(first);
        if all().any(|other| material(other) != material(first) && normal(other).dot(front) < 0.0)
            && !all().any(is_glass)
        {
            paired.extend(all().cloned());
        }
    }
    paired.sort_unstable_by_key(|faces| faces.start);

    let (mut paired, mut fronts, mut cut) =
        (paired.into_iter().peekable(), HashMap::new(), Vec::<Run>::new());
    let mut add = |material, faces: Range<usize>| match cut.last_mut() {
        _ if faces.is_empty() => {}
        Some(last) if last.0 == material => last.1.end = faces.end,
        _ => cut.push((material, faces)),
    };
    for (material, mut rest) in runs {
        while let Some(faces) = paired.next_if(|faces| faces.start < rest.end) {
            let front = material.map(|own| {
                *fronts.entry(own).or_insert_with(|| {
                    let mut front = model.materials[own].clone();
                    front.extras_mut().single_sided = true;
                    model.add_material(front)
                })
            });
            add(material, rest.start..faces.start);
            rest.start = faces.end;
            add(front, faces);
        }
        add(material, rest);
    }
    cut
}

/// The polygons that may have the same corners as one of another material, sorted by a hash of those
/// corners. Sorting every polygon would slow every file.
fn suspects(mesh: &Mesh, polygons: &Polygons, runs: &[Run]) -> Vec<(u64, Range<usize>)> {
    let (users, mut suspects) = (users(mesh, runs), Vec::new());
    let (mut fans, mut next) = (polygons.fans().iter().peekable(), 0);
    while next < mesh.faces.len() {
        let faces = fans.next_if(|fan| fan.start == next).cloned().unwrap_or(next..next + 1);
        next = faces.end;
        let [a, b, c] = mesh.faces[faces.start];
        if users[a as usize] == SEVERAL && users[b as usize] == SEVERAL && users[c as usize] == SEVERAL {
            let hashes =
                corners_of(&mesh.faces[faces.clone()]).map(|corner| hash(mesh.positions[corner as usize]));
            suspects.push((hashes.fold(0, u64::wrapping_add), faces));
        }
    }
    suspects.par_sort_unstable_by_key(|(key, faces)| (*key, faces.start));
    suspects
}

/// For each vertex, a number for the material whose faces meet at its position, or [`SEVERAL`]. Some
/// get that by chance.
fn users(mesh: &Mesh, runs: &[Run]) -> Vec<u16> {
    let join = |known: &mut u16, new: u16| *known = if *known == 0 || *known == new { new } else { SEVERAL };
    let mut users = vec![0; mesh.positions.len()];
    for (material, faces) in runs {
        let user = material.map_or(1, |own| u16::try_from(own + 2).unwrap_or(SEVERAL));
        for &corner in mesh.faces[faces.clone()].as_flattened() {
            join(&mut users[corner as usize], user);
        }
    }
    // A back may have its own copies of the front's vertices.
    let mut by_position = vec![0; (2 * users.len()).next_power_of_two()];
    let mask = by_position.len() - 1;
    for (&user, &at) in users.iter().zip(&mesh.positions) {
        if user != 0 {
            join(&mut by_position[hash(at) as usize & mask], user);
        }
    }
    for (user, &at) in users.iter_mut().zip(&mesh.positions) {
        *user = by_position[hash(at) as usize & mask];
    }
    users
}

#[inline]
fn hash(point: DVec3) -> u64 {
    let mix = |hash: u64, value: f64| {
        // Adding zero makes -0 the same as 0.
        let product = u128::from(hash ^ (value + 0.0).to_bits()) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(mix(mix(mix(1, point.x), point.y), point.z), 0.0)
}
