//! The noise target, the clamp and the built-in filter.

use crate::support::{LINEAR, assert_near, colours, mean, parse, render};
use octaray::glam::DVec3;
use octaray::{Exposure, Options, Region, Share, World};

const SHOT: &str = "size 64 48\ncamera 0 2 9 0 1.5 0 0 1 0 30\nintegrator pathtracer\nbackground .5 .5 .5
    quadLight -3 6 0 0 0 2 2 0 0 12 12 12\ndiffuse .7 .7 .7\ndisk 0 0 0 0 1 0 2\nsphere 0 .8 0 .8\n";

/// Of square roots, as the target is.
fn error(found: &[DVec3], right: &[DVec3]) -> f64 {
    let squares =
        found.iter().zip(right).map(|(a, b)| (a.map(f64::sqrt) - b.map(f64::sqrt)).length_squared() / 3.0);
    (squares.sum::<f64>() / found.len() as f64).sqrt()
}

fn shot(lines: &str) -> Vec<DVec3> {
    colours(&render(&parse(&format!("{SHOT}{lines}")), &LINEAR))
}

#[test]
fn each_tile_stops_near_its_target_and_plain_ones_at_once() {
    let (right, scene) = (shot("spp 4096"), parse(&format!("{SHOT}spp 65536\nnoise .006")));
    let rendering = World::new(&scene).unwrap().render(&scene.view, &LINEAR).unwrap();
    let found = colours(&rendering.image);
    for tile in 0..48 {
        let of = |all: &[DVec3]| {
            (0..64).map(|at| all[(tile / 8 * 8 + at / 8) * 64 + tile % 8 * 8 + at % 8]).collect::<Vec<_>>()
        };
        assert!(error(&of(&found), &of(&right)) < 0.009, "tile {tile}");
    }
    assert!(rendering.rays.camera < 64 * 48 * 200, "{}", rendering.rays.camera);
    assert_near(mean(&found), mean(&right), 1e-3, "no light is lost");
}

#[test]
fn shares_crops_and_stored_sums_give_the_whole_pictures_values() {
    let scene = parse(&format!("{SHOT}size 150 120\nspp 96\nnoise .02\ndenoise filter").replacen(
        "size 64 48",
        "",
        1,
    ));
    let (world, view) = (World::new(&scene).unwrap(), &scene.view);
    let whole = world.render(view, &LINEAR).unwrap().image;

    let mut merged = Exposure::new(view, None, Share::WHOLE).unwrap();
    for index in 0..3 {
        let (mut share, mut bytes) =
            (Exposure::new(view, None, Share { index, count: 3 }).unwrap(), Vec::new());
        (0..3 + index).for_each(|_| share.advance(&world, None).unwrap());
        share.write(&mut bytes).unwrap();
        merged.read(&mut &bytes[..]).unwrap();
    }
    merged.complete(&world, None).unwrap();
    assert_eq!(merged.image(true).digest(), whole.digest());

    let crop = Some(Region { corner: [61, 83], size: [50, 9] });
    let part = colours(&world.render(view, &Options { crop, ..LINEAR }).unwrap().image);
    assert_eq!(
        part,
        colours(&whole)
            .chunks(150)
            .skip(83)
            .take(9)
            .flat_map(|row| &row[61..111])
            .copied()
            .collect::<Vec<_>>()
    );
}

#[test]
fn the_filter_lowers_the_error_and_keeps_the_light() {
    let room = "box -4 -.1 -4 4 7 -3\nbox -4 -.1 -4 -3 7 4\n";
    let [right, plain, filtered] =
        ["spp 2048", "spp 16", "spp 16\ndenoise filter"].map(|lines| shot(&format!("{room}{lines}")));
    assert!(error(&filtered, &right) < 0.6 * error(&plain, &right));
    assert_near(mean(&filtered), mean(&right), 0.005, "");
    assert_eq!(filtered.len(), 64 * 48);
}

#[test]
fn the_clamp_limits_only_indirect_light() {
    assert_eq!(
        shot("spp 16\nmaxdepth 1\nclamp .001")
            .iter()
            .zip(shot("spp 16\nmaxdepth 1"))
            .filter(|(a, b)| !a.abs_diff_eq(*b, 1e-5))
            .count(),
        0
    );
    let [direct, clamped, whole] =
        ["maxdepth 1", "clamp 1e-6", "clamp 0"].map(|lines| mean(&shot(&format!("spp 256\n{lines}"))));
    assert_near(clamped, direct, 5e-4, "");
    assert!(whole.x > direct.x + 0.005);
}
