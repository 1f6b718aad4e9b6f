//! Where primitives lie in rendering space, so that a renderer can aim at those that give off light.

use super::structure::Accel;
use super::tlas::BLAS;
use crate::bvh::Leaf;
use crate::math::MISS;
use crate::shape::{LocalSpace, ShapeKind, ShapeSet, Sphere, Triangle, Vast};
use glam::{Mat3, Vec3};

pub enum Extent {
    Triangle([Vec3; 3]),
    /// The centre and radius of a sphere around it. A plane's is infinite.
    Sphere(Vec3, f32),
}

pub struct PrimitiveExtent {
    /// Its place in the order of declaration.
    pub order: u32,
    pub material: u32,
    /// What a hit on it is called, unless it is an instance.
    pub primitive: u32,
    pub extent: Extent,
}

impl Accel {
    /// Each primitive or instance that has a material that is `wanted`. An instance that
    /// is not repainted counts as having its object's entry in `own_materials`.
    #[doc(hidden)]
    pub fn extents(&self, wanted: &dyn Fn(u32) -> bool, own_materials: &[u32]) -> Vec<PrimitiveExtent> {
        let mut found = Vec::new();
        for shapes in &self.root.shapes {
            for (leaf, lane) in
                shapes.soup.tree.leaves().flat_map(|(leaf, _)| (0..leaf.count).map(move |lane| (leaf, lane)))
            {
                let [order, material] = shapes.soup.header(leaf.first + lane);
                if order < self.first_quad && wanted(material) {
                    found.extend(extent(shapes, leaf, lane).map(|extent| PrimitiveExtent {
                        order,
                        material,
                        primitive: shapes.kind.primitive(leaf.first + lane),
                        extent,
                    }));
                }
            }
        }
        let Some(instances) = &self.instances else { return found };
        for (leaf, [low, high]) in instances.tree.leaves() {
            let ([order, paint], blas) =
                (instances.header(leaf.first), instances.record(leaf.first)[BLAS].to_bits());
            let material = if paint == MISS { own_materials[blas as usize] } else { paint };
            let extent = Extent::Sphere(low.midpoint(high), low.distance(high) / 2.0);
            found.extend(wanted(material).then_some(PrimitiveExtent {
                order,
                material,
                primitive: MISS,
                extent,
            }));
        }
        found
    }
}

/// `None` for a primitive of no size.
fn extent(shapes: &ShapeSet, leaf: Leaf, lane: usize) -> Option<Extent> {
    let (soup, slot) = (&shapes.soup, leaf.first + lane);
    let (centre, radius) = match shapes.kind {
        ShapeKind::Plane => (Vec3::ZERO, f32::INFINITY),
        ShapeKind::Triangle => return Triangle::corners(soup, leaf, lane).map(Extent::Triangle),
        ShapeKind::Sphere => Sphere::centre_and_radius(soup, slot),
        ShapeKind::Vast => {
            let ((point, axes), (anchor, kind)) =
                (LocalSpace::origin_and_axes(soup, slot), Vast::anchor_and_kind(soup, slot));
            (point - axes * anchor, radius_around(kind, axes))
        }
        kind => {
            let (centre, axes) = LocalSpace::origin_and_axes(soup, slot);
            (centre, radius_around(kind, axes))
        }
    };
    (radius > 0.0).then_some(Extent::Sphere(centre, radius * 1.0001))
}

/// The radius of a sphere around a unit shape with these axes.
fn radius_around(kind: ShapeKind, axes: Mat3) -> f32 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = axes;
    let z = if kind == ShapeKind::Disk { Vec3::ZERO } else { z };
    let corner =
        [x + y + z, x + y - z, x - y + z, x - y - z].map(Vec3::length).into_iter().fold(0.0, f32::max);
    // Gershgorin's bound on the longest stretch, which is exact where the axes are square.
    let stretch = [x, y, z]
        .map(|a| a.dot(x).abs() + a.dot(y).abs() + a.dot(z).abs())
        .into_iter()
        .fold(0.0, f32::max)
        .sqrt();
    if matches!(kind, ShapeKind::Ellipsoid | ShapeKind::Disk) { stretch } else { corner }
}
