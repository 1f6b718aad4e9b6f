//! Normals for faces that have a smoothing group instead.

use crate::import::faces::{ABSENT, area};
use glam::Vec3;
use octaray_core::Mesh;
use std::ops::Range;

/// Faces that meet at more than this angle keep their crease, since exporters put whole boxes in one group.
const CREASE: f32 = 75f32.to_radians();
/// Where more faces than this meet and disagree, as at a cone's tip, each stays flat.
const MOST_COMPARED: usize = 64;

/// One face's part in a vertex's normal.
struct Corner {
    vertex: u32,
    face: u32,
    normal: Vec3,
    /// Weighing by angle gives the same normal however a polygon was cut up (Thürmer and Wüthrich, 1998).
    angle: f32,
}

fn corners(mesh: &Mesh, face: usize) -> [Corner; 3] {
    let (points, normal) = (mesh.corners(face), area(mesh, face).normalize_or_zero().as_vec3());
    let edges =
        [0, 1, 2].map(|from| (points[(from + 1) % 3] - points[from]).normalize_or(glam::DVec3::X).as_vec3());
    [0, 1, 2].map(|at| Corner {
        vertex: mesh.faces[face][at],
        face: face as u32,
        normal,
        angle: edges[at].angle_between(-edges[(at + 2) % 3]),
    })
}

/// Gives each corner that has no normal the mean of those of its group's faces around it.
pub fn fill_in_normals(mesh: &mut Mesh, mut runs: Vec<(u64, Range<usize>)>) {
    runs.sort_by_key(|run| run.0);
    // For each vertex, in the group at hand: the sum of the normals, whether they disagree, and where its own is stored.
    let mut around: Vec<(Vec3, bool, u32)> = Vec::new();
    let flat = mesh.normals.values.len() as u32;
    let has_own = |mesh: &Mesh, face: usize| {
        mesh.normals.faces.get(face).is_some_and(|own| own.iter().all(|&index| index < flat))
    };
    for group in runs.chunk_by(|a, b| a.0 == b.0) {
        let faces = group.iter().flat_map(|run| run.1.clone());
        let lacking: Vec<usize> = faces.filter(|&face| !has_own(mesh, face)).collect();
        if around.is_empty() && !lacking.is_empty() {
            around = vec![(Vec3::ZERO, false, ABSENT); mesh.positions.len()];
            if flat == 0 {
                mesh.normals.faces = vec![[ABSENT; 3]; mesh.faces.len()];
            }
            mesh.normals.values.push(Vec3::ZERO);
        }
        for corner in lacking.iter().flat_map(|&face| corners(mesh, face)) {
            around[corner.vertex as usize].0 += corner.normal * corner.angle;
        }
        for &face in &lacking {
            let normal = area(mesh, face).normalize_or_zero().as_vec3();
            mesh.normals.faces[face] = mesh.faces[face].map(|vertex| {
                let (mean, disagree, index) = &mut around[vertex as usize];
                if *index == ABSENT {
                    (*mean, *index) = (mean.normalize_or_zero(), mesh.normals.values.len() as u32);
                    mesh.normals.values.push(*mean);
                }
                *disagree |= normal != Vec3::ZERO && mean.dot(normal) < (CREASE / 2.0).cos();
                *index
            });
        }
        let is_creased = |vertex: &u32| around[*vertex as usize].1;
        let creased = lacking.iter().filter(|&&face| mesh.faces[face].iter().any(is_creased));
        let creased =
            creased.flat_map(|&face| corners(mesh, face)).filter(|corner| is_creased(&corner.vertex));
        split_at_creases(creased.collect(), mesh, flat);
        for vertex in lacking.iter().flat_map(|&face| mesh.faces[face]) {
            around[vertex as usize] = (Vec3::ZERO, false, ABSENT);
        }
    }
}

/// Gives each of these corners the mean of only those faces that have no crease with its own.
fn split_at_creases(mut all: Vec<Corner>, mesh: &mut Mesh, flat: u32) {
    all.sort_by_key(|corner| corner.vertex);
    for corners in all.chunk_by(|a, b| a.vertex == b.vertex) {
        for own in corners {
            let mut index = flat;
            if corners.len() <= MOST_COMPARED {
                let near = corners.iter().filter(|other| other.normal.dot(own.normal) > CREASE.cos());
                index = mesh.normals.values.len() as u32;
                mesh.normals
                    .values
                    .push(near.map(|other| other.normal * other.angle).sum::<Vec3>().normalize_or_zero());
            }
            let face = own.face as usize;
            for (normal, vertex) in mesh.normals.faces[face].iter_mut().zip(mesh.faces[face]) {
                *normal = if vertex == own.vertex { index } else { *normal };
            }
        }
    }
}
