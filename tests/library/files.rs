//! The files that a scene names are found as people name them, and read once.

use crate::limits::read;
use crate::specimens;
use crate::support::{LINEAR, render};
use octaray::{Parsed, Script, Source};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const VIEW: &str = "size 8 8\ncamera 0.5 0.5 3 0.5 0.5 0 0 1 0 45\npoint 0 0 5 1 1 1\nframes 4\n";

fn script(folder: &Path, lines: &str) -> Script {
    Script::new(Source::new(folder.join("scene.txt"), format!("{VIEW}{lines}")))
}

fn outcome(parsed: Parsed) -> impl PartialEq + std::fmt::Debug {
    let mut scene = parsed.scene;
    scene.view.size = [16, 16];
    (scene.primitive_count(), render(&scene, &LINEAR).digest(), parsed.warnings)
}

#[test]
fn emptying_every_file_changes_no_frame_and_no_digest() {
    // Several blocks long, so that it is read in parallel.
    let large = format!(
        "{VIEW}{}include shapes.txt\nmesh square.obj\nsphere t 0 0 .2",
        "# padding\n".repeat(200_000)
    );
    for name in ["large.txt", "physical.txt", "viewport.scene", "square.obj", "square.gltf", "text.ply"] {
        let folder = specimens::folder();
        fs::write(folder.path().join("large.txt"), &large).unwrap();
        let open = || Script::new(Source::open(folder.path().join(name)).unwrap());
        let (mut untouched, mut edited) = (open(), open());
        let expected = (outcome(untouched.at(2.0).unwrap()), untouched.digest());
        edited.at(0.0).unwrap();
        for entry in fs::read_dir(&folder).unwrap() {
            fs::write(entry.unwrap().path(), "").unwrap();
        }
        assert_eq!((outcome(edited.at(2.0).unwrap()), edited.digest()), expected, "{name}");
    }
}

#[test]
fn a_file_that_two_models_share_is_read_once() {
    let folder = specimens::folder();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("square.bin", &specimens::gltf_buffer());
    for name in ["0", "1"] {
        write(&format!("{name}.gltf"), specimens::gltf_json(r#""uri": "square.bin", "#).as_bytes());
        write(&format!("{name}.obj"), &fs::read(folder.path().join("square.obj")).unwrap());
    }
    let frame = |n| format!("repeat (frame == {n})\nmesh ./{n}.obj\ntranslate .5 0 1\nmesh {n}.gltf\nend\n");
    let mut script = script(folder.path(), &(frame(0) + &frame(1)));
    let first = outcome(script.at(0.0).unwrap());
    ["square.bin", "square.mtl", "dots.ppm"].iter().for_each(|name| write(name, b""));
    assert_eq!(outcome(script.at(1.0).unwrap()), first);
}

#[test]
fn a_missing_file_is_listed_and_stays_missing() {
    let folder = TempDir::new().unwrap();
    let mut script = script(folder.path(), "include late.txt");
    let error = script.at(0.0).unwrap_err();
    fs::write(folder.path().join("late.txt"), "sphere 0 0 0 1").unwrap();
    assert_eq!(script.at(0.0).unwrap_err(), error);
    assert_eq!(script.files().collect::<Vec<_>>(), [&folder.path().join("late.txt")]);
}

#[test]
fn the_digest_follows_the_contents_and_not_the_folder_or_the_order() {
    let digest = |frames: [f64; 2], radii: [u32; 2]| {
        let folder = TempDir::new().unwrap();
        for (name, radius) in ["a", "b"].into_iter().zip(radii) {
            let inner = folder.path().join(name);
            fs::create_dir(&inner).unwrap();
            fs::write(inner.join("outer"), "include inner").unwrap();
            fs::write(inner.join("inner"), format!("sphere 0 0 0 {radius}")).unwrap();
        }
        let lines = "repeat (frame == 1)\ninclude a/outer\nend\nrepeat (frame == 2)\ninclude b/outer\nend";
        let mut script = script(folder.path(), lines);
        frames.iter().for_each(|&frame| drop(script.at(frame).unwrap()));
        script.digest()
    };
    let plain = digest([1.0, 2.0], [1, 2]);
    assert_eq!(digest([2.0, 1.0], [1, 2]), plain);
    assert_ne!(digest([1.0, 2.0], [1, 3]), plain);
    assert_ne!(digest([1.0, 2.0], [2, 1]), plain);
}

#[test]
fn names_from_windows_are_found() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("Parts")).unwrap();
    fs::write(folder.path().join("Parts/Ball #1.txt"), "sphere 0 0 0 1").unwrap();
    let lines = "repeat 2\ninclude \"PARTS\\..\\parts\\ball #1.TXT\" # a \"comment\"\nend";
    assert_eq!(read(folder.path(), lines).unwrap().scene.primitive_count(), 2);
}

#[test]
fn the_library_named_last_gives_a_material() {
    let folder = TempDir::new().unwrap();
    for (name, glow) in [("red", "1 0 0"), ("green", "0 1 0")] {
        fs::write(folder.path().join(name), format!("newmtl paint\nKd 0 0 0\nKe {glow}")).unwrap();
    }
    let colour = |libraries: &str| {
        let text = format!("{libraries}\nusemtl paint\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3");
        fs::write(folder.path().join("face.obj"), text).unwrap();
        let scene = read(folder.path(), "mesh face.obj").unwrap().scene;
        render(&scene, &LINEAR).colours(false).nth(36).unwrap().to_array()
    };
    assert_eq!(colour("mtllib red green"), [0.0, 1.0, 0.0]);
    assert_eq!(colour("mtllib red\nmtllib green\nmtllib red"), [1.0, 0.0, 0.0]);
}

#[test]
fn textures_that_are_not_drawn_are_listed_too() {
    let folder = specimens::folder();
    fs::write(folder.path().join("square.mtl"), "newmtl a\nmap_Bump -bm 2 dents.png\ndisp hills.png")
        .unwrap();
    let mut gltf: serde_json::Value = serde_json::from_str(&specimens::gltf()).unwrap();
    gltf["images"] = serde_json::json!([{"uri": "picture.png"}, {"uri": "dents.png"}, {"uri": "hills.png"}]);
    fs::write(folder.path().join("bumpy.gltf"), gltf.to_string()).unwrap();
    for model in ["square.obj", "bumpy.gltf"] {
        let mut script = Script::new(Source::open(folder.path().join(model)).unwrap());
        script.at(0.0).unwrap();
        assert!(
            ["dents.png", "hills.png"].iter().all(|name| script.files().any(|file| file.ends_with(name))),
            "{model}"
        );
    }
}
