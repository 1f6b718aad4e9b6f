//! Where files go, and what is left when writing fails.

use crate::folder::{Folder, Outcome, SCENE};

#[test]
fn a_failure_part_of_the_way_leaves_the_old_file_whole() {
    let folder = Folder::with("frames 5\nsphere (1 / (frame - 3)) 0 0 1\n");
    folder.write("movie.apng", "old");
    folder.fail("scene.txt -o movie.apng", 1).says("scene.txt:9");
    assert_eq!(folder.text("movie.apng"), "old");
    assert_eq!(folder.names(), ["movie.apng", "scene.txt"]);
}

#[test]
fn a_missing_folder_is_reported_before_the_render() {
    // Its second frame would fail with another message.
    let folder = Folder::with("frames 2\nsphere (1 / (frame - 1)) 0 0 1\n");
    for output in ["absent/a.png", "absent/a.gif", "absent/", "absent/0.part --shard 0/1"] {
        let outcome = folder.fail(&format!("scene.txt --frames 1 -o {output}"), 1);
        outcome.says("cannot write absent/");
    }
    assert_eq!(folder.names(), ["scene.txt"]);
}

#[test]
fn a_scene_writes_only_an_image_inside_the_working_directory() {
    let folder = Folder::new();
    for name in ["../outside.png", "notes.txt"] {
        folder.write("inner/scene.txt", format!("{SCENE}output {name}\n"));
        let output = folder.command("scene.txt").current_dir(folder.path("inner")).output().unwrap();
        Outcome::expect(output, 1).says("scene.txt:8").says("-o");
    }
    assert!(!folder.has("outside.png") && !folder.has("inner/notes.txt"));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_written_through() {
    let folder = Folder::new();
    folder.write("real.png", "old");
    std::os::unix::fs::symlink("real.png", folder.path("link.png")).unwrap();
    folder.run("scene.txt -o link.png");
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(folder.image("real.png").dimensions(), (70, 50));
    folder.link("latest", "real.ppm");
    folder.run("scene.txt -o latest");
    assert!(folder.read("real.ppm").starts_with(b"P6") && !folder.has("latest.png"));
}

#[cfg(unix)]
#[test]
fn a_chain_of_links_to_nothing_is_written_through() {
    let folder = Folder::new();
    folder.write("store/other", "");
    folder.link("first.png", "store/second.png");
    folder.link("store/second.png", "real.png");
    folder.run("scene.txt -o first.png");
    assert!(folder.path("first.png").is_symlink() && folder.path("store/second.png").is_symlink());
    assert_eq!(folder.image("store/real.png").dimensions(), (70, 50));
    folder.link("circle.png", "circle.png");
    folder.fail("scene.txt -o circle.png", 1).says("cannot write circle.png");
}

#[cfg(unix)]
#[test]
fn no_link_takes_a_scenes_output_outside() {
    for (link, flags) in [("a.png", ""), ("a_0001.png", "--turntable 2")] {
        let folder = Folder::new();
        folder.write("inner/scene.txt", format!("{SCENE}output a.png\n"));
        folder.link(&format!("inner/{link}"), "../outside.png");
        let output = folder.command(&format!("scene.txt {flags}")).current_dir(folder.path("inner")).output();
        Outcome::expect(output.unwrap(), 1).says("inside the working directory");
        assert_eq!(folder.names(), ["inner", "scene.txt"]);
    }
}

/// Each way of writing to standard output.
const PRINTERS: [&str; 8] = [
    "scene.txt -o -",
    "scene.txt --json",
    "scene.txt --turntable 3 --format gif -o -",
    "scene.txt --turntable 3 --format y4m -o -",
    "submit scene.txt --shards 2 --dry-run",
    "generate grid -n 10",
    "completions bash",
    "man",
];

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    for line in PRINTERS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Outcome::expect(folder.command(line).stdout(full).output().unwrap(), 1).says("(os error 28)");
    }
}

#[test]
fn a_closed_pipe_is_an_error_and_no_panic() {
    let folder = Folder::new();
    for line in PRINTERS {
        let (reader, mut writer) = std::io::pipe().unwrap();
        drop(reader);
        // A program that another test is starting may hold the reading end for a moment.
        while std::io::Write::write_all(&mut writer, b"?").is_ok() {}
        let output = folder.command(line).stdout(writer).output().unwrap();
        Outcome::expect(output, 1).says("cannot write to standard output");
    }
}
