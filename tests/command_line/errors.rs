//! Bad scenes and bad usage.

use crate::folder::{Folder, MOVING};

#[test]
fn an_error_names_the_file_and_shows_the_line() {
    let folder = Folder::with("sphere 1 2 three 4\n");
    for line in ["scene.txt", "check scene.txt", "scene.txt -q"] {
        folder.fail(line, 1).says("scene.txt:8").says("sphere 1 2 three 4");
    }
    assert_eq!(folder.names(), ["scene.txt"]);
}

#[test]
fn an_error_in_an_included_file_names_that_file() {
    let folder = Folder::with("include inner.txt\n");
    folder.fail("scene.txt", 1).says("scene.txt:8").says("inner.txt");
    folder.write("inner.txt", "\ntri 0 1 2\n");
    folder.fail("scene.txt", 1).says("inner.txt:2");
}

#[test]
fn a_missing_scene_is_named() {
    Folder::new().fail("absent.txt", 1).says("absent.txt");
}

#[test]
fn strict_makes_a_warning_an_error() {
    let folder = Folder::with("spehre 0 0 0 1\n");
    folder.fail("scene.txt --strict", 1).says("scene.txt:8: error");
    folder.fail("check scene.txt --strict", 1).says("scene.txt:8: error");
    assert!(!folder.has("scene.png"));
    folder.run("scene.txt").says("scene.txt:8: warning").says("`sphere`");
    assert!(folder.has("scene.png"));
}

#[test]
fn check_reads_every_frame_and_writes_nothing() {
    let folder = Folder::with(MOVING);
    folder.run("check scene.txt").says("ok, 3 primitives, 1 light, 5 frames");
    assert_eq!(folder.names(), ["scene.txt"]);
    Folder::with("frames 5\nsphere (1 / (frame - 3)) 0 0 1\n").fail("check scene.txt", 1).says("scene.txt:9");
}

#[test]
fn bad_usage_exits_2_and_writes_nothing() {
    let folder = Folder::new();
    for line in [
        "",
        "scene.txt --size 0x5",
        "scene.txt --spp 0",
        "scene.txt --simd neon",
        "scene.txt -D radius",
        "scene.txt -o scene.tga",
        "scene.txt -o - --json",
        "scene.txt --crop 60,0,11,10",
        "scene.txt --crop 0,0,0,10",
        "scene.txt --frames 3..1",
        "scene.txt --frames 1",
        "scene.txt --shard 2/2 -o 2.part",
        "scene.txt --shard 0/2",
        "scene.txt --turntable 3 --time 1",
        "scene.txt scene.txt -o one.png",
        "view -",
    ] {
        assert!(folder.fail(line, 2).output.is_empty(), "{line}");
    }
    assert_eq!(folder.names(), ["scene.txt"]);
}

#[test]
fn flags_before_a_subcommand_are_obeyed_or_refused() {
    let folder = Folder::new();
    assert_eq!(folder.run("-q check scene.txt").messages, "");
    folder.fail("--strict check scene.txt", 2).says("`check` must come before");
}

#[cfg(target_os = "linux")]
#[test]
fn the_viewer_says_when_there_is_no_display() {
    let folder = Folder::new();
    let mut command = folder.command("view scene.txt");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    crate::folder::Outcome::expect(command.output().unwrap(), 1).says("needs a display");
}
