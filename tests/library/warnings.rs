//! Five warnings of each kind are shown, and the rest are counted.

use crate::limits::read;
use crate::specimens;
use octaray::{Animation, Backend, Parsed, Script, Source};
use std::fs;

/// `hidden` is the count for each kind.
#[track_caller]
fn assert_hides(parsed: Parsed, hidden: &[usize]) {
    let count = |message: &str| message.strip_suffix(" more like this)")?.rsplit(' ').next()?.parse().ok();
    let counts: Vec<usize> = parsed.warnings.iter().filter_map(|warning| count(&warning.message)).collect();
    assert_eq!((parsed.warnings.len(), &counts[..]), (5 * hidden.len(), hidden), "{:#?}", parsed.warnings);
}

#[test]
fn in_the_scene_language() {
    let lines = format!("repeat 7\nspehre\nend\nscale 0 1 1\n{}", "sphere 0 0 0 1\n".repeat(9));
    assert_hides(read("".as_ref(), &lines).unwrap(), &[2, 4]);
}

#[test]
fn in_later_frames() {
    let text = format!(
        "size 8 8\ncamera 0 0 4 0 0 0 0 1 0 40\nframes 4\n{}repeat frame\nworse\nend",
        "bad\n".repeat(5)
    );
    let mut script = Script::new(Source::new("a.txt", text));
    let first = script.at(0.0).unwrap();
    let mut animation = Animation::new(script, first, Backend::default());
    animation.survey(0..=3).unwrap();
    assert_hides(Parsed { warnings: animation.take_warnings(), ..Parsed::default() }, &[3]);
}

#[test]
fn in_the_viewport_dialect() {
    let lines = "cube\n".repeat(8) + &"v 0 0 0 1\n".repeat(6) + "viewport -1 -1 2 1 -1 2 1 1 2 -1 1 2";
    assert_hides(Source::new("a.scene", lines).parse().unwrap(), &[3, 1]);
}

#[test]
fn in_one_model_and_in_many() {
    let folder = specimens::folder();
    let lines =
        |start: &str, end: &str, count| (0..count).map(|n| format!("{start}{n}{end}\n")).collect::<String>();
    fs::write(folder.path().join("square.mtl"), lines("map_Kd ", ".png", 9).repeat(2)).unwrap();
    let square = fs::read_to_string(folder.path().join("square.obj")).unwrap();
    let model = lines("mtllib ", ".mtl", 7) + &square;
    assert_hides(Source::new(folder.path().join("a.obj"), &*model).parse().unwrap(), &[2, 4]);

    (0..20).for_each(|n| fs::write(folder.path().join(format!("{n}.obj")), &model).unwrap());
    assert_hides(read(folder.path(), &lines("mesh ", ".obj", 20).repeat(2)).unwrap(), &[20 * 7 - 5, 4]);
}
