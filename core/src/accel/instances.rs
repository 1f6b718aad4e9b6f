//! Spells nested instances out into one list, so that a ray is only ever one level deep.

use super::blas::Blas;
use super::sources::SoupSources;
use super::space::REACH;
use crate::bvh::Centres;
use crate::geometry::{Geometry, ItemKind, Object, flattens};
use crate::math::{Bounds, MISS, RenderSpace};
use crate::shape::{LocalSpace, LoweredPrimitives, PrimitiveSource};
use crate::simd::Simd;
use glam::{DAffine3, DVec3};
use std::ops::Range;

struct Instance {
    /// From the BLAS's space to the world's.
    transform: DAffine3,
    blas: u32,
    order: u32,
    /// [`MISS`] keeps the BLAS's own.
    material: u32,
}

pub struct TlasSource<'a> {
    list: Vec<Instance>,
    /// For each BLAS, some boxes around all that can be hit in it.
    covers: Vec<Vec<Bounds>>,
    geometry: &'a Geometry,
    blases: &'a [Blas],
}

impl<'a> TlasSource<'a> {
    pub fn new(geometry: &'a Geometry, space: &RenderSpace, blases: &'a [Blas]) -> Self {
        let covers = blases.iter().map(|blas| match &blas.csg {
            Some(csg) => vec![csg.bounds],
            None => blas.shapes.iter().flat_map(|shapes| shapes.soup.tree.top_boxes()).collect(),
        });
        let covers = covers.map(|mut cover| {
            cover.retain(|bounds| !bounds.is_empty());
            cover
        });
        let mut instances = Self { list: Vec::new(), covers: covers.collect(), geometry, blases };
        instances.add_those_in(&geometry.root, &space.after(&DAffine3::IDENTITY), 0, MISS);
        instances
    }

    fn add_those_in(&mut self, parent: &'a Object, to_space: &DAffine3, first_order: u32, paint: u32) {
        if parent.instances == 0 {
            return;
        }
        let mut next = first_order;
        for (item, order) in SoupSources::in_order(self.geometry, parent) {
            let ItemKind::Instance { object: blas, repaint } = item.kind else { continue };
            let (object, placed) = (
                &self.geometry.objects[blas as usize],
                *to_space * *self.geometry.transform_of(item.placement),
            );
            let order = if std::ptr::eq(parent, &self.geometry.root) { order } else { next };
            let material = if paint == MISS && repaint { item.placement.material } else { paint };
            if !self.covers[blas as usize].is_empty() && !flattens(&placed.matrix3) {
                let transform =
                    placed * self.blases[blas as usize].space.after(&DAffine3::IDENTITY).inverse();
                self.list.push(Instance { transform, blas, order, material });
            }
            self.add_those_in(object, &placed, order + 1, material);
            next += 1 + object.instances as u32;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    fn bounds(&self, instance: &Instance) -> Bounds {
        let boxes =
            self.covers[instance.blas as usize].iter().map(|bounds| bounds.transformed(&instance.transform));
        boxes
            .fold(Bounds::EMPTY, Bounds::union)
            .intersection(Bounds::around(DVec3::ZERO, DVec3::splat(REACH)))
    }
}

impl<S: Simd> PrimitiveSource<S> for TlasSource<'_> {
    fn count(&self) -> usize {
        self.list.len()
    }

    fn centres(&self, numbers: Range<usize>, centres: &mut Centres) {
        for (place, instance) in self.list[numbers].iter().enumerate() {
            for (centres, centre) in centres.iter_mut().zip(self.bounds(instance).centre().to_array()) {
                centres[place] = centre as f32 * 2.0;
            }
        }
    }

    fn lower(&self, numbers: &[u32], lowered: &mut LoweredPrimitives) {
        for instance in numbers.iter().map(|&number| &self.list[number as usize]) {
            LocalSpace::lower(
                &instance.transform,
                self.bounds(instance),
                instance.order,
                instance.material,
                lowered,
            );
            lowered.values.push(f32::from_bits(instance.blas));
        }
    }
}
