//! Morphs and skins a mesh whose attributes have one value for each vertex.

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use octaray_core::Mesh;
use octaray_core::math::cofactors;

/// What is added to each vertex at a weight of 1. Any list may be empty.
#[derive(Debug)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colours: Vec<Vec3>,
    pub opacities: Vec<f32>,
}

/// Four joints for each vertex, and how far it follows each.
#[derive(Debug)]
pub struct Influences {
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
}

#[derive(Debug)]
pub struct Deformer {
    pub targets: Vec<MorphTarget>,
    pub influences: Vec<Influences>,
}

fn shift<T, U: Copy>(values: &mut [T], changes: &[U], add: impl Fn(&mut T, U)) {
    values.iter_mut().zip(changes).for_each(|(value, &change)| add(value, change));
}

impl Deformer {
    pub fn morph(&self, mesh: &mut Mesh, weights: &[f32]) {
        for (target, &weight) in self.targets.iter().zip(weights).filter(|pair| *pair.1 != 0.0) {
            shift(&mut mesh.positions, &target.positions, |point, by| {
                *point += by.as_dvec3() * f64::from(weight)
            });
            shift(&mut mesh.normals.values, &target.normals, |normal, by| *normal += by * weight);
            shift(&mut mesh.tangents.values, &target.tangents, |tangent, by| {
                *tangent += by.extend(0.0) * weight
            });
            shift(&mut mesh.uvs.values, &target.uvs[0], |uv, by| *uv += by * weight);
            shift(&mut mesh.second_uvs.values, &target.uvs[1], |uv, by| *uv += by * weight);
            shift(&mut mesh.colours.values, &target.colours, |colour, by| *colour += by * weight);
            shift(&mut mesh.opacities.values, &target.opacities, |opacity, by| *opacity += by * weight);
        }
        mesh.normals.values.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        for tangent in &mut mesh.tangents.values {
            *tangent = tangent.truncate().normalize_or_zero().extend(tangent.w);
        }
    }

    /// A vertex that follows none of the `joints` goes by `loose`.
    pub fn skin(&self, mesh: &mut Mesh, joints: &[DAffine3], loose: DAffine3) {
        let mut mirrored = 0;
        for (vertex, point) in mesh.positions.iter_mut().enumerate() {
            let transform = self.blend(vertex, joints).unwrap_or(loose);
            *point = transform.transform_point3(*point);
            let hand = transform.matrix3.determinant().signum();
            mirrored += usize::from(hand < 0.0);
            let turn =
                |matrix: DMat3, vector: Vec3| (matrix * vector.as_dvec3()).normalize_or_zero().as_vec3();
            if let Some(normal) = mesh.normals.values.get_mut(vertex) {
                *normal = turn(cofactors(&transform.matrix3) * hand, *normal);
            }
            if let Some(tangent) = mesh.tangents.values.get_mut(vertex) {
                *tangent = turn(transform.matrix3, tangent.truncate()).extend(tangent.w * hand as f32);
            }
        }
        // A mirrored skeleton must not turn the mesh inside out.
        if 2 * mirrored > mesh.positions.len() {
            mesh.faces.iter_mut().for_each(|face| face.swap(1, 2));
        }
    }

    fn blend(&self, vertex: usize, joints: &[DAffine3]) -> Option<DAffine3> {
        let (mut matrix, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        let sets =
            self.influences.iter().filter_map(|set| set.joints.get(vertex).zip(set.weights.get(vertex)));
        for (&joint, &weight) in sets.flat_map(|(joints, weights)| joints.iter().zip(weights)) {
            if let Some(joint) = joints.get(usize::from(joint)).filter(|_| weight > 0.0) {
                let weight = f64::from(weight);
                matrix += joint.matrix3 * weight;
                translation += joint.translation * weight;
                total += weight;
            }
        }
        // Quantised weights do not quite sum to 1.
        (total > 0.0).then(|| DAffine3::from_mat3_translation(matrix / total, translation / total))
    }
}
