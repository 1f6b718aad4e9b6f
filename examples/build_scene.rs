//! Builds a ring of hollow cubes in code, and writes `cubes.png`.

use octaray::glam::{DAffine3, DVec3, Vec3, dvec3, vec3};
use octaray::{Camera, Light, Material, Operation, Options, Scene, Solid, World};
use std::f64::consts::TAU;

const CUBES: u32 = 7;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::default();
    scene.view.samples = 9;
    scene.view.camera = Camera::looking(dvec3(0.0, 9.0, 13.0), DVec3::ZERO);
    scene.add_light(Light::point(dvec3(-6.0, 14.0, 8.0), Vec3::ONE))?;

    let grey = Material::matt(Vec3::splat(0.8));
    scene.add_solid(Solid::Plane, Solid::along(DVec3::NEG_Y, DVec3::Y, 1.0)?, &grey)?;
    let cube = scene.define(|scene| {
        scene.combine(Operation::Difference, |scene| {
            scene.add_solid(Solid::Box, DAffine3::IDENTITY, &grey)?;
            scene.add_sphere(DVec3::ZERO, 1.3, &grey)
        })
    })?;
    for index in 0..CUBES {
        let share = f64::from(index) / f64::from(CUBES);
        let place = DAffine3::from_rotation_y(TAU * share) * DAffine3::from_translation(4.5 * DVec3::Z);
        let colour = vec3(0.9, 0.3, 0.1).lerp(vec3(0.1, 0.4, 0.9), share as f32);
        scene.add_instance(cube, place, Some(&Material::matt(colour)))?;
    }

    let rendering = World::new(&scene)?.render(&scene.view, &Options::default())?;
    rendering.image.save("cubes.png")?;
    println!("cubes.png took {} rays", rendering.rays.total());
    Ok(())
}
