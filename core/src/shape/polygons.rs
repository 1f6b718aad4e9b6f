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
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Row, Simd, U32};

/// Bounds how far this test or the watertight one misplaces a hit, relative to the coordinates, for a
/// ray that is square to the plane. At a slant it is divided by the cosine.
const ERROR: f32 = 64.0 * UNIT_ROUNDOFF;
/// How far from a parallelogram two triangles may be, likewise.
const SKEW: f32 = 12.0 * UNIT_ROUNDOFF;

pub struct Polygons {
    /// The lanes that begin one, and those of them that take in the next triangle too.
    pub lanes: LaneBits,
    pub pairs: LaneBits,
    /// The largest coordinate.
    pub size: f32,
    planes: [Row; 4],
    /// Two linear functions of a point, which run from -1 to 1 over the parallelogram that the
    /// triangle is half of. Their sum is negative on the triangle.
    measures: [[Row; 4]; 2],
    /// One over the error in those, for each unit of the coordinates.
    sharpness: Row,
}

/// Where a packet's rays meet one polygon's plane.
pub struct PlaneHit<S: Simd> {
    pub distance: F32<S>,
    /// How far outside the polygon that is, in units where the error is the coordinates' size.
    pub outside: F32<S>,
    /// Positive on the second triangle of two.
    pub side: F32<S>,
}

impl Polygons {
    #[inline(always)]
    pub fn new<S: Simd>(tables: Tables, leaf: Leaf) -> Self {
        let (rows, used) = (tables.leaf_rows::<Triangle>(leaf), Mask::<S>::first(leaf.count));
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
        let (mut measures, mut steepness) = ([[Row([0.0; ROW_WIDTH]); 4]; 2], F32::default());
        for (measure, gradient) in measures.iter_mut().zip(gradients) {
            let gradient = gradient * scale;
            *measure = [
                gradient[0].into(),
                gradient[1].into(),
                gradient[2].into(),
                (-gradient.dot(apex) - 1.0).into(),
            ];
            steepness += gradient.abs().dot(1.0);
        }
        Self {
            lanes: leaf.lanes() & !(pairs << 1),
            pairs,
            size: -(-size).only(used).smallest(),
            planes: [normal[0].into(), normal[1].into(), normal[2].into(), offset.into()],
            measures,
            sharpness: (steepness * ERROR).reciprocal().into(),
        }
    }

    #[inline(always)]
    pub fn meet<S: Simd>(&self, lane: usize, rays: &RayLanes<S>) -> PlaneHit<S> {
        let plane = self.planes.map(|row| row.0[lane]);
        let (distance, cosine) =
            (Triangle::distance(Broadcast(&plane), rays), Broadcast(&plane).vector(0).dot(rays.direction));
        let point = rays.direction.mul_add(distance, rays.origin);
        let mut measures = [distance; 2];
        for (measure, [x, y, z, constant]) in measures.iter_mut().zip(&self.measures) {
            *measure = point[0].mul_add(
                x.0[lane],
                point[1].mul_add(y.0[lane], point[2].mul_add(z.0[lane], constant.0[lane])),
            );
        }
        let (side, mut outside) = (measures[0] + measures[1], measures[0].abs().max(measures[1].abs()) - 1.0);
        if self.pairs >> lane & 1 == 0 {
            outside = side.max(outside);
        }
        PlaneHit { distance, outside: outside * (cosine.abs() * self.sharpness.0[lane]), side }
    }
}
