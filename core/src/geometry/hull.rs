//! How far shapes reach, by any convex measure.

use super::object::{Geometry, Item, ItemKind, Object};
use super::solid::Solid;
use crate::math::{Bounds, uniform_scale};
use glam::{BVec3, DAffine3, DVec3};
use rayon::prelude::*;

const FACES_PER_TASK: usize = 1 << 13;
/// Where instances make more primitives than this, their boxes stand for them.
const MOST_SPELLED_OUT: u64 = 20_000_000;

/// Six numbers for a ball with this centre and radius.
pub type Measure<'a> = &'a (dyn Fn(DVec3, f64) -> [f64; 6] + Sync);

const NOTHING: [f64; 6] = [f64::NEG_INFINITY; 6];

fn larger(first: [f64; 6], second: [f64; 6]) -> [f64; 6] {
    std::array::from_fn(|index| first[index].max(second[index]))
}

/// The largest of each number.
pub fn largest(each: impl Iterator<Item = [f64; 6]>) -> [f64; 6] {
    each.fold(NOTHING, larger)
}

struct Hull<'a> {
    geometry: &'a Geometry,
    objects: Vec<Bounds>,
    measure: Measure<'a>,
}

impl Geometry {
    /// The largest of each number over every vertex and sphere, and the boxes around other solids. Planes
    /// do not count.
    #[doc(hidden)]
    pub fn furthest(&self, measure: Measure) -> [f64; 6] {
        Hull { geometry: self, objects: self.bounds_of_objects(), measure }
            .of_object(&self.root, &DAffine3::IDENTITY)
    }
}

impl Hull<'_> {
    fn of_object(&self, object: &Object, outer: &DAffine3) -> [f64; 6] {
        object.items.par_iter().map(|item| self.of_item(item, outer)).reduce(|| NOTHING, larger)
    }

    fn of_item(&self, item: &Item, outer: &DAffine3) -> [f64; 6] {
        let (Self { geometry, measure, .. }, transform) =
            (self, *outer * *self.geometry.transform_of(item.placement));
        let each = item.range.clone().into_par_iter().with_min_len(FACES_PER_TASK);
        match item.kind {
            ItemKind::Faces(mesh) => {
                let corners =
                    each.flat_map_iter(|face| geometry.meshes[mesh as usize].corners(face as usize));
                corners
                    .map(|corner| measure(transform.transform_point3(corner), 0.0))
                    .reduce(|| NOTHING, larger)
            }
            ItemKind::Spheres => {
                let sphere = |index: u32| {
                    let [x, y, z, radius] = geometry.spheres[index as usize];
                    let local = DAffine3::from_translation(DVec3::new(x, y, z))
                        * DAffine3::from_scale(DVec3::splat(radius));
                    self.of_solid(Solid::Sphere, &(transform * local))
                };
                each.map(sphere).reduce(|| NOTHING, larger)
            }
            ItemKind::Solid(solid) => self.of_solid(solid, &transform),
            ItemKind::Instance { object, .. } => match &geometry.objects[object as usize] {
                inner if inner.csg.is_empty() && geometry.primitive_count() <= MOST_SPELLED_OUT => {
                    self.of_object(inner, &transform)
                }
                _ => self.of_box(self.objects[object as usize], &transform),
            },
        }
    }

    fn of_solid(&self, solid: Solid, transform: &DAffine3) -> [f64; 6] {
        match uniform_scale(&transform.matrix3) {
            Some(radius) if solid == Solid::Sphere => (self.measure)(transform.translation, radius),
            _ => self.of_box(solid.bounds(&DAffine3::IDENTITY), transform),
        }
    }

    fn of_box(&self, bounds: Bounds, transform: &DAffine3) -> [f64; 6] {
        let corner = |bits: u8| {
            DVec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), bounds.high, bounds.low)
        };
        let corners = (0..8).filter(|_| !bounds.is_empty()).map(corner);
        largest(corners.map(|corner| (self.measure)(transform.transform_point3(corner), 0.0)))
    }
}
