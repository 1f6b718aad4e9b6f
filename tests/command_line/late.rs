//! Files and lines that only later frames, or later moments of a shutter, reach.

use crate::folder::Folder;

/// An animation and a blurred still that carry out `line` only late.
fn scenes(line: &str) -> [Folder; 2] {
    ["frames 4", "shutter 1 4"]
        .map(|timing| Folder::with(&format!("{timing}\nrepeat (t >= 0.5)\n{line}\nend\n")))
}

#[test]
fn every_shards_digest_covers_a_late_file() {
    for folder in scenes("include late.txt") {
        let shard = |number: u32| folder.run(&format!("scene.txt --shard {number}/3 -o {number}.part"));
        folder.write("late.txt", "sphere 1 1 1 0.5");
        (0..3).for_each(|number| drop(shard(number)));
        assert!(folder.render("merge 0.part 1.part 2.part") == folder.render("scene.txt"));
        folder.write("late.txt", "sphere 1 1 1 0.6");
        assert!(!shard(1).messages.contains("finished already"));
        folder.fail("merge 0.part 1.part 2.part -o -", 1).says("1.part does not belong");
    }
}

#[test]
fn a_late_warning_is_printed_once_and_fails_strict() {
    for folder in scenes("spehre 0 0 0 1") {
        for line in [
            "scene.txt",
            "check scene.txt",
            "scene.txt --shard 0/4 -o 0.part",
            "submit scene.txt --shards 2 --dry-run",
        ] {
            let names = folder.names();
            folder.fail(&format!("{line} --strict"), 1).says("scene.txt:10: error");
            assert_eq!(folder.names(), names);
            assert_eq!(folder.run(line).messages.matches("scene.txt:10: warning").count(), 1, "{line}");
        }
    }
}

#[test]
fn a_definition_that_is_used_late_is_not_unused() {
    for folder in scenes("sphere 0 0 0 (radius)") {
        folder.run("check scene.txt --strict -D radius=1");
        folder.fail("check scene.txt --strict -D radius=1 -D other=1", 1).says("`other`");
    }
}

#[test]
fn a_late_file_is_not_overwritten() {
    for folder in scenes("include late.gif") {
        folder.write("late.gif", "# kept");
        folder.fail("scene.txt -o late.gif", 1).says("which this run reads");
        assert_eq!(folder.text("late.gif"), "# kept");
    }
    let [folder, _] = scenes("include scene_0000.png");
    folder.write("scene_0000.png", "# kept");
    folder.run("scene.txt").says("scene-render_0000.png to scene-render_0003.png");
    assert_eq!(folder.text("scene_0000.png"), "# kept");
}
