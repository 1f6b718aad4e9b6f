//! From light to bytes, against the formulas worked by hand.

use crate::support::{parse, render};
use octaray::{Image, Options};

const PATCHES: [[f64; 3]; 3] = [[0.02, 0.05, 0.01], [0.45, 0.3, 0.65], [2.5, 0.9, 0.11]];

fn check(settings: &str, formula: impl Fn(f64) -> f64) {
    let mut text = format!("size 3 1\ncamera 0 0 5 0 0 0 0 1 0 45\nprojection orthographic 1\n{settings}\n");
    for (place, [red, green, blue]) in (-1..).zip(PATCHES) {
        text += &format!("ambient {red} {green} {blue}\nsphere {place} 0 0 0.4\n");
    }
    let expected: Vec<u8> =
        PATCHES.as_flattened().iter().map(|&value| (255.0 * formula(value)) as u8).collect();
    assert_eq!(render(&parse(&text), &Options::default()).to_bytes(), expected, "{settings}");
}

fn log_average(peak: f64) -> f64 {
    let luminances = PATCHES.map(|[red, green, blue]| peak * (0.27 * red + 0.67 * green + 0.06 * blue));
    luminances.iter().product::<f64>().cbrt()
}

#[test]
fn bytes_are_clamped_and_truncated() {
    check("", |value| value);
}

#[test]
fn gamma_raises_each_channel_to_its_reciprocal() {
    for gamma in [0.5, 1.8, 2.2] {
        check(&format!("gamma {gamma}"), |value| value.powf(1.0 / gamma));
    }
}

#[test]
fn ward_scales_by_the_adaptation_luminance() {
    for peak in [1.0, 100.0, 10_000.0] {
        let factor = ((1.219 + 50f64.powf(0.4)) / (1.219 + log_average(peak).powf(0.4))).powf(2.5) / 100.0;
        check(&format!("tonemap ward {peak}"), |value| value * peak * factor);
    }
}

#[test]
fn reinhard_compresses_about_middle_grey() {
    let curve = |value: f64| 1.0 / (1.0 + log_average(1.0) / (0.18 * value));
    check("tonemap reinhard", curve);
    check("tonemap reinhard 5000\ngamma 2", |value| curve(value).sqrt());
}

#[test]
fn cartoon_rounds_to_the_nearest_level() {
    check("cartoon 5", |value| (value * 4.0).round() / 4.0);
}

#[test]
fn a_float_map_is_read_whole_or_refused() {
    let values = [1.5f32, 0.25, 0.0, 8.0, -1.0, 3.0];
    for header in ["PF\n2 1\n-1.0\n", "PF\r\n2 1\r\n-1.0\r\n", "PF 2 1 -1 "] {
        let file = [header.as_bytes(), values.map(f32::to_le_bytes).as_flattened()].concat();
        assert_eq!(*Image::decode(&file).unwrap().to_floats(), values, "{header:?}");
        assert!((0..file.len()).all(|length| Image::decode(&file[..length]).is_err()), "{header:?}");
    }
}

#[test]
fn exposure_doubles_the_light_before_the_curve() {
    check("exposure -1.5", |value| value / 8f64.sqrt());
    check("exposure 1\ngamma 2", |value| (2.0 * value).sqrt());
}

fn developed(settings: &str, colour: [f64; 3]) -> Vec<u8> {
    let [red, green, blue] = colour;
    let text = format!("size 1 1\ncamera auto\n{settings}\nbackground {red} {green} {blue}");
    render(&parse(&text), &Options::default()).to_bytes().into()
}

/// The light of bytes 10, 128 and 188 in the standard's tables, and a little more.
#[test]
fn the_srgb_curve_has_its_straight_foot() {
    assert_eq!(developed("gamma srgb", [0.003_04, 0.215_87, 0.502_89]), [10, 128, 188]);
}

/// Khronos' aim: a base colour under even white light, with a gloss of 0.04 on top, is shown as it is.
#[test]
fn the_neutral_map_keeps_base_colours_and_never_clips() {
    assert_eq!(developed("tonemap neutral", [0.64, 0.44, 0.24].map(|value| value + 1e-4)), [153, 102, 51]);
    let [bright, brighter] = [2.0, 8.0].map(|red| developed("tonemap neutral", [red, red / 10.0, 0.0]));
    assert!(bright[0] < brighter[0] && brighter[0] < 255 && bright[2] < brighter[2]);
}

#[test]
fn agx_keeps_greys_grey_and_fades_bright_colours_to_white() {
    let middle = developed("tonemap agx\ngamma srgb", [0.18; 3]);
    assert!(middle.iter().all(|&byte| byte.abs_diff(128) <= 2), "{middle:?}");
    assert_eq!(developed("tonemap agx\ngamma srgb", [0.0; 3]), [0; 3]);
    assert!(developed("tonemap agx\ngamma srgb", [0.0, 0.0, 500.0]).iter().all(|&byte| byte > 230));
}
