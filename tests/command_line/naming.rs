//! No output replaces an input, or another output.

use crate::folder::{Folder, MOVING, SCENE};

/// `scene.txt` reads `scene.png` and `inner.txt`, after these lines.
fn textured(lines: &str) -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    folder.run("scene.txt --size 4x4");
    folder.write("inner.txt", "# kept");
    folder.write("scene.txt", format!("{SCENE}{lines}texture scene.png\ninclude inner.txt\n"));
    let texture = folder.read("scene.png");
    (folder, texture)
}

#[test]
fn a_default_name_steps_aside_to_the_same_place_each_time() {
    let (folder, texture) = textured("");
    for line in ["scene.txt", "scene.txt", "scene.txt -o ."] {
        folder.run(line).says("scene-render.png instead");
    }
    assert_eq!(folder.names(), ["inner.txt", "scene-render.png", "scene.png", "scene.txt"]);
    folder.write("inner.txt", "texture scene-render.png");
    folder.run("scene.txt").says("scene-render-2.png instead");
    folder.run("submit scene.txt --shards 2 --dry-run").prints("scene-render-2.png");
    assert!(folder.read("scene.png") == texture);
}

#[test]
fn a_name_that_was_asked_for_is_refused() {
    let (folder, texture) = textured("output ./scene.png\n");
    std::fs::hard_link(folder.path("scene.png"), folder.path("hard.png")).unwrap();
    std::fs::hard_link(folder.path("scene.png"), folder.path("f1.png")).unwrap();
    folder.write("old.json", "{}");
    folder.run("scene.txt --shard 0/1 -o 0.part");
    let names = folder.names();
    for line in [
        "scene.txt",
        "check scene.txt",
        "scene.txt -o hard.png",
        "scene.txt -o ./scene.txt --format png",
        "scene.txt --turntable 3 -o f%d.png",
        "scene.txt --shard 0/2 -o inner.txt",
        "submit scene.txt --shards 2 -o scene.png --dry-run",
        "merge 0.part -o ./0.part --format png",
        "diff scene.png scene.png -o hard.png",
        "bench scene.txt --json scene.txt",
        "bench scene.txt --csv inner.txt",
        "bench scene.txt --compare old.json --json old.json",
    ] {
        folder.fail(line, 1).says("which this run reads");
    }
    folder.fail("bench scene.txt --json same --csv ./same", 1).says("also the output of --json");
    assert!(folder.names() == names && folder.read("scene.png") == texture);
    assert_eq!(folder.text("inner.txt"), "# kept");
}

#[cfg(unix)]
#[test]
fn links_and_redirection_hide_no_input() {
    let (folder, _) = textured("");
    folder.link("soft.png", "scene.png");
    folder.link("here", ".");
    for output in ["soft.png", "here/scene.png"] {
        folder.fail(&format!("scene.txt -o {output}"), 1).says("would replace scene.png");
    }
    let output = folder.command_after("exec <scene.txt", "- -o scene.txt --format png").output();
    crate::folder::Outcome::expect(output.unwrap(), 1).says("the scene itself");
}

#[test]
fn one_scenes_picture_spares_anothers_texture() {
    for line in ["other.txt scene.txt", "scene.txt other.txt"] {
        let (folder, texture) = textured("");
        folder.write("other.txt", SCENE);
        folder.write("other.png", &texture);
        folder.write("inner.txt", "texture other.png");
        folder.run(line).says("other-render.png instead");
        folder.write("other.txt", format!("{SCENE}output other.png"));
        folder.fail(line, 1).says("would replace other.png").says("1 of 2 scenes failed");
        assert!(folder.read("other.png") == texture);
    }
}

#[test]
fn two_output_lines_cannot_name_one_file() {
    let folder = Folder::with("output same.png\n");
    folder.write("images/other.txt", format!("{SCENE}size 9 9\noutput ./same.png"));
    folder.fail("scene.txt images/other.txt", 1).says("also the output of scene.txt");
    assert_eq!(folder.image("same.png").width(), 70);
    folder.run("scene.txt images/other.txt -o images/");
    assert!(folder.has("images/scene.png") && folder.has("images/other.png"));
}

#[test]
fn a_default_name_gives_way_to_a_later_output_line() {
    let folder = Folder::new();
    folder.write("other.txt", format!("{SCENE}size 9 9\noutput scene.png"));
    folder.run("scene.txt other.txt");
    assert_eq!(["scene.png", "scene-render.png"].map(|name| folder.image(name).width()), [9, 70]);
}

#[test]
fn a_frame_and_a_still_do_not_collide() {
    for (line, frame, still) in [
        ("scene.txt scene_0001.txt", "scene_0001.png", "scene_0001-render.png"),
        ("scene_0001.txt scene.txt", "scene-render_0001.png", "scene_0001.png"),
    ] {
        let folder = Folder::with(MOVING);
        folder.write("scene_0001.txt", format!("{SCENE}size 9 9"));
        folder.run(line).says("instead");
        assert_eq!([frame, still].map(|name| folder.image(name).width()), [70, 9]);
    }
}

#[test]
fn scenes_of_one_name_are_told_apart() {
    let folder = Folder::new();
    let scenes = ["sub/a/x/scene.test", "sub/b/x/scene.test", "a-scene.txt", "pair.txt", "pair.test"];
    (1..).zip(scenes).for_each(|(width, name)| folder.write(name, format!("{SCENE}size {width} 1")));
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.run(&format!("{} -o out", scenes.join(" ")));
    let pictures = ["a-scene-render", "b-scene", "a-scene", "pair-txt", "pair-test"];
    assert_eq!(pictures.map(|name| folder.image(&format!("out/{name}.png")).width()), [1, 2, 3, 4, 5]);
}

#[test]
fn a_piped_scene_can_be_one_of_several() {
    let folder = Folder::new();
    let scene = std::fs::File::open(folder.path("scene.txt")).unwrap();
    crate::folder::Outcome::expect(folder.command("scene.txt -").stdin(scene).output().unwrap(), 0);
    assert!(folder.read("scene.png") == folder.read("scene-render.png"));
}
