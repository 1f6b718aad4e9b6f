//! Shards, merging and what `submit` would run.

use crate::folder::{Folder, MOVING};

/// Renders every shard, and returns the parts' names, last first.
fn shards(folder: &Folder, flags: &str, count: u32) -> String {
    let parts = (0..count).rev().map(|shard| {
        folder.run(&format!("scene.txt {flags} --shard {shard}/{count} -o {shard}.part"));
        format!("{shard}.part")
    });
    parts.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_merges_exactly(lines: &str, flags: &str, format: &str, count: u32) {
    let (folder, flags) = (Folder::with(lines), format!("{flags} --format {format}"));
    let merged = folder.render(&format!("merge {} --format {format}", shards(&folder, &flags, count)));
    assert!(merged == folder.render(&format!("scene.txt {flags}")), "{lines}{flags}");
}

#[test]
fn a_merged_still_has_one_machines_bytes() {
    for (lines, flags) in [
        ("", ""),
        ("tonemap reinhard\nedges 2 0 1 0\n", "--crop 5,7,50,33"),
        ("tonemap ward\nshutter 1 3\nsphere (3 * t) 1 0 0.4\n", ""),
        ("cartoon 3\ngamma 2.2\n", "--spp 4 --transparent"),
        ("", "--integrator pathtracer --spp 5 --seed 3"),
        ("", "--pass depth"),
    ] {
        assert_merges_exactly(lines, flags, "png", 3);
        assert_merges_exactly(lines, flags, "exr", 2);
    }
}

#[test]
fn a_merged_animation_has_one_machines_bytes() {
    assert_merges_exactly(&format!("{MOVING}shutter 0.5 2\ntonemap reinhard\n"), "", "gif", 3);
    assert_merges_exactly(MOVING, "--frames 1..3", "y4m", 2);
    assert_merges_exactly("", "--turntable 3", "pfm", 2);
}

#[test]
fn a_merged_animation_keeps_its_transparency() {
    for format in ["apng", "gif", "exr"] {
        assert_merges_exactly(MOVING, "--transparent --spp 4", format, 2);
    }
}

#[test]
fn there_may_be_more_shards_than_tiles_or_frames() {
    assert_merges_exactly("", "--size 4x4", "png", 3);
    assert_merges_exactly(MOVING, "", "apng", 7);
}

#[test]
fn a_finished_shard_is_skipped_until_something_changes() {
    let folder = Folder::with("include inner.txt\n");
    let is_skipped = |flags: &str| {
        let outcome = folder.run(&format!("scene.txt --shard 0/2 -o 0.part {flags}"));
        outcome.messages == "0.part is finished already\n"
    };
    folder.write("inner.txt", "let x 1\n");
    assert!(!is_skipped(""));
    assert!(is_skipped("--threads 3"));
    folder.write("inner.txt", "let x 1\nsphere (x) 1 1 1\n");
    assert!(!is_skipped(""));
    assert!(!is_skipped("-D x=2"));
    assert!(!is_skipped("-D x=2 --seed 1"));
}

#[test]
fn merge_names_the_parts_that_it_refuses() {
    let folder = Folder::new();
    shards(&folder, "", 3);
    let whole = folder.read("1.part");
    folder.write("copy.part", &whole);
    folder.write("short.part", &whole[..whole.len() - 1]);
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    folder.write("flipped.part", flipped);
    folder.write("newer.part", "octaray part\n{\"format_version\":99}\n");
    folder.run("scene.txt --shard 1/3 --seed 1 -o foreign.part");
    folder.run("scene.txt --shard 1/4 -o quarter.part");
    for (parts, message) in [
        ("", "missing shards: 1/3"),
        ("1.part copy.part", "shard 1 is repeated: 1.part and copy.part"),
        ("short.part", "short.part: the part is cut short or damaged"),
        ("flipped.part", "flipped.part: the part is cut short or damaged"),
        ("newer.part", "newer.part: format version 99 needs a newer octaray"),
        ("scene.txt", "scene.txt: this is not an octaray part"),
        ("absent.part", "absent.part"),
        ("foreign.part", "foreign.part does not belong"),
        ("quarter.part", "it is one of 4 shards, not 3"),
    ] {
        folder.fail(&format!("merge 0.part 2.part {parts} -o merged.png"), 1).says(message);
    }
    assert!(!folder.has("merged.png"));
}

#[test]
fn frames_of_bytes_do_not_merge_to_floats() {
    let folder = Folder::with(MOVING);
    folder.fail(&format!("merge {} -o merged.exr", shards(&folder, "", 1)), 1).says("--format");
}
