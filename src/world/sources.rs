//! Sorts an object's items by the soup that they go into, and lowers their primitives on demand.

use super::frame::REACH;
use crate::math::{Bounds, Frame};
use crate::scene::{Form, Geometry, Item, Light, Material, Mesh, Object, Primitive, Scene, Solid, Texture};
use crate::shape::{Details, Kind, Local, Lowered, Source, Sphere, Triangle, Vast};
use bytemuck::{bytes_of, cast_slice};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use std::ops::Range;
use twox_hash::XxHash3_128;

/// Primitives whose vertices fit the level 1 cache together.
const LOWERED_AT_ONCE: usize = 256;

/// The primitives that a run takes some of.
#[derive(Clone, Copy)]
enum Pool<'a> {
    Faces(&'a Mesh),
    Spheres(&'a [[f64; 4]]),
    Solid(Solid),
    /// With the distance after which its texture repeats: zero with none, infinite if it never does.
    Plane(f64),
    Quad(&'a DVec3, &'a [DVec3; 2]),
}

/// Consecutive primitives of one soup.
struct Run<'a> {
    pool: Pool<'a>,
    transform: &'a DAffine3,
    /// The first one's number in the pool, in the soup, and in the order of declaration.
    start: u32,
    first: u32,
    order: u32,
    count: u32,
    material: u32,
}

impl Run<'_> {
    fn end(&self) -> u32 {
        self.first + self.count
    }
}

pub struct Sources<'a> {
    pub frame: Frame,
    /// The order of the first quad light's first triangle.
    pub first_quad: u32,
    runs: [Vec<Run<'a>>; Kind::ALL.len()],
    details: Details,
}

/// The scale, if a matrix keeps spheres round.
fn uniform_scale(matrix: &DMat3) -> Option<f64> {
    let squares = matrix.transpose() * *matrix;
    squares
        .abs_diff_eq(DMat3::IDENTITY * squares.x_axis.x, squares.x_axis.x * 1e-9)
        .then(|| squares.x_axis.x.sqrt())
}

impl<'a> Sources<'a> {
    /// Each item with the order of its first primitive. An instance takes one number for itself
    /// and one for each instance inside it.
    pub fn in_order(geometry: &'a Geometry, object: &'a Object) -> impl Iterator<Item = (&'a Item, u32)> {
        object.items.iter().scan(0, |next, item| {
            let inner = if let Form::Instance { object, .. } = item.form {
                geometry.objects[object as usize].instances
            } else {
                0
            };
            Some((item, std::mem::replace(next, *next + item.range.len() as u32 + inner as u32)))
        })
    }

