//! What the tone operators adapt to.

use crate::support::{colours, mean, parse, render};
use octaray::Options;
use octaray::glam::DVec3;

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
