//! Time: expressions, frames and motion blur.

use crate::support::{LINEAR, assert_near, colours, parse, render};
use octaray::glam::DVec3;
use octaray::{Animation, Backend, Blur, Image, Pixels, Script, Source};

fn animation(text: &str) -> Animation {
    let mut script = Script::new(Source::new("test.txt", text));
    let first = script.at(0.0).unwrap();
    Animation::new(script, first, Backend::default())
}

#[test]
fn a_moving_bar_leaves_the_streak_of_its_time_in_each_pixel() {
    // A bar 2 pixels wide moves 16 in a frame, so 8 while the shutter is open.
    let mut animation = animation(
        "size 32 1\ncamera 16 0 5 16 0 0 0 1 0 45\nprojection orthographic 1\nframes 2\nshutter 0.5 64
        ambient 1 1 1\ntranslate (16 * frame) 0 0\nbox 2 -1 -1 4 1 1",
    );
    for frame in [1, 0] {
        let seen = colours(&animation.render(frame, &LINEAR).unwrap().image);
        for (column, colour) in (0..).zip(seen) {
            let x = f64::from(column) + 0.5 - 16.0 * f64::from(frame);
            let share = ((x - 2.0).clamp(0.0, 8.0) - (x - 4.0).clamp(0.0, 8.0)) / 8.0;
            assert_near(colour, DVec3::splat(share), 1e-5, &format!("frame {frame}, column {column}"));
        }
    }
}

#[test]
fn each_frame_equals_the_still_with_its_numbers_written_in() {
    let text = "size 32 24\ncamera 0 1 (6 - TIME) 0 0 0 0 1 0 45\nframes 4\npoint (4 * TIME) 5 5 1 1 1
        diffuse TIME 0.5 0.5\nsphere -1 0 0 1\nrotate 0 1 0 (90 * TIME)\nbox 0 0 0 1 1 1";
    let mut animation = animation(&text.replace("TIME", "(t)"));
    for frame in [2, 0, 3, 3, 1] {
        let still = parse(&text.replace("TIME", &(f64::from(frame) / 4.0).to_string()));
        assert_eq!(animation.render(frame, &LINEAR).unwrap().image, render(&still, &LINEAR), "frame {frame}");
    }
}

#[test]
fn expressions_follow_custom() {
    let cases = [
        ("1 + 2 * 3", 7.0),
        ("8 / 4 / 2", 1.0),
        ("8 / 4 * 2", 4.0),
        ("8 - 4 - 2", 2.0),
        ("-2^2", -4.0),
        ("2^-1", 0.5),
        ("2^3^2", 512.0),
        ("8 / -2^2", -2.0),
        ("8 / -2 + 1^2", -3.0),
        ("2 * 7 % 4", 2.0),
        ("1 + 12 / 3 % 3 * 5", 6.0),
        ("2^-1^2", 0.5),
        ("1e-1 * 10^2", 10.0),
        ("mod(-1, 4)", 3.0),
        ("cos(pi) + sqrt(16)", 3.0),
        ("lerp(2, 6, 0.25)", 3.0),
        ("smoothstep(0, 4, 1)", 0.15625),
        ("keys(3, 0, 0, 2, 10, 4, 20)", 15.0),
        ("if(2 > 1, 5, 6)", 5.0),
    ];
    let wrong = cases.iter().filter(|(expression, expected)| {
        let scene = parse(&format!("size 1 1\ncamera ({expression}) 0 5 0 0 0 0 1 0 45\nsphere 0 0 0 1"));
        (scene.view.camera.from.x - expected).abs() > 1e-12
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<&(&str, f64)>::new());
}

#[test]
fn a_blur_averages_pictures_of_one_size_only() {
    let grey =
        |width: u32, value| Image::new([width, 1], Pixels::Floats(vec![value; 3 * width as usize])).unwrap();
    let mut blur = Blur::default();
    assert_eq!([grey(1, 1.0), grey(2, 9.0), grey(1, 4.0)].map(|image| blur.add(&image)), [true, false, true]);
    assert_eq!(blur.finish(), Some(grey(1, 2.5)));
}
