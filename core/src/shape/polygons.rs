//! A leaf's triangles, made ready for packets of rays that go every way.
//!
//! The watertight test needs a packet's rays to share an axis. This one finds where they meet each
//! plane, and measures that point along two of the edges. Two triangles that make a parallelogram take
//! one test. A hit that is within rounding of an edge is left to the watertight test.

use super::layout::HEADER;
use super::primitive::{Broadcast, RayLanes, Shape, Values};
use super::soup::Tables;
use super::triangle::Triangle;
use crate::bvh::Leaf;
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32, set_bits};

/// Bounds how far this test or the watertight one misplaces a hit, relative to the coordinates, for a
/// ray that is square to the plane. At a slant it is divided by the cosine.
const ERROR: f32 = 64.0 * UNIT_ROUNDOFF;
/// How far from a parallelogram two triangles may be, likewise.
const SKEW: f32 = 12.0 * UNIT_ROUNDOFF;

/// A triangle, or two that make a parallelogram.
#[derive(Clone, Copy, Default)]
pub struct Polygon {
    plane: [f32; 4],
    /// Two linear functions of a point, which run from -1 to 1 over the parallelogram that the first
    /// triangle is half of. Their sum is negative on that triangle.
    measures: [[f32; 4]; 2],
    /// One over the error in those, for each unit of the coordinates.
    sharpness: f32,
    /// Its largest coordinate.
    pub size: f32,
    /// Added to that sum to give one more measure, which only a lone triangle has.
    diagonal: f32,
}

impl Polygon {
    /// Tells `found` of a leaf's polygons, each with the lane of its first triangle.
    #[inline(always)]
    pub fn each_in<S: Simd>(tables: Tables, leaf: Leaf, mut found: impl FnMut(usize, Self)) {
        let rows = tables.leaf_rows::<Triangle>(leaf);
        let record = tables.leaf_records::<S>(leaf);
        let (normal, offset) = (Vector::at(&record, HEADER), record[HEADER + 3]);
        let (mut corners, mut next) = ([Vector::<S>::default(); 3], [Vector::default(); 3]);
        let (following, mut size) = (U32::lane_numbers() + 1, F32::default());
        for corner in 0..3 {
            corners[corner] = each_axis!(axis => rows.get(3 * axis + corner));
            next[corner] = each_axis!(axis => corners[corner][axis].permute(following));
            size = size.max(corners[corner].abs().largest());
        }
        let mut is_shared = [Mask::default(); 3];
        for (is_shared, &corner) in is_shared.iter_mut().zip(&corners) {
            for &other in &next {
                *is_shared |= (corner - other).abs().largest().at_most(0.0);
            }
        }
        // The apex is the corner that the next triangle does not share.
        let [a, b, c] = corners;
        let turn = [!is_shared[0], !is_shared[1]];
        let apex = turn[0].select(a, turn[1].select(b, c));
        let ends = [turn[0].select(b, turn[1].select(c, a)), turn[0].select(c, turn[1].select(a, b))];
        let skew = ((next[0] + next[1] + next[2]) - (ends[0] + ends[1]) * 2.0 + apex).abs().largest();
        let tilt = (each_axis!(i => normal[i].permute(following)) - normal).abs().largest();
        let step = (offset.permute(following) - offset).abs();
        let has_twin = (is_shared[0] & is_shared[1] | is_shared[2] & (is_shared[0] | is_shared[1]))
            & skew.at_most(size * SKEW)
            & tilt.mul_add(size, step).at_most(size * (UNIT_ROUNDOFF / 64.0));
        let (mut pairs, mut left) = (0, has_twin.bits() & leaf.lanes() >> 1);
        while left != 0 {
            let lowest = left & left.wrapping_neg();
            (pairs, left) = (pairs | lowest, left & !(lowest | lowest << 1));
        }

        let edges = [ends[0] - apex, ends[1] - apex];
        let gradients = [edges[1].cross(normal), normal.cross(edges[0])];
        let scale = F32::splat(2.0) / gradients[0].dot(edges[0]);
        let [first, second] = [gradients[0] * scale, gradients[1] * scale];
        let sharpness = ((first.abs() + second.abs()).dot(1.0) * ERROR).reciprocal();
        let constants = [-first.dot(apex) - 1.0, -second.dot(apex) - 1.0];
        for lane in set_bits(leaf.lanes() & !(pairs << 1)) {
            let lane = lane % S::LANES;
            found(
                lane,
                Self {
                    plane: normal.lane(lane).extend(offset[lane]).into(),
                    measures: [
                        first.lane(lane).extend(constants[0][lane]).into(),
                        second.lane(lane).extend(constants[1][lane]).into(),
                    ],
                    sharpness: sharpness[lane],
                    size: size[lane],
                    diagonal: if pairs >> lane & 1 == 1 { -4.0 } else { 0.0 },
                },
            );
        }
    }

    /// Where rays meet its plane, and the cosine there.
    #[inline(always)]
    pub fn meet<S: Simd>(&self, rays: &RayLanes<S>) -> [F32<S>; 2] {
        [
            Triangle::distance(Broadcast(&self.plane), rays),
            Broadcast(&self.plane).vector(0).dot(rays.direction),
        ]
    }

    /// How far outside it those points are, in units where the error is the coordinates' size; and a
    /// number that is positive on the second triangle of two.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, rays: &RayLanes<S>, [distance, cosine]: [F32<S>; 2]) -> [F32<S>; 2] {
        let point = rays.direction.mul_add(distance, rays.origin);
        let mut measures = [distance; 2];
        for (measure, &[x, y, z, constant]) in measures.iter_mut().zip(&self.measures) {
            *measure = point[0].mul_add(x, point[1].mul_add(y, point[2].mul_add(z, constant)));
        }
        let side = measures[0] + measures[1];
        let outside = (side + self.diagonal).max(measures[0].abs().max(measures[1].abs()) - 1.0);
        [outside * (cosine.abs() * self.sharpness), side]
    }
}
