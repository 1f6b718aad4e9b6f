//! A conventional tracer to compare with: the `bvh` crate's binary SAH tree, one ray at a time,
//! nearer child first.

use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::{BHShape, BoundingHierarchy};
use bvh::bvh::{Bvh, BvhNode};
use glam::{Affine3A, Vec3};
use octaray_core::{Hit, Primitive, Ray, Tracer};
use rayon::prelude::*;

const RAYS_PER_TASK: usize = 1024;

enum BaselineKind {
    /// A corner and the two edges from it.
    Triangle([Vec3; 3]),
    /// The transform back to the unit sphere.
    Ellipsoid(Affine3A),
}

struct BaselineShape {
    kind: BaselineKind,
    bounds: Aabb<f32, 3>,
    node: usize,
}

impl Bounded<f32, 3> for BaselineShape {
    fn aabb(&self) -> Aabb<f32, 3> {
        self.bounds
    }
}

impl BHShape<f32, 3> for BaselineShape {
    fn set_bh_node_index(&mut self, node: usize) {
        self.node = node;
    }

    fn bh_node_index(&self) -> usize {
        self.node
    }
}

impl BaselineKind {
    /// The distance, and a normal of any length.
    fn hit(&self, ray: &Ray) -> Option<(f32, Vec3)> {
        let (distance, normal) = match *self {
            // Moller and Trumbore, 1997.
            Self::Triangle([corner, first, second]) => {
                let (across, offset) = (ray.direction.cross(second), ray.origin - corner);
                let (scale, up) = (first.dot(across).recip(), offset.cross(first));
                let (u, v) = (offset.dot(across) * scale, ray.direction.dot(up) * scale);
                (u >= 0.0 && v >= 0.0 && u + v <= 1.0)
                    .then(|| (second.dot(up) * scale, first.cross(second)))?
            }
            Self::Ellipsoid(to_unit) => {
                let (origin, direction) =
                    (to_unit.transform_point3(ray.origin), to_unit.transform_vector3(ray.direction));
                let middle = -origin.dot(direction) / direction.length_squared();
                let half = ((1.0 - (origin + direction * middle).length_squared())
                    / direction.length_squared())
                .sqrt();
                let distance = if middle > half { middle - half } else { middle + half };
                (distance, to_unit.matrix3.transpose() * (origin + direction * distance))
            }
        };
        (distance > 0.0 && distance < ray.far).then_some((distance, normal))
    }
}

/// A conventional tracer: the `bvh` crate's tree, one ray at a time.
pub struct Baseline {
    tree: Bvh<f32, 3>,
    shapes: Vec<BaselineShape>,
}

impl Baseline {
    /// Builds the tree.
    pub fn new(primitives: &[Primitive]) -> Self {
        let shapes = primitives.par_iter().map(|primitive| {
            let kind = match *primitive {
                Primitive::Triangle([a, b, c]) => {
                    BaselineKind::Triangle([a, b - a, c - a].map(|vector| vector.as_vec3()))
                }
                Primitive::Ellipsoid(transform) => BaselineKind::Ellipsoid(transform.inverse().as_affine3a()),
            };
            let (bounds, margin) = (primitive.bounds(), primitive.bounds().reach() * 1e-6);
            let [low, high] =
                [bounds.low - margin, bounds.high + margin].map(|corner| corner.as_vec3().to_array());
            BaselineShape { kind, bounds: Aabb::with_bounds(low.into(), high.into()), node: 0 }
        });
        let mut shapes: Vec<BaselineShape> = shapes.collect();
        Self { tree: Bvh::build_par(&mut shapes), shapes }
    }

    /// With `any`, stops at the first hit found.
    fn trace(&self, mut ray: Ray, any: bool, stack: &mut Vec<(usize, f32)>) -> Option<Hit> {
        if ray.far <= 0.0 || self.shapes.is_empty() {
            return None;
        }
        let probe = bvh::ray::Ray::new(ray.origin.to_array().into(), ray.direction.to_array().into());
        let (length, mut found) = (ray.direction.length(), None);
        stack.clear();
        stack.push((0, 0.0));
        while let Some((index, entry)) = stack.pop() {
            match &self.tree.nodes[index] {
                _ if entry > ray.far * length => {}
                &BvhNode::Leaf { shape_index, .. } => {
                    if let Some((distance, normal)) = self.shapes[shape_index].kind.hit(&ray) {
                        (ray.far, found) =
                            (distance, Some(Hit { distance, normal, primitive: shape_index as u32 }));
                        if any {
                            break;
                        }
                    }
                }
                BvhNode::Node { child_l_index, child_l_aabb, child_r_index, child_r_aabb, .. } => {
                    let enter =
                        |child: &usize, bounds| Some((*child, probe.intersection_slice_for_aabb(bounds)?.0));
                    match (enter(child_l_index, child_l_aabb), enter(child_r_index, child_r_aabb)) {
                        (Some(left), Some(right)) => {
                            stack.extend(if left.1 < right.1 { [right, left] } else { [left, right] })
                        }
                        (left, right) => stack.extend(left.or(right)),
                    }
                }
            }
        }
        found.map(|hit| Hit { normal: hit.normal.normalize_or_zero(), ..hit })
    }

    fn each<T: Send>(&self, rays: &[Ray], any: bool, answers: &mut [T], answer: fn(Option<Hit>) -> T) {
        let pairs = rays.par_iter().zip(answers).with_min_len(RAYS_PER_TASK);
        pairs.for_each_init(Vec::new, |stack, (&ray, place)| *place = answer(self.trace(ray, any, stack)));
    }
}

impl Tracer for Baseline {
    fn nearest(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.each(rays, false, hits, |hit| hit);
    }

    fn occluded(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.each(rays, true, blocked, |hit| hit.is_some());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::World;
    use crate::workload::{RaySet, Workload};

    #[test]
    fn the_baseline_answers_the_same_question() {
        for workload in [Workload::Dragon, Workload::Sphereflake] {
            let mut scene = workload.source(500).unwrap().parse().unwrap().scene;
            scene.view.size = [96, 72];
            let (world, baseline) =
                (World::new(&scene).unwrap(), Baseline::new(&scene.primitives().unwrap()));
            for set in RaySet::all(&scene, &world) {
                assert!(set.count() > 1000);
                assert!(set.disagreement(&world, &baseline) < 0.002, "{workload:?} {:?}", set.kind);
            }
        }
    }
}
