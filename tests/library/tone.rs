//! What the tone operators adapt to.

use crate::support::{LINEAR, assert_near, colours, mean, parse, render};
use octaray::glam::DVec3;
use octaray::{Blur, Options};

fn shown(text: &str) -> Vec<DVec3> {
    colours(&render(&parse(text), &Options::default()))
}

#[test]
fn empty_background_is_left_out() {
    let colour = DVec3::new(0.8, 0.2, 0.15);
    let luminance = colour.dot(DVec3::new(0.27, 0.67, 0.06));
    let ward = colour * ((1.219 + 50f64.powf(0.4)) / (1.219 + (100.0 * luminance).powf(0.4))).powf(2.5);
    let reinhard = colour.map(|channel| 1.0 / (1.0 + luminance / (0.18 * channel)));
    for (operator, expected) in [("ward", ward.min(DVec3::ONE)), ("reinhard", reinhard)] {
        for (radius, samples) in [(0.2, 1), (0.2, 64), (1.0, 1), (1.0, 16)] {
            let seen = shown(&format!(
                "size 81 61\ncamera 0 0 7 0 0 0 0 1 0 30\ntonemap {operator}\nspp {samples}\nambient .8 .2 .15\nsphere 0 0 0 {radius}"
            ));
            let middle = seen[seen.len() / 2];
            assert!(middle.abs_diff_eq(expected, 1.0 / 255.0), "{operator}, {radius}, {samples}: {middle}");
        }
    }
}

#[test]
fn neither_the_backgrounds_colour_nor_specks_smaller_than_a_pixel_change_the_scale() {
    let specks = "repeat 300 i\nsphere (random(i,1)*3-1.5) (random(i,2)*3-1.5) 0 .01\nend";
    for background in ["0 0 0", ".001 .001 .001", ".9 .8 1"] {
        for method in ["spp 1", "spp 4", "spp 64", "spp 4\nintegrator pathtracer", "spp 4\nlens .1 7"] {
            let scene = parse(&format!(
                "size 81 81\ncamera 0 0 7 0 0 0 0 1 0 30\ntonemap reinhard\n{method}\nbackground {background}
                ambient .5 .5 .5\nsphere 0 0 0 .15\n{specks}"
            ));
            let image = render(&scene, &Options::default());
            // A picture of one grey maps it to x / (1 + x), with x = 0.18.
            assert_near(colours(&image)[81 * 81 / 2], DVec3::splat(0.18 / 1.18), 1.0 / 255.0, method);

            let mut blur = Blur::default();
            blur.add(&render(&scene, &LINEAR));
            let mut stored = Vec::new();
            blur.write(&mut stored).unwrap();
            assert_eq!(Blur::read(&mut &stored[..]).unwrap().finish().unwrap().develop(&scene.view), image);
        }
    }
}

#[test]
fn noise_does_not_change_the_scale() {
    // The left half is a card of one colour, which shows the scale that the noisy right half leads to.
    for operator in ["ward", "reinhard"] {
        let card = |samples: u32| {
            let seen = shown(&format!(
                "size 96 64\ncamera 0 0 5 0 0 0 0 1 0 30\ntonemap {operator}\nintegrator pathtracer\nspp {samples}
                background 1 1 1\ndiffuse .5 .5 .5\nplane 0 0 0 0 0 1\ndiffuse 0 0 0\nplane 2.2 0 0 -1 0 0
                emission .1 .1 .1\nbox -9 -9 0 0 9 .01"
            ));
            mean(&seen[..10]).x
        };
        let (rough, fine) = (card(1), card(64));
        assert!(fine > 0.05 && (rough - fine).abs() <= 1.01 / 255.0, "{operator}: {rough} and {fine}");
    }
}
