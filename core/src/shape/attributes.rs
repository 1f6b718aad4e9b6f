//! Normals, UVs and colours at triangles' vertices. They are stored indexed, apart from the soup, and
//! fetched only at a hit, so a triangle that has none pays for one number.

use super::surface_hit::{Curvature, HitAttributes, SurfaceHit, Uv};
use super::vertices::{AttributeSource, Vertex, VertexExtras, Vertices};
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, ROW_WIDTH, Simd, U32};
use bytemuck::{Pod, cast_slice};
use std::mem::offset_of;

pub struct VertexAttributes {
    all: Vertices,
    has_normals: bool,
    has_second_uvs: bool,
}

/// A row of words for each corner of a packet's faces.
struct Corners<S: Simd>([[F32<S>; ROW_WIDTH]; 3]);

impl<S: Simd> Corners<S> {
    #[inline(always)]
    fn gather<T: Pod>(rows: &[T], vertices: &[U32<S>; 3]) -> Self {
        let mut corners = [[F32::default(); ROW_WIDTH]; 3];
        for (corner, &vertices) in corners.iter_mut().zip(vertices) {
            *corner = F32::gather(cast_slice(rows), vertices, ROW_WIDTH, 0);
        }
        Self(corners)
    }

    /// The field at this byte `offset`.
    #[inline(always)]
    fn vectors(&self, offset: usize) -> [Vector<S>; 3] {
        let [a, b, c] = &self.0;
        [Vector::at(a, offset / 4), Vector::at(b, offset / 4), Vector::at(c, offset / 4)]
    }

    /// The same for a pair, whose third is then zero.
    #[inline(always)]
    fn pairs(&self, offset: usize) -> [Vector<S>; 3] {
        let mut pairs = [Vector::default(); 3];
        for (pair, words) in pairs.iter_mut().zip(&self.0) {
            *pair = Vector([words[offset / 4], words[offset / 4 + 1], F32::default()]);
        }
        pairs
    }
}

impl VertexAttributes {
    /// The sources' faces are numbered in turn, from 1.
    pub fn new(sources: &[AttributeSource]) -> Self {
        Self {
            all: Vertices::new(sources),
            has_normals: sources.iter().any(|source| !source.mesh.normals.values.is_empty()),
            has_second_uvs: sources
                .iter()
                .any(|source| source.is_textured && !source.mesh.second_uvs.values.is_empty()),
        }
    }

    #[inline(always)]
    pub fn has_normals(&self) -> bool {
        self.has_normals
    }

    #[inline(always)]
    fn vertices_of<S: Simd>(&self, faces: U32<S>) -> [U32<S>; 3] {
        let [a, b, c, ..] = F32::gather(cast_slice(&self.all.faces), faces, 3, 0);
        [a.to_bits(), b.to_bits(), c.to_bits()]
    }

    /// Gives hits on these faces their shading normals, and their other `attributes` if asked.
    #[inline(always)]
    pub fn interpolate<S: Simd>(
        &self,
        faces: U32<S>,
        hit: &mut SurfaceHit<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) {
        if faces.equals(0).all() {
            return;
        }
        let vertices = self.vertices_of(faces);
        let words = Corners::gather(&self.all.vertices, &vertices);
        let corners = words.vectors(offset_of!(Vertex, position));
        let (weights, area) = barycentrics(corners, hit.position, hit.normal);
        if self.has_normals {
            smooth(hit, corners, words.vectors(offset_of!(Vertex, normal)), weights);
        }
        let Some(attributes) = attributes else { return };
        let uvs = words.pairs(offset_of!(Vertex, uv));
        attributes.uvs = [uv_at(uvs, weights, area); 2];
        attributes.tangents = growth(corners, uvs);
        self.set_opacity(&vertices, weights, attributes);
        if self.all.extras.is_empty() {
            return;
        }
        let extras = Corners::gather(&self.all.extras, &vertices);
        if self.has_second_uvs {
            attributes.uvs[1] = uv_at(extras.pairs(offset_of!(VertexExtras, second_uv)), weights, area);
        }
        let own = extras.vectors(offset_of!(VertexExtras, tangent));
        let (tangent, square) = (blend(own, weights), own[0].dot(own[0]));
        let across =
            hit.shading_normal.cross(tangent) * square.greater(2.0).select(F32::splat(-1.0), 1.0.into());
        for (place, own) in attributes.tangents.iter_mut().zip([tangent, across]) {
            square.greater(0.0).set(place, own);
        }
        // As differences, so that a face of one colour has exactly that colour.
        let [a, b, c] = extras.vectors(offset_of!(VertexExtras, colour));
        attributes.colour = (b - a).mul_add(weights[1], (c - a).mul_add(weights[2], a));
    }

