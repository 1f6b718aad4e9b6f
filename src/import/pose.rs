//! Puts a model in one of the poses and variants that its file describes.

use super::clip::{Property, Track};
use super::model::{Model, Submesh};
use super::rig::Bend;
use crate::input::diagnostic::quote;
use glam::{DAffine3, DQuat, DVec3};
use octaray_core::{Attribute, InvalidScene, Mesh, SharedMesh, require};
use rayon::prelude::*;
use std::collections::HashMap;

/// Names that a message lists.
const MOST_LISTED: usize = 12;

/// The place of the thing with this name, or else with this number.
pub(super) fn position<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
    what: &str,
) -> Result<usize, InvalidScene> {
    let numbered = || name.parse().ok().filter(|&number| number < names.clone().count());
    names.clone().position(|known| known == name).or_else(numbered).ok_or_else(|| {
        let known: Vec<_> =
            names.take(MOST_LISTED).map(|known| format!("`{}`", quote(known.as_bytes()))).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        InvalidScene(format!("the model has no {what} `{}`; it has {known}", quote(name.as_bytes())))
    })
}

impl Model {
    /// Each animation's name and length in seconds. One with no name goes by its number, from 0.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (&str, f64)> + Clone {
        let clips = self.rig.clips.iter();
        clips.map(|clip| (clip.name.as_str(), clip.tracks.iter().map(Track::end).fold(0.0, f64::max)))
    }

    /// Makes it stand as it does at a time of the animation with this name or number, or of its first if it has any.
    /// Outside the animation's span it holds the nearer end. Nodes that only other animations move go
    /// back to where the file has them.
    pub fn set_pose(&mut self, seconds: f64, clip: Option<&str>) -> Result<(), InvalidScene> {
        require!(seconds.is_finite(), "a pose's time must be finite");
        let rig = self.rig.clone();
        let names = rig.clips.iter().map(|clip| clip.name.as_str());
        let index = clip.map_or(Ok(0), |name| position(names, name, "animation"))?;
        let Some(clip) = rig.clips.get(index) else { return Ok(()) };
        for (&node, rest) in &rig.rests {
            if let Some(node) = self.nodes.get_mut(node) {
                (node.transform, node.weights) = (rest.transform, rest.weights.clone());
            }
        }
        let mut placings = HashMap::new();
        for track in &clip.tracks {
            let Some(node) = self.nodes.get_mut(track.node) else { continue };
            let value = track.at(seconds);
            let placing = placings.entry(track.node).or_insert(rig.rests[&track.node].placing);
            match track.property {
                Property::Translation => placing.translation = DVec3::from_slice(&value),
                Property::Rotation => placing.rotation = DQuat::from_slice(&value),
                Property::Scale => placing.scale = DVec3::from_slice(&value),
                Property::Weights => {
                    node.weights = value.iter().map(|&weight| weight as f32).collect();
                    continue;
                }
            }
            node.transform = placing.transform();
        }
        self.bend_meshes()
    }

    /// Makes skinned and morphed meshes follow the nodes, after their transforms or weights were edited.
    pub fn bend_meshes(&mut self) -> Result<(), InvalidScene> {
        if self.rig.bends.is_empty() {
            return Ok(());
        }
        let transforms = self.node_transforms();
        let bent: Vec<_> = self.rig.bends.par_iter().map(|bend| self.bent(bend, &transforms)).collect();
        for (bend, mesh) in self.rig.bends.iter().zip(bent) {
            self.submeshes[bend.to].mesh = mesh?;
        }
        self.add_tangents();
        Ok(())
    }

    fn bent(&self, bend: &Bend, transforms: &[DAffine3]) -> Result<SharedMesh, InvalidScene> {
        let rest = &self.submeshes[bend.from].mesh;
        let weights = self.nodes.get(bend.node).map_or(&[][..], |node| &node.weights);
        if bend.skin.is_none() && weights.iter().all(|&weight| weight == 0.0) {
            return Ok(rest.clone());
        }
        let mut mesh = Mesh::clone(rest);
        if !mesh.tangents.faces.is_empty() {
            // These are not the file's. They are worked out afresh from the bent mesh.
            mesh.tangents = Attribute::default();
        }
        bend.deformer.morph(&mut mesh, weights);
        if let Some(skin) = bend.skin {
            let place = |node: usize| transforms.get(node).copied().unwrap_or_default();
            let joints: Vec<_> =
                self.rig.skins[&skin].iter().map(|&(node, unbind)| place(node) * unbind).collect();
            bend.deformer.skin(&mut mesh, &joints, place(bend.node));
        }
        SharedMesh::new(mesh)
    }

    /// The names of the other sets of materials that its file offers.
    pub fn variants(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.variants.names.iter().map(String::as_str)
    }

    /// Gives it the materials of one of its variants, or with `None` its usual ones.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<(), InvalidScene> {
        let variant = name.map(|name| position(self.variants(), name, "variant")).transpose()?;
        for choice in &self.variants.choices {
            self.submeshes[choice.submesh].material = choice.material(variant);
        }
        for bend in &self.rig.bends {
            self.submeshes[bend.to].material = self.submeshes[bend.from].material;
        }
        self.add_tangents();
        Ok(())
    }

    /// The most that a copy in another pose and variant takes, where copying a vertex or a face is 1.
    pub(crate) fn posing_work(&self) -> usize {
        let Self { rig, submeshes, variants, .. } = self;
        let faces = |submesh: &Submesh| submesh.faces.len();
        let bends = rig.bends.iter().map(|bend| rig.work(bend, &submeshes[bend.from].mesh));
        let choices =
            variants.choices.iter().map(|choice| choice.others.len() + faces(&submeshes[choice.submesh]));
        let tracks = rig.clips.iter().map(|clip| clip.tracks.iter().map(|track| track.width).sum()).max();
        let weights = self.nodes.iter().map(|node| 1 + node.weights.len());
        let lists = [submeshes.len(), self.materials.len(), rig.clips.len(), variants.names.len()];
        bends.chain(choices).chain(tracks).chain(weights).chain(lists).fold(0, usize::saturating_add)
    }
}
