//! A scene for a model that comes without one.

use super::model::Model;
use crate::input::memory_check::MemoryCheck;
use crate::scene::{Brdf, Camera, Light, Material, Scene, View};
use glam::{DAffine3, DVec3, Vec3, vec3};
use octaray_core::math::Bounds;
use octaray_core::{InvalidScene, Solid};

const SIZE: [u32; 2] = [800, 600];
const FIELD_OF_VIEW: f64 = 30.0;
/// How much of the picture's width or height the model spans.
const FILL: f64 = 0.88;
/// Vertices that are looked at to frame it, in each mesh and in all.
const SAMPLE: usize = 4096;
const WHOLE_SAMPLE: usize = 1 << 20;

pub fn showcase(model: &Model) -> Result<Scene, InvalidScene> {
    let mut scene = Scene::default();
    let upright =
        if model.is_z_up { DAffine3::from_rotation_x(-90f64.to_radians()) } else { DAffine3::IDENTITY };
    let has_colours = model.placed().any(|(submesh, _)| !submesh.mesh.colours.values.is_empty());
    let clay = Material::matt(if has_colours { Vec3::splat(0.9) } else { vec3(0.8, 0.62, 0.45) });
    let clay = Material { specular: Vec3::splat(0.2), shininess: 50.0, mirror: Some(Vec3::ZERO), ..clay };
    model.add_to(&mut scene, upright, &clay, false)?;
    if model.placed_count() > 1 {
        // Nodes may share their faces, so a small file can make any number of them.
        MemoryCheck::default().check(&scene, 0)?;
    }

    let mut points = Vec::new();
    let least_step = (scene.primitive_count() as usize / WHOLE_SAMPLE).max(1);
    for (submesh, to_model) in model.placed() {
        let (faces, placed) = (&submesh.mesh.faces[submesh.faces.clone()], upright * to_model);
        let corners = faces.iter().step_by(faces.len().div_ceil(SAMPLE).max(least_step)).flatten();
        points
            .extend(corners.map(|&corner| placed.transform_point3(submesh.mesh.positions[corner as usize])));
    }
    let spheres = || model.spheres.iter().flat_map(|(_, spheres)| spheres);
    for &[x, y, z, radius] in spheres().step_by(spheres().count().div_ceil(WHOLE_SAMPLE / 2).max(1)) {
        let centre = upright.transform_point3(DVec3::new(x, y, z));
        points.extend([centre - radius, centre + radius]);
    }
    let bounds = Bounds::of(points.iter().copied());
    let (centre, size) = (bounds.centre(), bounds.size().max_element().max(1e-30));
    // A flat model is seen from its broad side.
    let broad_side = DVec3::select(bounds.size().cmplt(DVec3::splat(size * 0.02)), DVec3::ONE, DVec3::ZERO);
    let back = (DVec3::new(0.5, 0.42, 1.0) + broad_side).normalize();
    let camera = Camera { field_of_view: FIELD_OF_VIEW, ..Camera::looking(back, DVec3::ZERO) };
    let ([right, up, _], slope) = (camera.axes(), (FIELD_OF_VIEW / 2.0).to_radians().tan() * FILL);
    let needed = |point: &DVec3| {
        let offset = point - centre;
        offset.dot(back)
            + (offset.dot(up).abs()).max(offset.dot(right).abs() * f64::from(SIZE[1]) / f64::from(SIZE[0]))
                / slope
    };
    let distance = points.iter().map(needed).fold(size, f64::max);
    let camera = Camera { from: centre + back * distance, at: centre, ..camera };
    let is_clear = |material: &Material| {
        material.brdf == Brdf::Glass || material.transmission.is_some() || material.extras().clearness > 0.0
    };
    scene.view = View {
        size: SIZE,
        camera,
        samples: 4,
        // A hollow vessel has four walls in a row, and any ray that runs out is black.
        max_depth: Some(if scene.materials().iter().any(is_clear) { 16 } else { 5 }),
        gamma: if model.is_linear { 2.2 } else { 1.0 },
        ..View::default()
    };

    let level = |value: f32| Vec3::splat(value.powf(scene.view.gamma));
    let floor = Material {
        ambient: level(0.42) * vec3(1.0, 1.02, 1.1),
        diffuse: level(0.66) - level(0.42),
        ..Material::default()
    };
    scene.background.colour = level(0.6);
    let under = centre.with_y(bounds.low.y - size * 0.002);
    scene.add_solid(Solid::Plane, Solid::along(under, DVec3::Y, size)?, &floor)?;
    scene.add_light(Light::Directional {
        towards: back - right * 0.8 + up * 0.8,
        colour: vec3(0.78, 0.75, 0.7),
    })?;
    // At the eye, so that it casts no shadow that shows.
    scene.add_light(Light::point(scene.view.camera.from, vec3(0.3, 0.32, 0.36)))?;
    scene.view.validate().map(|()| scene)
}
