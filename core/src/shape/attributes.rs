//! Normals, UVs and colours at triangles' vertices. They are stored indexed, apart from the soup, and
//! fetched only at a hit, so a triangle that has none pays for one number.

use super::surface_hit::{Curvature, HitAttributes, SurfaceHit, Uv};
use crate::geometry::{Attribute, Mesh};
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, ROW_WIDTH, Simd, U32};
use bytemuck::cast_slice;
use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::ops::Range;

const VERTICES_PER_TASK: usize = 1 << 13;

/// Some faces of a mesh, and their transform into rendering space.
pub struct AttributeSource<'a> {
    pub mesh: &'a Mesh,
    pub faces: Range<usize>,
    pub transform: DAffine3,
    pub is_textured: bool,
}

/// One attribute. Face 0 is for triangles with no attributes at all.
struct IndexedVectors {
    faces: Vec<[u32; 3]>,
    values: Vec<Vec3>,
}

pub struct VertexAttributes {
    positions: IndexedVectors,
    normals: Option<IndexedVectors>,
    uvs: [Option<IndexedVectors>; 2],
    colours: Option<IndexedVectors>,
    opacities: Option<IndexedVectors>,
    /// A tangent's length is 1 where the normal crossed with it is the way that v grows, and otherwise 2.
    tangents: Option<IndexedVectors>,
}

impl IndexedVectors {
    /// `stand_ins` are the values for a face that has none of its own: for an even one the first
    /// three, and for an odd one the first and the last two.
    fn new<'a, T: Copy + Sync + 'a, F: Fn(T) -> Vec3 + Sync>(
        sources: &'a [AttributeSource],
        stand_ins: [Vec3; 4],
        attribute: impl Fn(&'a AttributeSource) -> (&'a [T], &'a [[u32; 3]], F),
    ) -> Self {
        let mut faces =
            Vec::with_capacity(ROW_WIDTH + sources.iter().map(|source| source.faces.len()).sum::<usize>());
        let mut values = stand_ins.to_vec();
        faces.push([0; 3]);
        for source in sources {
            let (own_values, own_faces, lower) = attribute(source);
            let indices = |face: usize| {
                let indices = own_faces.get(face).unwrap_or(&source.mesh.faces[face]);
                indices.iter().all(|&index| (index as usize) < own_values.len()).then_some(*indices)
            };
            let stand_in = |face: usize| if face % 2 == 1 { [0, 2, 3] } else { [0, 1, 2] };
            let used = source.faces.clone().filter_map(indices).flatten();
            let (low, end) =
                used.fold((u32::MAX, 0), |(low, end), index| (low.min(index), end.max(index + 1)));
            let (window, first) = (low.min(end) as usize..end as usize, values.len() as u32);
            if window.len() <= 3 * source.faces.len() {
                let moved =
                    |face| indices(face).map_or(stand_in(face), |own| own.map(|index| index - low + first));
                faces.extend(source.faces.clone().map(moved));
                values.par_extend(
                    own_values[window].par_iter().with_min_len(VERTICES_PER_TASK).map(|&value| lower(value)),
                );
                continue;
            }
            // A few faces of a large mesh get copies of their own corners.
            for face in source.faces.clone() {
                let first = values.len() as u32;
                faces.push(indices(face).map_or(stand_in(face), |_| [first, first + 1, first + 2]));
                values.extend(
                    indices(face).into_iter().flatten().map(|index| lower(own_values[index as usize])),
                );
            }
        }
        // So that a whole row can be read from the last of each.
        faces.extend([[0; 3]; 2]);
        values.extend([Vec3::ZERO; 2]);
        Self { faces, values }
    }

    #[inline(always)]
    fn at_corners<S: Simd>(&self, faces: U32<S>) -> [Vector<S>; 3] {
        let indices = F32::gather(cast_slice(&self.faces), faces, 3, 0);
        let mut corners = [Vector::default(); 3];
        for (corner, indices) in corners.iter_mut().zip(indices) {
            *corner = Vector::at(&F32::gather(cast_slice(&self.values), indices.to_bits(), 3, 0), 0);
        }
        corners
    }
}

fn parts<T, F>(attribute: &Attribute<T>, lower: F) -> (&[T], &[[u32; 3]], F) {
    (&attribute.values, &attribute.faces, lower)
}

impl VertexAttributes {
    /// The sources' faces are numbered in turn, from 1.
    pub fn new(sources: &[AttributeSource]) -> Self {
        let has = |test: fn(&AttributeSource) -> bool| sources.iter().any(test);
        let positions = || {
            IndexedVectors::new(sources, [Vec3::ZERO; 4], |source| {
                (&source.mesh.positions[..], &[][..], |point| {
                    source.transform.transform_point3(point).as_vec3()
                })
            })
        };
        let normals = || {
            IndexedVectors::new(sources, [Vec3::ZERO; 4], |source| {
                // The inverse transpose up to a positive factor, which exists even under a zero scale.
                let matrix @ DMat3 { x_axis: x, y_axis: y, z_axis: z } = source.transform.matrix3;
                let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
                    * if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
                parts(&source.mesh.normals, move |normal: Vec3| {
                    (cofactors * normal.as_dvec3()).normalize_or_zero().as_vec3()
                })
            })
        };
        // Two triangles `a b c` and `a c d` with no UVs of their own show the unit square.
        let square = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
        let uvs = |wants_second: bool| {
            IndexedVectors::new(sources, square, |AttributeSource { mesh, .. }| {
                let set = if wants_second && !mesh.second_uvs.values.is_empty() {
                    &mesh.second_uvs
                } else {
                    &mesh.uvs
                };
                parts(set, |uv: Vec2| uv.extend(0.0))
            })
        };
        let colours = || {
            IndexedVectors::new(sources, [Vec3::ONE; 4], |source| {
                parts(&source.mesh.colours, |colour| colour)
            })
        };
        let opacities = || {
            IndexedVectors::new(sources, [Vec3::ONE; 4], |source| parts(&source.mesh.opacities, Vec3::splat))
        };
        let tangents = || {
            IndexedVectors::new(sources, [Vec3::ZERO; 4], |source| {
                let (matrix, sign) =
                    (source.transform.matrix3, source.transform.matrix3.determinant().signum());
                parts(&source.mesh.tangents, move |tangent: Vec4| {
                    let length = if f64::from(tangent.w) * sign < 0.0 { 2.0 } else { 1.0 };
                    (matrix * tangent.truncate().as_dvec3()).normalize_or_zero().as_vec3() * length
                })
            })
        };
        let (positions, normals) =
            rayon::join(positions, || has(|source| !source.mesh.normals.values.is_empty()).then(normals));
        Self {
            positions,
            normals,
            uvs: [
                has(|source| source.is_textured).then(|| uvs(false)),
                has(|source| source.is_textured && !source.mesh.second_uvs.values.is_empty())
                    .then(|| uvs(true)),
            ],
            colours: has(|source| !source.mesh.colours.values.is_empty()).then(colours),
            opacities: has(|source| !source.mesh.opacities.values.is_empty()).then(opacities),
            tangents: has(|source| source.is_textured && !source.mesh.tangents.values.is_empty())
                .then(tangents),
        }
    }

