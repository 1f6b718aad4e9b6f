//! A sphere, box or cylinder so large that its surface, measured from its centre, would have no
//! digits left for the scene that stands on it.
//!
//! It is measured instead from an anchor near render space's origin. With the anchor at `u` in the unit
//! shape, a point at `u + p` is inside the round part where `p . (p + 2u) + (u . u - 1) < 0`, and
//! inside a slab where `-1 - u < p < 1 - u`. The terms in `u` alone are worked out exactly, so the
//! error is in proportion to `p`.

use super::layout::{HEADER, LoweredPrimitives, SoupLayout};
use super::primitive::{RayLanes, Shape, ShapeKind, Values};
use super::soup::Soup;
use super::surface_hit::{HitAttributes, SurfaceHit, Uv};
use super::transformed::{LocalSpace, OutermostFace, UnitFace, UnitShape};
use super::unit_shapes::{UnitBox, UnitCylinder, UnitSphere, overlap, slowness};
use crate::geometry::Solid;
use crate::math::{Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32, vectorized};
use glam::{DAffine3, DVec3, Vec3};

/// Lowered as a [`LocalSpace`] about the anchor, then `u`, `u . u - 1`, and whether x (with y) and z are
/// among the round axes.
#[derive(Clone, Copy)]
pub struct Vast;

const ANCHOR: usize = LocalSpace::SIZE;
const EXCESS: usize = ANCHOR + 3;
const ROUND: usize = EXCESS + 1;

impl Vast {
    /// A shape counts once its radii pass this, in a space whose typical shape is of about unit size.
    pub const RADIUS: f64 = 512.0;

    /// Whether a solid under this transform into render space is vast, and its surface near the origin.
    pub fn suits(solid: Solid, transform: &DAffine3) -> bool {
        let Some(round) = round_axes(solid) else { return false };
        if (0..3).any(|axis| transform.matrix3.col(axis).length_squared() < Self::RADIUS * Self::RADIUS) {
            return false;
        }
        let anchor = transform.inverse().translation;
        (0.9..1.1).contains(&(anchor * round).length().max(anchor.abs().max_element()))
    }

    pub fn lower(
        solid: Solid,
        transform: &DAffine3,
        order: u32,
        material: u32,
        lowered: &mut LoweredPrimitives,
    ) {
        let round = round_axes(solid).unwrap_or_default();
        let anchor = transform.inverse().translation.as_vec3().as_dvec3();
        let anchored = DAffine3 { translation: transform.transform_point3(anchor), ..*transform };
        LocalSpace::lower(&anchored, solid.bounds(transform), order, material, lowered);
        let values =
            [anchor.x, anchor.y, anchor.z, (anchor * round).length_squared() - 1.0, round.x, round.z];
        lowered.values.extend(values.map(|value| value as f32));
    }

    /// Where a lowered shape's anchor is in the unit shape, and which that is.
    pub fn anchor_and_kind(soup: &Soup, slot: usize) -> (Vec3, ShapeKind) {
        let values = &soup.record(slot)[HEADER..];
        let kinds = [ShapeKind::Box, ShapeKind::Cylinder, ShapeKind::Ellipsoid];
        (Vec3::from_slice(&values[ANCHOR..]), kinds[(values[ROUND] + values[ROUND + 1]) as usize])
    }
}

fn round_axes(solid: Solid) -> Option<DVec3> {
    match solid {
        Solid::Sphere => Some(DVec3::ONE),
        Solid::Cylinder => Some(DVec3::new(1.0, 1.0, 0.0)),
        Solid::Box => Some(DVec3::ZERO),
        Solid::Plane | Solid::Disk | Solid::Cone => None,
    }
}

/// 1 on the round axes, and 0 on those of slabs.
#[inline(always)]
fn roundness<S: Simd>(shape: impl Values<S>) -> Vector<S> {
    Vector([shape.get(ROUND), shape.get(ROUND), shape.get(ROUND + 1)])
}

