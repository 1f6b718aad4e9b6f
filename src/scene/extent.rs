//! The boxes around a scene's shapes.

use super::geometry::{Form, Geometry, Item, Object};
use super::limits::MAGNITUDE;
use super::solid::{Operation, Solid};
use crate::math::{Bounds, HalfSpace, bound_polytope};
use glam::DVec3;

/// A box that reaches this far is open on that side.
const OPEN: f64 = 16.0 * MAGNITUDE;

/// A convex region around a term of a combination: a box, cut by planes.
#[derive(Clone)]
struct Cover(Bounds, Vec<HalfSpace>);

impl Cover {
    fn bounds(self) -> Bounds {
        bound_polytope(self.0, self.1, OPEN)
    }
}

impl Geometry {
    /// The box around one primitive of an item, given the boxes around the objects. Planes have none.
    pub fn primitive_bounds(&self, item: &Item, index: u32, objects: &[Bounds]) -> Bounds {
        match item.form {
            Form::Solid(solid) => solid.bounds(self.transform_of(item.placement)),
            Form::Instance { object, .. } => {
                objects[object as usize].transformed(self.transform_of(item.placement))
            }
            _ => self.primitive(item, index).map_or(Bounds::EMPTY, |primitive| primitive.bounds()),
        }
    }

    /// What lies behind an item that is a plane.
    pub fn half_space(&self, item: &Item) -> HalfSpace {
        let transform = self.transform_of(item.placement);
        let (across, z) =
            (transform.x_axis.normalize().cross(transform.y_axis.normalize()), transform.z_axis);
        let normal = across.normalize() * across.dot(z).signum();
        HalfSpace { normal, offset: normal.dot(transform.translation) }
    }

    /// The box around an object, given the boxes around those before it. What has no end is left out.
    pub fn object_bounds(&self, object: &Object, objects: &[Bounds]) -> Bounds {
        let result = (!object.terms.is_empty()).then(|| self.combination_bounds(object));
        result.filter(|bounds| bounds.reach() < OPEN).unwrap_or_else(|| {
            let each =
                object.each_primitive().map(|(item, index)| self.primitive_bounds(item, index, objects));
            each.fold(Bounds::EMPTY, Bounds::union)
        })
    }

    /// The box around the solid that a combination makes. Where that has no end, it reaches past any
    /// coordinate.
    pub fn combination_bounds(&self, object: &Object) -> Bounds {
        let (everywhere, terms) = (Bounds::around(DVec3::ZERO, DVec3::splat(OPEN)), &object.terms);
        let mut covers: Vec<_> = terms
            .iter()
            .map(|term| Cover(if term.intersects() { everywhere } else { Bounds::EMPTY }, Vec::new()))
            .collect();
        for (item, index) in object.each_primitive() {
            let cover = &mut covers[item.term as usize];
            match item.form {
                Form::Solid(Solid::Plane) => *cover = Cover(everywhere, vec![self.half_space(item)]),
                _ => cover.0 = cover.0.union(self.primitive_bounds(item, index, &[])),
            }
        }
        // Children follow their parents, so each term is whole before it is used.
        for term in terms.iter().skip(1).rev() {
            let (Some(own), parent) = (covers.pop(), &terms[term.parent as usize]) else { break };
            let cover = &mut covers[term.parent as usize];
            match parent.operation {
                Some(Operation::Difference) if term.place > 0 => cover.1.extend(
                    own.1.iter().filter(|_| term.operation.is_none()).map(|plane| plane.complement()),
                ),
                Some(Operation::Union) if parent.children > 1 => cover.0 = cover.0.union(own.bounds()),
                _ => {
                    cover.0 = if parent.intersects() { cover.0.intersection(own.0) } else { own.0 };
                    cover.1.extend(own.1);
                }
            }
        }
        covers.pop().map_or(Bounds::EMPTY, Cover::bounds)
    }

    /// The boxes around a few hundred of an object's primitives, leaving out those of no size.
    pub fn sample_bounds(&self, object: &Object, objects: &[Bounds]) -> Vec<Bounds> {
        let sample = object.sample().map(|(item, index)| self.primitive_bounds(item, index, objects));
        sample.filter(|bounds| bounds.size().max_element() > 0.0).collect()
    }

    pub fn bounds_of_objects(&self) -> Vec<Bounds> {
        let mut bounds = Vec::new();
        for object in &self.objects {
            bounds.push(self.object_bounds(object, &bounds));
        }
        bounds
    }
}
