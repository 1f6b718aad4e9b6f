//! Puts an animation's stages together by hand (lower, render, blur, develop and encode), and
//! writes `orbit.gif`. For a scene file, `octaray::Animation` does all but the last.

use octaray::glam::{DVec3, Vec3, dvec3, vec3};
use octaray::{
    Backend, Blur, Camera, Format, InvalidScene, Light, Material, Movie, Options, Scene, View, WorldCache,
};
use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Write};

const FRAMES: u32 = 25;
const FRAMES_PER_SECOND: f64 = 25.0;
/// The moments that are blended into each frame.
const STEPS: u32 = 8;

/// A planet, and a moon that has gone this share of the way around it.
fn scene_at(share: f64, view: &View) -> Result<Scene, InvalidScene> {
    let mut scene = Scene::default();
    scene.view = view.clone();
    scene.add_light(Light::point(dvec3(-8.0, 5.0, 8.0), Vec3::ONE))?;
    scene.add_sphere(DVec3::ZERO, 1.0, &Material::matt(vec3(0.05, 0.2, 0.7)))?;
    let (sine, cosine) = (TAU * share).sin_cos();
    scene.add_sphere(2.2 * dvec3(sine, 0.0, cosine), 0.3, &Material::matt(Vec3::splat(0.8)))?;
    Ok(scene)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let camera = Camera::looking(dvec3(0.0, 2.0, 5.5), DVec3::ZERO);
    let view = View { size: [320, 240], camera, samples: 4, gamma: 2.2, ..View::default() };
    // Light adds up only before gamma is applied.
    let linear = Options { linear: true, ..Options::default() };

    let mut file = BufWriter::new(File::create("orbit.gif")?);
    let mut movie = Movie::new(Format::Gif, FRAMES, FRAMES_PER_SECOND, &mut file);
    let mut cache = WorldCache::new(Backend::default());
    for frame in 0..FRAMES {
        let mut blur = Blur::default();
        for step in 0..STEPS {
            let share = f64::from(frame * STEPS + step) / f64::from(FRAMES * STEPS);
            let world = cache.lower(&scene_at(share, &view)?)?;
            blur.add(&world.render(&view, &linear)?.image);
        }
        movie.add(&blur.finish().ok_or("a frame needs at least one step")?.develop(&view))?;
    }
    movie.finish()?;
    file.flush()?;
    println!("orbit.gif");
    Ok(())
}