    /// `quads` are lights, whose materials follow the scene's own.
    pub fn new(scene: &'a Scene, object: &'a Object, frame: Frame, quads: &[&'a Light]) -> Self {
        let (geometry, mut runs, mut details) =
            (&scene.geometry, Kind::ALL.map(|_| Vec::new()), Details::default());
        let mut add = |kind: Kind, run: Run<'a>| {
            let runs = &mut runs[kind as usize];
            let first = runs.last().map_or(0, Run::end);
            runs.extend((run.count > 0).then_some(Run { first, ..run }));
        };
        // An object may be repainted with any material.
        let any_textured = !std::ptr::eq(object, &geometry.root) && scene.has_textures;
        for (item, order) in Self::in_order(geometry, object) {
            let (transform, material) = (geometry.transform_of(item.placement), item.placement.material);
            let is_textured = || {
                any_textured || (scene.has_textures && scene.materials[material as usize].textures.is_some())
            };
            let (kind, pool) = match item.form {
                Form::Instance { .. } => continue,
                Form::Faces(mesh) => {
                    let mesh = &*geometry.meshes[mesh as usize];
                    details.normals |= !mesh.normals.values.is_empty();
                    details.colours |= !mesh.colours.values.is_empty();
                    details.coordinates |= is_textured();
                    (Kind::Triangle, Pool::Faces(mesh))
                }
                Form::Spheres if is_textured() || uniform_scale(&transform.matrix3).is_none() => {
                    (Kind::Ellipsoid, Pool::Spheres(&geometry.spheres))
                }
                Form::Spheres => (Kind::Sphere, Pool::Spheres(&geometry.spheres)),
                Form::Solid(Solid::Plane) if any_textured => (Kind::Plane, Pool::Plane(f64::INFINITY)),
                Form::Solid(Solid::Plane) => {
                    (Kind::Plane, Pool::Plane(period(&scene.materials[material as usize])))
                }
                Form::Solid(solid) if Vast::suits(solid, &frame.after(transform)) => {
                    (Kind::Vast, Pool::Solid(solid))
                }
                Form::Solid(solid) => (kind_of(solid), Pool::Solid(solid)),
            };
            let run = |range: Range<u32>| {
                let order = order + range.start - item.range.start;
                Run {
                    pool,
                    transform,
                    start: range.start,
                    first: 0,
                    order,
                    count: range.len() as u32,
                    material,
                }
            };
            let mut start = item.range.start;
            if item.form == Form::Spheres {
                let least = Vast::RADIUS / frame.scale / transform.matrix3.x_axis.length();
                for index in
                    item.range.clone().filter(|&index| geometry.spheres[index as usize][3].abs() >= least)
                {
                    if let Some(Primitive::Ellipsoid(placed)) = geometry.primitive(item, index)
                        && Vast::suits(Solid::Sphere, &frame.after(&placed))
                    {
                        add(kind, run(start..index));
                        add(Kind::Vast, run(index..index + 1));
                        start = index + 1;
                    }
                }
            }
            add(kind, run(start..item.range.end));
        }
        let first_quad =
            object.items.iter().map(|item| item.range.len() as u32).sum::<u32>() + object.instances as u32;
        for (index, quad) in (0..).zip(quads) {
            if let Light::Quad { corner, edges, .. } = quad {
                let (order, material) = (first_quad + 2 * index, scene.materials.len() as u32 + index);
                let (pool, transform) = (Pool::Quad(corner, edges), &DAffine3::IDENTITY);
                add(Kind::Triangle, Run { pool, transform, start: 0, first: 0, order, count: 2, material });
            }
        }
        Self { frame, first_quad, runs, details }
    }

    /// `None` if there are no primitives of this kind.
    pub fn of(&self, kind: Kind) -> Option<KindSource<'_>> {
        let (runs, details) = (
            &self.runs[kind as usize],
            if kind == Kind::Triangle { self.details } else { Details::default() },
        );
        (!runs.is_empty()).then_some(KindSource { frame: self.frame, kind, runs, details })
    }
}

fn period(material: &Material) -> f64 {
    match material.textures.as_deref().map(|textures| (&textures.colour, &textures.metallic_roughness)) {
        None => 0.0,
        Some((Some(Texture::Checker { count, .. }), None)) => 2.0 / f64::from(*count),
        Some((Some(Texture::Image(_)) | None, Some(Texture::Image(_)) | None)) => 1.0,
        Some(_) => f64::INFINITY,
    }
}

/// Slides a plane along itself, by whole periods, if the point that gave it is far from the origin.
fn centre_plane(transform: &DAffine3, period: f64) -> DAffine3 {
    const FAR: f64 = 64.0;
    let foot = transform.inverse().translation.with_z(0.0);
    let slide = if period > 0.0 { (foot / period).round() * period } else { foot };
    let is_far = slide.is_finite() && transform.transform_vector3(slide).length() > FAR;
    if is_far { *transform * DAffine3::from_translation(slide) } else { *transform }
}

fn kind_of(solid: Solid) -> Kind {
    match solid {
        Solid::Sphere => Kind::Ellipsoid,
        Solid::Plane => Kind::Plane,
        Solid::Disk => Kind::Disk,
        Solid::Box => Kind::Box,
        Solid::Cylinder => Kind::Cylinder,
        Solid::Cone => Kind::Cone,
    }
}

pub struct KindSource<'a> {
    frame: Frame,
    pub kind: Kind,
    runs: &'a [Run<'a>],
    details: Details,
}

