//! MikkTSpace tangents, which normal maps are baked against, for meshes that come with none.

use super::model::Model;
use crate::scene::{Material, TextureSlot, UvSet};
use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{DVec3, Vec2, Vec4};
use octaray_core::math::Bounds;
use octaray_core::{Attribute, Mesh, SharedMesh};
use rayon::prelude::*;
use std::collections::HashMap;

/// The UVs that its tangents must follow, if it needs any.
fn followed_set(material: &Material) -> Option<UvSet> {
    let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
    let of_map = slots.into_iter().find_map(|slot| material.texture(slot)).map(|texture| texture.uv_set);
    of_map.or((material.extras().anisotropy > 0.0).then_some(UvSet::First))
}

impl Model {
    /// Gives tangents to each mesh that has UVs and no tangents, if a material on it needs them.
    pub(super) fn add_tangents(&mut self) {
        // Submeshes may share a mesh, and go on doing so.
        let address = |mesh: &SharedMesh| std::ptr::from_ref::<Mesh>(mesh).addr();
        let sets: Vec<_> = self.materials.iter().map(followed_set).collect();
        let mut wanting = HashMap::new();
        for (submesh, _) in self.placed() {
            let mesh = &submesh.mesh;
            if let Some(set) = submesh.material.and_then(|material| sets[material])
                && !mesh.uvs.values.is_empty()
                && mesh.tangents.values.is_empty()
            {
                wanting.entry(address(mesh)).or_insert_with(|| (mesh.clone(), set));
            }
        }
        let remake = |(mesh, set): &(SharedMesh, UvSet)| {
            SharedMesh::new(Mesh { tangents: tangents(mesh, *set), ..Mesh::clone(mesh) }).ok()
        };
        let remade: HashMap<_, _> =
            wanting.par_iter().filter_map(|(&address, wanted)| Some((address, remake(wanted)?))).collect();
        for submesh in &mut self.submeshes {
            if let Some(mesh) = remade.get(&address(&submesh.mesh)) {
                submesh.mesh = mesh.clone();
            }
        }
    }
}

/// One for each corner of each face.
fn tangents(mesh: &Mesh, set: UvSet) -> Attribute<Vec4> {
    let is_second = set == UvSet::Second && !mesh.second_uvs.values.is_empty();
    let bounds = Bounds::of(mesh.positions.iter().copied());
    let mut surface = Surface {
        mesh,
        uvs: if is_second { &mesh.second_uvs } else { &mesh.uvs },
        centre: bounds.centre(),
        scale: 1.0 / bounds.size().max_element().max(1e-300),
        tangents: vec![TangentSpace::default().tangent_encoded().into(); 3 * mesh.faces.len()],
    };
    // Its type of error has no values.
    _ = generate_tangents(&mut surface);
    let faces = (0..mesh.faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    Attribute { values: surface.tangents, faces: faces.collect() }
}

struct Surface<'a> {
    mesh: &'a Mesh,
    uvs: &'a Attribute<Vec2>,
    /// These bring it to where single precision suits it.
    centre: DVec3,
    scale: f64,
    tangents: Vec<Vec4>,
}

impl Geometry for Surface<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        let point = self.mesh.positions[self.mesh.faces[face][corner] as usize];
        ((point - self.centre) * self.scale).as_vec3().into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let smooth =
            self.mesh.normals.at(self.mesh, face).and_then(|normals| normals[corner].try_normalize());
        let flat = || {
            let [a, b, c] = self.mesh.corners(face);
            (b - a).cross(c - a).normalize_or(DVec3::Z).as_vec3()
        };
        smooth.unwrap_or_else(flat).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs.at(self.mesh, face).unwrap_or_default()[corner].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(tangent) =
            space.map(|space| Vec4::from(space.tangent_encoded())).filter(|all| all.is_finite())
        {
            self.tangents[3 * face + corner] = tangent;
        }
    }
}
