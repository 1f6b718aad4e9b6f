//! Spheres, solved from the ray's closest approach to the centre (Haines and others, "Precision
//! improvements for ray/sphere intersection", 2019).

use super::layout::{HEADER, LoweredPrimitives, SoupLayout};
use super::primitive::{Outline, RayLanes, Shape, ShapeKind, Values};
use super::soup::Soup;
use super::surface_hit::{HitAttributes, SurfaceHit};
use crate::bvh::{Beam, Frustum};
use crate::math::{Bounds, UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32};
use glam::{DVec3, Vec3};

/// Lowered as its centre and radius. That loses its rotation, so a textured one is an ellipsoid.
#[derive(Clone, Copy)]
pub struct Sphere;

impl Sphere {
    pub fn centre_and_radius(soup: &Soup, slot: usize) -> (Vec3, f32) {
        let values = &soup.record(slot)[HEADER..];
        (Vec3::from_slice(values), values[3])
    }

    #[inline]
    pub fn lower(centre: DVec3, radius: f64, order: u32, material: u32, lowered: &mut LoweredPrimitives) {
        lowered.begin(Bounds::around(centre, DVec3::splat(radius)), order, material);
        lowered.values.extend_from_slice(&centre.extend(radius).as_vec4().to_array());
    }
}

/// The distance to the middle of the chord, and half the chord's length, squared.
#[inline(always)]
fn chord<S: Simd>(sphere: impl Values<S>, rays: &RayLanes<S>) -> (F32<S>, F32<S>) {
    let (to_centre, radius) = (sphere.vector(0) - rays.origin, sphere.get(3));
    let middle = to_centre.dot(rays.direction);
    let aside = rays.direction.mul_add(-middle, to_centre);
    (middle, radius.mul_add(radius, -aside.dot(aside)))
}

impl SoupLayout for Sphere {
    const ROWS: usize = 4;
}

impl Shape for Sphere {
    const KIND: ShapeKind = ShapeKind::Sphere;

    #[inline(always)]
    fn may_hit<S: Simd>(sphere: impl Values<S>, rays: &RayLanes<S>) -> Mask<S> {
        let (middle, half_squared) = chord(sphere, rays);
        let behind = middle.min(0.0);
        half_squared.greater(behind * behind)
    }

    #[inline(always)]
    fn span<S: Simd>(sphere: impl Values<S>, rays: &RayLanes<S>) -> [F32<S>; 2] {
        let (middle, half_squared) = chord(sphere, rays);
        [middle - half_squared.sqrt(), middle + half_squared.sqrt()]
    }

    #[inline(always)]
    fn outline<S: Simd>(sphere: impl Values<S>, beam: &Beam, _: bool) -> Option<Outline<S>> {
        let centre = each_axis!(i => sphere.get(beam.axes[i]));
        let reach = (centre.abs() + sphere.get(3)).mul_add(4.0 * UNIT_ROUNDOFF, sphere.get(3));
        Some(Outline { footprint: beam.footprint_of_box([centre - reach, centre + reach]), edges: None })
    }

    #[inline(always)]
    fn in_frustum<S: Simd>(sphere: impl Values<S>, frustum: &Frustum) -> Mask<S> {
        let (centre, radius) = (frustum.see(each_axis!(i => sphere.get(frustum.axes()[i]))), sphere.get(3));
        let (x, y) = (centre.across[0].abs(), centre.across[1].abs());
        let depths = [centre.depth - radius, centre.depth + radius];
        let ([width, height], touches) = frustum.half_widths(depths, x.max(y) + centre.depth.abs() + radius);
        touches
            & x.at_most(radius.mul_add(frustum.stretch(0), width))
            & y.at_most(radius.mul_add(frustum.stretch(1), height))
    }

    #[inline(always)]
    fn surface_hit<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        _: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S> {
        let [record] = soup.gather(slots);
        let (centre, radius) = (Vector::at(&record, HEADER), record[HEADER + 3]);
        let normal = (near - centre).unit();
        SurfaceHit::new(normal.mul_add(radius, centre), normal, radius * (12.0 * UNIT_ROUNDOFF), record[1])
    }
}
