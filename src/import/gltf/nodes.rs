//! Gives a model its nodes, and says which meshes they bend.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::hierarchy::{self, Hierarchy};
use super::instances;
use super::meshes::Meshes;
use super::schema::{self, find};
use crate::import::model::{Model, Node};
use crate::import::rig::{Bend, Rig, Skin};
use crate::scene::limits;
use glam::DAffine3;

pub fn add(
    model: &mut Model,
    rig: &mut Rig,
    buffers: &Buffers,
    hierarchy: &Hierarchy,
    meshes: &Meshes,
) -> Result<(), String> {
    let (document, mut copies, mut parts) = (buffers.document, Vec::new(), 0usize);
    for (place, visit) in hierarchy.visits.iter().enumerate() {
        let about = &document.nodes[visit.node];
        let (name, transform) = (about.name.clone(), hierarchy::transform(about).0);
        let mut node = Node { name, parent: visit.parent, transform, ..Node::default() };
        if let Some(mesh) = about.mesh.filter(|_| visit.is_shown) {
            node.submeshes = meshes.submeshes.get(&mesh).cloned().unwrap_or_default();
            let instances = instances::read(buffers, about)?;
            parts = parts
                .saturating_add(node.submeshes.len().saturating_mul(instances.as_ref().map_or(1, Vec::len)));
            if parts > limits::TERMS {
                return Err(format!("a model may have at most {} parts", limits::TERMS));
            }
            let deformers = &meshes.deformers[node.submeshes.clone()];
            let targets = deformers.iter().map(|deformer| deformer.targets.len()).max().unwrap_or(0);
            buffers.allowance.spend(targets)?;
            let weights =
                if about.weights.is_empty() { &document.meshes[mesh].weights } else { &about.weights };
            node.weights = (0..targets).map(|target| weights.get(target).copied().unwrap_or(0.0)).collect();

            let skin = about.skin.filter(|_| instances.is_none());
            if let Some(index) = skin.filter(|index| !rig.skins.contains_key(index)) {
                rig.skins
                    .insert(index, read_skin(buffers, find(&document.skins, index, "skin")?, hierarchy)?);
            }
            node.is_skinned = skin.is_some();
            if node.is_skinned || targets > 0 {
                // Other nodes may bend the same mesh in other ways, so each has its own copy.
                let first = model.submeshes.len();
                for (from, deformer) in node.submeshes.zip(deformers.iter().cloned()) {
                    let bend = Bend { node: place, skin, from, to: model.submeshes.len(), deformer };
                    buffers.allowance.spend(rig.work(&bend, &model.submeshes[from].mesh))?;
                    model.submeshes.push(model.submeshes[from].clone());
                    rig.bends.push(bend);
                }
                node.submeshes = first..model.submeshes.len();
            }
            if let Some(transforms) = instances {
                let submeshes = std::mem::take(&mut node.submeshes);
                let copy = Node { parent: Some(place), submeshes, ..Node::default() };
                copies.extend(transforms.into_iter().map(|transform| Node { transform, ..copy.clone() }));
            }
        }
        model.nodes.push(node);
    }
    model.nodes.append(&mut copies);
    Ok(())
}

fn read_skin(buffers: &Buffers, skin: &schema::Skin, hierarchy: &Hierarchy) -> Result<Skin, String> {
    let unbinds = match skin.inverse_bind_matrices {
        Some(accessor) => Accessor::new(buffers, accessor)?.read(None, hierarchy::affine)?,
        None => vec![DAffine3::IDENTITY; skin.joints.len()],
    };
    if unbinds.len() < skin.joints.len() {
        return Err("a skin has fewer matrices than joints".into());
    }
    let joint = |(&node, unbind): (&usize, DAffine3)| {
        let place = hierarchy.places.get(node).copied().flatten();
        Ok((place.ok_or_else(|| format!("there is no node {node}"))?, unbind))
    };
    skin.joints.iter().zip(unbinds).map(joint).collect()
}
