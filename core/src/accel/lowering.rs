//! Lowers runs of primitives to single precision, on demand.

use super::sources::{Pool, PrimitiveRun, Quad, SoupSources};
use super::space::REACH;
use crate::geometry::Solid;
use crate::math::{Bounds, RenderSpace};
use crate::shape::{
    AttributeSource, LocalSpace, LoweredPrimitives, PrimitiveSource, ShapeKind, Sphere, Triangle, Vast,
};
use bytemuck::{bytes_of, cast_slice};
use glam::{DAffine3, DVec3};
use twox_hash::XxHash3_128;

/// Primitives whose vertices fit the level 1 cache together.
const LOWERED_AT_ONCE: usize = 256;

pub struct SoupSource<'a> {
    space: RenderSpace,
    pub kind: ShapeKind,
    runs: &'a [PrimitiveRun<'a>],
    has_attributes: bool,
}

impl SoupSources<'_> {
    /// `None` if there are no primitives of this kind.
    pub fn of(&self, kind: ShapeKind) -> Option<SoupSource<'_>> {
        let (runs, has_attributes) =
            (&self.runs[kind as usize], self.has_attributes && kind == ShapeKind::Triangle);
        (!runs.is_empty()).then_some(SoupSource { space: self.space, kind, runs, has_attributes })
    }
}

impl SoupSource<'_> {
    /// The faces that have vertex attributes, in the order of their numbers.
    pub fn attributes(&self) -> Vec<AttributeSource<'_>> {
        let sources = self.runs.iter().filter_map(|run| {
            let Pool::Faces { mesh, attributes: Some(_), is_textured } = run.pool else { return None };
            let faces = run.start as usize..(run.start + run.count) as usize;
            Some(AttributeSource { mesh, faces, transform: self.space.after(run.transform), is_textured })
        });
        sources.collect()
    }

    /// A hash of everything that the soup is made from.
    pub fn digest(&self) -> u128 {
        let mut hasher = XxHash3_128::new();
        hasher.write(&[self.kind as u8]);
        hasher.write(bytes_of(&self.space.origin.extend(self.space.scale).to_array()));
        let mut meshes = std::collections::HashMap::new();
        for run in self.runs {
            hasher.write(bytes_of(&[run.start, run.order, run.count, run.material]));
            hasher.write(bytes_of(&run.transform.to_cols_array()));
            match run.pool {
                Pool::Faces { mesh, is_textured, .. } => {
                    hasher.write(bytes_of(
                        meshes.entry(std::ptr::from_ref(mesh)).or_insert_with(|| mesh.digest()),
                    ));
                    hasher.write(&[is_textured.into()]);
                }
                Pool::Spheres(all) => {
                    hasher.write(cast_slice(&all[run.start as usize..][..run.count as usize]))
                }
                Pool::Solid(solid) => hasher.write(&[solid as u8]),
                Pool::Plane(period) => hasher.write(bytes_of(&period)),
                Pool::Quad(&Quad { corner, edges: [first, second], .. }) => {
                    hasher.write(bytes_of(&[corner, first, second]))
                }
            }
        }
        hasher.finish_128()
    }

    /// The run that holds a primitive, looking from `hint` on, and its transform into render space.
    fn run_of(&self, number: u32, hint: &mut usize) -> (&PrimitiveRun<'_>, DAffine3) {
        // Neighbours in space are often near in the file too.
        let mut width = 1;
        while self.runs.get(*hint + width).is_some_and(|run| run.first <= number) {
            (*hint, width) = (*hint + width, 4 * width);
        }
        let window = &self.runs[*hint..self.runs.len().min(*hint + width)];
        *hint += window.partition_point(|run| run.first <= number) - 1;
        (&self.runs[*hint], self.space.after(self.runs[*hint].transform))
    }

    /// `members` are each primitive's number in the pool, and its order.
    fn lower_run(
        &self,
        run: &PrimitiveRun,
        transform: &DAffine3,
        members: impl Iterator<Item = (usize, u32)> + Clone,
        scratch: &mut LoweringScratch,
        lowered: &mut LoweredPrimitives,
    ) {
        let (material, mirrors) = (run.material, transform.matrix3.determinant() < 0.0);
        let mut triangle = |[a, b, c]: [DVec3; 3], order, attributes: Option<u32>| {
            let place = |corner| transform.transform_point3(corner);
            Triangle::lower([place(a), place(b), place(c)], mirrors, order, material, lowered);
            if self.has_attributes {
                lowered.values.push(f32::from_bits(attributes.map_or(0, |first| first + order - run.order)));
            }
        };
        match run.pool {
            Pool::Faces { mesh, attributes, .. } => {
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
                    .for_each(|((_, order), &corners)| triangle(corners, order, attributes));
            }
            Pool::Quad(&Quad { corner, edges: [first, second], .. }) => {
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
                    if self.kind == ShapeKind::Sphere {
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
                LocalSpace::lower(&centre_plane(transform, period), everywhere, run.order, material, lowered);
            }
        }
    }

    fn lower_solid(
        &self,
        solid: Solid,
        transform: &DAffine3,
        order: u32,
        material: u32,
        lowered: &mut LoweredPrimitives,
    ) {
        if self.kind == ShapeKind::Vast {
            Vast::lower(solid, transform, order, material, lowered);
        } else {
            LocalSpace::lower(transform, solid.bounds(transform), order, material, lowered);
        }
    }
}

#[derive(Default)]
struct LoweringScratch {
    faces: Vec<[u32; 3]>,
    corners: Vec<[DVec3; 3]>,
    spheres: Vec<[f64; 4]>,
}

impl PrimitiveSource for SoupSource<'_> {
    fn count(&self) -> usize {
        self.runs.last().map_or(0, PrimitiveRun::end) as usize
    }

    fn centres(&self, first: usize, mut centres: &mut [[f32; 4]]) {
        let (mut number, mut hint) = (first as u32, 0);
        while !centres.is_empty() {
            let (run, transform) = self.run_of(number, &mut hint);
            let count = centres.len().min((run.end() - number) as usize);
            let start = (run.start + number - run.first) as usize;
            for (index, centre) in (start..).zip(centres.split_off_mut(..count).unwrap_or_default()) {
                let local = match run.pool {
                    Pool::Faces { mesh, .. } => {
                        let [a, b, c] = mesh.corners(index);
                        (a.min(b).min(c) + a.max(b).max(c)) * 0.5
                    }
                    Pool::Spheres(all) => DVec3::from_slice(&all[index]),
                    Pool::Solid(_) | Pool::Plane(_) => DVec3::ZERO,
                    Pool::Quad(quad) => quad.corner,
                };
                *centre = (transform.transform_point3(local).as_vec3() * 2.0).extend(0.0).to_array();
            }
            number += count as u32;
        }
    }

    fn lower(&self, mut numbers: &[u32], lowered: &mut LoweredPrimitives) {
        let (mut scratch, mut hint) = (LoweringScratch::default(), 0);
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

/// Slides a plane along itself, by whole periods, if the point that gave it is far from the origin.
fn centre_plane(transform: &DAffine3, period: f64) -> DAffine3 {
    const FAR: f64 = 64.0;
    let foot = transform.inverse().translation.with_z(0.0);
    let slide = if period > 0.0 { (foot / period).round() * period } else { foot };
    let is_far = slide.is_finite() && transform.transform_vector3(slide).length() > FAR;
    if is_far { *transform * DAffine3::from_translation(slide) } else { *transform }
}
