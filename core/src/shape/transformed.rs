//! A unit shape under any transform. Rays are taken back to the shape's own coordinates.

use super::layout::{HEADER, LoweredPrimitives, SoupLayout};
use super::primitive::{RayLanes, Shape, ShapeKind, Values};
use super::soup::Soup;
use super::surface_hit::{HitAttributes, SurfaceHit, Uv};
use crate::math::{Bounds, UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32, vectorized};
use glam::{DAffine3, Mat3, Vec3};
use std::marker::PhantomData;

/// A centre, and the rows of the matrix that takes offsets from it to local coordinates.
#[derive(Clone, Copy)]
pub struct LocalSpace<V>(pub V);

impl LocalSpace<()> {
    pub const SIZE: usize = 12;

    /// What a primitive that begins with one of these was lowered from.
    pub fn origin_and_axes(soup: &Soup, slot: usize) -> (Vec3, Mat3) {
        let values = &soup.record(slot)[HEADER..];
        (
            Vec3::from_slice(values),
            Mat3::from_cols_slice(&values[3..]).as_dmat3().transpose().inverse().as_mat3(),
        )
    }

    /// A point and the unit normal of its plane z = 0.
    pub fn plane(soup: &Soup, slot: usize) -> (Vec3, Vec3) {
        let values = &soup.record(slot)[HEADER..];
        (Vec3::from_slice(values), Vec3::from_slice(&values[9..]).as_dvec3().normalize().as_vec3())
    }

    pub fn lower(
        transform: &DAffine3,
        bounds: Bounds,
        order: u32,
        material: u32,
        lowered: &mut LoweredPrimitives,
    ) {
        lowered.begin(bounds, order, material);
        lowered.values.extend(transform.translation.as_vec3().to_array());
        lowered.values.extend(transform.matrix3.inverse().transpose().as_mat3().to_cols_array());
    }
}

impl<V> LocalSpace<V> {
    #[inline(always)]
    pub fn offset<S: Simd>(self, point: Vector<S>) -> Vector<S>
    where
        V: Values<S>,
    {
        point - self.0.vector(0)
    }

    #[inline(always)]
    pub fn vector<S: Simd>(self, vector: Vector<S>) -> Vector<S>
    where
        V: Values<S>,
    {
        each_axis!(row => self.0.vector(3 + 3 * row).dot(vector))
    }

    /// The local distance for each unit along a surface with this normal, on average.
    #[inline(always)]
    pub fn stretch_across<S: Simd>(self, normal: Vector<S>) -> F32<S>
    where
        V: Values<S>,
    {
        let [first, second] = normal.tangents();
        self.vector(first).cross(self.vector(second)).length().sqrt()
    }

    /// Takes a local normal outside. Its length is then the local distance for each unit along it.
    #[inline(always)]
    pub fn gradient<S: Simd>(self, normal: Vector<S>) -> Vector<S>
    where
        V: Values<S>,
    {
        each_axis!(axis => each_axis!(row => self.0.get(3 + 3 * row + axis)).dot(normal))
    }
}

/// One smooth part of a unit shape's surface, as points near it see it.
#[derive(Clone, Copy)]
pub struct UnitFace<S: Simd> {
    /// How far outside it each point is.
    pub height: F32<S>,
    pub normal: Vector<S>,
}

/// A convex shape at unit size.
pub trait UnitShape: Copy {
    const KIND: ShapeKind;
    const FACES: usize = 1;
    /// Roughly how much the texture coordinates change in one unit.
    const UV_SCALE: f32 = 0.5;

    /// Where lines go in and come out. They miss where these are out of order, or NaN.
    fn span<S: Simd>(origin: Vector<S>, direction: Vector<S>) -> [F32<S>; 2];

    fn face<S: Simd>(index: usize, point: Vector<S>) -> UnitFace<S>;

    /// The texture coordinates of points on the face with this normal.
    fn uv<S: Simd>(point: Vector<S>, normal: Vector<S>) -> [F32<S>; 2];
}

#[derive(Clone, Copy)]
pub struct Transformed<U>(PhantomData<U>);

impl<U: UnitShape> SoupLayout for Transformed<U> {
    const ROWS: usize = LocalSpace::SIZE;
}

impl<U: UnitShape> Shape for Transformed<U> {
    const KIND: ShapeKind = U::KIND;
    const IS_FLAT: bool = matches!(U::KIND, ShapeKind::Plane | ShapeKind::Disk);

