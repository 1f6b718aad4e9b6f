//! Normals for faces that have a smoothing group instead.

use crate::import::faces::{ABSENT, area};
use glam::{DVec3, Vec3};
use octaray_core::Mesh;
use std::ops::Range;

/// A corner whose mean normal is further than this from its face's stays sharp, since exporters put
/// whole boxes in one group.
const SHARP_COSINE: f64 = 0.7;

/// Gives each corner that has no normal the mean of those of its group's faces around it.
pub fn fill_in_normals(mesh: &mut Mesh, mut runs: Vec<(u64, Range<usize>)>) {
    runs.sort_by_key(|run| run.0);
    // For each vertex, in the group at hand: the sum of the areas, and where its normal is stored.
    let mut around: Vec<(DVec3, u32)> = Vec::new();
    let flat = mesh.normals.values.len() as u32;
    let has_own = |mesh: &Mesh, face: usize| {
        mesh.normals.faces.get(face).is_some_and(|own| own.iter().all(|&index| index < flat))
    };
    for group in runs.chunk_by(|a, b| a.0 == b.0) {
        let faces = group.iter().flat_map(|run| run.1.clone());
        let lacking: Vec<usize> = faces.filter(|&face| !has_own(mesh, face)).collect();
        if around.is_empty() && !lacking.is_empty() {
            around = vec![(DVec3::ZERO, ABSENT); mesh.positions.len()];
            if flat == 0 {
                mesh.normals.faces = vec![[ABSENT; 3]; mesh.faces.len()];
            }
            mesh.normals.values.push(Vec3::ZERO);
        }
        for &face in &lacking {
            let area = area(mesh, face);
            mesh.faces[face].iter().for_each(|&corner| around[corner as usize].0 += area);
        }
        for &face in &lacking {
            let normal = area(mesh, face).normalize_or_zero();
            mesh.normals.faces[face] = mesh.faces[face].map(|corner| {
                let (mean, index) = &mut around[corner as usize];
                if *index == ABSENT {
                    (*mean, *index) = (mean.normalize_or_zero(), mesh.normals.values.len() as u32);
                    mesh.normals.values.push(mean.as_vec3());
                }
                if mean.dot(normal) > SHARP_COSINE { *index } else { flat }
            });
        }
        for corner in lacking.iter().flat_map(|&face| mesh.faces[face]) {
            around[corner as usize] = (DVec3::ZERO, ABSENT);
        }
    }
}
