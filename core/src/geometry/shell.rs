//! Whether triangles enclose a space.
//!
//! They do if their directed edges cancel. Most cancel in pairs, exactly. What is left forms loops,
//! and a loop is harmless if it has no width, as at a T-junction or a seam that rounding has opened.

use super::mesh::Mesh;
use crate::math::Bounds;
use glam::{DAffine3, DMat3, DVec3};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// Vertices within this share of a mesh's size are one.
const WELD: f64 = 1e-5;
/// A crack is at most this wide: as a share of the mesh's size, and of its own length.
const CRACK: [f64; 2] = [1e-4, 1e-3];

type Edge = [DVec3; 2];

/// The box around some faces, and those of their edges that no other face runs back along.
#[derive(Debug)]
pub struct Outline {
    pub bounds: Bounds,
    edges: Vec<Edge>,
}

/// The outlines found so far, by a mesh's address and its faces, so that a copy costs next to nothing.
#[derive(Debug, Default)]
pub struct Outlines(HashMap<(usize, Range<u32>), Arc<Outline>>);

/// A copy of a scene may outlive meshes at these addresses.
impl Clone for Outlines {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Outlines {
    pub fn of(&mut self, mesh: &Mesh, faces: Range<u32>) -> Arc<Outline> {
        let find = || Arc::new(Outline::new(mesh, faces.clone()));
        if faces.len() == 1 {
            return find();
        }
        self.0.entry((std::ptr::from_ref(mesh).addr(), faces.clone())).or_insert_with(find).clone()
    }
}

impl Outline {
    fn new(mesh: &Mesh, faces: Range<u32>) -> Self {
        let corners = || faces.clone().map(|face| mesh.corners(face as usize));
        let edges = corners().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = cancel(edges, |point| (point + 0.0).to_array().map(f64::to_bits));
        Self { bounds: Bounds::of(corners().flatten()), edges }
    }
}

/// The edges that are left when opposite ones cancel. Ends with equal keys are one vertex.
fn cancel<K: Ord + Copy>(edges: impl Iterator<Item = Edge>, key: impl Fn(DVec3) -> K) -> Vec<Edge> {
    let keyed = edges.map(|edge| (edge.map(&key), edge)).filter(|([from, to], _)| from != to);
    let mut keyed: Vec<_> =
        keyed.map(|([from, to], edge)| ([from.min(to), from.max(to)], from < to, edge)).collect();
    keyed.sort_unstable_by_key(|&(ends, rises, _)| (ends, rises));
    let left = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|same| {
        let (falling, rising) = same.split_at(same.partition_point(|edge| !edge.1));
        let pairs = falling.len().min(rising.len());
        falling[pairs..].iter().chain(&rising[pairs..])
    });
    left.map(|edge| edge.2).collect()
}

/// Triangles that are to be one operand.
#[derive(Clone, Debug)]
pub struct Shell {
    bounds: Bounds,
    edges: Vec<Edge>,
    /// Each edge adds a hash of its ends, and takes it away when walked the other way.
    balance: u128,
}

impl Default for Shell {
    fn default() -> Self {
        Self { bounds: Bounds::EMPTY, edges: Vec::new(), balance: 0 }
    }
}

impl Shell {
    pub fn add(&mut self, outline: &Outline, transform: &DAffine3) {
        self.bounds = self.bounds.union(outline.bounds.transformed(transform));
        let mirrors = transform.matrix3.determinant() < 0.0;
        for edge in &outline.edges {
            let [from, to] = edge.map(|end| transform.transform_point3(end));
            let [from, to] = if mirrors { [to, from] } else { [from, to] };
            self.balance = self.balance.wrapping_add(edge_hash(from, to)).wrapping_sub(edge_hash(to, from));
            self.edges.push([from, to]);
        }
    }

    /// Whether every edge has its opposite. This is quick, and can be asked after each triangle.
    pub fn is_paired(&self) -> bool {
        self.balance == 0
    }

    pub fn is_closed(&self) -> bool {
        if self.is_paired() {
            return true;
        }
        let size = self.bounds.size().max_element();
        let key = |point: DVec3| on_grid(point - self.bounds.low, size * WELD);
        let edges = cancel(self.edges.iter().copied(), key);
        let mut leaving: HashMap<_, Vec<usize>> = HashMap::new();
        edges
            .iter()
            .enumerate()
            .for_each(|(index, edge)| leaving.entry(key(edge[0])).or_default().push(index));
        edges.iter().all(|&[start, _]| {
            // As many edges leave each vertex as reach it, so this finds all that are joined to `start`.
            let (mut pending, mut rim) = (vec![start], Vec::new());
            while let Some(vertex) = pending.pop() {
                for index in leaving.remove(&key(vertex)).unwrap_or_default() {
                    rim.push(edges[index].map(|end| end - start));
                    pending.push(edges[index][1]);
                }
            }
            is_crack(&rim, size)
        })
    }
}

/// Whether the surface that joined edges bound has no area. Two holes can cancel in their areas as
/// vectors, but not in those areas' moments too.
fn is_crack(rim: &[Edge], size: f64) -> bool {
    let (mut length, mut reach, mut area, mut moment) = (0.0, 0f64, DVec3::ZERO, DMat3::ZERO);
    for &[from, to] in rim {
        let (own, centre) = (from.cross(to) / 2.0, (from + to) / 3.0);
        (length, reach, area) = (length + from.distance(to), reach.max(from.length()), area + own);
        moment += DMat3::from_cols(own * centre.x, own * centre.y, own * centre.z);
    }
    let most = length / 2.0 * (size * CRACK[0]).min(length * CRACK[1] + size * WELD);
    area.length() <= most && moment.abs_diff_eq(DMat3::ZERO, most * reach)
}

/// The odd offset keeps round numbers away from the places where rounding flips.
fn on_grid(point: DVec3, step: f64) -> [i64; 3] {
    (point / step + 0.31).floor().to_array().map(|cell| cell as i64)
}

/// Rounds a little first, since transforms leave shared corners a few units in the last place apart.
fn edge_hash(from: DVec3, to: DVec3) -> u128 {
    let step = ((from - to).length().max(1e-300).log2() + 0.31).floor().exp2() / 4096.0;
    XxHash3_128::oneshot(bytemuck::cast_slice(&[from, to].map(|end| on_grid(end, step))))
}
