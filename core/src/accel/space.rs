//! Chooses the coordinates that an object is traced in.
//!
//! Render space is centred among the smaller shapes, which need the digits most. That suits any view,
//! unless most of them are far off and the camera is beside a few others. It then moves to the eye,
//! which is never much worse for that picture: a camera ray's own error grows with its length.

use crate::geometry::{Geometry, Item, ItemKind, Object, Primitive, Solid};
use crate::math::{Bounds, RenderSpace};
use glam::DVec3;

/// No coordinate in render space exceeds this, so that squares stay finite. Planes end here.
pub const REACH: f64 = (1u64 << 50) as f64;
/// The space's origin may be this many times as far from the eye as the nearest shape is. Rounding
/// then moves that shape by about a ten-thousandth of a radian.
const REMOTE: f64 = 1024.0;

/// The camera, in one object's coordinates.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub eye: DVec3,
    pub target: DVec3,
    /// A scene made in code may never have had its camera set, and a plane is near everything.
    pub heeds_planes: bool,
}

impl Viewpoint {
    /// In each object that is placed just once, given the one in the scene itself.
    pub(super) fn in_each_object(outermost: Option<Self>, geometry: &Geometry) -> Vec<Option<Self>> {
        let (mut viewpoints, mut is_placed) =
            (vec![None; geometry.objects.len()], vec![false; geometry.objects.len()]);
        // An object holds only earlier ones.
        for index in (0..=geometry.objects.len()).rev() {
            let (parent, outer) = match geometry.objects.get(index) {
                Some(object) if is_placed[index] => (object, viewpoints[index]),
                Some(_) => continue,
                None => (&geometry.root, outermost),
            };
            for item in parent.items.iter().filter(|_| parent.instances > 0) {
                let ItemKind::Instance { object, .. } = item.kind else { continue };
                let is_repeated = std::mem::replace(&mut is_placed[object as usize], true);
                viewpoints[object as usize] = outer
                    .filter(|_| !is_repeated)
                    .map(|outer: Self| {
                        let inverse = geometry.transform_of(item.placement).inverse();
                        let [eye, target] =
                            [outer.eye, outer.target].map(|point| inverse.transform_point3(point));
                        Self { eye, target, ..outer }
                    })
                    .filter(|inner| (inner.eye + inner.target).is_finite());
            }
        }
        viewpoints
    }

    /// Roughly how far away a primitive is. A large one counts as no nearer than a share of its size.
    fn distance_to(&self, geometry: &Geometry, item: &Item, index: u32, objects: &[Bounds]) -> f64 {
        if item.kind == ItemKind::Solid(Solid::Plane) {
            let plane = geometry.half_space(item);
            return if self.heeds_planes { plane.height(self.eye).abs() } else { f64::INFINITY };
        }
        let bounds = geometry.primitive_bounds(item, index, objects);
        let size = bounds.size().max_element();
        match geometry.primitive(item, index) {
            _ if size <= 0.0 => f64::INFINITY,
            Some(Primitive::Ellipsoid(transform)) if bounds.distance_to(self.eye) < size => {
                let height = transform.inverse().transform_point3(self.eye).length() - 1.0;
                (height.abs() * size / 2.0).max(size / 65_536.0)
            }
            _ => bounds.distance_to(self.eye).max(size / 16.0),
        }
    }

    /// The distance to the nearest shape, if `origin` is too remote for it.
    fn is_neglected_by(
        &self,
        origin: DVec3,
        geometry: &Geometry,
        object: &Object,
        objects: &[Bounds],
    ) -> Option<f64> {
        let least = origin.distance(self.eye) / REMOTE;
        let distance = |(item, index)| self.distance_to(geometry, item, index, objects);
        // A sample and the camera's own target say whether all the shapes are worth a look.
        let guess = object.sample().map(distance).fold(self.eye.distance(self.target), f64::min);
        (guess < least).then_some(())?;
        let nearest = object.each_primitive().map(distance).fold(f64::INFINITY, f64::min);
        (nearest < least).then_some(nearest.max(least * 1e-9))
    }
}

/// `own` is the box around `object`, if it is a combination, and `objects` are those around all the
/// scene's. `reach` covers anything else to be held.
pub fn choose_space(
    geometry: &Geometry,
    (object, own): (&Object, Bounds),
    objects: &[Bounds],
    viewpoint: Option<Viewpoint>,
    reach: f64,
) -> RenderSpace {
    let size = |bounds: &Bounds| bounds.size().max_element();
    let mut sample = geometry.sample_bounds(object, objects);
    if !object.csg.is_empty() {
        // Only the parts of the operands that shape the result matter.
        sample = if sample.is_empty() { vec![own] } else { sample };
        sample.iter_mut().for_each(|bounds| *bounds = bounds.intersection(own));
        sample.retain(|bounds| size(bounds) > 0.0);
    }
    sample.sort_by(|a, b| size(a).total_cmp(&size(b)));
    sample.truncate(sample.len().div_ceil(2));
    // All are rounded coarsely, so that one shape's moving seldom changes every other's numbers.
    let power_below = |value: f64| (4.0 * (value.log2() / 4.0).floor()).exp2();
    let round = |point: DVec3, step: f64| (point / step).round() * step + 0.0;
    let mut typical = sample.last().map_or(1.0, |bounds| power_below(size(bounds)));
    let median = DVec3::from([0, 1, 2].map(|axis| {
        let mut centres: Vec<f64> = sample.iter().map(|bounds| bounds.centre()[axis]).collect();
        centres.sort_by(f64::total_cmp);
        centres.get(centres.len() / 2).copied().unwrap_or(0.0)
    }));
    let (mut origin, mut reach) = (round(median, 64.0 * typical), object.reach.max(reach).max(1e-200));
    if let Some(viewpoint) = viewpoint {
        if let Some(nearest) = viewpoint.is_neglected_by(origin, geometry, object, objects) {
            typical = typical.min(power_below(nearest));
            origin = round(viewpoint.eye, 64.0 * power_below(nearest));
            reach = reach.max(origin.abs().max_element());
        }
        // However large the shapes are, the picture shows details smaller than its own depth.
        typical = typical
            .min(power_below(viewpoint.eye.distance(origin).max(viewpoint.eye.distance(viewpoint.target))));
    }
    RenderSpace { origin, scale: typical.recip().min(power_below(REACH / 4.0 / reach)) }
}
