//! Gives a model the physically based materials, in linear light, that its author would have chosen.

use crate::import::model::Model;
use crate::scene::{Brdf, Curve, Material};
use glam::{Vec3, vec3};
use octaray_core::{InvalidScene, Mesh, SharedMesh};
use rayon::prelude::*;
use std::collections::HashMap;

/// The alphas of satin plastic, and of a surface whose file gives it no highlight.
const SATIN: f32 = 0.12;
const MATT: f32 = 0.5;

/// For shapes with no material of their own.
pub fn bare(model: &Model) -> Material {
    let has_colours = model.placed().any(|(submesh, _)| !submesh.mesh.colours.values.is_empty());
    let (colour, alpha) =
        if has_colours { (Vec3::splat(0.92), MATT) } else { (vec3(0.35, 0.43, 0.55), SATIN) };
    Material { brdf: Brdf::MetallicRoughness, roughness: Some(alpha), ..Material::matt(colour) }
}

pub fn make_physical(model: &mut Model) -> Result<(), InvalidScene> {
    for material in &mut model.materials {
        if !model.has_linear_materials {
            material.diffuse = Curve::Srgb.decode_colour(material.diffuse);
            material.ambient = Material::matt(material.diffuse).ambient;
        }
        if material.brdf == Brdf::Phong && !material.is_clear() {
            *material = physical(material);
        }
    }
    let mut decoded = HashMap::new();
    for submesh in model
        .submeshes
        .iter_mut()
        .filter(|submesh| !model.has_linear_vertices && !submesh.mesh.colours.values.is_empty())
    {
        // Submeshes may share a mesh. The old one is kept, so that its address is not used again.
        let address = std::ptr::from_ref::<Mesh>(&submesh.mesh).addr();
        if let std::collections::hash_map::Entry::Vacant(new) = decoded.entry(address) {
            let mut mesh = Mesh::clone(&submesh.mesh);
            mesh.colours
                .values
                .par_iter_mut()
                .for_each(|colour| *colour = Curve::Srgb.decode_colour(colour.max(Vec3::ZERO)));
            new.insert((SharedMesh::new(mesh)?, submesh.mesh.clone()));
        }
        submesh.mesh = decoded[&address].0.clone();
    }
    Ok(())
}

/// A highlight's strength means little in these files, so only its width is kept, unless it is all that shows.
fn physical(classic: &Material) -> Material {
    let (matt, gloss) = (classic.diffuse.max_element(), classic.specular.max_element());
    let is_mirror = classic.mirror.is_some_and(|mirror| mirror != Vec3::ZERO);
    let width = Material::roughness_like(classic.shininess);
    let alpha = if gloss > 0.0 { width.clamp(0.02, MATT) } else { MATT };
    let material = Material {
        brdf: Brdf::MetallicRoughness,
        roughness: Some(alpha),
        mirror: None,
        specular: Vec3::ZERO,
        shininess: 0.0,
        ..classic.clone()
    };
    if is_mirror && gloss > 2.0 * matt {
        return Material {
            diffuse: classic.specular.min(Vec3::ONE),
            metallic: 1.0,
            roughness: Some(alpha.min(width * width)),
            ..material
        };
    }
    Material { diffuse: classic.diffuse.min(Vec3::ONE), ..material }
}