    #[inline(always)]
    fn may_hit<S: Simd>(shape: impl Values<S>, rays: &RayLanes<S>) -> Mask<S> {
        let [enter, leave] = Self::span(shape, rays);
        enter.at_most(leave) & leave.greater(0.0)
    }

    #[inline(always)]
    fn span<S: Simd>(shape: impl Values<S>, rays: &RayLanes<S>) -> [F32<S>; 2] {
        let local = LocalSpace(shape);
        U::span(local.vector(local.offset(rays.origin)), local.vector(rays.direction))
    }

    #[inline(never)]
    fn surface_hit<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S> {
        vectorized!(S, {
            let record = soup.gather::<S, 2>(slots);
            let local = LocalSpace(&record.as_flattened()[HEADER..]);
            let (offset, point) = (local.offset(near), local.vector(local.offset(near)));
            let mut face = OutermostFace::default();
            for index in 0..U::FACES {
                face.offer(local, U::face(index, point));
            }
            if let Some(attributes) = attributes {
                let [u, v] = U::uv(point, face.local_normal);
                attributes.uvs = [Uv { u, v, scale: local.stretch_across(face.normal) * U::UV_SCALE }; 2];
                attributes.tangents = uv_tangents::<S, U>(local, point, &face);
            }
            let own_error = if Self::IS_FLAT { F32::default() } else { face.stretch };
            face.surface_hit(near, own_error + offset.abs().dot(face.normal.abs()), record[0][1])
        })
    }
}

/// The ways in which u and v grow, from two short steps over the surface.
#[inline(always)]
fn uv_tangents<S: Simd, U: UnitShape>(
    local: LocalSpace<impl Values<S>>,
    point: Vector<S>,
    face: &OutermostFace<S>,
) -> [Vector<S>; 2] {
    let (ways, here) = (face.normal.tangents(), U::uv(point, face.local_normal));
    let (length, mut changes) =
        (point.abs().largest().max(1.0) / 1024.0 / local.stretch_across(face.normal), [here; 2]);
    for (change, way) in changes.iter_mut().zip(ways) {
        let there = U::uv(local.vector(way).mul_add(length, point), face.local_normal);
        for axis in 0..2 {
            // A step over the seam of a round shape jumps by a whole turn.
            let step = there[axis] - here[axis];
            change[axis] = if U::KIND == ShapeKind::Plane { step } else { step - (step + 0.5).floor() };
        }
    }
    let [first, second] = changes;
    let sign = F32::splat(1.0).times_sign(first[0] * second[1] - first[1] * second[0]);
    [(ways[0] * second[1] - ways[1] * first[1]) * sign, (ways[1] * first[0] - ways[0] * second[0]) * sign]
}

/// A point near a convex shape is on the face that it is furthest outside, measured in the world.
pub struct OutermostFace<S: Simd> {
    pub normal: Vector<S>,
    pub local_normal: Vector<S>,
    height: F32<S>,
    /// The distance along `normal` for each local unit.
    stretch: F32<S>,
}

impl<S: Simd> Default for OutermostFace<S> {
    #[inline(always)]
    fn default() -> Self {
        let (zero, height) = (Vector::default(), F32::splat(f32::NEG_INFINITY));
        Self { normal: zero, local_normal: zero, height, stretch: F32::default() }
    }
}

impl<S: Simd> OutermostFace<S> {
    #[inline(always)]
    pub fn offer(&mut self, local: LocalSpace<impl Values<S>>, face: UnitFace<S>) {
        let gradient = local.gradient(face.normal);
        let scale = gradient.length().max(1e-30).reciprocal();
        let further = (face.height * scale).greater(self.height);
        further.set(&mut self.height, face.height * scale);
        further.set(&mut self.stretch, scale);
        further.set(&mut self.normal, gradient * scale);
        further.set(&mut self.local_normal, face.normal);
    }

    /// `size` bounds the numbers that the height was worked out from.
    #[inline(always)]
    pub fn surface_hit(&self, near: Vector<S>, size: F32<S>, material: F32<S>) -> SurfaceHit<S> {
        SurfaceHit::new(
            self.normal.mul_add(-self.height, near),
            self.normal,
            size * (12.0 * UNIT_ROUNDOFF),
            material,
        )
    }
}

/// Places a BLAS. Its record is a [`LocalSpace`], then the BLAS's number.
#[derive(Clone, Copy)]
pub struct InstanceLayout;

impl SoupLayout for InstanceLayout {
    const FIRST_ROW: usize = Self::RECORD;
    const ROWS: usize = 0;
    const RECORD: usize = LocalSpace::SIZE + 1;
}