impl KindSource<'_> {
    pub fn details(&self) -> Details {
        self.details
    }

    /// A hash of everything that the soup is made from.
    pub fn digest(&self) -> u128 {
        let Details { normals, coordinates, colours } = self.details;
        let mut hasher = XxHash3_128::new();
        hasher.write(&[self.kind as u8, normals.into(), coordinates.into(), colours.into()]);
        hasher.write(bytes_of(&self.frame.origin.extend(self.frame.scale).to_array()));
        let mut meshes = std::collections::HashMap::new();
        for run in self.runs {
            hasher.write(bytes_of(&[run.start, run.order, run.count, run.material]));
            hasher.write(bytes_of(&run.transform.to_cols_array()));
            match run.pool {
                Pool::Faces(mesh) => hasher
                    .write(bytes_of(meshes.entry(std::ptr::from_ref(mesh)).or_insert_with(|| mesh.digest()))),
                Pool::Spheres(all) => {
                    hasher.write(cast_slice(&all[run.start as usize..][..run.count as usize]))
                }
                Pool::Solid(solid) => hasher.write(&[solid as u8]),
                Pool::Plane(period) => hasher.write(bytes_of(&period)),
                Pool::Quad(&corner, &[first, second]) => hasher.write(bytes_of(&[corner, first, second])),
            }
        }
        hasher.finish_128()
    }

    /// The run that holds a primitive, looking from `hint` on, and its transform into the frame.
    fn run_of(&self, number: u32, hint: &mut usize) -> (&Run<'_>, DAffine3) {
        // Neighbours in space are often near in the file too.
        let mut width = 1;
        while self.runs.get(*hint + width).is_some_and(|run| run.first <= number) {
            (*hint, width) = (*hint + width, 4 * width);
        }
        let window = &self.runs[*hint..self.runs.len().min(*hint + width)];
        *hint += window.partition_point(|run| run.first <= number) - 1;
        (&self.runs[*hint], self.frame.after(self.runs[*hint].transform))
    }

    /// `members` are each primitive's number in the pool, and its order.
    fn lower_run(
        &self,
        run: &Run,
        transform: &DAffine3,
        members: impl Iterator<Item = (usize, u32)> + Clone,
        scratch: &mut Scratch,
        lowered: &mut Lowered,
    ) {
        let (material, mirrors) = (run.material, transform.matrix3.determinant() < 0.0);
        let mut triangle = |[a, b, c]: [DVec3; 3], order, mesh: Option<(&Mesh, usize)>| {
            let place = |corner| transform.transform_point3(corner);
            let flat = Triangle::lower([place(a), place(b), place(c)], mirrors, order, material, lowered);
            if self.details.size() > 0 {
                lower_details(self.details, mesh, &transform.matrix3, flat, lowered);
            }
        };
        match run.pool {
            Pool::Faces(mesh) => {
                // Indices, then vertices, then arithmetic: short loops overlap their cache misses.
                let vertex = |index: u32| mesh.positions[index as usize];
                scratch.faces.clear();
                scratch.faces.extend(members.clone().map(|(face, _)| mesh.faces[face]));
                scratch.corners.clear();
                scratch
                    .corners
                    .extend(scratch.faces.iter().map(|&[a, b, c]| [vertex(a), vertex(b), vertex(c)]));
                members
                    .zip(&scratch.corners)
                    .for_each(|((face, order), &corners)| triangle(corners, order, Some((mesh, face))));
            }
            Pool::Quad(&corner, &[first, second]) => {
                let halves = [[second, first + second], [first + second, first]];
                members.for_each(|(half, order)| {
                    triangle([corner, corner + halves[half][0], corner + halves[half][1]], order, None)
                });
            }
            Pool::Spheres(all) => {
                scratch.spheres.clear();
                scratch.spheres.extend(members.clone().map(|(index, _)| all[index]));
                let scale = transform.matrix3.x_axis.length();
                for ((_, order), &[x, y, z, radius]) in members.zip(&scratch.spheres) {
                    let centre = transform.transform_point3(DVec3::new(x, y, z));
                    if self.kind == Kind::Sphere {
                        Sphere::lower(centre, radius.abs() * scale, order, material, lowered);
                    } else {
                        let placed =
                            DAffine3::from_mat3_translation(transform.matrix3 * radius.abs(), centre);
                        self.lower_solid(Solid::Sphere, &placed, order, material, lowered);
                    }
                }
            }
            Pool::Solid(solid) => self.lower_solid(solid, transform, run.order, material, lowered),
            Pool::Plane(period) => {
                let everywhere = Bounds::around(DVec3::ZERO, DVec3::splat(REACH));
                Local::lower(&centre_plane(transform, period), everywhere, run.order, material, lowered);
            }
        }
    }

    fn lower_solid(
        &self,
        solid: Solid,
        transform: &DAffine3,
        order: u32,
        material: u32,
        lowered: &mut Lowered,
    ) {
        if self.kind == Kind::Vast {
            Vast::lower(solid, transform, order, material, lowered);
        } else {
            Local::lower(transform, solid.bounds(transform), order, material, lowered);
        }
    }
}

