//! Runs the manual's examples. Its Rust blocks are doctests, by way of `src/lib.rs`.
//!
//! A `scene` block is a whole scene. If its first line is `# NAME`, it is saved under that name for
//! the page's later blocks and commands. Otherwise it is read as though it lay in `scenes/`.

use octaray::{Options, Parsed, Source, View, World, command_reference};
use std::fs;
use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files_in(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(in_project(folder)).unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &PathBuf| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
    let files: Vec<_> = paths.filter(is_wanted).collect();
    assert!(!files.is_empty(), "{folder} has no such files");
    files
}

fn read_page(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.replace("\r\n", "\n")
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// Saves a scene that names itself, and returns its path.
fn save_if_named(scene: &str, folder: &Path) -> Option<PathBuf> {
    let name = scene.lines().next()?.strip_prefix("# ")?;
    let path = (name.contains('.') && !name.contains([' ', '/'])).then(|| folder.join(name))?;
    fs::write(&path, scene).unwrap();
    Some(path)
}

/// Stand-ins for what the reader downloads.
fn add_downloads(folder: &Path) {
    let triangle = r#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],"bufferViews":[{"buffer":0,"byteLength":36}],
        "buffers":[{"byteLength":36,"uri":"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;
    fs::write(folder.join("SheenChair.glb"), triangle).unwrap();
    fs::copy(in_project("scenes/assets/sky.hdr"), folder.join("sky.hdr")).unwrap();
}

fn parse_cleanly(source: Source) -> Parsed {
    let parsed = source.parse().unwrap_or_else(|error| panic!("{error}"));
    assert!(parsed.warnings.is_empty(), "{}", parsed.warnings[0]);
    parsed
}

#[test]
fn every_scene_in_the_manual_renders() {
    let mut count = 0;
    for path in files_in("docs", &["md"]).into_iter().chain(files_in(".", &["md"])) {
        let (page, folder) = (read_page(&path), tempfile::tempdir().unwrap());
        add_downloads(folder.path());
        for (_, text) in blocks(&page).filter(|&(language, _)| language == "scene") {
            let name = save_if_named(text, folder.path())
                .unwrap_or_else(|| in_project("scenes").join(path.file_name().unwrap()));
            let scene = parse_cleanly(Source::new(name, text)).scene;
            let view = View { size: [48, 32], samples: scene.view.samples.min(4), ..scene.view.clone() };
            let image = World::new(&scene).unwrap().render(&view, &Options::default()).unwrap().image;
            let corner = image.colours(true).next();
            let shows_something = image.colours(true).any(|colour| Some(colour) != corner);
            assert!(shows_something, "this scene of {} is blank:\n{text}", path.display());
            count += 1;
        }
    }
    assert!(count > 0, "the manual has no scenes");
}

#[cfg(feature = "cli")]
#[test]
fn the_tutorial_can_be_followed() {
    let (page, folder) = (read_page(&in_project("docs/tutorial.md")), tempfile::tempdir().unwrap());
    add_downloads(folder.path());
    for (language, text) in blocks(&page) {
        if language == "scene" {
            save_if_named(text, folder.path()).expect("the tutorial names its scenes");
            continue;
        }
        for line in text.lines() {
            let arguments = line.strip_prefix("octaray ").expect("the tutorial runs only octaray");
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_octaray"));
            let output = command.args(arguments.split_whitespace()).current_dir(&folder).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            // `.ci/denoise` has the library.
            assert!(output.status.success() || message.contains("denoising needs"), "{line}: {message}");
        }
    }
    for name in [
        "sphere.png",
        "large.jpg",
        "timed.png",
        "bounce.gif",
        "frame_0012.png",
        "ring.gif",
        "outside.png",
        "room.png",
    ] {
        assert!(folder.path().join(name).is_file(), "{name} was not written");
    }
}

#[test]
fn the_language_page_lists_every_command() {
    let (page, table) = (read_page(&in_project("docs/language.md")), command_reference());
    assert!(page.contains(&format!("\n{table}\n")), "docs/language.md should hold this table:\n\n{table}");
}

#[test]
fn every_gallery_scene_parses() {
    for path in files_in("scenes", &["txt", "scene"]) {
        parse_cleanly(Source::open(path).unwrap());
    }
}
