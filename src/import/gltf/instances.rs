//! `EXT_mesh_gpu_instancing`: one node's mesh in many places.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::parameters::Parameters;
use super::schema::Node;
use crate::import::clip::Placing;
use glam::{DAffine3, DQuat, DVec3};

/// What an instance takes of the allowance, since it becomes a node.
const VALUES: usize = 16;

/// From each instance's space to the node's. `None` for an ordinary node.
pub fn read(buffers: &Buffers, node: &Node) -> Result<Option<Vec<DAffine3>>, String> {
    let attributes = &node.extensions["EXT_mesh_gpu_instancing"]["attributes"];
    let open = |name: &str| attributes[name].whole().map(|index| Accessor::new(buffers, index)).transpose();
    let [translations, rotations, scales] = [open("TRANSLATION")?, open("ROTATION")?, open("SCALE")?];
    let counts = [&translations, &rotations, &scales].into_iter().flatten().map(|accessor| accessor.count);
    let Some(count) = counts.min() else { return Ok(None) };
    buffers.allowance.spend(count.saturating_mul(VALUES))?;
    let vectors =
        |accessor: Option<Accessor>| accessor.map(|found| found.read(None, DVec3::from)).transpose();
    let (translations, scales) = (vectors(translations)?, vectors(scales)?);
    let rotations = rotations.map(|found| found.read(None, DQuat::from_array)).transpose()?;
    let place = |index: usize| Placing {
        scale: scales.as_ref().map_or(DVec3::ONE, |all| all[index]),
        rotation: rotations.as_ref().map_or(DQuat::IDENTITY, |all| all[index]),
        translation: translations.as_ref().map_or(DVec3::ZERO, |all| all[index]),
    };
    Ok(Some((0..count).map(|index| place(index).transform()).collect()))
}
