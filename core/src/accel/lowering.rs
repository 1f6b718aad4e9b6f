//! Lowers runs of primitives to single precision, on demand.

use super::sources::{Pool, PrimitiveRun, Quad, SoupSources};
use super::space::REACH;
use crate::bvh::{CENTRES_AT_ONCE, Centres};
use crate::geometry::Solid;
use crate::math::{Bounds, RenderSpace};
use crate::shape::{
    AttributeSource, LocalSpace, LoweredPrimitives, PrimitiveSource, ShapeKind, Sphere, TriangleBatch, Vast,
};
use crate::simd::{Simd, vectorized};
use bytemuck::{bytes_of, cast_slice};
use glam::{DAffine3, DVec3};
use std::ops::Range;
use twox_hash::XxHash3_128;

pub struct SoupSource<'a> {
    space: RenderSpace,
    pub kind: ShapeKind,
    runs: &'a [PrimitiveRun<'a>],
    materials: &'a [u32],
}

impl SoupSources<'_> {
    /// `None` if there are no primitives of this kind.
    pub fn of(&self, kind: ShapeKind) -> Option<SoupSource<'_>> {
        let runs = &self.runs[kind as usize];
        (!runs.is_empty()).then_some(SoupSource { space: self.space, kind, runs, materials: &self.materials })
    }
}