#[derive(Default)]
struct Scratch {
    faces: Vec<[u32; 3]>,
    corners: Vec<[DVec3; 3]>,
    spheres: Vec<[f64; 4]>,
}

/// Appends what a triangle has at its corners, or what stands in for it.
fn lower_details(
    details: Details,
    face: Option<(&Mesh, usize)>,
    matrix: &DMat3,
    flat: DVec3,
    lowered: &mut Lowered,
) {
    let mut append = |vectors: [Vec3; 3]| lowered.values.extend_from_slice(cast_slice(&vectors));
    if details.normals {
        // The inverse transpose up to a positive factor, which exists even under a zero scale.
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *matrix;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let normals = face.and_then(|(mesh, face)| mesh.normals.at(mesh, face)).unwrap_or_default();
        append(normals.map(|normal| (cofactors * normal.as_dvec3()).normalize_or(flat).as_vec3()));
    }
    if details.coordinates {
        // Two triangles `a b c` and `a c d` with no coordinates of their own show the unit square.
        let (is_second, corners) =
            (face.is_some_and(|(_, face)| face % 2 == 1), [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]);
        let square = if is_second { [0, 2, 3] } else { [0, 1, 2] }.map(|corner| corners[corner]);
        append(
            face.and_then(|(mesh, face)| mesh.coordinates.at(mesh, face))
                .unwrap_or(square)
                .map(|point| point.extend(0.0)),
        );
    }
    if details.colours {
        append(face.and_then(|(mesh, face)| mesh.colours.at(mesh, face)).unwrap_or([Vec3::ONE; 3]));
    }
}

impl Source for KindSource<'_> {
    fn count(&self) -> usize {
        self.runs.last().map_or(0, Run::end) as usize
    }

    fn centres(&self, first: usize, mut centres: &mut [[f32; 4]]) {
        let (mut number, mut hint) = (first as u32, 0);
        while !centres.is_empty() {
            let (run, transform) = self.run_of(number, &mut hint);
            let count = centres.len().min((run.end() - number) as usize);
            let start = (run.start + number - run.first) as usize;
            for (index, centre) in (start..).zip(centres.split_off_mut(..count).unwrap_or_default()) {
                let local = match run.pool {
                    Pool::Faces(mesh) => {
                        let [a, b, c] = mesh.corners(index);
                        (a.min(b).min(c) + a.max(b).max(c)) * 0.5
                    }
                    Pool::Spheres(all) => DVec3::from_slice(&all[index]),
                    Pool::Solid(_) | Pool::Plane(_) => DVec3::ZERO,
                    Pool::Quad(&corner, _) => corner,
                };
                *centre = (transform.transform_point3(local).as_vec3() * 2.0).extend(0.0).to_array();
            }
            number += count as u32;
        }
    }

    fn lower(&self, mut numbers: &[u32], lowered: &mut Lowered) {
        let (mut scratch, mut hint) = (Scratch::default(), 0);
        while let Some(&number) = numbers.first() {
            let (run, transform) = self.run_of(number, &mut hint);
            let count =
                numbers.iter().take(LOWERED_AT_ONCE).take_while(|&&number| number < run.end()).count();
            let offsets =
                numbers.split_off(..count).unwrap_or_default().iter().map(|number| number - run.first);
            let members = offsets.map(|offset| ((run.start + offset) as usize, run.order + offset));
            self.lower_run(run, &transform, members, &mut scratch, lowered);
        }
    }
}
