//! The shapes of `scene::Solid`, at unit size.

use super::primitive::ShapeKind;
use super::transformed::{UnitFace, UnitShape};
use crate::math::Vector;
use crate::simd::{F32, Simd};
use glam::Vec3;

#[derive(Clone, Copy)]
pub struct UnitSphere;
#[derive(Clone, Copy)]
pub struct UnitPlane;
#[derive(Clone, Copy)]
pub struct UnitDisk;
#[derive(Clone, Copy)]
pub struct UnitBox;
#[derive(Clone, Copy)]
pub struct UnitCylinder;
#[derive(Clone, Copy)]
pub struct UnitCone;

/// One over a direction's component, kept finite so that no product with it is NaN.
#[inline(always)]
pub fn slowness<S: Simd>(component: F32<S>) -> F32<S> {
    component.abs().max(1e-30).times_sign(component).reciprocal()
}

/// The span between -1 and 1 on one axis.
#[inline(always)]
fn slab<S: Simd>(origin: F32<S>, direction: F32<S>) -> [F32<S>; 2] {
    let (slowness, ahead) = (slowness(direction), F32::splat(1.0).times_sign(direction));
    [(-ahead - origin) * slowness, (ahead - origin) * slowness]
}

/// The span within 1 of the origin, from the closest approach.
#[inline(always)]
fn round<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
    let slowness = direction.dot(direction).max(1e-36).reciprocal();
    let middle = -origin.dot(direction) * slowness;
    let closest = direction.mul_add(middle, origin);
    let half = ((-closest.dot(closest) + 1.0) * slowness).sqrt();
    [middle - half, middle + half]
}

/// Only `second` may be NaN.
#[inline(always)]
pub fn overlap<S: Simd>(first: [F32<S>; 2], second: [F32<S>; 2]) -> [F32<S>; 2] {
    [first[0].max(second[0]), first[1].min(second[1])]
}

#[inline(always)]
fn level<S: Simd>(vector: Vector<S>) -> Vector<S> {
    Vector([vector[0], vector[1], F32::default()])
}

/// Whichever of the two faces across `axis` is nearer.
#[inline(always)]
fn cap<S: Simd>(axis: usize, point: Vector<S>) -> UnitFace<S> {
    let mut normal = Vector::default();
    normal[axis] = F32::splat(1.0).times_sign(point[axis]);
    UnitFace { height: point[axis].abs() - 1.0, normal }
}

/// From -1..1 to 0..1.
#[inline(always)]
fn unit_square<S: Simd>(u: F32<S>, v: F32<S>) -> [F32<S>; 2] {
    [u.mul_add(0.5, 0.5), v.mul_add(0.5, 0.5)]
}

/// Once around and once along the side, and straight across the caps.
#[inline(always)]
fn wrapped<S: Simd>(point: Vector<S>, normal: Vector<S>) -> [F32<S>; 2] {
    let ([u, v], on_cap) =
        (unit_square(point[0].times_sign(normal[2]), point[1]), normal[2].abs().greater(0.99));
    [on_cap.select(u, point[0].turns_from(-point[1]) + 0.5), on_cap.select(v, point[2].mul_add(0.5, 0.5))]
}

impl UnitShape for UnitSphere {
    const KIND: ShapeKind = ShapeKind::Ellipsoid;
    const UV_SCALE: f32 = 0.23;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        round(origin, direction)
    }

    #[inline(always)]
    fn face<S: Simd>(_: usize, point: Vector<S>) -> UnitFace<S> {
        UnitFace { height: point.length() - 1.0, normal: point.unit() }
    }

    /// Longitude and latitude, with y north and +z in the middle.
    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, _: Vector<S>) -> [F32<S>; 2] {
        let [x, y, z] = point.0;
        [x.turns_from(z) + 0.5, y.turns_from(x.mul_add(x, z * z).sqrt()).mul_add(2.0, 0.5)]
    }
}

impl UnitShape for UnitPlane {
    const KIND: ShapeKind = ShapeKind::Plane;
    const UV_SCALE: f32 = 1.0;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        let slowness = slowness(direction[2]);
        let (crossing, endless) = (-origin[2] * slowness, F32::splat(f32::INFINITY).times_sign(-slowness));
        // Nothing else bounds a plane, so a parallel ray's crossing must go past every ray's end.
        let crossing = direction[2].abs().less(1e-30).select(crossing * f32::MAX, crossing);
        [crossing.min(endless), crossing.max(endless)]
    }

    #[inline(always)]
    fn face<S: Simd>(_: usize, point: Vector<S>) -> UnitFace<S> {
        UnitFace { height: point[2], normal: Vec3::Z.into() }
    }

    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, _: Vector<S>) -> [F32<S>; 2] {
        [point[0], point[1]]
    }
}

