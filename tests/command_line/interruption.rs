//! Ctrl-C and its kin.

use crate::folder::{Folder, Outcome};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command};

fn signal(child: &Child, name: &str) {
    let line = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
}

/// Signals a render, which must have much still to do, once its log has this `cue`.
fn interrupt(folder: &Folder, line: &str, cue: &str, name: &str, status: i32) -> Outcome {
    let mut child = folder.command(&format!("{line} --threads 1 -vv")).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    assert!(log.by_ref().lines().any(|line| line.unwrap().contains(cue)));
    signal(&child, name);
    let mut output = child.wait_with_output().unwrap();
    log.read_to_end(&mut output.stderr).unwrap();
    Outcome::expect(output, status)
}

const FIRST_PASS: &str = "samples so far";
const SLOW: &str = "integrator pathtracer\nspp 4096\n";

#[test]
fn ctrl_c_keeps_the_picture_so_far_and_the_resumed_render_has_the_same_bytes() {
    let folder = Folder::with(SLOW);
    folder.write("out.exr", "old");
    interrupt(&folder, "scene.txt -o out.exr", FIRST_PASS, "INT", 130).says("out.partial.exr");
    assert_eq!(folder.names(), ["out.exr", "out.exr.state", "out.partial.exr", "scene.txt"]);
    assert_eq!(folder.text("out.exr"), "old");
    assert!(folder.image("out.partial.exr")[(35, 25)][0] > 50, "the red ball is there");

    folder.run("scene.txt -o out.exr").says("resuming");
    assert!(folder.read("out.exr") == folder.render("scene.txt --format exr"));
    assert!(!folder.has("out.exr.state"));
}

#[test]
fn the_state_of_another_render_is_not_resumed() {
    let folder = Folder::with(SLOW);
    interrupt(&folder, "scene.txt", FIRST_PASS, "INT", 130);
    assert!(folder.has("scene.partial.png"));
    folder.run("scene.txt --spp 8").says("starts afresh");
    assert!(folder.read("scene.png") == folder.render("scene.txt --spp 8"));
}

#[test]
fn a_shard_that_a_scheduler_ends_is_resumed() {
    let (folder, line) = (Folder::with(SLOW), "scene.txt --shard 0/1 -o 0.part");
    interrupt(&folder, line, FIRST_PASS, "TERM", 143);
    folder.fail("merge 0.part.state -o early.png", 1).says("unfinished");
    folder.run(line).says("resuming");
    assert!(folder.render("merge 0.part") == folder.render("scene.txt"));
    assert_eq!(folder.names(), ["0.part", "scene.txt"]);
}

#[test]
fn a_movie_that_is_stopped_leaves_the_old_one_and_no_litter() {
    for (name, status) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        folder.write("movie.gif", "old");
        interrupt(&folder, "scene.txt --turntable 10000 -o movie.gif", "frame 1 took", name, status);
        assert_eq!(folder.names(), ["movie.gif", "scene.txt"]);
        assert_eq!(folder.text("movie.gif"), "old");
    }
}