    #[inline(always)]
    pub fn has_normals(&self) -> bool {
        self.normals.is_some()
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
        let corners = self.positions.at_corners(faces);
        let (weights, area) = barycentrics(corners, hit.position, hit.normal);
        if let Some(normals) = &self.normals {
            smooth(hit, corners, normals.at_corners(faces), weights);
        }
        let Some(attributes) = attributes else { return };
        attributes.tangents = self.set_uvs(faces, corners, (weights, area), attributes);
        if let Some(tangents) = &self.tangents {
            let own = tangents.at_corners(faces);
            let (tangent, square) = (blend(own, weights), own[0].dot(own[0]));
            let across =
                hit.shading_normal.cross(tangent) * square.greater(2.0).select(F32::splat(-1.0), 1.0.into());
            for (place, own) in attributes.tangents.iter_mut().zip([tangent, across]) {
                square.greater(0.0).set(place, own);
            }
        }
        if let Some(colours) = &self.colours {
            // As differences, so that a face of one colour has exactly that colour.
            let [a, b, c] = colours.at_corners(faces);
            attributes.colour = (b - a).mul_add(weights[1], (c - a).mul_add(weights[2], a));
        }
    }

    /// Only the UVs and the opacity.
    #[inline(always)]
    pub fn interpolate_coverage<S: Simd>(
        &self,
        faces: U32<S>,
        hit: &SurfaceHit<S>,
        attributes: &mut HitAttributes<S>,
    ) {
        let corners = self.positions.at_corners(faces);
        let (weights, area) = barycentrics(corners, hit.position, hit.normal);
        self.set_uvs(faces, corners, (weights, area), attributes);
        if let Some(opacities) = &self.opacities {
            let [a, b, c] = opacities.at_corners(faces);
            attributes.opacity = (b[0] - a[0]).mul_add(weights[1], (c[0] - a[0]).mul_add(weights[2], a[0]));
        }
    }

    /// Returns the ways in which the first set's u and v grow on each face.
    #[inline(always)]
    fn set_uvs<S: Simd>(
        &self,
        faces: U32<S>,
        corners: [Vector<S>; 3],
        (weights, area): (Vector<S>, F32<S>),
        attributes: &mut HitAttributes<S>,
    ) -> [Vector<S>; 2] {
        let mut tangents = [Vector::default(); 2];
        for (set, uvs) in self.uvs.iter().enumerate() {
            let Some(uvs) = uvs else { continue };
            let [a, b, c] = uvs.at_corners(faces);
            let (uv, determinant) = (blend([a, b, c], weights), (b - a).cross(c - a)[2]);
            attributes.uvs[set..].fill(Uv { u: uv[0], v: uv[1], scale: (determinant.abs() / area).sqrt() });
            if set == 0 {
                let sign = F32::splat(1.0).times_sign(determinant);
                let (first, second) = ((corners[1] - corners[0]) * sign, (corners[2] - corners[0]) * sign);
                tangents = [
                    first * (c[1] - a[1]) - second * (b[1] - a[1]),
                    second * (b[0] - a[0]) - first * (c[0] - a[0]),
                ];
            }
        }
        tangents
    }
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
