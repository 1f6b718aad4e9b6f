//! Spells nested instances out into one list, so that a ray is only ever one level deep.

use super::body::Body;
use super::frame::REACH;
use super::sources::Sources;
use crate::math::{Bounds, Frame, MISS};
use crate::scene::{Form, Geometry, Object};
use crate::shape::{Local, Lowered, Source};
use glam::{DAffine3, DVec3};

struct Instance {
    /// From the body's frame to the world's.
    transform: DAffine3,
    body: u32,
    order: u32,
    /// [`MISS`] keeps the body's own.
    material: u32,
}

pub struct Instances<'a> {
    list: Vec<Instance>,
    /// For each body, some boxes around all that can be hit in it.
    covers: Vec<Vec<Bounds>>,
    geometry: &'a Geometry,
    bodies: &'a [Body],
}

impl<'a> Instances<'a> {
    pub fn new(geometry: &'a Geometry, frame: &Frame, bodies: &'a [Body]) -> Self {
        let covers = bodies.iter().map(|body| match &body.rule {
            Some(rule) => vec![rule.bounds],
            None => body.shapes.iter().flat_map(|shapes| shapes.soup.tree.top_boxes()).collect(),
        });
        let covers = covers.map(|mut cover| {
            cover.retain(|bounds| !bounds.is_empty());
            cover
        });
        let mut instances = Self { list: Vec::new(), covers: covers.collect(), geometry, bodies };
        instances.add_those_in(&geometry.root, &frame.after(&DAffine3::IDENTITY), 0, MISS);
        instances
    }

    fn add_those_in(&mut self, parent: &'a Object, to_frame: &DAffine3, first_order: u32, paint: u32) {
        if parent.instances == 0 {
            return;
        }
        let mut next = first_order;
        for (item, order) in Sources::in_order(self.geometry, parent) {
            let Form::Instance { object: body, repaint } = item.form else { continue };
            let (object, placed) = (
                &self.geometry.objects[body as usize],
                *to_frame * *self.geometry.transform_of(item.placement),
            );
            let order = if std::ptr::eq(parent, &self.geometry.root) { order } else { next };
            let material = if paint == MISS && repaint { item.placement.material } else { paint };
            if !self.covers[body as usize].is_empty() && !Geometry::flattens(&placed.matrix3) {
                let transform =
                    placed * self.bodies[body as usize].frame.after(&DAffine3::IDENTITY).inverse();
                self.list.push(Instance { transform, body, order, material });
            }
            self.add_those_in(object, &placed, order + 1, material);
            next += 1 + object.instances as u32;
        }
    }

    fn bounds(&self, instance: &Instance) -> Bounds {
        let boxes =
            self.covers[instance.body as usize].iter().map(|bounds| bounds.transformed(&instance.transform));
        boxes
            .fold(Bounds::EMPTY, Bounds::union)
            .intersection(Bounds::around(DVec3::ZERO, DVec3::splat(REACH)))
    }
}

impl Source for Instances<'_> {
    fn count(&self) -> usize {
        self.list.len()
    }

    fn centres(&self, first: usize, centres: &mut [[f32; 4]]) {
        for (centre, instance) in centres.iter_mut().zip(&self.list[first..]) {
            *centre = (self.bounds(instance).centre().as_vec3() * 2.0).extend(0.0).to_array();
        }
    }

    fn lower(&self, numbers: &[u32], lowered: &mut Lowered) {
        for instance in numbers.iter().map(|&number| &self.list[number as usize]) {
            Local::lower(
                &instance.transform,
                self.bounds(instance),
                instance.order,
                instance.material,
                lowered,
            );
            lowered.values.push(f32::from_bits(instance.body));
        }
    }
}
