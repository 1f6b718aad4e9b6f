//! What moves in a model. Nodes and submeshes are known by their places in it.

use super::clip::{Clip, Placing};
use super::deformer::Deformer;
use glam::DAffine3;
use octaray_core::Mesh;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each joint's node, and the transform from the mesh's space to that node's when they were bound.
pub type Skin = Vec<(usize, DAffine3)>;

/// A submesh that is made from another, by a node's weights and skin.
#[derive(Debug)]
pub struct Bend {
    pub node: usize,
    pub skin: Option<usize>,
    pub from: usize,
    pub to: usize,
    pub deformer: Arc<Deformer>,
}

/// A node as it is when no clip moves it.
#[derive(Debug)]
pub struct Rest {
    pub transform: DAffine3,
    pub placing: Placing,
    pub weights: Vec<f32>,
}

#[derive(Debug, Default)]
pub struct Rig {
    pub skins: BTreeMap<usize, Skin>,
    pub bends: Vec<Bend>,
    pub clips: Vec<Clip>,
    /// For each node that any clip moves.
    pub rests: BTreeMap<usize, Rest>,
}

impl Rig {
    /// What it takes to bend a mesh, where copying a vertex or a face is 1.
    pub fn work(&self, bend: &Bend, mesh: &Mesh) -> usize {
        let passes = 1 + (bend.deformer.targets.len() + bend.deformer.influences.len()) / 8;
        let joints = bend.skin.map_or(0, |skin| self.skins[&skin].len());
        mesh.positions.len().saturating_mul(passes).saturating_add(mesh.faces.len() + joints)
    }
}
