//! What several readers need to know of a mesh's faces, or to do to them.

use glam::DVec3;
use octaray_core::Mesh;
use std::ops::Range;

/// Stands for a corner's missing normal, colour or coordinates.
pub const ABSENT: u32 = u32::MAX;

/// A face's normal, as long as twice its area. It is zero if a corner is not a number.
pub fn area(mesh: &Mesh, face: usize) -> DVec3 {
    let [a, b, c] = mesh.corners(face);
    Some((b - a).cross(c - a)).filter(|area| area.is_finite()).unwrap_or_default()
}

/// Brings together the faces that have the same key, of which there is one for each face, so that
/// each material makes one submesh however the file mixes them.
pub fn group_by_key<K: Copy + Ord>(mesh: &mut Mesh, keys: &[K]) -> Vec<(K, Range<usize>)> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    if !keys.is_sorted() {
        order.sort_by_key(|&face| keys[face]);
        let Mesh { faces, normals, uvs, colours, opacities, .. } = mesh;
        for list in [faces, &mut normals.faces, &mut uvs.faces, &mut colours.faces, &mut opacities.faces] {
            if !list.is_empty() {
                *list = order.iter().map(|&face| list.get(face).copied().unwrap_or([ABSENT; 3])).collect();
            }
        }
    }
    let mut end = 0;
    let groups = order.chunk_by(|&a, &b| keys[a] == keys[b]).map(|group| {
        end += group.len();
        (keys[group[0]], end - group.len()..end)
    });
    groups.collect()
}
