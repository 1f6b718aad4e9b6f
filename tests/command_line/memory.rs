//! Jobs under a cap on memory.

use crate::folder::{Folder, Outcome, SCENE};

fn capped(folder: &Folder, line: &str, status: i32) -> Outcome {
    Outcome::expect(folder.command_after("ulimit -v 1048576", line).output().unwrap(), status)
}

#[test]
fn a_job_that_does_not_fit_names_its_scene_and_leaves_nothing() {
    let folder = Folder::new();
    // A plain PNG would fit, since it is compressed as it is rendered.
    for flags in ["--format bmp", "--turntable 2 -o movie.gif", "--spp 32 --format exr"] {
        capped(&folder, &format!("scene.txt --threads 2 --size 23000x23000 {flags}"), 1)
            .says("scene.txt: not enough memory");
    }
    capped(&folder, "scene.txt --threads 4096", 1).says("scene.txt: ");
    assert_eq!(folder.names(), ["scene.txt"]);
    folder.write("huge.txt", format!("{SCENE}size 23000 23000\noutput huge.bmp"));
    capped(&folder, "scene.txt huge.txt --threads 2", 1).says("huge.txt: not enough memory");
    assert_eq!(folder.names(), ["huge.txt", "scene.png", "scene.txt"]);
}

#[test]
fn a_small_scene_fits_on_many_threads() {
    capped(&Folder::new(), "scene.txt --threads 64", 0).says("64 threads");
}

#[test]
fn a_blurred_shard_holds_one_moment_at_a_time() {
    let folder = Folder::with("background 1 1 1\nshutter 1 48\nsphere (t) 0 0 1\n");
    let peak = |flags: &str| {
        let report = folder.run(&format!("scene.txt --size 400x400 --threads 1 --json {flags}")).json();
        report["peak_memory_bytes"].as_u64().unwrap()
    };
    // All the moments together take 120 MB.
    assert!(peak("--shard 0/1 -o 0.part") < peak("") + (20 << 20));
}
