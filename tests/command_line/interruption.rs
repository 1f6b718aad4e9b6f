//! Ctrl-C and its kin.

use crate::folder::{Folder, Outcome};
use libc::{SIGHUP, SIGINT, SIGTERM};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStderr, Command};

fn signal(child: &Child, number: i32) {
    let line = format!("kill -{number} {}", child.id());
    assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
}

/// Starts a render, which must have much still to do once its log has this `cue`, and waits for that.
fn start(mut command: Command, cue: &str) -> (Child, BufReader<ChildStderr>) {
    let mut child = command.spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    assert!(log.by_ref().lines().any(|line| line.unwrap().contains(cue)));
    (child, log)
}

/// Signals such a render, which must die of it.
fn interrupt(folder: &Folder, line: &str, cue: &str, number: i32) -> Outcome {
    let ((mut child, mut log), mut messages) =
        (start(folder.command(&format!("{line} --threads 1 -vv")), cue), String::new());
    signal(&child, number);
    log.read_to_string(&mut messages).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(number), "{messages}");
    Outcome { output: Vec::new(), messages }
}

const FIRST_PASS: &str = "samples so far";
const SLOW: &str = "integrator pathtracer\nspp 4096\n";

#[test]
fn ctrl_c_keeps_the_picture_so_far_and_the_resumed_render_has_the_same_bytes() {
    let folder = Folder::with(SLOW);
    folder.write("out.exr", "old");
    interrupt(&folder, "scene.txt -o out.exr", FIRST_PASS, SIGINT).says("out.partial.exr");
    assert_eq!(folder.names(), ["out.exr", "out.exr.state", "out.partial.exr", "scene.txt"]);
    assert_eq!(folder.text("out.exr"), "old");
    assert!(folder.image("out.partial.exr")[(35, 25)][0] > 50, "the red ball is there");

    folder.run("scene.txt -o out.exr").says("resuming");
    assert!(folder.read("out.exr") == folder.render("scene.txt --format exr"));
    assert!(!folder.has("out.exr.state"));
}

#[test]
fn previews_leave_a_long_renders_state_alone() {
    for output in ["-o out.png", "--shard 0/2 -o out.png"] {
        let (folder, long) = (Folder::with(SLOW), format!("scene.txt {output}"));
        interrupt(&folder, &long, FIRST_PASS, SIGINT);
        let saved = folder.read("out.png.state");
        folder.run(&format!("{long} --spp 8")).says("starts afresh");
        assert!(folder.read("out.png") == folder.render(&long.replace("-o out.png", "--spp 8")));
        interrupt(&folder, &format!("{long} --seed 1"), FIRST_PASS, SIGINT);
        assert!(folder.read("out.png.state") == saved);

        folder.run(&long).says("resuming from out.png.state");
        folder.run(&format!("{long} --seed 1")).says("resuming");
        assert!(folder.names().iter().all(|name| !name.ends_with("state")));
    }
}

#[test]
fn a_shorter_time_uses_the_saved_samples_and_leaves_them() {
    for (long, short) in [("--time 1000", "--time 0"), ("--spp 4096", "--spp 4096 --time 0")] {
        let folder = Folder::with(SLOW);
        interrupt(&folder, &format!("scene.txt {long}"), FIRST_PASS, SIGINT);
        let saved = folder.read("scene.png.state");
        folder.run(&format!("scene.txt {short}")).says("resuming");
        assert!(folder.read("scene.png.state") == saved);
    }
}

#[test]
fn a_damaged_state_does_not_stop_a_new_one() {
    let folder = Folder::with(SLOW);
    folder.write("scene.png.state", "something else");
    interrupt(&folder, "scene.txt", FIRST_PASS, SIGINT);
    folder.run("scene.txt").says("resuming");
    assert_eq!(folder.text("scene.png.state"), "something else");

    interrupt(&folder, "scene.txt -o cut.png", FIRST_PASS, SIGINT);
    folder.write("cut.png.state", &folder.read("cut.png.state")[..1000]);
    interrupt(&folder, "scene.txt -o cut.png", FIRST_PASS, SIGINT);
    folder.run("scene.txt -o cut.png").says("resuming");
    assert!(folder.read("cut.png") == folder.read("scene.png"));
}

#[test]
fn unfinished_work_replaces_no_input() {
    let folder = Folder::with(&format!("{SLOW}include scene.png.state\ninclude scene.partial.png\n"));
    let inputs = ["scene.png.state", "scene.partial.png"];
    inputs.iter().for_each(|name| folder.write(name, "# kept"));
    interrupt(&folder, "scene.txt", FIRST_PASS, SIGINT).says("scene.partial-2.png");
    folder.run("scene.txt").says("resuming");
    assert_eq!(inputs.map(|name| folder.text(name)), ["# kept"; 2]);
}