/// The square of a point's distance from the centre on the round axes, less 1.
#[inline(always)]
fn excess<S: Simd>(shape: impl Values<S>, point: Vector<S>) -> F32<S> {
    (point * roundness(shape)).dot(shape.vector(ANCHOR).mul_add(2.0, point)) + shape.get(EXCESS)
}

impl SoupLayout for Vast {
    const ROWS: usize = ROUND + 2;
}

impl Shape for Vast {
    const KIND: ShapeKind = ShapeKind::Vast;

    #[inline(always)]
    fn may_hit<S: Simd>(shape: impl Values<S>, rays: &RayLanes<S>) -> Mask<S> {
        let [enter, leave] = Self::span(shape, rays);
        enter.at_most(leave) & leave.greater(0.0)
    }

    #[inline(always)]
    fn span<S: Simd>(shape: impl Values<S>, rays: &RayLanes<S>) -> [F32<S>; 2] {
        let (local, anchor, round) = (LocalSpace(shape), shape.vector(ANCHOR), roundness(shape));
        let (origin, direction) = (local.vector(local.offset(rays.origin)), local.vector(rays.direction));
        let a = (direction * round).dot(direction).max(1e-36);
        let (b, c) = ((direction * round).dot(origin + anchor), excess(shape, origin));
        // The root of larger size has no cancellation, and gives the other by their product.
        let q = -(b + (b * b - a * c).sqrt().times_sign(b));
        let mut span = [(q / a).min(c / q), (q / a).max(c / q)];
        for axis in 0..3 {
            let (ahead, slowness) = (F32::splat(1.0).times_sign(direction[axis]), slowness(direction[axis]));
            let slab = [
                (-ahead - anchor[axis] - origin[axis]) * slowness,
                (ahead - anchor[axis] - origin[axis]) * slowness,
            ];
            let (narrowed, is_flat) = (overlap(slab, span), round[axis].at_most(0.0));
            span = [is_flat.select(narrowed[0], span[0]), is_flat.select(narrowed[1], span[1])];
        }
        span
    }

    #[inline(never)]
    fn surface_hit<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S> {
        vectorized!(S, {
            let record = soup.gather::<S, 3>(slots);
            let shape = &record.as_flattened()[HEADER..];
            let (local, anchor, round) = (LocalSpace(shape), shape.vector(ANCHOR), roundness(shape));
            let (offset, mut face) = (local.offset(near), OutermostFace::default());
            let point = local.vector(offset);
            let (whole, radial) = (point + anchor, (point + anchor) * round);
            face.offer(
                local,
                UnitFace { height: excess(shape, point) / (radial.length() + 1.0), normal: radial.unit() },
            );
            for axis in 0..3 {
                let side = F32::splat(1.0).times_sign(whole[axis]);
                let height = ((point[axis] - (side - anchor[axis])) * side).or_nan(round[axis].at_most(0.0));
                face.offer(
                    local,
                    UnitFace {
                        height,
                        normal: each_axis!(i => if i == axis { side } else { F32::default() }),
                    },
                );
            }
            if let Some(attributes) = attributes {
                let normal = face.local_normal;
                let ([u, v], scale) = (UnitBox::uv(whole, normal), UnitBox::UV_SCALE.into());
                let mut uv = Uv { u, v, scale };
                for (lanes, [u, v], scale) in [
                    (round[0].greater(0.0), UnitCylinder::uv(whole, normal), UnitCylinder::UV_SCALE),
                    (round[2].greater(0.0), UnitSphere::uv(whole, normal), UnitSphere::UV_SCALE),
                ] {
                    lanes.set(&mut uv, Uv { u, v, scale: scale.into() });
                }
                attributes.uvs = [Uv { scale: local.stretch_across(face.normal) * uv.scale, ..uv }; 2];
            }
            face.surface_hit(near, offset.length(), record[0][1])
        })
    }
}
