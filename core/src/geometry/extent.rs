//! The boxes around a scene's shapes.

use super::csg::CsgRole;
use super::limits::MAGNITUDE;
use super::object::{Geometry, Item, ItemKind, Object};
use super::solid::Solid;
use crate::math::{Bounds, HalfSpace, bound_polytope};
use glam::DVec3;

/// A box that reaches this far is open on that side.
const OPEN: f64 = 16.0 * MAGNITUDE;

/// A convex region around a CSG node: a box, cut by planes.
#[derive(Clone)]
struct ConvexRegion(Bounds, Vec<HalfSpace>);

impl ConvexRegion {
    fn cut(&mut self, other: Self) {
        self.0 = self.0.intersection(other.0);
        self.1.extend(other.1);
    }

    fn bounds(self) -> Bounds {
        bound_polytope(self.0, self.1, OPEN)
    }
}

impl Geometry {
    /// The box around the shapes, leaving out planes.
    pub fn bounds(&self) -> Bounds {
        self.object_bounds(&self.root, &self.bounds_of_objects())
    }

    /// A box around the middles of most of the shapes, which a few distant ones do not stretch.
    pub fn core(&self) -> Bounds {
        let sample = self.sample_bounds(&self.root, &self.bounds_of_objects());
        let ranges = [0, 1, 2].map(|axis| {
            let mut centres: Vec<f64> = sample.iter().map(|bounds| bounds.centre()[axis]).collect();
            centres.sort_by(f64::total_cmp);
            let trimmed = &centres[centres.len() / 20..centres.len() - centres.len() / 20];
            [trimmed.first(), trimmed.last()].map(|end| end.copied().unwrap_or(0.0))
        });
        Bounds::of([0, 1].map(|end| DVec3::from(ranges.map(|range| range[end]))))
    }

    /// The box around one primitive of an item, given the boxes around the objects. Planes have none.
    pub(crate) fn primitive_bounds(&self, item: &Item, index: u32, objects: &[Bounds]) -> Bounds {
        match item.kind {
            ItemKind::Solid(solid) => solid.bounds(self.transform_of(item.placement)),
            ItemKind::Instance { object, .. } => {
                objects[object as usize].transformed(self.transform_of(item.placement))
            }
            _ => self.primitive(item, index).map_or(Bounds::EMPTY, |primitive| primitive.bounds()),
        }
    }

    /// What lies behind an item that is a plane.
    pub(crate) fn half_space(&self, item: &Item) -> HalfSpace {
        let transform = self.transform_of(item.placement);
        let (across, z) =
            (transform.x_axis.normalize().cross(transform.y_axis.normalize()), transform.z_axis);
        let normal = across.normalize() * across.dot(z).signum();
        HalfSpace { normal, offset: normal.dot(transform.translation) }
    }

    /// The box around an object, given the boxes around those before it. What has no end is left out.
    pub(crate) fn object_bounds(&self, object: &Object, objects: &[Bounds]) -> Bounds {
        let result = (!object.csg.is_empty()).then(|| self.combination_bounds(object));
        result.filter(|bounds| bounds.reach() < OPEN).unwrap_or_else(|| {
            let each =
                object.each_primitive().map(|(item, index)| self.primitive_bounds(item, index, objects));
            each.fold(Bounds::EMPTY, Bounds::union)
        })
    }

    /// The box around the solid that a combination makes. Where that has no end, it reaches past any
    /// coordinate.
    pub(crate) fn combination_bounds(&self, object: &Object) -> Bounds {
        let (everywhere, nodes) = (Bounds::around(DVec3::ZERO, DVec3::splat(OPEN)), &object.csg);
        let mut regions = vec![ConvexRegion(Bounds::EMPTY, Vec::new()); nodes.len()];
        for (item, index) in object.each_primitive() {
            let region = &mut regions[item.node as usize];
            match item.kind {
                ItemKind::Solid(Solid::Plane) => {
                    *region = ConvexRegion(everywhere, vec![self.half_space(item)])
                }
                _ => region.0 = region.0.union(self.primitive_bounds(item, index, &[])),
            }
        }
        // Children follow their parents, so each node is whole before it is used. What cuts a node
        // waits in `cuts` until all that adds to it has come.
        let mut cuts = vec![ConvexRegion(everywhere, Vec::new()); nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let Some((mut own, cut)) = regions.pop().zip(cuts.pop()) else { break };
            own.cut(cut);
            let parent = node.parent as usize;
            match node.role {
                _ if index == 0 => return own.bounds(),
                CsgRole::Adds if nodes[parent].children_that(CsgRole::Adds) == 1 => regions[parent] = own,
                CsgRole::Adds => regions[parent].0 = regions[parent].0.union(own.bounds()),
                CsgRole::Restricts => cuts[parent].cut(own),
                // Only a plane's complement is convex.
                CsgRole::Removes if node.operation.is_none() => {
                    cuts[parent].1.extend(own.1.iter().map(|plane| plane.complement()))
                }
                CsgRole::Removes => {}
            }
        }
        Bounds::EMPTY
    }

    /// The boxes around a few hundred of an object's primitives, leaving out those of no size.
    pub(crate) fn sample_bounds(&self, object: &Object, objects: &[Bounds]) -> Vec<Bounds> {
        let sample = object.sample().map(|(item, index)| self.primitive_bounds(item, index, objects));
        sample.filter(|bounds| bounds.size().max_element() > 0.0).collect()
    }

    pub(crate) fn bounds_of_objects(&self) -> Vec<Bounds> {
        let mut bounds = Vec::new();
        for object in &self.objects {
            bounds.push(self.object_bounds(object, &bounds));
        }
        bounds
    }
}
