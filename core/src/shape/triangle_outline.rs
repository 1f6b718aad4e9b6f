//! Triangles as a beam's source sees them.
//!
//! A corner is the homogeneous point `V = (x, y, w)`: its offsets from the pilot, and the spread at its
//! depth. An edge's normal is the cross product of its two ends, so corners behind the source need no
//! clipping (Olano and Greer, "Triangle scan conversion using 2D homogeneous coordinates", 1997).
//!
//! A hit is `H = (u w + e, v w + f, w)`, where `e` and `f` are within the beam's error. It is a blend of
//! the corners, so `normal . H` is the opposite corner's weight times the determinant of all three.
//! Dividing by `w` shows that `normal . (u, v, 1)` has the determinant's sign, to within
//! `(|normal.x| + |normal.y|) error / w`. Two things bound that `w` from below: the corners' own, and the
//! sum `N` of the normals, since `N . H` is the determinant itself.

use super::primitive::{Edge, Outline};
use crate::bvh::{BEAM_MARGIN, Beam, Footprint};
use crate::math::{Vector, each_axis};
use crate::simd::{F32, Simd};

/// The corners' coordinates are in the order of the beam's axes.
#[inline(always)]
pub fn triangle_outline<S: Simd>([a, b, c]: [Vector<S>; 3], beam: &Beam, large: bool) -> Outline<S> {
    let seen = [beam.see(a), beam.see(b), beam.see(c)];
    let (x, y, depth) =
        (each_axis!(i => seen[i][0]), each_axis!(i => seen[i][1]), each_axis!(i => seen[i][2]));
    let w = each_axis!(i => beam.spread.at(depth[i]));
    let (near, far, size) = (depth.smallest(), depth.largest(), x.abs().largest().max(y.abs().largest()));
    let error = size.mul_add(2.0 * BEAM_MARGIN, beam.error.at(far.max(-near)));

    let (scale, is_ahead) = (each_axis!(i => w[i].reciprocal()), w.smallest().greater(1e-20));
    let (u, v, slack) = (x * scale, y * scale, error * scale.largest());
    let endless = F32::splat(f32::INFINITY);
    let footprint = Footprint {
        low: Vector([
            is_ahead.select(u.smallest() - slack, -endless),
            is_ahead.select(v.smallest() - slack, -endless),
            near,
        ]),
        high: Vector([
            is_ahead.select(u.largest() + slack, endless),
            is_ahead.select(v.largest() + slack, endless),
            far,
        ]),
    };
    if !large {
        return Outline { footprint, edges: None };
    }

    let corners = [Vector([x[0], y[0], w[0]]), Vector([x[1], y[1], w[1]]), Vector([x[2], y[2], w[2]])];
    let normals = [corners[1].cross(corners[2]), corners[2].cross(corners[0]), corners[0].cross(corners[1])];
    let (determinant, sum) = (normals[0].dot(corners[0]), (normals[0] + normals[1] + normals[2]).abs());
    // The rounding in a normal's value anywhere in the beam, and in the determinant.
    let widest = w.abs().largest();
    let rounding = size * widest.mul_add(beam.reach, size) * BEAM_MARGIN;
    let doubt = (sum[0] + sum[1]).mul_add(error, rounding * widest);
    let by_plane = (determinant.abs() - doubt) / ((sum[0] + sum[1]).mul_add(beam.reach, sum[2]) + rounding);
    let scale = by_plane.max(w.smallest()).max(0.0).reciprocal();
    // Where the determinant's sign is in doubt, both signs must pass.
    let least = determinant
        .abs()
        .greater(rounding * widest)
        .select(rounding, rounding * (widest * 2.0).mul_add(scale, 1.0));
    let mut edges = [Edge { normal: a, tolerance: error }; 3];
    for (edge, normal) in edges.iter_mut().zip(normals) {
        edge.normal = each_axis!(i => normal[i].times_sign(determinant));
        edge.tolerance = (normal[0].abs() + normal[1].abs()).mul_add(error * scale, least);
    }
    Outline { footprint, edges: Some(edges) }
}
