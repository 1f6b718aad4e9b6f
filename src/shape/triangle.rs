//! Triangles. Whether a ray passes through one is decided in the ray's own sheared plane (Woop,
//! Benthin and Wald, "Watertight ray/triangle intersection", 2013). The distance comes from a plane
//! worked out in double precision, so triangles that share a plane give the very same distance.

use super::contact::{Coat, Contact, Facet};
use super::primitive::{HEADER, Kind, Layout, Lowered, Primitive, Rays, Values};
use super::soup::Soup;
use crate::bvh::{Frustum, Leaf};
use crate::math::{Bounds, ROUNDING, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, U32, vectorized};
use glam::{DVec3, Vec3};

/// Lowered as its plane, its corners axis by axis, then its [`Details`].
#[derive(Clone, Copy)]
pub struct Triangle;

const PLANE: usize = 4;
const CORNERS: usize = 9;

/// What a soup's triangles carry at each corner, besides its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct Details {
    pub normals: bool,
    pub coordinates: bool,
    pub colours: bool,
}

impl Details {
    /// Each is a vector at each corner.
    pub fn size(self) -> usize {
        CORNERS * [self.normals, self.coordinates, self.colours].into_iter().filter(|&has| has).count()
    }
}

impl Triangle {
    /// The corners of one triangle of a leaf.
    pub fn corners(soup: &Soup, leaf: Leaf, lane: usize) -> [Vec3; 3] {
        let rows = soup.tables().leaf_rows::<Self>(leaf).rows;
        [0, 1, 2]
            .map(|corner| Vec3::from([0, 1, 2].map(|axis| rows[(3 * axis + corner) * leaf.count + lane])))
    }

    /// `mirrored` turns the front to the other side. Returns the unit normal.
    #[inline(always)]
    pub fn lower(
        corners: [DVec3; 3],
        mirrored: bool,
        order: u32,
        material: u32,
        lowered: &mut Lowered,
    ) -> DVec3 {
        let [a, b, c] = corners;
        let (first, second) = (b - a, c - a);
        let normal = first.cross(second);
        let area = normal.length_squared();
        // With no area there is no plane: every distance is 0 / 0, and nothing is hit.
        let has_area = area > 1e-24 * first.length_squared() * second.length_squared();
        let scale = if has_area { area.sqrt().recip() } else { 0.0 };
        let normal = normal * if mirrored { -scale } else { scale };
        lowered.begin(Bounds { low: a.min(b).min(c), high: a.max(b).max(c) }, order, material);
        let (offset, n) = (normal.dot(a), normal);
        let values = [n.x, n.y, n.z, offset, a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z];
        lowered.values.extend_from_slice(&values.map(|value| value as f32));
        normal
    }
}

impl Layout for Triangle {
    const FIRST_ROW: usize = PLANE;
    const ROWS: usize = CORNERS;
    const RECORD: usize = PLANE;
}

impl Primitive for Triangle {
    const KIND: Kind = Kind::Triangle;
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn turn(index: usize, axes: [usize; 3]) -> (usize, usize) {
        (axes[index / 3] * 3, index % 3)
    }

    #[inline(always)]
    fn may_hit<S: Simd>(rows: impl Values<S>, rays: &Rays<S>) -> Mask<S> {
        let (mut x, mut y) = ([F32::default(); 3], [F32::default(); 3]);
        for corner in 0..3 {
            let back = rays.turned_origin - corner_of(rows, corner);
            x[corner] = back[0].mul_add(rays.slopes[0], -back[1]);
            y[corner] = back[0].mul_add(rays.slopes[1], -back[2]);
        }
        // Never fused, so that an edge's two triangles get exactly opposite values.
        let edges = each_axis!(i => x[i] * y[(i + 1) % 3] - y[i] * x[(i + 1) % 3]);
        // The three agree in sign when their sizes add up. The allowance lets both triangles claim
        // a ray at their edge, so that the nearer plane wins and no light leaks through corners.
        let (sum, sizes) = (edges[0] + edges[1] + edges[2], edges.abs());
        (sizes[0] + sizes[1] + sizes[2]).less(sum.abs() * (1.0 + 16.0 * ROUNDING))
    }

    #[inline(always)]
    fn distance<S: Simd>(plane: impl Values<S>, rays: &Rays<S>) -> F32<S> {
        let normal = plane.vector(0);
        (plane.get(3) - normal.dot(rays.origin)) / normal.dot(rays.direction)
    }

