//! Past each limit comes a refusal that says what the limit is.

use crate::specimens::{self, GLTF_PRIMITIVE};
use octaray::limits::*;
use octaray::{Diagnostic, Parsed, Source};
use std::fmt::Display;
use std::path::Path;
use tempfile::TempDir;

pub fn read(folder: &Path, lines: &str) -> Result<Parsed, Diagnostic> {
    Source::new(folder.join("scene.txt"), format!("size 8 8\ncamera 0 0 5 0 0 0 0 1 0 45\n{lines}\n")).parse()
}

#[track_caller]
fn assert_refused(folder: &Path, lines: &str, mention: impl Display) {
    let Err(error) = read(folder, lines) else { panic!("accepted: {lines:.200}") };
    assert!(error.message.contains(&mention.to_string()) && error.line.is_some(), "{error}");
}

#[test]
fn counts_are_accepted_up_to_their_limit_and_no_further() {
    let here = Path::new("");
    for (command, most) in [
        ("size 1", IMAGE_SIDE),
        ("maxdepth", DEPTH),
        ("spp", SAMPLES),
        ("sampler jittered 1", SAMPLES),
        ("lightsamples", LIGHT_SAMPLES),
        ("frames", FRAMES),
        ("shutter 1", SHUTTER_STEPS),
    ] {
        read(here, &format!("{command} {most}")).unwrap();
        assert_refused(here, &format!("{command} {}", most + 1), most);
    }
    assert_refused(here, "size 65535 65535", PIXELS);
    assert_refused(here, "sampler jittered 65536 65536", SAMPLES);
    assert_refused(here, &format!("repeat {}\npushTransform\nend", SAVED_TRANSFORMS + 1), SAVED_TRANSFORMS);
    assert_refused(here, &format!("repeat {}\npoint 0 0 0 1 1 1\nend", LIGHTS + 1), LIGHTS);
    assert_refused(here, &format!("union\nrepeat {TERMS}\nsphere 0 0 0 1\nend\nend"), TERMS);
}

#[test]
fn numbers_too_large_to_trace_are_refused() {
    for lines in
        ["sphere 1e31 0 0 1", "scale 1e20 1 1\nscale 1e20 1 1", "scale 1e20 1e20 1e20\nsphere 1e20 0 0 1"]
    {
        assert_refused(Path::new(""), lines, format!("{MAGNITUDE:e}"));
    }
}

#[test]
fn a_hint_of_size_is_not_trusted() {
    let parsed = read(Path::new(""), "maxverts 1e18\nmaxvertnorms 4000000000\nsphere 0 0 0 1").unwrap();
    assert_eq!(parsed.scene.primitive_count(), 1);
}

#[test]
fn blocks_nest_up_to_the_limit_and_no_further() {
    let here = Path::new("");
    for opening in ["object a\n", "union\n", "repeat 1\n"] {
        let nested = |depth| format!("{}sphere 0 0 0 1\n{}", opening.repeat(depth), "end\n".repeat(depth));
        read(here, &nested(NESTING)).unwrap();
        assert_refused(here, &nested(NESTING + 1), NESTING);
    }
    assert_refused(here, "object a\nsphere 0 0 0 1\nend\nrepeat 99\nobject a\ninstance a\nend\nend", NESTING);
    assert_refused(here, &format!("let a {}1{}", "(".repeat(2000), ")".repeat(2000)), NESTING);
}

#[test]
fn small_scenes_that_multiply_are_refused() {
    let here = Path::new("");
    let doubled = |times: u32, opening: &str, closing: &str| {
        let pair = "instance a\ntranslate (3*2^i) 0 0\ninstance a\n";
        format!(
            "object a\nsphere 0 0 0 1\nend\nrepeat {times} i\nobject a\n{opening}{pair}{closing}end\nend\n"
        )
    };
    assert_refused(here, &doubled(50, "", ""), INSTANCES);
    assert_refused(here, &doubled(50, "union\n", "end\n"), TERMS);
    // Each of these combinations is within the limit, but each is a copy.
    assert_refused(here, &(doubled(12, "", "") + "repeat 300\nunion\ninstance a\nend\nend"), TERMS);
    assert_refused(here, "repeat 1e12\nend", REPEATED_LINES);
    assert_refused(
        here,
        "repeat 9999\nrepeat 9999\nrepeat 9999\nsphere 0 0 0 1\nend\nend\nend",
        REPEATED_LINES,
    );
}

#[test]
fn small_scenes_that_repeat_much_work_are_refused() {
    let folder = specimens::folder();
    let parts = "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n".repeat(500);
    std::fs::write(folder.path().join("parts.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{parts}")).unwrap();
    let long = "a".repeat(4000);
    for body in [
        "object a\nend".into(),
        "union\nend".into(),
        format!("let x i{}", "+i".repeat(2000)),
        format!("let x max(i{})", ",i".repeat(2000)),
        format!("object {long}\nend"),
        format!("output {long}.png"),
        format!("texture {}dots.ppm", "./".repeat(500)),
        format!("lens (1{})", "+0".repeat(200)),
        "mesh parts.obj".into(),
    ] {
        assert_refused(folder.path(), &format!("repeat 6000000 i\n{body}\nend"), REPEATED_STEPS);
    }
    let saving = format!("object a\nrepeat {}\npushTransform\nend\n", SAVED_TRANSFORMS / 2 + 1);
    assert_refused(folder.path(), &(saving.repeat(2) + "end\nend"), SAVED_TRANSFORMS);
}

