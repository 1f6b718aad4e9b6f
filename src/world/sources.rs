//! Sorts a scene's items by the soup that they go into, and lowers their primitives on demand.

use crate::math::Frame;
use crate::scene::{Form, Geometry, Item};
use crate::shape::{Details, Ellipsoid, Kind, Lowered, Source, Sphere, Triangle};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

/// Primitives whose vertices fit the level 1 cache together.
const LOWERED_AT_ONCE: usize = 256;

/// A transform from an item's own coordinates to the frame's.
struct Transform {
    affine: DAffine3,
    mirrors: bool,
    /// The scale, if the transform keeps spheres round.
    uniform_scale: Option<f64>,
}

impl Transform {
    fn new(affine: DAffine3) -> Self {
        let squares = affine.matrix3.transpose() * affine.matrix3;
        let square = squares.x_axis.x;
        let is_uniform = squares.abs_diff_eq(DMat3::IDENTITY * square, square * 1e-9);
        Self {
            affine,
            mirrors: affine.matrix3.determinant() < 0.0,
            uniform_scale: is_uniform.then(|| square.sqrt()),
        }
    }

    /// The inverse transpose up to a positive factor, which exists even under a zero scale.
    fn normal(&self, normal: Vec3) -> DVec3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.affine.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        cofactors * normal.as_dvec3() * if self.mirrors { -1.0 } else { 1.0 }
    }
}

/// An item's place in its soup's numbering and in the order of declaration.
struct Run<'a> {
    item: &'a Item,
    first: u32,
    order: u32,
}

impl Run<'_> {
    fn end(&self) -> u32 {
        self.first + self.item.range.len() as u32
    }
}

pub struct Sources<'a> {
    geometry: &'a Geometry,
    transforms: Vec<Transform>,
    runs: [Vec<Run<'a>>; Kind::ALL.len()],
}

impl<'a> Sources<'a> {
    pub fn new(geometry: &'a Geometry, frame: &Frame) -> Self {
        let to_frame = frame.transform();
        let transforms = geometry.transforms.par_iter().with_min_len(2048);
        let transforms: Vec<_> = transforms.map(|&transform| Transform::new(to_frame * transform)).collect();
        let mut runs = Kind::ALL.map(|_| Vec::new());
        let mut order = 0;
        for item in &geometry.items {
            let kind = match item.form {
                Form::Faces(_) => Kind::Triangle,
                Form::Spheres => match transforms[item.placement.transform as usize].uniform_scale {
                    Some(_) => Kind::Sphere,
                    None => Kind::Ellipsoid,
                },
            };
            let runs = &mut runs[kind as usize];
            runs.push(Run { item, first: runs.last().map_or(0, Run::end), order });
            order += item.range.len() as u32;
        }
        Self { geometry, transforms, runs }
    }

    /// `None` if there are no primitives of this kind.
    pub fn of(&self, kind: Kind) -> Option<KindSource<'_>> {
        let runs = &self.runs[kind as usize];
        let mut details = Details::default();
        for run in runs {
            if let Form::Faces(mesh) = run.item.form {
                details.normals |= !self.geometry.meshes[mesh as usize].normals.values.is_empty();
            }
        }
        (!runs.is_empty()).then_some(KindSource { sources: self, kind, runs, details })
    }
}

pub struct KindSource<'a> {
    sources: &'a Sources<'a>,
    pub kind: Kind,
    runs: &'a [Run<'a>],
    details: Details,
}

impl KindSource<'_> {
    pub fn details(&self) -> Details {
        self.details
    }

    fn run_of(&self, number: u32) -> (&Run<'_>, &Transform) {
        let run = &self.runs[self.runs.partition_point(|run| run.first <= number) - 1];
        (run, &self.sources.transforms[run.item.placement.transform as usize])
    }

    fn lower_run(&self, run: &Run, transform: &Transform, numbers: &[u32], lowered: &mut Lowered) {
        let (geometry, material) = (self.sources.geometry, run.item.placement.material);
        let members = numbers.iter().map(|number| number - run.first);
        let members = members.map(|offset| ((run.item.range.start + offset) as usize, run.order + offset));
        match run.item.form {
            Form::Faces(mesh) => {
                let mesh = &*geometry.meshes[mesh as usize];
                // Indices, then vertices, then arithmetic: short loops overlap their cache misses.
                let faces: Vec<[u32; 3]> = members.clone().map(|(face, _)| mesh.faces[face]).collect();
                let vertex = |index: u32| mesh.positions[index as usize];
                let corners: Vec<_> =
                    faces.iter().map(|&[a, b, c]| [vertex(a), vertex(b), vertex(c)]).collect();
                for ((face, order), [a, b, c]) in members.zip(corners) {
                    let place = |corner| transform.affine.transform_point3(corner);
                    let flat = Triangle::lower(
                        [place(a), place(b), place(c)],
                        transform.mirrors,
                        order,
                        material,
                        lowered,
                    );
                    if self.details.normals {
                        for normal in mesh.normals.at(mesh, face).unwrap_or_default() {
                            lowered
                                .values
                                .extend(transform.normal(normal).normalize_or(flat).as_vec3().to_array());
                        }
                    }
                }
            }
            Form::Spheres => {
                let spheres: Vec<_> = members.clone().map(|(index, _)| geometry.spheres[index]).collect();
                for ((_, order), [x, y, z, radius]) in members.zip(spheres) {
                    let centre = transform.affine.transform_point3(DVec3::new(x, y, z));
                    match transform.uniform_scale {
                        Some(scale) => Sphere::lower(centre, radius.abs() * scale, order, material, lowered),
                        None => {
                            let placed =
                                DAffine3::from_mat3_translation(transform.affine.matrix3 * radius, centre);
                            Ellipsoid::lower(&placed, order, material, lowered);
                        }
                    }
                }
            }
        }
    }
}

impl Source for KindSource<'_> {
    fn count(&self) -> usize {
        self.runs.last().map_or(0, Run::end) as usize
    }

    fn centres(&self, first: usize, mut centres: &mut [[f32; 4]]) {
        let (geometry, mut number) = (self.sources.geometry, first as u32);
        while !centres.is_empty() {
            let (run, transform) = self.run_of(number);
            let count = centres.len().min((run.end() - number) as usize);
            let start = (run.item.range.start + number - run.first) as usize;
            for (index, centre) in (start..).zip(centres.split_off_mut(..count).unwrap_or_default()) {
                let local = match run.item.form {
                    Form::Faces(mesh) => {
                        let [a, b, c] = geometry.meshes[mesh as usize].corners(index);
                        (a.min(b).min(c) + a.max(b).max(c)) * 0.5
                    }
                    Form::Spheres => DVec3::from_slice(&geometry.spheres[index]),
                };
                *centre = (transform.affine.transform_point3(local).as_vec3() * 2.0).extend(0.0).to_array();
            }
            number += count as u32;
        }
    }

    fn lower(&self, mut numbers: &[u32], lowered: &mut Lowered) {
        while let Some(&number) = numbers.first() {
            let (run, transform) = self.run_of(number);
            let count =
                numbers.iter().take(LOWERED_AT_ONCE).take_while(|&&number| number < run.end()).count();
            self.lower_run(run, transform, numbers.split_off(..count).unwrap_or_default(), lowered);
        }
    }
}
