//! Finds which way a model faces: sheets, open boxes, rooms and sky domes.
//!
//! A surface's signed volume about a point is that of the space it wraps, and negative if it faces inwards.
//! Its area vectors sum to zero if it is closed, and otherwise to the area of its opening.

use crate::import::faces::area;
use crate::import::model::{Model, Submesh};
use crate::scene::Material;
use crate::scene::framing::Facing;
use glam::{DAffine3, DVec3};
use octaray_core::Bounds;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ops::Add;

/// Shares of the model's box: the least that an open box wraps, that a closed shell does, and one part of that.
const BOX: f64 = 0.6;
const SHELL: f64 = 0.35;
const SHELL_PART: f64 = 0.03;
/// The least share of the box's side that counts as its opening, and of a sheet's area that faces one way.
const OPENING: f64 = 0.7;
const SHEET: f64 = 0.5;
const FACES_PER_TASK: usize = 1 << 14;

#[derive(Default)]
pub struct Enclosure {
    /// If it is a box that is open at one side, the azimuth of that side in degrees.
    pub opening: Option<f64>,
    /// If it is mostly a sheet.
    pub facing: Option<Facing>,
    /// The submeshes that face inwards around the rest: walls, a dome, or a cartoon's outline.
    pub shell: BTreeSet<usize>,
}

#[derive(Clone, Copy, Default)]
struct Wrap {
    volume: f64,
    /// The sum of the area vectors, and that of their lengths.
    areas: DVec3,
    area: f64,
}

impl Add for Wrap {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            areas: self.areas + other.areas,
            area: self.area + other.area,
        }
    }
}

/// Faces are added in order, whatever the threads.
fn wrap(Submesh { mesh, faces, .. }: &Submesh, transform: DAffine3, centre: DVec3) -> Wrap {
    let to_scene = transform.matrix3.inverse().transpose() * transform.matrix3.determinant().abs();
    let of_face = |face: usize| {
        let (areas, corner) =
            (to_scene * area(mesh, face) / 2.0, transform.transform_point3(mesh.corners(face)[0]));
        Wrap { volume: areas.dot(corner - centre) / 3.0, areas, area: areas.length() }
    };
    let pieces = faces.clone().into_par_iter().step_by(FACES_PER_TASK).map(|first| {
        (first..faces.end.min(first + FACES_PER_TASK)).map(of_face).fold(Wrap::default(), Wrap::add)
    });
    let whole = pieces.collect::<Vec<_>>().into_iter().fold(Wrap::default(), Wrap::add);
    if whole.volume.is_finite() { whole } else { Wrap::default() }
}

impl Enclosure {
    /// `upright` takes the model into the scene, where it has these `bounds`.
    pub fn of(model: &Model, upright: DAffine3, bounds: Bounds) -> Self {
        let (size, centre) = (bounds.size(), bounds.centre());
        let is_one_sided = |number: usize| {
            model.submeshes[number].material.is_some_and(|own| model.materials[own].extras().single_sided)
        };
        let parts: Vec<_> = model
            .numbered()
            .map(|(number, to_model)| (number, wrap(&model.submeshes[number], upright * to_model, centre)))
            .collect();
        let Wrap { volume, areas, area } = parts.iter().map(|part| part.1).fold(Wrap::default(), Wrap::add);
        let (whole, opening, has_backs) = (
            size.element_product(),
            -areas * volume.signum(),
            !parts.iter().all(|part| is_one_sided(part.0)),
        );
        let is_open_box = volume.abs() > BOX * whole
            && (opening.x.abs() * size.x).max(opening.z.abs() * size.z) > OPENING * whole;
        if is_open_box && (volume < 0.0 || has_backs) {
            return Self {
                opening: Some((opening.x.atan2(opening.z).to_degrees() / 90.0).round() * 90.0),
                ..Self::default()
            };
        }
        // The ground wraps space too, but it faces up.
        let inward = parts
            .iter()
            .filter(|(_, own)| own.volume < -SHELL_PART * whole && own.areas.y * size.y < -own.volume);
        let is_room = volume < -SHELL * whole && inward.clone().count() < parts.len();
        // The camera sees through such a part anyway, and would find it dark inside.
        let is_hollow =
            |&(number, own): &(usize, Wrap)| is_one_sided(number) && own.areas.length() < 0.05 * own.area;
        let shell: BTreeSet<_> =
            inward.filter(|part| is_room || is_hollow(part)).map(|part| part.0).collect();
        let is_sheet = shell.is_empty() && areas.length() > SHEET * area;
        Self {
            opening: None,
            facing: is_sheet.then(|| Facing { normal: areas.normalize(), has_back: has_backs }),
            shell,
        }
    }

    /// Lets the camera see into the shell, and the light through it. `bare` is for what has no material.
    pub fn open(&self, model: &mut Model, bare: &Material) {
        for &submesh in &self.shell {
            let mut material =
                model.submeshes[submesh].material.map_or(bare, |own| &model.materials[own]).clone();
            (material.extras_mut().camera_only, material.extras_mut().single_sided) = (true, true);
            model.submeshes[submesh].material = Some(model.add_material(material));
        }
    }

    /// The model without its shell.
    pub fn contents(&self, model: &Model) -> Model {
        let mut contents = model.clone();
        self.shell.iter().for_each(|&submesh| contents.submeshes[submesh].faces = 0..0);
        contents
    }
}
