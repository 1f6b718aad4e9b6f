//! Choosing among lights changes the noise, and never the picture.

use crate::support::{assert_near, cube, mean, picture, point, typed, words};
use fastrand::Rng;
use octaray::glam::DVec3;

/// Lamps of many colours, sizes and heights over a floor. None hides another from it.
fn lamps(count: usize) -> String {
    let random = &mut Rng::with_seed(count as u64);
    let lamp = |index: usize| {
        let (x, side) =
            (index as f64 / count as f64 * 8.0 - 4.0, (0.3 + 0.6 * random.f64()) * 8.0 / count as f64);
        let colour = words((point(random) + 1.0) * 3.0);
        format!("quadLight {x} 1.5 {} 0 0 1 {side} 0 0 {colour}\n", random.f64() * 4.0 - 2.0)
    };
    (0..count).map(lamp).collect()
}

#[test]
fn direct_light_from_many_lamps_matches_the_closed_form() {
    for count in [3, 9, 16, 150] {
        let scene = format!(
            "size 4 3\ncamera 0 1 0 0 0 0 0 0 -1 150\nsampler center\n{}diffuse .8 .8 .8\nplane 0 0 0 0 1 0\n",
            lamps(count)
        );
        let expected = picture(&format!("{scene}integrator analyticdirect"));
        for sampling in ["on", "mis"] {
            let found = picture(&format!(
                "{scene}integrator pathtracer\nmaxdepth 1\nspp 16384\nnexteventestimation {sampling}"
            ));
            for (&found, &expected) in found.iter().zip(&expected) {
                assert_near(
                    found,
                    expected,
                    0.02 * expected.max_element(),
                    &format!("{count} lamps, {sampling}"),
                );
            }
        }
    }
}

#[test]
fn points_spots_and_suns_add_up_when_they_are_chosen_among() {
    let random = &mut Rng::with_seed(1);
    for count in [8, 40] {
        let mut scene = "size 4 3\ncamera 0 1 0 0 0 0 0 0 -1 150\nsampler center\nambient 0 0 0\ndiffuse .8 .8 .8\nplane 0 0 0 0 1 0\n".to_owned();
        for index in 0..count {
            let [place, colour] =
                [point(random) * 3.0 + DVec3::Y * 2.0, point(random) * 0.1 + 0.1].map(words);
            scene += &match index % 4 {
                0 => format!("directional {place} {colour}\n"),
                1 => format!("attenuation 1 0 0\npoint {place} {colour}\n"),
                2 => format!("attenuation 0 0 .2\npoint {place} {colour}\n"),
                _ => format!("spot {place} 0 0 0 {colour} 30 60\n"),
            };
        }
        let found = picture(&format!("{scene}integrator pathtracer\nmaxdepth 1\nspp 16384"));
        for (found, expected) in found.into_iter().zip(picture(&scene)) {
            assert_near(found, expected, 0.02 * expected.max_element(), &format!("{count} lights"));
        }
    }
}

/// With no aiming at all, no light is ever chosen.
#[test]
fn light_after_bounces_matches_paths_that_only_bounce() {
    for count in [3, 9] {
        let scene = format!(
            "size 8 8\ncamera 0 1 2.5 0 -1 0 0 1 0 40\n{}twosided on\ndiffuse .5 .6 .4\nspecular .2 .2 .2\nshininess 20\nscale 4.5 2 3.5\n{}integrator pathtracer\nspp 4096\n",
            lamps(count),
            typed(&cube())
        );
        let [off, on, mis] = ["off", "on", "mis"]
            .map(|sampling| mean(&picture(&format!("{scene}nexteventestimation {sampling}"))));
        assert_near(on, off, 0.015 * off.max_element(), &format!("{count} lamps, on"));
        assert_near(mis, off, 0.015 * off.max_element(), &format!("{count} lamps, mis"));
    }
}

/// The last ray of a path is traced only if it may find light, and a plane cannot be aimed at.
#[test]
fn the_last_bounce_finds_every_shape_that_glows() {
    let ceilings = [
        "plane 0 1 0 0 -1 0",
        "object sky\nplane 0 1 0 0 -1 0\nend\ninstance sky",
        "sphere 0 0 0 3",
        "box -3 -3 -3 3 3 3",
    ];
    for ceiling in ceilings {
        let found = picture(&format!(
            "size 4 4\ncamera 0 .5 0 0 0 0 0 0 -1 40\nintegrator pathtracer\nspp 16\nmaxdepth 1\nnexteventestimation off
            diffuse .5 .5 .5\nplane 0 0 0 0 1 0\ndiffuse 0 0 0\nemission 2 2 2\n{ceiling}"
        ));
        assert_near(mean(&found), DVec3::ONE, 1e-4, ceiling);
    }
}
