//! The unit sphere under any transform.

use super::primitive::{Contact, HEADER, Kind, Lowered, Primitive, Rays, Values};
use super::soup::Soup;
use super::sphere::{first_ahead, is_ahead};
use crate::math::{Bounds, ROUNDING, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32};
use glam::{DAffine3, DVec3};

/// Lowered as its centre and the three rows of the matrix that takes it back to the unit sphere.
#[derive(Clone, Copy)]
pub struct Ellipsoid;

impl Ellipsoid {
    pub fn lower(transform: &DAffine3, order: u32, material: u32, lowered: &mut Lowered) {
        let reach = DVec3::from([0, 1, 2].map(|axis| transform.matrix3.row(axis).length()));
        lowered.begin(Bounds::around(transform.translation, reach), order, material);
        lowered.values.extend(transform.translation.as_vec3().to_array());
        lowered.values.extend(transform.matrix3.inverse().transpose().as_mat3().to_cols_array());
    }
}

#[inline(always)]
fn to_unit<S: Simd>(shape: impl Values<S>, vector: Vector<S>) -> Vector<S> {
    each_axis!(row => shape.vector(3 + 3 * row).dot(vector))
}

/// The distance to the middle of the chord, and half the chord's length, squared.
#[inline(always)]
fn chord<S: Simd>(shape: impl Values<S>, rays: &Rays<S>) -> (F32<S>, F32<S>) {
    let to_centre = to_unit(shape, shape.vector(0) - rays.origin);
    let direction = to_unit(shape, rays.direction);
    let slowness = direction.dot(direction).reciprocal();
    let middle = to_centre.dot(direction) * slowness;
    let aside = direction.mul_add(-middle, to_centre);
    (middle, (-aside.dot(aside) + 1.0) * slowness)
}

impl Primitive for Ellipsoid {
    const KIND: Kind = Kind::Ellipsoid;
    const ROWS: usize = 12;

    #[inline(always)]
    fn may_hit<S: Simd>(shape: impl Values<S>, rays: &Rays<S>) -> Mask<S> {
        let (middle, half_squared) = chord(shape, rays);
        is_ahead(middle, half_squared)
    }

    #[inline(always)]
    fn distance<S: Simd>(shape: impl Values<S>, rays: &Rays<S>) -> F32<S> {
        let (middle, half_squared) = chord(shape, rays);
        first_ahead(middle, half_squared.sqrt())
    }

    #[inline(always)]
    fn contact<S: Simd>(soup: &Soup, slots: U32<S>, near: Vector<S>) -> Contact<S> {
        let record = [soup.gather(slots, 0), soup.gather(slots, 8)];
        let shape = &record.as_flattened()[HEADER..];
        let from_centre = near - shape.vector(0);
        let local = to_unit(shape, from_centre);
        let outwards = local.unit();
        let gradient = each_axis!(axis => each_axis!(row => shape[3 + 3 * row + axis]).dot(outwards));
        // The distance from the centre to the tangent plane.
        let support = gradient.length().reciprocal();
        let normal = gradient * support;
        let position = normal.mul_add((-local.length() + 1.0) * support, near);
        let error = (support + from_centre.abs().dot(normal.abs())) * (12.0 * ROUNDING);
        Contact::new(position, normal, error, record[0][1])
    }
}