impl UnitShape for UnitDisk {
    const KIND: ShapeKind = ShapeKind::Disk;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        let crossing = -origin[2] * slowness(direction[2]);
        let point = level(direction.mul_add(crossing, origin));
        [crossing.or_nan(point.dot(point).at_most(1.0)); 2]
    }

    #[inline(always)]
    fn face<S: Simd>(index: usize, point: Vector<S>) -> UnitFace<S> {
        UnitPlane::face(index, point)
    }

    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, _: Vector<S>) -> [F32<S>; 2] {
        unit_square(point[0], point[1])
    }
}

impl UnitShape for UnitBox {
    const KIND: ShapeKind = ShapeKind::Box;
    const FACES: usize = 3;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        overlap(
            overlap(slab(origin[0], direction[0]), slab(origin[1], direction[1])),
            slab(origin[2], direction[2]),
        )
    }

    #[inline(always)]
    fn face<S: Simd>(index: usize, point: Vector<S>) -> UnitFace<S> {
        cap(index, point)
    }

    /// The whole picture on each face, upright on the sides and never mirrored.
    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, normal: Vector<S>) -> [F32<S>; 2] {
        let is_side = -normal[1].abs() + 1.0;
        let u = point[0] * (normal[2] + normal[1].abs()) - point[2] * normal[0];
        unit_square(u, point[1] * is_side - point[2] * normal[1])
    }
}

impl UnitShape for UnitCylinder {
    const KIND: ShapeKind = ShapeKind::Cylinder;
    const FACES: usize = 2;
    const UV_SCALE: f32 = 0.3;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        overlap(slab(origin[2], direction[2]), round(level(origin), level(direction)))
    }

    #[inline(always)]
    fn face<S: Simd>(index: usize, point: Vector<S>) -> UnitFace<S> {
        if index == 0 { UnitSphere::face(0, level(point)) } else { cap(2, point) }
    }

    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, normal: Vector<S>) -> [F32<S>; 2] {
        wrapped(point, normal)
    }
}

impl UnitShape for UnitCone {
    const KIND: ShapeKind = ShapeKind::Cone;
    const FACES: usize = 2;
    const UV_SCALE: f32 = 0.3;

    #[inline(always)]
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2] {
        // Solved from the point nearest the centre, where the terms are small.
        let start = -origin.dot(direction) / direction.dot(direction);
        let point = direction.mul_add(start, origin);
        let (radius, growth) = (point[2].mul_add(-0.5, 0.5), direction[2] * -0.5);
        let a = level(direction).dot(direction) - growth * growth;
        let b = level(point).dot(direction) - radius * growth;
        let c = level(point).dot(point) - radius * radius;
        let (is_steep, discriminant) = (a.less(0.0), b * b - a * c);
        // A steep line always meets the double cone, whatever the rounding says.
        let q = -(b + is_steep.select(discriminant.max(0.0), discriminant).sqrt().times_sign(b));
        // `slowness` would hide the NaN that marks a miss.
        let (first, second) = (q * slowness(a), (c * slowness(q)).or_nan(q.abs().at_least(0.0)));
        let (low, high) = (first.min(second) + start, first.max(second) + start);
        // It is inside before the first root and after the second, and one of those is our half.
        let (rises, endless) = (direction[2].greater(0.0), F32::splat(f32::INFINITY));
        let steep = [rises.select(-endless, high), rises.select(low, endless)];
        overlap(
            slab(origin[2], direction[2]),
            [is_steep.select(steep[0], low), is_steep.select(steep[1], high)],
        )
    }

    #[inline(always)]
    fn face<S: Simd>(index: usize, point: Vector<S>) -> UnitFace<S> {
        if index == 1 {
            return UnitFace { height: -point[2] - 1.0, normal: Vec3::NEG_Z.into() };
        }
        let (side, scale) = (UnitSphere::face(0, level(point)), 0.8f32.sqrt());
        let normal = Vector([side.normal[0], side.normal[1], 0.5.into()]) * scale;
        UnitFace { height: point[2].mul_add(0.5, side.height + 0.5) * scale, normal }
    }

    #[inline(always)]
    fn uv<S: Simd>(point: Vector<S>, normal: Vector<S>) -> [F32<S>; 2] {
        wrapped(point, normal)
    }
}