    /// Only the UVs and the opacity.
    #[inline(always)]
    pub fn interpolate_coverage<S: Simd>(
        &self,
        faces: U32<S>,
        hit: &SurfaceHit<S>,
        attributes: &mut HitAttributes<S>,
    ) {
        let vertices = self.vertices_of(faces);
        let words = Corners::gather(&self.all.vertices, &vertices);
        let weights = barycentrics(words.vectors(offset_of!(Vertex, position)), hit.position, hit.normal).0;
        let [u, v, _] = blend(words.pairs(offset_of!(Vertex, uv)), weights).0;
        attributes.uvs = [Uv { u, v, scale: F32::default() }; 2];
        if self.has_second_uvs {
            let uvs = Corners::gather(&self.all.extras, &vertices).pairs(offset_of!(VertexExtras, second_uv));
            [attributes.uvs[1].u, attributes.uvs[1].v, _] = blend(uvs, weights).0;
        }
        self.set_opacity(&vertices, weights, attributes);
    }

    #[inline(always)]
    fn set_opacity<S: Simd>(
        &self,
        vertices: &[U32<S>; 3],
        weights: Vector<S>,
        attributes: &mut HitAttributes<S>,
    ) {
        if !self.all.opacities.is_empty() {
            let [a, b, c] =
                each_axis!(i => F32::from_fn(|lane| self.all.opacities[vertices[i][lane] as usize])).0;
            attributes.opacity = (b - a).mul_add(weights[1], (c - a).mul_add(weights[2], a));
        }
    }
}

/// Twice the triangle's area in UV, negative if it is mirrored there.
#[inline(always)]
fn uv_area<S: Simd>([a, b, c]: [Vector<S>; 3]) -> F32<S> {
    (b - a).cross(c - a)[2]
}

#[inline(always)]
fn uv_at<S: Simd>(uvs: [Vector<S>; 3], weights: Vector<S>, area: F32<S>) -> Uv<S> {
    let [u, v, _] = blend(uvs, weights).0;
    Uv { u, v, scale: (uv_area(uvs).abs() / area).sqrt() }
}

/// The ways in which u and v grow on each face.
#[inline(always)]
fn growth<S: Simd>(corners: [Vector<S>; 3], uvs @ [a, b, c]: [Vector<S>; 3]) -> [Vector<S>; 2] {
    let sign = F32::splat(1.0).times_sign(uv_area(uvs));
    let (first, second) = ((corners[1] - corners[0]) * sign, (corners[2] - corners[0]) * sign);
    [first * (c[1] - a[1]) - second * (b[1] - a[1]), second * (b[0] - a[0]) - first * (c[0] - a[0])]
}

/// A zero normal stands for the face's.
#[inline(always)]
fn smooth<S: Simd>(
    hit: &mut SurfaceHit<S>,
    corners: [Vector<S>; 3],
    mut normals: [Vector<S>; 3],
    weights: Vector<S>,
) {
    for normal in &mut normals {
        *normal = normal.dot(*normal).greater(0.0).select(*normal, hit.normal);
    }
    let blended = blend(normals, weights);
    let is_flat = each_axis!(i => (normals[i] - hit.normal).abs().largest()).largest().at_most(0.0);
    hit.shading_normal = (blended.dot(blended).greater(1e-12) & !is_flat).select(blended.unit(), hit.normal);
    // How far the curved surface that the normals suggest lies above this one (Hanika, "Hacking the
    // shadow terminator", 2021).
    let heights = each_axis!(i => (corners[i] - hit.position).dot(normals[i]).max(0.0));
    let cosine = each_axis!(i => normals[i].dot(hit.normal)).abs().smallest();
    let edges = each_axis!(i => { let edge = corners[(i + 1) % 3] - corners[i]; edge.dot(edge) });
    // Normals that only rounding sets apart from the face's are the face's.
    let is_curved = cosine.less(1.0 - 8.0 * UNIT_ROUNDOFF);
    hit.curvature = Curvature {
        bulge: blend(normals, weights * heights).dot(hit.normal),
        bend: (-cosine).mul_add(cosine, 1.0).sqrt().only(is_curved),
        size: edges.largest().sqrt(),
    };
}

/// The corners' weights at `point`, and twice the triangle's area.
#[inline(always)]
fn barycentrics<S: Simd>(
    corners: [Vector<S>; 3],
    point: Vector<S>,
    normal: Vector<S>,
) -> (Vector<S>, F32<S>) {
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
