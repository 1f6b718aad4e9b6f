//! Triangles. Whether a ray passes through one is decided in the ray's own sheared plane (Woop,
//! Benthin and Wald, "Watertight ray/triangle intersection", 2013). The distance comes from a plane
//! worked out in double precision, so triangles that share a plane give the very same distance.

use super::layout::{HEADER, SoupLayout};
use super::primitive::{Outline, RayLanes, Shape, ShapeKind, Values};
use super::soup::Soup;
use super::surface_hit::{HitAttributes, SurfaceHit};
use super::triangle_outline::triangle_outline;
use crate::bvh::{Beam, Frustum, Leaf};
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32, vectorized};
use glam::Vec3;

/// Lowered as its plane, its corners axis by axis, and its number among the vertex attributes.
#[derive(Clone, Copy)]
pub struct Triangle;

const PLANE: usize = 4;
const CORNERS: usize = 9;

impl Triangle {
    /// The surfaces without their vertex attributes, and their numbers among those if the soup has any.
    #[inline(always)]
    pub fn plain_hit<S: Simd>(soup: &Soup, slots: U32<S>, near: Vector<S>) -> (SurfaceHit<S>, U32<S>) {
        let [record] = soup.gather(slots);
        let normal = Vector::at(&record, HEADER);
        let position = normal.mul_add(record[HEADER + 3] - normal.dot(near), near);
        (SurfaceHit::new(position, normal, F32::default(), record[1]), record[HEADER + PLANE].to_bits())
    }

    /// The corners of one triangle of a leaf, unless it has no area.
    pub fn corners(soup: &Soup, leaf: Leaf, lane: usize) -> Option<[Vec3; 3]> {
        let rows = soup.tables().leaf_rows::<Self>(leaf).rows;
        let corner =
            |corner: usize| Vec3::from([0, 1, 2].map(|axis| rows[(3 * axis + corner) * leaf.count + lane]));
        let normal = Vec3::from_slice(&soup.record(leaf.first + lane)[HEADER..]);
        (normal != Vec3::ZERO).then(|| [0, 1, 2].map(corner))
    }
}

impl SoupLayout for Triangle {
    const FIRST_ROW: usize = PLANE;
    const ROWS: usize = CORNERS;
    const RECORD: usize = PLANE;
    const LOWERED: usize = HEADER + PLANE + CORNERS + 1;
}

impl Shape for Triangle {
    const KIND: ShapeKind = ShapeKind::Triangle;
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn permute(index: usize, axes: [usize; 3]) -> (usize, usize) {
        (axes[index / 3] * 3, index % 3)
    }

    #[inline(always)]
    fn may_hit<S: Simd>(rows: impl Values<S>, rays: &RayLanes<S>) -> Mask<S> {
        let (mut x, mut y) = ([F32::default(); 3], [F32::default(); 3]);
        for corner in 0..3 {
            let back = rays.permuted_origin - corner_of(rows, corner);
            x[corner] = back[0].mul_add(rays.shear[0], -back[1]);
            y[corner] = back[0].mul_add(rays.shear[1], -back[2]);
        }
        // Never fused, so that an edge's two triangles get exactly opposite values.
        let edges = each_axis!(i => x[i] * y[(i + 1) % 3] - y[i] * x[(i + 1) % 3]);
        // The three agree in sign when their sizes add up. The allowance lets both triangles claim
        // a ray at their edge, so that the nearer plane wins and no light leaks through corners.
        let (sum, sizes) = (edges[0] + edges[1] + edges[2], edges.abs());
        let agree = (sizes[0] + sizes[1] + sizes[2]).less(sum.abs() * (1.0 + 16.0 * UNIT_ROUNDOFF));
        // Far from a tiny triangle those signs are all rounding. But a ray inside is a blend of the
        // corners, so it has one of the others on the far side from the first.
        let along_first = each_axis!(i => x[0].mul_add(x[i], y[0] * y[i]));
        agree & along_first[1].min(along_first[2]).at_most(along_first[0] * 0.5)
    }

    #[inline(always)]
    fn distance<S: Simd>(plane: impl Values<S>, rays: &RayLanes<S>) -> F32<S> {
        let normal = plane.vector(0);
        (plane.get(3) - normal.dot(rays.origin)) / normal.dot(rays.direction)
    }

    #[inline(always)]
    fn span<S: Simd>(plane: impl Values<S>, rays: &RayLanes<S>) -> [F32<S>; 2] {
        let (distance, enters) = (Self::distance(plane, rays), plane.vector(0).dot(rays.direction).less(0.0));
        [distance.only(enters), distance.only(!enters)]
    }

    #[inline(always)]
    fn outline<S: Simd>(rows: impl Values<S>, beam: &Beam, large: bool) -> Option<Outline<S>> {
        Some(triangle_outline([corner_of(rows, 0), corner_of(rows, 1), corner_of(rows, 2)], beam, large))
    }

    /// Separating axes between the sheared triangle and the frustum's widest cross-section on it.
    #[inline(always)]
    fn in_frustum<S: Simd>(rows: impl Values<S>, frustum: &Frustum) -> Mask<S> {
        let seen = [
            frustum.see(corner_of(rows, 0)),
            frustum.see(corner_of(rows, 1)),
            frustum.see(corner_of(rows, 2)),
        ];
        let (x, y) = (each_axis!(i => seen[i].across[0]), each_axis!(i => seen[i].across[1]));
        let depth = each_axis!(i => seen[i].depth);
        let (left, right, bottom, top) = (x.smallest(), x.largest(), y.smallest(), y.largest());
        let size = right.max(top).max(-left.min(bottom)) + depth.abs().largest();
        let ([width, height], mut touches) = frustum.half_widths([depth.smallest(), depth.largest()], size);
        touches &= left.max(-right).at_most(width) & bottom.max(-top).at_most(height);
        let (mut lowest, mut highest) = (F32::default(), F32::default());
        for i in 0..3 {
            let (run, rise) = (x[(i + 1) % 3] - x[i], y[(i + 1) % 3] - y[i]);
            let edge = x[i].mul_add(rise, -(y[i] * run));
            let reach = run.abs().mul_add(height, rise.abs() * width);
            (lowest, highest) = (lowest.min(edge + reach), highest.max(edge - reach));
        }
        touches & (lowest.at_least(0.0) | highest.at_most(0.0))
    }

    #[inline(always)]
    fn coverage_attributes<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: &mut HitAttributes<S>,
    ) -> U32<S> {
        let (hit, faces) = Self::plain_hit(soup, slots, near);
        if let Some(vertices) = &soup.attributes {
            vertices.interpolate_coverage(faces, &hit, attributes);
        }
        hit.material
    }

    #[inline(always)]
    fn surface_hit<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S> {
        let (mut surface_hit, faces) = Self::plain_hit(soup, slots, near);
        if let Some(vertices) = &soup.attributes
            && (vertices.has_normals() || attributes.is_some())
        {
            // A copy, so that plain triangles keep theirs in registers.
            let mut detailed = surface_hit;
            vectorized!(S, vertices.interpolate(faces, &mut detailed, attributes));
            (surface_hit.shading_normal, surface_hit.curvature) =
                (detailed.shading_normal, detailed.curvature);
        }
        surface_hit
    }
}

#[inline(always)]
fn corner_of<S: Simd>(rows: impl Values<S>, corner: usize) -> Vector<S> {
    each_axis!(axis => rows.get(3 * axis + corner))
}
