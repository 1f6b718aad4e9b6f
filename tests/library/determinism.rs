//! One picture, whatever the back end, the threads or the order of the work.

use crate::support::{LINEAR, ball, colours, differing, mean, parse, render, typed, worlds};
use octaray::{Exposure, Format, Options, Region, Scene, Share, World};

const SETTINGS: [&str; 6] = [
    "",
    "spp 4\nsampler multijittered\nlens 0.1\ntonemap reinhard\ngamma 2.2",
    "projection fisheye 120 90\ncartoon 4\nedges 1 0 0 0",
    "integrator analyticdirect",
    "integrator direct\nlightsamples 3",
    "integrator pathtracer\nspp 6\nmaxdepth -1",
];

fn sampler_scene(settings: &str) -> Scene {
    parse(&format!(
        "size 101 67\ncamera 0.1 3 8 0 0 0 0 1 0 45\n{settings}\nbackground 0.1 0.2 0.3
        point 4 6 5 0.5 0.5 0.5\nspot -4 5 2 0 0 0 0.4 0.3 0.2 20 30\nquadLight -1 4 -1 0 0 2 2 0 0 4 4 4
        diffuse 0.6 0.6 0.6\ntexture diffuse checker 0.7\nplane 0 -1 0 0 1 0\ntexture none
        diffuse 0.6 0.2 0.1\nspecular 0.3 0.3 0.3\nshininess 30
        object ball\n{}end\ninstance ball\ncone -3 -1 0 -3 1 0 0.8\ncylinder 3 -1 -2 3 1 -2 0.6
        brdf ggx\nroughness 0.3\ndifference\nbox 1.5 -0.9 0 3 0.5 1.5\nsphere 2 0.5 1.5 0.7\nend
        brdf glass\nroughness 0\nsphere -1.3 -0.2 2 0.7",
        typed(&ball(3))
    ))
}

#[test]
fn every_back_end_gives_the_portable_picture() {
    for settings in SETTINGS {
        let scene = sampler_scene(settings);
        let mut pictures = worlds(&scene)
            .map(|world| (world.backend(), colours(&world.render(&scene.view, &LINEAR).unwrap().image)));
        let portable = pictures.next().unwrap().1;
        assert!(mean(&portable).min_element() > 0.05 && portable.iter().all(|colour| colour.is_finite()));
        for (backend, picture) in pictures {
            // Fused multiplication rounds differently, which can turn a ray at a silhouette.
            let count = differing(&picture, &portable, 1.0 / 255.0);
            assert!(count <= portable.len() / 500, "{backend}, {settings}: {count} pixels differ");
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    for settings in SETTINGS {
        let scene = sampler_scene(settings);
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| [render(&scene, &LINEAR), render(&scene, &Options::default())])
        });
        assert_eq!([&one, &one], [&two, &seven], "{settings}");
    }
}

#[test]
fn a_crop_equals_that_part_of_the_whole() {
    let crop = Some(Region { corner: [37, 21], size: [30, 19] });
    for settings in SETTINGS {
        let scene = sampler_scene(settings);
        let whole = colours(&render(&scene, &Options::default()));
        let expected: Vec<_> =
            whole.chunks(101).skip(21).take(19).flat_map(|row| row[37..67].to_vec()).collect();
        let part = colours(&render(&scene, &Options { crop, ..Options::default() }));
        assert_eq!(differing(&part, &expected, 0.0), 0, "{settings}");
    }
}

#[test]
fn a_saved_and_resumed_exposure_equals_an_unbroken_render() {
    let mut scene = sampler_scene("integrator pathtracer\nspp 70");
    scene.view.size = [24, 16];
    let (world, fresh) =
        (World::new(&scene).unwrap(), || Exposure::new(&scene.view, None, Share::WHOLE).unwrap());
    let (mut first, mut second, mut saved) = (fresh(), fresh(), Vec::new());
    first.advance(&world, None).unwrap();
    assert!(!first.is_complete());
    first.write(&mut saved).unwrap();
    second.read(&mut &saved[..]).unwrap();
    second.complete(&world, None).unwrap();
    assert_eq!(second.image(true), render(&scene, &LINEAR));
}

#[test]
fn the_seed_changes_the_noise() {
    let mut scene = sampler_scene("integrator pathtracer");
    let first = render(&scene, &LINEAR);
    scene.view.seed = 1;
    assert_ne!(first, render(&scene, &LINEAR));
}

#[test]
fn a_png_that_is_compressed_in_bands_holds_the_picture() {
    let lines = "camera 0 0 5 0 0 0 0 1 0 45\npoint 3 4 5 1 1 1\ndiffuse .9 .5 .2\nsphere .5 -.8 0 1";
    let settings = ["", "spp 16", "cartoon 3\nbackground .2 .4 1", "gamma 2.2"];
    for (size, setting) in [[1, 1], [33, 31], [70, 97], [5, 200]]
        .into_iter()
        .flat_map(|size| settings.map(|setting| (size, setting)))
    {
        let scene = parse(&format!("size {} {}\n{lines}\n{setting}", size[0], size[1]));
        let (world, mut banded, mut whole) = (World::new(&scene).unwrap(), Vec::new(), Vec::new());
        let image = world.render(&scene.view, &Options::default()).unwrap().image;
        world.render_png(&scene.view, &Options::default()).unwrap().png.write(&mut banded).unwrap();
        image.encode(Format::Png, &mut whole).unwrap();
        assert_eq!(banded, whole, "{size:?} {setting}");
        assert_eq!(image::load_from_memory(&banded).unwrap().into_rgb8().as_raw()[..], *image.to_bytes());
    }
}
