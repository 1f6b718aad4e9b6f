//! MikkTSpace tangents, which normal maps are baked against, for meshes that come with none.

use super::model::Model;
use crate::scene::{Material, TextureSlot, UvSet};
use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{DVec3, Vec2, Vec3, Vec4};
use octaray_core::math::Bounds;
use octaray_core::{Attribute, Mesh, SharedMesh};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// MikkTSpace's time is quadratic in the faces around a point, and in those with two corners in one
/// place. So the latter, and any around a point that has more than this many, go in batches of this size.
const CROWD: usize = 128;

/// The UVs that its tangents must follow, if it needs any.
fn followed_set(material: &Material) -> Option<UvSet> {
    let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
    let of_map = slots.into_iter().find_map(|slot| material.texture(slot)).map(|texture| texture.uv_set);
    of_map.or((material.extras().anisotropy > 0.0).then_some(UvSet::First))
}

/// A mesh, and those of its faces that need tangents.
struct Need {
    mesh: SharedMesh,
    set: UvSet,
    runs: HashSet<Range<usize>>,
}

impl Model {
    /// Gives tangents to the faces whose material needs them, where their mesh has UVs and no tangents.
    pub(super) fn add_tangents(&mut self) {
        // Submeshes may share a mesh, and go on doing so.
        let address = |mesh: &SharedMesh| std::ptr::from_ref::<Mesh>(mesh).addr();
        let sets: Vec<_> = self.materials.iter().map(followed_set).collect();
        let mut needs = HashMap::new();
        for (submesh, _) in self.placed() {
            let mesh = &submesh.mesh;
            if let Some(set) = submesh.material.and_then(|material| sets[material])
                && !mesh.uvs.values.is_empty()
                && mesh.tangents.values.is_empty()
            {
                let new = || Need { mesh: mesh.clone(), set, runs: HashSet::new() };
                needs.entry(address(mesh)).or_insert_with(new).runs.insert(submesh.faces.clone());
            }
        }
        let remake =
            |need: &Need| SharedMesh::new(Mesh { tangents: need.tangents(), ..Mesh::clone(&need.mesh) });
        let remade: HashMap<_, _> =
            needs.par_iter().map(|(&address, need)| (address, remake(need))).collect();
        for submesh in &mut self.submeshes {
            if let Some(Ok(mesh)) = remade.get(&address(&submesh.mesh)) {
                submesh.mesh = mesh.clone();
            }
        }
    }
}

impl Need {
    /// One for each corner. Faces that need none share a stand-in.
    fn tangents(&self) -> Attribute<Vec4> {
        let mesh: &Mesh = &self.mesh;
        let is_second = self.set == UvSet::Second && !mesh.second_uvs.values.is_empty();
        let uvs = if is_second { &mesh.second_uvs } else { &mesh.uvs };
        // Brought to where single precision suits them.
        let bounds = Bounds::of(mesh.positions.iter().copied());
        let (centre, size) = (bounds.centre(), bounds.size().max_element().max(1e-300));
        let points: Vec<_> = mesh.positions.iter().map(|point| ((point - centre) / size).as_vec3()).collect();

        let mut faces: Vec<usize> = self.runs.iter().cloned().flatten().collect();
        faces.sort_unstable();
        let (plain, awkward) = sort_out(mesh, &points, &faces);
        let stand_in = TangentSpace::default().tangent_encoded().into();
        let mut tangents = Attribute { values: vec![stand_in], faces: vec![[0; 3]; mesh.faces.len()] };
        for faces in awkward.chunks(CROWD).chain([&plain[..]]).filter(|faces| !faces.is_empty()) {
            let first = tangents.values.len();
            for (place, &face) in faces.iter().enumerate() {
                tangents.faces[face] = [0, 1, 2].map(|corner| (first + 3 * place + corner) as u32);
            }
            tangents.values.resize(first + 3 * faces.len(), stand_in);
            // Its type of error has no values.
            _ = generate_tangents(&mut Batch {
                mesh,
                points: &points,
                uvs,
                faces,
                tangents: &mut tangents.values[first..],
            });
        }
        tangents
    }
}

/// The faces that can be done all at once, and the others.
fn sort_out(mesh: &Mesh, points: &[Vec3], faces: &[usize]) -> (Vec<usize>, Vec<usize>) {
    // Adding 0 makes -0 the same as 0.
    let places = |face: usize| {
        mesh.faces[face].map(|vertex| (points[vertex as usize] + 0.0).to_array().map(f32::to_bits))
    };
    let mut counts = HashMap::new();
    faces.iter().flat_map(|&face| places(face)).for_each(|place| *counts.entry(place).or_insert(0) += 1);
    faces.iter().partition(|&&face| {
        let [a, b, c] = places(face);
        a != b && b != c && c != a && [a, b, c].iter().all(|place| counts[place] <= CROWD)
    })
}

struct Batch<'a> {
    mesh: &'a Mesh,
    points: &'a [Vec3],
    uvs: &'a Attribute<Vec2>,
    faces: &'a [usize],
    tangents: &'a mut [Vec4],
}

impl Geometry for Batch<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, place: usize, corner: usize) -> [f32; 3] {
        self.points[self.mesh.faces[self.faces[place]][corner] as usize].into()
    }

    fn normal(&self, place: usize, corner: usize) -> [f32; 3] {
        let (mesh, face) = (self.mesh, self.faces[place]);
        let flat = || {
            let [a, b, c] = mesh.corners(face);
            (b - a).cross(c - a).normalize_or(DVec3::Z).as_vec3()
        };
        mesh.normals
            .at(mesh, face)
            .and_then(|normals| normals[corner].try_normalize())
            .unwrap_or_else(flat)
            .into()
    }

    fn tex_coord(&self, place: usize, corner: usize) -> [f32; 2] {
        self.uvs.at(self.mesh, self.faces[place]).unwrap_or_default()[corner].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, place: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        if let Some(tangent) = tangent.filter(|tangent| tangent.is_finite()) {
            self.tangents[3 * place + corner] = tangent;
        }
    }
}
