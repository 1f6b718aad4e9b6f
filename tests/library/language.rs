//! Which language a file is in, and what its expressions come to.

use crate::limits::read;
use octaray::{Script, Source};

#[test]
fn only_a_viewport_line_makes_the_viewport_dialect() {
    let size = |text: &str| Source::new("a.scene", text).parse().map(|parsed| parsed.scene.view.size);
    let core = "# no viewport here\nsize 8 6\n CAMERA 0 0 5 0 0 0 0 1 0 45\noutput viewport\n";
    assert_eq!(size(core), Ok([8, 6]));
    assert_eq!(size("camera 1\r\tViewport -1 -1 2 1 -1 2 1 1 2 -1 1 2"), Ok([800, 800]));
    let error = size("# viewport\neye 0 0 5\nsphere 0 0 0 1 1 1 1 9 0 0 0 1 0 0 0 0 0").unwrap_err();
    assert!(error.message.contains("needs a `viewport` line"), "{error}");
}

#[test]
fn a_repeated_line_sees_the_present_values() {
    let lines =
        "let i 7\nlet sum 0\nrepeat 4 i\nrepeat i j\nlet sum sum + 10 * i + j\nend\nend\nspp (sum + i)";
    assert_eq!(read("".as_ref(), lines).unwrap().scene.view.samples, 10 + 41 + 93 + 7);
    let error = read("".as_ref(), "repeat 2 i\nend\nspp (i + 1)").unwrap_err();
    assert!(error.message.contains("uses `i`"), "{error}");
}

#[test]
fn a_definition_beats_a_let_and_a_counter() {
    let text = "size 8 8\ncamera 0 0 5 0 0 0 0 1 0 45\nlet n 1\nrepeat 3 n\nspp n\nend";
    let mut script = Script::new(Source::new("a.txt", text));
    script.define("n", 9.0).unwrap();
    let parsed = script.at(0.0).unwrap();
    assert_eq!((parsed.scene.view.samples, parsed.warnings), (9, vec![]));
}

#[test]
fn functions_take_their_arguments_in_order() {
    for (call, expected) in [
        ("round(5, 13)", 15.0),
        ("log(2, 8)", 3.0),
        ("pow(2, 3)", 8.0),
        ("degrees(atan2(1, 0))", 90.0),
        ("mod(-1, 5)", 4.0),
        ("clamp(9, 1, 3) + min(4, 2, 3) + max(7)", 12.0),
        ("if(0, 1, 2)", 2.0),
        ("lerp(10, 20, .25)", 12.5),
        ("smoothstep(2, 6, 3)", 0.15625),
        ("keys(3, 0, 0, 2, 10, 4, 20)", 15.0),
        ("random(0, 1) == random(-0, 1)", 1.0),
    ] {
        let scene = read("".as_ref(), &format!("background ({call}) 0 0")).unwrap().scene;
        assert_eq!(scene.background.colour.x, expected, "{call}");
    }
}
