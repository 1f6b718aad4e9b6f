//! What an importer makes of a file: meshes, materials, and a graph of nodes that places them.

use super::fittings::{ModelCamera, ModelLight};
use super::rig::Rig;
use super::variants::Variants;
use crate::input::diagnostic::Diagnostic;
use crate::input::source::Source;
use crate::input::warnings::{Concern, Omission, Warnings};
use crate::scene::{Material, Scene};
use glam::{DAffine3, Vec3};
use octaray_core::{InvalidScene, Mesh, Operation, SharedMesh};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

/// Faces with one material.
#[derive(Clone, Debug)]
pub struct Submesh {
    pub mesh: SharedMesh,
    pub faces: Range<usize>,
    /// Among the model's materials. With none, it takes the one that the model is placed with.
    pub material: Option<usize>,
}

/// Faces that a [`Model`] shows in one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelPart<'a> {
    /// The mesh, as it is now posed. Parts may share one.
    pub mesh: &'a Mesh,
    /// Which of its faces.
    pub faces: Range<usize>,
    /// With none, it takes the one that the model is placed with.
    pub material: Option<&'a Material>,
    /// From the mesh's space to the model's.
    pub transform: DAffine3,
}

/// A place in a [`Model`]'s graph.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// What the file calls it.
    pub name: Option<String>,
    /// An earlier node. Any other number counts as none.
    pub parent: Option<usize>,
    /// From its own space to its parent's.
    pub transform: DAffine3,
    /// How much of each morph target its mesh takes. After editing these, or the transform of a
    /// skin's joint, call [`Model::bend_meshes`].
    pub weights: Vec<f32>,
    /// Which of the model's submeshes it shows. Nodes may share them.
    pub(super) submeshes: Range<usize>,
    /// A skinned mesh is where its joints put it, so its own node does not move it.
    pub(super) is_skinned: bool,
}

/// The contents of a mesh file.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Its graph, with parents before their children. A flat format has one node.
    pub nodes: Vec<Node>,
    /// The cameras that its nodes carry. [`Model::add_to`] does not use them.
    pub cameras: Vec<ModelCamera>,
    /// The lights that its nodes carry. [`Model::add_to`] does not add them.
    pub lights: Vec<ModelLight>,
    pub(super) rig: Arc<Rig>,
    pub(super) variants: Arc<Variants>,
    pub(super) materials: Vec<Material>,
    pub(super) submeshes: Vec<Submesh>,
    /// A point cloud, in the model's own space: each material's centres and radii.
    pub(super) spheres: Vec<(Option<usize>, Vec<[f64; 4]>)>,
    omissions: Vec<Omission>,
    /// Those of files that other models may name too.
    pub(super) shared_omissions: Vec<Arc<[Omission]>>,
    /// What the format's users expect: which way is up, and whether colours of vertices, and those of
    /// materials, are linear and not sRGB.
    pub(super) is_z_up: bool,
    pub(super) has_linear_vertices: bool,
    pub(super) has_linear_materials: bool,
}

impl Submesh {
    /// Checks a mesh, and takes all of its faces.
    pub fn whole(source: &Source, mesh: Mesh) -> Result<Self, Diagnostic> {
        let mesh = SharedMesh::new(mesh).map_err(|error| Diagnostic::about_file(source.path(), error.0))?;
        Ok(Self { faces: 0..mesh.faces.len(), mesh, material: None })
    }
}

impl Model {
    /// One node that shows all of these.
    pub(super) fn flat(submeshes: Vec<Submesh>) -> Self {
        let nodes = vec![Node { submeshes: 0..submeshes.len(), ..Node::default() }];
        Self { nodes, submeshes, ..Self::default() }
    }

    /// Returns what a submesh knows it by.
    pub(super) fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    pub(super) fn warn(&mut self, concern: Concern, source: &Source, message: String) {
        self.omissions.push((concern, Diagnostic::about_file(source.path(), message)));
    }

    /// `what` is a plural, such as "edges".
    pub(super) fn warn_not_drawn(&mut self, source: &Source, what: &str) {
        self.warn(Concern::NotDrawn, source, format!("its {what} are not drawn"));
    }

