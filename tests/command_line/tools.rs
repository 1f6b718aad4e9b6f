//! `diff`, `generate`, `completions` and `man`.

use crate::folder::Folder;
use image::{Rgb, RgbImage, Rgba, RgbaImage};

/// Two images of 100 pixels, of which one is off by 30 in every channel.
fn two_images() -> Folder {
    let (folder, mut image) = (Folder::new(), RgbImage::new(10, 10));
    image.save(folder.path("a.png")).unwrap();
    image[(3, 4)] = Rgb([30; 3]);
    image.save(folder.path("b.png")).unwrap();
    folder
}

#[test]
fn diff_measures_and_maps_the_difference() {
    let folder = two_images();
    let figures = folder.fail("diff a.png b.png --json -o map.png", 1).json();
    assert_eq!(figures["differing_pixels"], 1);
    for (name, wanted) in [("largest", 30.0), ("rmse", 3.0), ("psnr_db", 20.0 * 85_f64.log10())] {
        assert!((figures[name].as_f64().unwrap() - wanted).abs() < 1e-3, "{name}: {figures}");
    }
    let map = folder.image("map.png");
    assert_ne!(map[(3, 4)], map[(0, 0)]);
    assert_eq!(map[(4, 3)], map[(0, 0)]);
}

#[test]
fn diff_sets_its_status_by_the_threshold() {
    let folder = two_images();
    folder.run("diff a.png a.png").prints("0 of 100 pixels differ");
    for (flags, status) in [
        ("--threshold 1", 0),
        ("--threshold 1%", 0),
        ("--threshold 0.9%", 1),
        ("--tolerance 30", 0),
        ("--tolerance 29", 1),
    ] {
        folder.fail(&format!("diff a.png b.png {flags}"), status);
    }
}

#[test]
fn diff_refuses_what_it_cannot_compare() {
    let folder = two_images();
    folder.run("scene.txt");
    folder.fail("diff a.png scene.png", 1).says("10x10 and 70x50");
    folder.fail("diff a.png scene.txt", 1).says("cannot read scene.txt");
}

#[test]
fn diff_compares_alpha() {
    let (folder, mut image) = (two_images(), RgbaImage::from_pixel(10, 10, Rgba([0, 0, 0, 255])));
    image.save(folder.path("opaque.png")).unwrap();
    assert_eq!(
        folder.fail("diff opaque.png b.png --json", 1).output,
        folder.fail("diff a.png b.png --json", 1).output
    );
    image[(3, 4)][3] = 155;
    image.save(folder.path("hole.png")).unwrap();
    for other in ["a.png", "opaque.png"] {
        let figures = folder.fail(&format!("diff hole.png {other} --json"), 1).json();
        for (name, wanted) in [("differing_pixels", 1.0), ("largest", 100.0), ("rmse", 5.0)] {
            assert!((figures[name].as_f64().unwrap() - wanted).abs() < 1e-3, "{name}: {figures}");
        }
    }
    folder.run("scene.txt -o black.exr");
    folder.run("scene.txt --transparent -o clear.exr");
    folder.fail("diff black.exr clear.exr", 1).prints("largest 255");
}

#[test]
fn generated_scenes_are_repeatable_and_render_without_warnings() {
    let folder = Folder::new();
    for kind in ["dragon", "sphereflake", "tetrahedron", "grid", "hairball", "terrain", "interior"] {
        folder.run(&format!("generate {kind} -n 1000 -o made.txt"));
        assert!(folder.read("made.txt") == folder.run(&format!("generate {kind} -n 1000")).output, "{kind}");
        let report = folder.run("made.txt --strict --size 16x12 --json -o made.png").json();
        assert!((500..2000).contains(&report["primitives"].as_u64().unwrap()), "{kind}: {report}");
    }
    folder.fail("generate teapot", 2).says("dragon");
    folder.fail("generate grid -n 9", 2);
}

#[test]
fn completions_know_the_subcommands_and_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        folder.run(&format!("completions {shell}")).prints("submit").prints("turntable");
    }
}

#[test]
fn the_man_page_covers_the_subcommands() {
    Folder::new().run("man").prints(".TH octaray 1").prints("OCTARAY SUBMIT").prints(r"\-\-dry\-run");
}
