//! Environment maps, against quadrature over their texels.

use crate::support::{LINEAR, assert_near, colours, mean, parse, render, words, worlds};
use fastrand::Rng;
use octaray::glam::{DVec3, dvec3};
use octaray::{Image, Pixels};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

const SIZE: [usize; 2] = [128, 64];

/// Y is up, and -z in the middle with +x to its right.
fn direction(texel: usize) -> DVec3 {
    let longitude = (((texel % SIZE[0]) as f64 + 0.5) / SIZE[0] as f64 - 0.5) * TAU;
    let latitude = (0.5 - ((texel / SIZE[0]) as f64 + 0.5) / SIZE[1] as f64) * PI;
    dvec3(latitude.cos() * longitude.sin(), latitude.sin(), -latitude.cos() * longitude.cos())
}

fn map(radiance: &[DVec3]) -> Option<Arc<Image>> {
    let floats = radiance.iter().flat_map(|colour| colour.as_vec3().to_array()).collect();
    Image::new(SIZE.map(|side| side as u32), Pixels::Floats(floats)).map(Arc::new)
}

#[test]
fn each_direction_sees_its_own_part_of_the_map() {
    let (radiance, mut random) =
        ((0..SIZE[0] * SIZE[1]).map(|texel| direction(texel) + 1.0).collect::<Vec<_>>(), Rng::with_seed(3));
    for _ in 0..20 {
        let towards = crate::support::point(&mut random).normalize();
        let mut scene =
            parse(&format!("size 1 1\ncamera 0 0 0 {} 0 1 0 1\nbackground 1 1 1", words(towards)));
        scene.background.map = map(&radiance);
        assert_near(colours(&render(&scene, &LINEAR))[0], towards + 1.0, 0.01, "the sky");
    }
}

/// Without importance sampling, so few samples would seldom find the sun.
#[test]
fn a_matt_surface_reflects_the_irradiance_of_a_sky_with_a_sun() {
    let (sun, mut random) = (dvec3(0.5, 0.6, -0.4).normalize(), Rng::with_seed(4));
    let radiance = (0..SIZE[0] * SIZE[1]).map(|texel| {
        let sky = dvec3(random.f64(), 0.5, 1.0 + direction(texel).x) * 0.3;
        if direction(texel).dot(sun) > 0.998 { dvec3(300.0, 200.0, 100.0) } else { sky }
    });
    let radiance: Vec<_> = radiance.collect();
    for normal in [DVec3::Y, dvec3(0.8, 0.0, -0.6), dvec3(-0.6, -0.8, 0.0)] {
        let texels = radiance.iter().enumerate().map(|(texel, &colour)| {
            let solid_angle = (1.0 - direction(texel).y.powi(2)).sqrt() * TAU * PI / radiance.len() as f64;
            colour * direction(texel).dot(normal).max(0.0) * solid_angle
        });
        let expected = texels.sum::<DVec3>() * 0.5 / PI;
        for method in [
            "direct",
            "pathtracer",
            "pathtracer\nnexteventestimation on",
            "pathtracer\nnexteventestimation mis",
        ] {
            let normal = words(normal);
            let mut scene = parse(&format!(
                "size 16 16\ncamera {normal} 0 0 0 .1 .2 1 10\nspp 512\nintegrator {method}\nbackground 1 1 1
                diffuse .5 .5 .5\nplane 0 0 0 {normal}"
            ));
            scene.background.map = map(&radiance);
            for world in worlds(&scene) {
                let found = mean(&colours(&world.render(&scene.view, &LINEAR).unwrap().image));
                assert_near(found / expected, DVec3::ONE, 0.01, &format!("{method}, facing {normal}"));
            }
        }
    }
}