    /// What was left out because it could not be read.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Warnings::default();
        self.report(&mut warnings);
        warnings.finish()
    }

    pub(crate) fn report(&self, warnings: &mut Warnings) {
        warnings.add_once(&self.omissions);
        self.shared_omissions.iter().for_each(|omissions| warnings.add_once(omissions));
    }

    /// How many submeshes its nodes show in all.
    pub(crate) fn placed_count(&self) -> usize {
        self.nodes.iter().map(|node| node.submeshes.len()).sum()
    }

    pub(crate) fn sphere_count(&self) -> usize {
        self.spheres.iter().map(|(_, spheres)| spheres.len()).sum()
    }

    /// For each node, the transform from its space to the model's.
    pub fn node_transforms(&self) -> Vec<DAffine3> {
        let mut to_model: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let outer = node.parent.and_then(|parent| to_model.get(parent));
            to_model.push(outer.map_or(node.transform, |outer| *outer * node.transform));
        }
        to_model
    }

    /// The number of each submesh that a node shows, with its transform to the model's space.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, DAffine3)> {
        self.nodes.iter().zip(self.node_transforms()).flat_map(|(node, transform)| {
            let transform = if node.is_skinned { DAffine3::IDENTITY } else { transform };
            node.submeshes
                .clone()
                .take_while(|&number| number < self.submeshes.len())
                .map(move |number| (number, transform))
        })
    }

    /// The same, with the submeshes themselves.
    pub(super) fn placed(&self) -> impl Iterator<Item = (&Submesh, DAffine3)> {
        self.numbered().map(|(number, transform)| (&self.submeshes[number], transform))
    }

    /// The faces that it shows, in the order of its nodes.
    pub fn parts(&self) -> impl Iterator<Item = ModelPart<'_>> {
        self.placed().map(|(Submesh { mesh, faces, material }, transform)| {
            let material = material.map(|material| &self.materials[material]);
            ModelPart { mesh, faces: faces.clone(), material, transform }
        })
    }

    /// Adds it to a scene. Shapes with no material of their own take `material`, and with `repaint`
    /// all do. In a combination it is one operand.
    pub fn add_to(
        &self,
        scene: &mut Scene,
        transform: DAffine3,
        material: &Material,
        repaint: bool,
    ) -> Result<(), InvalidScene> {
        let scale = transform.matrix3.determinant().abs().cbrt() as f32;
        let paint = |own: Option<usize>| {
            let own = own.filter(|_| !repaint).map(|own| enlarged(&self.materials[own], scale));
            Material { two_sided: true, ..own.unwrap_or_else(|| material.clone()) }
        };
        let add = |scene: &mut Scene| {
            let (mut materials, mut runs) = (HashMap::new(), Vec::new());
            // Of two surfaces at one place the earlier shows, and that must be the decal.
            let mut placed: Vec<_> = self.placed().collect();
            placed.sort_by_key(|(submesh, _)| {
                !submesh.material.is_some_and(|own| !repaint && self.materials[own].has_holes())
            });
            for (submesh, to_model) in placed {
                let material = match materials.entry(submesh.material.filter(|_| !repaint)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(scene.share_material(&paint(submesh.material))?),
                };
                let mesh = scene.insert_mesh(&submesh.mesh);
                runs.push((mesh, submesh.faces.clone(), transform * to_model, material));
            }
            scene.add_faces(runs)?;
            self.spheres.iter().try_for_each(|(own, spheres)| {
                let placement = scene.placement(transform, &paint(*own))?;
                scene.builder.add_spheres(spheres, placement)
            })
        };
        // Each sphere would be an operand of its own.
        if scene.builder.is_combining() && !self.spheres.is_empty() {
            scene.combine(Operation::Union, add)
        } else {
            add(scene)
        }
    }
}

/// A model's glass keeps its depth of colour at any size.
fn enlarged(material: &Material, scale: f32) -> Material {
    let (mut material, absorption) = (material.clone(), material.extras().absorption);
    if absorption != Vec3::ZERO && scale > 0.0 {
        material.extras_mut().absorption = (absorption / scale).min(Vec3::MAX);
    }
    material
}

#[cfg(test)]
mod tests {
    use super::{DAffine3, Material, Model, Scene, Vec3};
    use glam::DVec3;

    #[test]
    fn spheres_and_their_absorption_follow_the_scale() {
        let (mut model, mut glass, mut scene) = (Model::default(), Material::default(), Scene::default());
        glass.extras_mut().absorption = Vec3::splat(6.0);
        let own = model.add_material(glass);
        model.spheres = vec![(Some(own), vec![[1.0, 0.0, 0.0, 0.5]; 2]), (None, vec![[0.0, 0.0, 0.0, 0.5]])];
        let doubled = DAffine3::from_scale(DVec3::splat(2.0));
        model.add_to(&mut scene, doubled, &Material::default(), false).unwrap();
        assert_eq!(scene.primitive_count(), 3);
        assert!(scene.bounds().high.abs_diff_eq(DVec3::new(3.0, 1.0, 1.0), 1e-6));
        let absorptions = scene.materials().iter().map(|material| material.extras().absorption.x);
        assert_eq!(absorptions.collect::<Vec<_>>(), [3.0, 0.0]);
    }
}