    #[inline(always)]
    fn span<S: Simd>(plane: impl Values<S>, rays: &Rays<S>) -> [F32<S>; 2] {
        let (distance, enters) = (Self::distance(plane, rays), plane.vector(0).dot(rays.direction).less(0.0));
        [distance.only(enters), distance.only(!enters)]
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
    fn contact<S: Simd>(
        soup: &Soup,
        slots: U32<S>,
        near: Vector<S>,
        coat: Option<&mut Coat<S>>,
    ) -> Contact<S> {
        let record = soup.gather(slots, 0);
        let normal = Vector::at(&record, HEADER);
        let position = normal.mul_add(record[HEADER + 3] - normal.dot(near), near);
        let mut contact = Contact::new(position, normal, F32::default(), record[1]);
        if soup.details.normals || (coat.is_some() && soup.details.size() > 0) {
            // A copy, so that plain triangles keep theirs in registers.
            let mut detailed = contact;
            vectorized!(S, add_details(soup, slots, &mut detailed, coat));
            (contact.shading_normal, contact.facet) = (detailed.shading_normal, detailed.facet);
        }
        contact
    }
}

#[inline(always)]
fn add_details<S: Simd>(soup: &Soup, slots: U32<S>, contact: &mut Contact<S>, coat: Option<&mut Coat<S>>) {
    let by_axis = at_corners(soup, slots, HEADER + PLANE);
    let corners =
        [each_axis!(i => by_axis[i][0]), each_axis!(i => by_axis[i][1]), each_axis!(i => by_axis[i][2])];
    let (weights, area) = barycentric(corners, contact.position, contact.normal);
    let mut offset = HEADER + PLANE + CORNERS;
    if soup.details.normals {
        let normals = at_corners(soup, slots, offset);
        let blended = blend(normals, weights);
        let is_flat = each_axis!(i => (normals[i] - contact.normal).abs().largest()).largest().at_most(0.0);
        let has_own = blended.dot(blended).greater(1e-12) & !is_flat;
        contact.shading_normal = has_own.select(blended.unit(), contact.normal);
        // How far the curved surface that the normals suggest lies above this one (Hanika, "Hacking
        // the shadow terminator", 2021).
        let heights = each_axis!(i => (corners[i] - contact.position).dot(normals[i]).max(0.0));
        let cosine = each_axis!(i => normals[i].dot(contact.normal)).abs().smallest();
        let edges = each_axis!(i => { let edge = corners[(i + 1) % 3] - corners[i]; edge.dot(edge) });
        // Normals that only rounding sets apart from the face's are the face's.
        let is_curved = cosine.less(1.0 - 8.0 * ROUNDING);
        contact.facet = Facet {
            bulge: blend(normals, weights * heights).dot(contact.normal),
            bend: (-cosine).mul_add(cosine, 1.0).sqrt().only(is_curved),
            size: edges.largest().sqrt(),
        };
        offset += CORNERS;
    }
    let Some(coat) = coat else { return };
    if soup.details.coordinates {
        let [a, b, c] = at_corners(soup, slots, offset);
        let point = blend([a, b, c], weights);
        coat.coordinates = [point[0], point[1]];
        coat.density = ((b - a).cross(c - a)[2].abs() / area).sqrt();
        offset += CORNERS;
    }
    if soup.details.colours {
        // As differences, so that a face of one colour has exactly that colour.
        let [a, b, c] = at_corners(soup, slots, offset);
        coat.tint = (b - a).mul_add(weights[1], (c - a).mul_add(weights[2], a));
    }
}

#[inline(always)]
fn corner_of<S: Simd>(rows: impl Values<S>, corner: usize) -> Vector<S> {
    each_axis!(axis => rows.get(3 * axis + corner))
}

/// Three vectors from each record.
#[inline(always)]
fn at_corners<S: Simd>(soup: &Soup, slots: U32<S>, offset: usize) -> [Vector<S>; 3] {
    let (most, last) = (soup.gather(slots, offset), soup.gather(slots, offset + 1));
    [Vector::at(&most, 0), Vector::at(&most, 3), Vector::at(&last, 5)]
}

/// The corners' weights at `point`, and twice the triangle's area.
#[inline(always)]
fn barycentric<S: Simd>(corners: [Vector<S>; 3], point: Vector<S>, normal: Vector<S>) -> (Vector<S>, F32<S>) {
    let areas = each_axis!(i => {
        let (next, last) = (corners[(i + 1) % 3], corners[(i + 2) % 3]);
        (next - point).cross(last - next).dot(normal).abs()
    });
    let total = (areas[0] + areas[1] + areas[2]).max(1e-36);
    (areas * total.reciprocal(), total)
}

#[inline(always)]
fn blend<S: Simd>([a, b, c]: [Vector<S>; 3], weights: Vector<S>) -> Vector<S> {
    a.mul_add(weights[0], b.mul_add(weights[1], c * weights[2]))
}
