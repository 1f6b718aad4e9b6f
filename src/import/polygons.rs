//! Cuts polygons into triangles.

use glam::DVec3;
use octaray_core::Mesh;
use std::ops::Range;

/// Polygons are first cut into fans, which is right if they are convex. This remembers the fans, so
/// that the others can be cut again once their vertices are known.
#[derive(Default)]
pub struct Polygons(Vec<Range<usize>>);

/// Appends the fan of triangles around the first corner.
#[inline]
pub fn fan(corners: &[u32], faces: &mut Vec<[u32; 3]>) {
    faces.extend(corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]]));
}

pub fn corners_of(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    fan[0][..2].iter().copied().chain(fan.iter().map(|face| face[2]))
}

impl Polygons {
    #[inline]
    pub fn add(&mut self, corners: &[u32], faces: &mut Vec<[u32; 3]>) {
        if corners.len() > 3 {
            self.0.push(faces.len()..faces.len() + corners.len() - 2);
        }
        fan(corners, faces);
    }

    /// Takes over another's, whose faces now begin at `first`.
    pub fn append(&mut self, other: &Self, first: usize) {
        self.0.extend(other.0.iter().map(|fan| fan.start + first..fan.end + first));
    }

    /// The faces of each polygon with more than three corners, in order.
    pub fn fans(&self) -> &[Range<usize>] {
        &self.0
    }

    pub fn mend_concave(&self, mesh: &mut Mesh) {
        let (mut cutter, mut cut, mut points) = (earcut::Earcut::new(), Vec::<u32>::new(), Vec::new());
        for fan in &self.0 {
            points.clear();
            points.extend(
                corners_of(&mesh.faces[fan.clone()])
                    .map(|corner| mesh.positions.get(corner as usize).copied().unwrap_or_default()),
            );
            let areas =
                || points.windows(2).skip(1).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0]));
            let Some(normal) = areas().sum::<DVec3>().try_normalize() else { continue };
            if areas().all(|area| area.dot(normal) >= 0.0) {
                continue;
            }
            let (across, along) = normal.any_orthonormal_pair();
            cutter.earcut(
                points.iter().map(|point| [across, along].map(|axis| axis.dot(point - points[0]))),
                &[],
                &mut cut,
            );
            for triangle in cut.as_chunks_mut::<3>().0 {
                let [a, b, c] = triangle.map(|corner| points[corner as usize]);
                if (b - a).cross(c - a).dot(normal) < 0.0 {
                    triangle.swap(1, 2);
                }
            }
            cut.resize(3 * fan.len(), 0);
            for faces in [&mut mesh.faces, &mut mesh.normals.faces, &mut mesh.uvs.faces] {
                let Some(faces) = faces.get_mut(fan.clone()) else { continue };
                let corners: Vec<u32> = corners_of(faces).collect();
                faces
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(&cut)
                    .for_each(|(index, &corner)| *index = corners[corner as usize]);
            }
        }
    }
}