#[test]
fn a_hang_up_saves_though_the_terminal_has_gone() {
    let folder = Folder::with(SLOW);
    let (mut child, log) = start(folder.command("scene.txt --threads 1 -vv"), FIRST_PASS);
    drop(log);
    signal(&child, SIGHUP);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGHUP));
    assert_eq!(folder.names(), ["scene.partial.png", "scene.png.state", "scene.txt"]);
}

#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let folder = Folder::with(SLOW);
    let (mut child, _log) =
        start(folder.command_after("trap '' HUP", "scene.txt --threads 1 -vv"), FIRST_PASS);
    signal(&child, SIGHUP);
    assert!(child.wait().unwrap().success() && folder.has("scene.png"));
}

#[test]
fn a_blurred_still_and_its_shard_resume_to_the_same_bytes() {
    let folder = Folder::with("integrator pathtracer\nspp 256\nshutter 1 16\nsphere (t) 1 1 0.4\n");
    for flags in ["--format pfm", "--shard 1/2"] {
        let line = format!("scene.txt {flags} -o out");
        interrupt(&folder, &line, "of moment 2", SIGTERM);
        interrupt(&folder, &line, "of moment 7", SIGTERM);
        folder.run(&line).says("resuming").says(" moments");
        assert!(folder.read("out") == folder.render(&format!("scene.txt {flags}")), "{flags}");
        assert!(!folder.has("out.state"));
    }
}

#[test]
fn an_animations_shard_keeps_its_finished_frames() {
    let (folder, line) = (Folder::new(), "scene.txt --turntable 200 --spp 64 --shard 1/2");
    interrupt(&folder, &format!("{line} -o 1.part"), "frame 3 is done", SIGTERM);
    folder.fail("merge 1.part.state -o early.gif", 1).says("unfinished");
    folder.run(&format!("{line} -o 1.part")).says("resuming");
    assert!(folder.read("1.part") == folder.render(line));
}

#[test]
fn a_shard_that_a_scheduler_ends_is_resumed() {
    let (folder, line) = (Folder::with(SLOW), "scene.txt --shard 0/1 -o 0.part");
    interrupt(&folder, line, FIRST_PASS, SIGTERM);
    folder.fail("merge 0.part.state -o early.png", 1).says("unfinished");
    folder.run(line).says("resuming");
    assert!(folder.render("merge 0.part") == folder.render("scene.txt"));
    assert_eq!(folder.names(), ["0.part", "scene.txt"]);
}

#[test]
fn a_movie_that_is_stopped_keeps_its_frames_and_the_old_movie() {
    for (format, number) in
        [("gif", SIGINT), ("apng", SIGTERM), ("y4m", SIGHUP), ("wif", SIGINT), ("wif64", SIGINT)]
    {
        let (folder, scene) = (Folder::new(), "scene.txt --turntable 100000");
        let [movie, partial] = ["movie", "movie.partial"].map(|stem| format!("{stem}.{format}"));
        folder.write(&movie, "old");
        let messages = interrupt(&folder, &format!("{scene} -o {movie}"), "frame 1 took", number).messages;
        let mut names = [&*movie, &partial, "scene.txt"];
        names.sort_unstable();
        assert_eq!(folder.names(), names);
        assert_eq!(folder.text(&movie), "old");
        let frames: u32 = messages.rsplit(' ').nth(1).unwrap().parse().unwrap();
        let whole = folder.render(&format!("{scene} --frames 0..{} --format {format}", frames - 1));
        assert!(frames >= 2 && folder.read(&partial) == whole, "{format}");

        interrupt(&folder, &format!("{scene} --seed 1 -o {movie}"), "frame 0 took", number).says("partial-2");
        assert!(folder.read(&partial) == whole, "{format}");
    }
}

#[test]
fn a_second_ctrl_c_leaves_no_temporary_file() {
    let folder = Folder::new();
    let (mut log, pipe) = std::io::pipe().unwrap();
    let mut command = folder.command("scene.txt --turntable 100000 -o movie.gif -v");
    let mut child = command.stderr(pipe.try_clone().unwrap()).spawn().unwrap();
    assert!(BufReader::new(&mut log).lines().any(|line| line.unwrap().contains("frame 0 took")));
    // Once its log is full it can go no further, and so cannot act on the first signal.
    let mut filler = Command::new("yes").stdout(pipe).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        signal(&child, SIGINT);
    }
    drop(log);
    filler.wait().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    assert!(folder.names().iter().all(|name| !name.starts_with(".octaray")));
}

#[test]
fn one_signal_ends_a_movie_whose_pipe_is_not_read() {
    let folder = Folder::new();
    let (mut child, _log) =
        start(folder.command("scene.txt --size 640x480 --turntable 9 --format y4m -o - -v"), "frame 0 took");
    let _unread = child.stdout.take();
    signal(&child, SIGTERM);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
}
