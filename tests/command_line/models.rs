//! Models by themselves, folders of them, and the flags that clean a picture.

use crate::folder::Folder;
use exr::prelude::read_first_flat_layer_from_file;

const WEDGE: &str = "v 0 0 0\nv 4 0 0\nv 0 1 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const FACET: &str = "solid\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendfacet\nendsolid\n";

fn with_wedge() -> Folder {
    let folder = Folder::new();
    folder.write("wedge.obj", WEDGE);
    folder
}

#[test]
fn a_folders_models_get_pictures_in_a_matching_tree() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("parts/deep/er")).unwrap();
    for name in ["parts/a.obj", "parts/deep/a.OBJ", "parts/deep/er/b.obj"] {
        folder.write(name, WEDGE);
    }
    folder.write("parts/deep/er/b.stl", FACET);
    ["parts/._a.obj", "parts/notes.txt", "parts/broken.ply"]
        .iter()
        .for_each(|name| folder.write(name, "junk"));
    folder.fail("parts -o out/new --size 16x16", 1).says("1 of 5 scenes failed");
    for name in ["a", "deep/a", "deep/er/b-obj", "deep/er/b-stl"] {
        assert_eq!(folder.image(&format!("out/new/{name}.png")).dimensions(), (16, 16));
    }
    folder.run("parts/deep --size 16x16");
    assert_eq!(folder.read("er/b-obj.png"), folder.read("out/new/deep/er/b-obj.png"));
    folder.write("n#1.obj", WEDGE);
    folder.run("n#1.obj --size 8x8 --turntable 2");
    assert!(folder.has("n#1_0001.png"));
    folder.fail("parts -o one.png", 2).says("must name a folder");
    folder.fail("out", 1).says("no models");
}

#[test]
fn a_models_picture_is_the_same_however_the_work_is_divided() {
    let (folder, flags) = (with_wedge(), "wedge.obj --size 70x50 --exposure -0.5 --view -40,25");
    let whole = folder.render(&format!("{flags} --threads 1"));
    assert_eq!(folder.render(&format!("{flags} --threads 3")), whole);
    (0..3).for_each(|shard| drop(folder.run(&format!("{flags} --shard {shard}/3 -o {shard}.part"))));
    folder.run("merge 2.part 0.part 1.part -o merged.png");
    assert_eq!(folder.read("merged.png"), whole);
}

#[test]
fn several_passes_go_into_one_exr() {
    let (folder, flags) = (with_wedge(), "wedge.obj --size 24x16 --spp 8");
    folder.run(&format!("{flags} --pass depth,normal,color -o all.exr"));
    folder.run(&format!("{flags} --pass depth,normal,color --shard 0/1 -o 0.part"));
    folder.run("merge 0.part -o merged.exr");
    assert_eq!(folder.read("merged.exr"), folder.read("all.exr"));
    let channels =
        |name: &str| read_first_flat_layer_from_file(folder.path(name)).unwrap().layer_data.channel_data.list;
    let all = channels("all.exr");
    let names: Vec<_> = all.iter().map(|channel| channel.name.to_string()).collect();
    assert_eq!(names, ["B", "G", "R", "depth.Z", "normal.X", "normal.Y", "normal.Z"]);
    for (pass, channel, place) in [("color", 2, 2), ("normal", 1, 5)] {
        folder.run(&format!("{flags} --pass {pass} -o one.exr"));
        let alone = channels("one.exr");
        assert!(
            alone[channel]
                .sample_data
                .values_as_f32()
                .zip(all[place].sample_data.values_as_f32())
                .all(|(a, b)| (a - b).abs() < 1e-5)
        );
    }
    folder.fail(&format!("{flags} --pass color,depth -o all.png"), 2).says("EXR");
}

#[test]
fn an_environment_is_shown_and_never_written_over() {
    let folder = with_wedge();
    folder.write("sky.ppm", "P3 1 1 255 0 128 0 ");
    folder.run("wedge.obj --size 16x16 --environment sky.ppm --no-floor -o green.png");
    assert!(matches!(folder.image("green.png").get_pixel(0, 0).0, [0, 127..=128, 0, 255]));
    folder.fail("wedge.obj --environment sky.ppm -o sky.ppm", 1).says("which this run reads");
    folder.fail("wedge.obj --environment none.hdr", 1).says("none.hdr");
}

#[test]
fn check_gives_bounds_and_counts_in_the_files_own_coordinates() {
    let folder = with_wedge();
    folder.write("facet.stl", FACET);
    folder.run("check wedge.obj").says("from 0 0 0, to 4 1 2").says("4 triangles");
    folder.run("check facet.stl").says("size 1 0 1");
}

#[test]
fn asking_for_a_video_explains_the_pipe() {
    with_wedge().fail("wedge.obj --turntable 9 -o spin.mp4", 2).says("--format y4m | ffmpeg");
}
