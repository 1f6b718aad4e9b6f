//! One still, and the flags that shape it.

use crate::folder::{Folder, Outcome, SCENE};
use image::imageops::crop_imm;
use octaray::Image;
use std::fs::File;

#[test]
fn the_image_is_named_by_the_flag_or_the_output_line_or_the_scene() {
    let folder = Folder::new();
    assert!(folder.run("scene.txt").says("scene.png: 70x50, 2 primitives").output.is_empty());
    folder.write("other.txt", format!("{SCENE}output named\n"));
    folder.run("other.txt -o flag");
    assert_eq!(folder.names(), ["flag.png", "other.txt", "scene.png", "scene.txt"]);
    assert_eq!(folder.run("other.txt -q").messages, "");
    assert_eq!(folder.read("named.png"), folder.read("scene.png"));
}

#[test]
fn every_still_format_holds_the_same_picture() {
    let folder = Folder::new();
    folder.run("scene.txt");
    let formats: [(_, &[u8], _); 6] = [
        ("PNG", b"\x89PNG", "--tolerance 0"),
        ("bmp", b"BM", "--tolerance 0"),
        ("ppm", b"P6", "--tolerance 0"),
        ("pfm", b"PF", "--tolerance 1"),
        ("exr", b"\x76\x2f\x31\x01", "--tolerance 1"),
        ("jpg", b"\xff\xd8", "--tolerance 24 --threshold 1%"),
    ];
    for (extension, signature, slack) in formats {
        let name = format!("copy.{extension}");
        folder.run(&format!("scene.txt -o {name}"));
        assert!(folder.read(&name).starts_with(signature), "{name}");
        folder.run(&format!("diff scene.png {name} {slack}"));
    }
}

#[test]
fn float_formats_are_not_clamped() {
    let folder = Folder::with("background 3 3 3\n");
    for format in ["pfm", "exr"] {
        let image = Image::decode(&folder.render(&format!("scene.txt --format {format}"))).unwrap();
        assert_eq!(image.to_floats()[0], 3.0, "{format}");
    }
}

#[test]
fn transparency_needs_a_format_that_holds_it() {
    let folder = Folder::new();
    folder.run("scene.txt --transparent");
    let image = folder.image("scene.png");
    assert_eq!([image[(0, 0)][3], image[(35, 25)][3]], [0, 255]);
    folder.fail("scene.txt --transparent -o scene.jpg", 2).says("transparent");
}

#[test]
fn json_reports_the_phases_and_the_rays() {
    let report = Folder::new().run("scene.txt --json --size 20x10 --threads 3 --simd portable").json();
    for phase in ["parse_ms", "build_ms", "render_ms", "write_ms"] {
        assert!(report[phase].is_f64(), "{phase}");
    }
    assert_eq!(report["threads"], 3);
    assert_eq!(report["simd"], "portable");
    assert_eq!(report["width"], 20);
    let [camera, shadow, bounce, all] =
        ["camera_rays", "shadow_rays", "bounce_rays", "rays"].map(|kind| report[kind].as_u64().unwrap());
    assert_eq!([camera, bounce, all], [200, 0, 200 + shadow]);
}

#[test]
fn a_crop_equals_that_part_of_the_whole() {
    for lines in ["", "tonemap reinhard\n", "edges 2 0 1 0\n", "integrator pathtracer\nspp 4\n"] {
        let folder = Folder::with(lines);
        folder.run("scene.txt");
        folder.run("scene.txt --crop 27,13,30,21 -o crop.png");
        let wanted = crop_imm(&folder.image("scene.png"), 27, 13, 30, 21).to_image();
        assert!(folder.image("crop.png") == wanted, "{lines}");
    }
}

#[test]
fn the_seed_changes_the_noise_and_the_threads_do_not() {
    let folder = Folder::with("integrator pathtracer\nspp 4\n");
    let first = folder.render("scene.txt --threads 1");
    assert!(first == folder.render("scene.txt --threads 5"));
    assert!(first != folder.render("scene.txt --seed 1"));
}

#[test]
fn a_time_budget_ends_at_the_time_or_at_the_samples() {
    let folder = Folder::with("integrator pathtracer\n");
    assert_eq!(folder.run("scene.txt --time 0 --json").json()["spp"], 4, "the first pass is always finished");
    assert!(folder.render("scene.txt --time 1000 --spp 20") == folder.render("scene.txt --spp 20"));
    assert_eq!(folder.names(), ["scene.png", "scene.txt"]);
}

#[test]
fn a_scene_can_be_piped_in_and_its_image_out() {
    let folder = Folder::new();
    let piped = folder.command("- -o -").stdin(File::open(folder.path("scene.txt")).unwrap()).output();
    assert_eq!(folder.names(), ["scene.txt"]);
    folder.run("scene.txt");
    assert_eq!(Outcome::expect(piped.unwrap(), 0).output, folder.read("scene.png"));
}

#[test]
fn a_definition_beats_the_let_line() {
    let folder = Folder::with("let radius 0.2\nsphere 1.5 0 0 (radius)\n");
    folder.write("wanted.txt", format!("{SCENE}sphere 1.5 0 0 0.7\n"));
    assert!(folder.render("scene.txt -D radius=0.7") == folder.render("wanted.txt"));
    assert!(folder.render("scene.txt") != folder.render("wanted.txt"));
}

#[test]
fn one_bad_scene_does_not_stop_the_rest() {
    let folder = Folder::new();
    folder.write("bad.txt", "sphere\n");
    folder.write("last.txt", SCENE);
    folder.fail("scene.txt bad.txt last.txt", 1).says("bad.txt:1").says("1 of 3 scenes failed");
    assert_eq!(folder.names(), ["bad.txt", "last.png", "last.txt", "scene.png", "scene.txt"]);
}