#[test]
fn what_is_not_carried_out_is_not_counted() {
    let (long, skipped) = ("a".repeat(100_000), "translate 1 0 0\n".repeat(10_000));
    let lines = format!(
        "repeat 100000 {long}\nlet b{long} {long} # {long}\nbrdf ggx # {long}\nrepeat 0\n{skipped}end\n\
        repeat ({long} == 0)\n{skipped}end\nsphere b{long} 0 0 1\nend"
    );
    assert_eq!(read(Path::new(""), &lines).unwrap().scene.primitive_count(), 100_000);
}

#[test]
fn a_million_rounds_of_ordinary_lines_are_accepted() {
    let lines = "repeat 1000000 i\nlet a tau * i / 1000\npushTransform
translate (2.5 * cos(a)) (random(i, 1) * 4 - 2) (2.5 * sin(a))\nrotate 0 1 0 (i * 7)
diffuse (random(i, 2)) (random(i, 3)) (random(i, 4))\nbox 0 0 0 .01 .01 .01\npopTransform\nend";
    assert_eq!(read(Path::new(""), lines).unwrap().scene.primitive_count(), 1_000_000);
}

#[cfg(all(feature = "cli", target_os = "linux"))]
#[test]
fn a_loop_that_outgrows_memory_is_refused_at_its_line() {
    let folder = TempDir::new().unwrap();
    let scene = "size 8 8\ncamera 0 0 5 0 0 0 0 1 0 45\nrepeat 9000000 i\nsphere i 0 0 1\nend";
    std::fs::write(folder.path().join("many.txt"), scene).unwrap();
    let capped = ["-c", "ulimit -v 1048576; exec \"$0\" --threads 2 many.txt", env!("CARGO_BIN_EXE_octaray")];
    let output = std::process::Command::new("sh").args(capped).current_dir(&folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("many.txt:4: error"), "{message}");
}

#[test]
fn files_are_accepted_up_to_their_limit_and_no_further() {
    let folder = specimens::folder();
    let textures: String = (3..FILES).map(|number| format!("map_Kd {number}\n")).collect();
    std::fs::write(folder.path().join("square.mtl"), textures).unwrap();
    let lines = "include shapes.txt\ninclude ./shapes.txt\nmesh square.obj";
    read(folder.path(), lines).unwrap();
    assert_refused(folder.path(), &format!("texture dots.ppm\n{lines}"), FILES);
}

#[test]
fn includes_that_cycle_nest_or_multiply_are_refused() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("ping", "include pong");
    write("pong", "include ./ping");
    assert_refused(folder.path(), "include ping", "cycle");
    write("deep0", "sphere 0 0 0 1");
    write("wide0", "sphere 0 0 0 1");
    for level in 0..=NESTING {
        write(&format!("deep{}", level + 1), &format!("include deep{level}"));
        write(&format!("wide{}", level + 1), &format!("include wide{level}\n").repeat(2));
    }
    assert_refused(folder.path(), &format!("include deep{NESTING}"), NESTING);
    assert_refused(folder.path(), "include wide50", REPEATED_LINES);
    assert_refused(folder.path(), "include .", "not an ordinary file");
}

#[test]
fn a_mesh_repeated_past_the_limit_is_refused() {
    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("many.obj"),
        format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(10_000)),
    )
    .unwrap();
    assert_refused(folder.path(), "repeat 20000\nmesh many.obj\nend", PRIMITIVES);
}

#[test]
fn small_files_that_declare_huge_things_are_refused_by_name() {
    let folder = specimens::folder();
    let ply =
        |format, vertices, faces| specimens::ply_header(format, vertices, faces) + &"0 0 0 0 0 0\n".repeat(3);
    let counted = |start: &str| specimens::gltf().replace(r#""bufferView": 0, "count": 4"#, start);
    // An accessor with no buffer is all zeros, so it takes no room in the file.
    let whole = GLTF_PRIMITIVE.replace(r#""indices": 1, "#, "");
    let zeros = counted(r#""count": 1000000"#).replace(GLTF_PRIMITIVE, &[whole.as_str(); 20].join(","));
    let files: [(&str, &str, Vec<u8>); 9] = [
        ("mesh", "vertices.ply", ply("ascii", 4_000_000_000, 1).into()),
        ("mesh", "faces.ply", ply("ascii", 3, 4_000_000_000).into()),
        ("mesh", "packed-vertices.ply", ply("binary_little_endian", u64::MAX, 1).into()),
        ("mesh", "packed-faces.ply", ply("binary_little_endian", 1, 4_000_000_000).into()),
        ("mesh", "facets.stl", specimens::binary_stl(0xff00_ffff)[..150].into()),
        ("mesh", "count.gltf", counted(r#""bufferView": 0, "count": 4000000000"#).into()),
        ("mesh", "zeros.gltf", zeros.into()),
        ("texture", "wide.ppm", format!("P6 {} 1 255 {}", TEXTURE_SIDE + 1, "abc".repeat(20_000)).into()),
        ("environment", "sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 99999 +X 99999\n".into()),
    ];
    for (command, name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let Err(error) = read(folder.path(), &format!("{command} {name}")) else {
            panic!("{name} is accepted")
        };
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn an_impossible_reservation_is_ignored() {
    let mut builder = octaray_core::GeometryBuilder::default();
    builder.reserve_spheres(usize::MAX);
    assert_eq!(builder.stored_count(), 0);
}
