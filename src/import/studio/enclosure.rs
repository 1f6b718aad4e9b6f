//! Finds models that are meant to be seen from inside: open boxes, rooms and sky domes.
//!
//! A surface's signed volume about a point is that of the space it wraps, and negative if it faces inwards.
//! Its area vectors sum to zero if it is closed, and otherwise to the area of its opening.

use crate::import::faces::area;
use crate::import::model::{Model, Submesh};
use glam::{DAffine3, DVec3};
use octaray_core::Bounds;
use rayon::prelude::*;

/// Shares of the model's box: the least that an open box wraps, that a closed shell does, and one part of that.
const BOX: f64 = 0.6;
const SHELL: f64 = 0.35;
const SHELL_PART: f64 = 0.03;
/// The least share of the box's side that counts as its opening.
const OPENING: f64 = 0.7;
const FACES_PER_TASK: usize = 1 << 14;

pub enum Enclosure {
    None,
    /// A box that is open at the side with this azimuth, in degrees.
    OpenBox(f64),
    /// These submeshes are the walls and roof around the rest, and face inwards.
    Shell(Vec<usize>),
}

/// The signed volume, and the sum of the area vectors. They are added in order, whatever the threads.
fn wrap(submesh: &Submesh, transform: DAffine3, centre: DVec3) -> (f64, DVec3) {
    let Submesh { mesh, faces, .. } = submesh;
    let (matrix, centre) = (transform.matrix3, transform.inverse().transform_point3(centre));
    let add = |a: (f64, DVec3), b: (f64, DVec3)| (a.0 + b.0, a.1 + b.1);
    let of_face =
        |face: usize| (area(mesh, face).dot(mesh.corners(face)[0] - centre) / 6.0, area(mesh, face) / 2.0);
    let pieces = faces.clone().into_par_iter().step_by(FACES_PER_TASK).map(|first| {
        (first..faces.end.min(first + FACES_PER_TASK)).map(of_face).fold((0.0, DVec3::ZERO), add)
    });
    let (volume, areas) = pieces.collect::<Vec<_>>().into_iter().fold((0.0, DVec3::ZERO), add);
    let scale = matrix.determinant().abs();
    Some((volume * scale, matrix.inverse().transpose() * areas * scale))
        .filter(|sums| sums.0.is_finite())
        .unwrap_or_default()
}

/// `upright` takes the model into the scene, where it has these `bounds`.
pub fn find(model: &Model, upright: DAffine3, bounds: Bounds) -> Enclosure {
    let (size, centre) = (bounds.size(), bounds.centre());
    let parts: Vec<_> = model
        .placed()
        .map(|(submesh, to_model)| (submesh, wrap(submesh, upright * to_model, centre)))
        .collect();
    let (volume, areas) =
        parts.iter().fold((0.0, DVec3::ZERO), |sum, (_, own)| (sum.0 + own.0, sum.1 + own.1));
    let (whole, opening) = (size.element_product(), -areas * volume.signum());
    let sides = [opening.x.abs() * size.x, opening.z.abs() * size.z];
    if volume.abs() > BOX * whole && sides[0].max(sides[1]) > OPENING * whole {
        return Enclosure::OpenBox((opening.x.atan2(opening.z).to_degrees() / 90.0).round() * 90.0);
    }
    // The ground wraps space too, but it faces up.
    let is_shell =
        |&(volume, areas): &(f64, DVec3)| volume < -SHELL_PART * whole && areas.y * size.y < -volume;
    let shell: Vec<_> = parts.iter().filter(|part| is_shell(&part.1)).collect();
    if volume > -SHELL * whole || shell.len() == parts.len() {
        return Enclosure::None;
    }
    Enclosure::Shell(
        shell
            .iter()
            .filter_map(|part| model.submeshes.iter().position(|own| std::ptr::eq(own, part.0)))
            .collect(),
    )
}

/// Lets the camera see into a shell, and the light through it.
pub fn open(model: &mut Model, shell: &[usize]) {
    for &submesh in shell {
        let Some(mut material) = model.submeshes[submesh].material.map(|own| model.materials[own].clone())
        else {
            continue;
        };
        (material.extras_mut().camera_only, material.extras_mut().single_sided) = (true, true);
        model.submeshes[submesh].material = Some(model.add_material(material));
    }
}