impl SoupSource<'_> {
    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, PrimitiveRun::end) as usize
    }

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
        hasher.write(cast_slice(if self.kind == ShapeKind::Triangle { self.materials } else { &[] }));
        let mut meshes = std::collections::HashMap::new();
        for run in self.runs {
            hasher.write(bytes_of(&[
                run.start,
                run.order,
                run.count,
                run.material,
                run.own_materials.unwrap_or(u32::MAX),
            ]));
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

    /// Cuts rising numbers into those of each run. Tells `each` of the run, its transform into render
    /// space, and the numbers. `hint` is a run that none of them comes before.
    #[inline(always)]
    fn by_run(
        &self,
        mut numbers: &[u32],
        hint: &mut usize,
        mut each: impl FnMut(&PrimitiveRun, &DAffine3, &[u32]),
    ) {
        while let Some(&number) = numbers.first() {
            // Neighbours in space are often near in the file too.
            let mut width = 1;
            while self.runs.get(*hint + width).is_some_and(|run| run.first <= number) {
                (*hint, width) = (*hint + width, 4 * width);
            }
            let window = &self.runs[*hint..self.runs.len().min(*hint + width)];
            *hint += window.partition_point(|run| run.first <= number) - 1;
            let run = &self.runs[*hint];
            let is_last = numbers[numbers.len() - 1] < run.end();
            let count = if is_last {
                numbers.len()
            } else {
                numbers.iter().take_while(|&&number| number < run.end()).count()
            };
            each(run, &self.space.after(run.transform), numbers.split_off(..count).unwrap_or_default());
        }
    }

    #[inline(always)]
    fn gather_triangles(&self, numbers: &[u32], hint: &mut usize, batch: &mut TriangleBatch) {
        self.by_run(
            numbers,
            hint,
            #[inline(always)]
            |run, transform, numbers| {
                let offsets = numbers.iter().map(|number| number - run.first);
                match run.pool {
                    Pool::Faces { mesh, attributes, .. } => {
                        // Indices, then vertices: short loops overlap their cache misses.
                        let mut faces = [[0; 3]; TriangleBatch::SIZE];
                        for (face, offset) in faces.iter_mut().zip(offsets.clone()) {
                            *face = mesh.faces[(run.start + offset) as usize];
                        }
                        let vertex = |index: u32| mesh.positions[index as usize];
                        let material = |offset| {
                            run.own_materials
                                .map_or(run.material, |first| self.materials[(first + offset) as usize])
                        };
                        batch.extend(
                            transform,
                            offsets.zip(&faces).map(|(offset, &[a, b, c])| {
                                (
                                    [vertex(a), vertex(b), vertex(c)],
                                    [
                                        run.order + offset,
                                        material(offset),
                                        attributes.map_or(0, |first| first + offset),
                                    ],
                                )
                            }),
                        );
                    }
                    Pool::Quad(&Quad { corner, edges: [first, second], .. }) => {
                        let halves = [
                            [corner + second, corner + first + second],
                            [corner + first + second, corner + first],
                        ];
                        batch.extend(
                            transform,
                            offsets.map(|half| {
                                let [b, c] = halves[half as usize];
                                ([corner, b, c], [run.order + half, run.material, 0])
                            }),
                        );
                    }
                    _ => unreachable!("only these have triangles"),
                }
            },
        );
    }

    fn lower_others(
        &self,
        run: &PrimitiveRun,
        transform: &DAffine3,
        numbers: &[u32],
        lowered: &mut LoweredPrimitives,
    ) {
        let (material, offsets) = (run.material, numbers.iter().map(|number| number - run.first));
        match run.pool {
            Pool::Spheres(all) => {
                let scale = transform.matrix3.x_axis.length();
                for offset in offsets {
                    let ([x, y, z, radius], order) = (all[(run.start + offset) as usize], run.order + offset);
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
            Pool::Faces { .. } | Pool::Quad(_) => unreachable!("those are triangles"),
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

impl<S: Simd> PrimitiveSource<S> for SoupSource<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn centres(&self, range: Range<usize>, centres: &mut Centres) {
        let numbers: [u32; CENTRES_AT_ONCE] = std::array::from_fn(|offset| (range.start + offset) as u32);
        let numbers = &numbers[..range.len()];
        vectorized!(S, {
            let mut local = [[0.0; CENTRES_AT_ONCE]; 3];
            self.by_run(
                numbers,
                &mut 0,
                #[inline(always)]
                |run, transform, numbers| {
                    let places = numbers[0] as usize - range.start..;
                    let members = (run.start + numbers[0] - run.first) as usize..;
                    let mut set = |place: usize, point: DVec3| {
                        [local[0][place], local[1][place], local[2][place]] = point.into()
                    };
                    match run.pool {
                        Pool::Faces { mesh, .. } => {
                            for (place, &[a, b, c]) in (0..numbers.len()).zip(&mesh.faces[members]) {
                                let [a, b, c] = [
                                    &mesh.positions[a as usize],
                                    &mesh.positions[b as usize],
                                    &mesh.positions[c as usize],
                                ];
                                set(place, (a.min(*b).min(*c) + a.max(*b).max(*c)) * 0.5);
                            }
                        }
                        Pool::Spheres(all) => {
                            for (place, sphere) in (0..numbers.len()).zip(&all[members]) {
                                set(place, DVec3::from_slice(sphere));
                            }
                        }
                        Pool::Quad(quad) => (0..numbers.len()).for_each(|place| {
                            set(place, quad.corner + (quad.edges[0] + quad.edges[1]) * 0.5)
                        }),
                        Pool::Solid(_) | Pool::Plane(_) => set(0, DVec3::ZERO),
                    }
                    let [x, y, z] =
                        centres.each_mut().map(|centres| &mut centres[places.clone()][..numbers.len()]);
                    for place in 0..numbers.len().min(CENTRES_AT_ONCE) {
                        let centre = transform.transform_point3(DVec3::new(
                            local[0][place],
                            local[1][place],
                            local[2][place],
                        ));
                        [x[place], y[place], z[place]] = (centre.as_vec3() * 2.0).into();
                    }
                },
            )
        });
    }

    fn lower(&self, numbers: &[u32], lowered: &mut LoweredPrimitives) {
        if self.kind != ShapeKind::Triangle {
            return self.by_run(numbers, &mut 0, |run, transform, numbers| {
                if let Pool::Spheres(all) = run.pool {
                    numbers.iter().for_each(|number| {
                        S::prefetch(
                            all.as_ptr().wrapping_add((run.start + number - run.first) as usize).cast(),
                        )
                    });
                }
                self.lower_others(run, transform, numbers, lowered)
            });
        }
        vectorized!(S, {
            let (mut batch, mut hint) = (TriangleBatch::default(), 0);
            for numbers in numbers.chunks(TriangleBatch::SIZE) {
                self.gather_triangles(numbers, &mut hint, &mut batch);
                batch.lower::<S::Narrow>(lowered);
            }
        });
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
