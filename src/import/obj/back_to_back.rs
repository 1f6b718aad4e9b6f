//! OBJ has no material for a polygon's back, so exporters write the polygon again, wound the other
//! way. Each of such a pair must show only its front, or the first would hide the second.

use crate::import::faces::area;
use crate::import::model::Model;
use crate::import::polygons::Polygons;
use glam::DVec3;
use octaray_core::Mesh;
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

const PER_TASK: usize = 1 << 14;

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
    let (suspects, mut paired) = (suspects(mesh, polygons), Vec::new());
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

/// The polygons that may have the same corners as another, sorted by a hash of those corners.
fn suspects(mesh: &Mesh, polygons: &Polygons) -> Vec<(u64, Range<usize>)> {
    let hashes: Vec<u64> = mesh.positions.par_iter().with_min_len(PER_TASK).map(|&at| hash(at)).collect();
    // The corners' hashes are even and a key is odd, so no key is 0.
    let of = |corner: u32| hashes[corner as usize] << 1;
    let triangles = mesh.faces.par_iter().with_min_len(PER_TASK);
    let mut keys: Vec<u64> =
        triangles.map(|&[a, b, c]| of(a).wrapping_add(of(b)).wrapping_add(of(c)) | 1).collect();
    // A polygon's key is with its first triangle, and the others have 0.
    for fan in polygons.fans() {
        for face in fan.start + 1..fan.end {
            (keys[fan.start], keys[face]) = (keys[fan.start].wrapping_add(of(mesh.faces[face][2])), 0);
        }
    }
    // Sorting every polygon would slow every file, so two tables of bits rule out nearly all.
    let words = mesh.faces.len().next_power_of_two().div_ceil(4);
    let place = |key: u64| ((key >> 12) as usize & (words - 1), 1u64 << (key & 63) | 1 << (key >> 6 & 63));
    let (mut once, mut twice) = (vec![0; words], vec![0; words]);
    for &key in &keys {
        let (word, bits) = place(key);
        if once[word] & bits == bits {
            twice[word] |= bits;
        }
        once[word] |= bits;
    }
    let suspect = |(first, &key): (usize, &u64)| {
        let (word, bits) = place(key);
        let length = || 1 + keys[first + 1..].iter().take_while(|&&key| key == 0).count();
        (key != 0 && twice[word] & bits == bits).then(|| (key, first..first + length()))
    };
    let mut suspects: Vec<_> =
        keys.par_iter().enumerate().with_min_len(PER_TASK).filter_map(suspect).collect();
    suspects.par_sort_unstable_by_key(|(key, faces)| (*key, faces.start));
    suspects
}

fn hash(point: DVec3) -> u64 {
    // Adding zero makes -0 the same as 0.
    (point + 0.0).to_array().iter().fold(1, |hash: u64, value| {
        let product = u128::from(hash ^ value.to_bits()) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
