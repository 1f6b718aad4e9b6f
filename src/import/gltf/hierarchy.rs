//! Which of the file's nodes the model has, in what order, and where each stands.

use super::schema::{Document, Node, find};
use crate::import::clip::Placing;
use glam::{DAffine3, DMat4, DQuat, DVec3};

pub struct Visit {
    /// Among the file's nodes.
    pub node: usize,
    /// Among the visits.
    pub parent: Option<usize>,
    /// If not, it is there only to move others.
    pub is_shown: bool,
}

/// The default scene's nodes in the file's order, each before its children.
pub struct Hierarchy {
    pub visits: Vec<Visit>,
    /// The visit to each of the file's nodes.
    pub places: Vec<Option<usize>>,
}

impl Hierarchy {
    pub fn new(document: &Document) -> Result<Self, String> {
        let (nodes, parents) = (&document.nodes, parents(&document.nodes)?);
        let empty = || Self { visits: Vec::new(), places: vec![None; nodes.len()] };
        let (mut forest, mut roots) = (empty(), vec![0; nodes.len()]);
        let tops: Vec<_> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        tops.iter().for_each(|&top| forest.walk(nodes, top, true));
        if let Some(node) = forest.places.iter().position(Option::is_none) {
            return Err(format!("node {node} is its own ancestor, or descends from one that is"));
        }
        for visit in &forest.visits {
            roots[visit.node] = parents[visit.node].map_or(visit.node, |parent| roots[parent]);
        }
        if document.scenes.is_empty() {
            return Ok(forest);
        }
        let mut listed = find(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone();
        listed.iter().try_for_each(|&node| find(nodes, node, "node").map(drop))?;
        // Some exporters list children too.
        listed.sort_by_key(|&node| parents[node].and(forest.places[node]));
        let mut scene = empty();
        listed.into_iter().for_each(|node| scene.walk(nodes, node, true));
        // And some leave a skeleton out.
        for &joint in document.skins.iter().flat_map(|skin| &skin.joints) {
            if scene.places.get(joint) == Some(&None) {
                scene.walk(nodes, roots[joint], false);
            }
        }
        Ok(scene)
    }

    fn walk(&mut self, nodes: &[Node], root: usize, is_shown: bool) {
        let mut pending = vec![Visit { node: root, parent: None, is_shown }];
        while let Some(mut visit) = pending.pop() {
            if self.places[visit.node].is_none() {
                let (about, parent) = (&nodes[visit.node], Some(self.visits.len()));
                visit.is_shown &= about.extensions["KHR_node_visibility"]["visible"] != false;
                let is_shown = visit.is_shown;
                pending.extend(about.children.iter().rev().map(|&node| Visit { node, parent, is_shown }));
                self.places[visit.node] = parent;
                self.visits.push(visit);
            }
        }
    }
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, String> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            find(nodes, child, "node")?;
            if *parents[child].get_or_insert(parent) != parent {
                return Err(format!("node {child} has two parents"));
            }
        }
    }
    Ok(parents)
}

pub fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

/// A node's transform, and the same in parts, any of which an animation may replace.
pub fn transform(node: &Node) -> (DAffine3, Placing) {
    // Some exporters write an idle matrix beside the parts.
    if let Some(matrix) = node.matrix.map(affine).filter(|&matrix| matrix != DAffine3::IDENTITY) {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        return (matrix, Placing { scale, rotation, translation });
    }
    let placing = Placing {
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
        translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
    };
    (placing.transform(), placing)
}
