//! A scratch folder in which to run the program.

use image::RgbaImage;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

/// Seven lines. Its size is no multiple of a tile's.
pub const SCENE: &str = "\
size 70 50
camera 0 2 6 0 0 0 0 1 0 40
point 2 4 4 1 1 1
diffuse 0.2 0.3 0.6
box -2 -1.2 -2 2 -1 2
diffuse 0.8 0.1 0.1
sphere 0 0 0 1
";

/// Lines that make [`SCENE`] an animation.
pub const MOVING: &str = "frames 5 10\nsphere (frame / 2 - 1) 1 1 0.4\n";

pub struct Folder(TempDir);

impl Folder {
    /// It starts with `scene.txt`.
    pub fn new() -> Self {
        Self::with("")
    }

    /// `scene.txt` has these lines after [`SCENE`].
    pub fn with(lines: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.txt", format!("{SCENE}{lines}"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    /// Every name in it, hidden ones too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_octaray"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The same, from a shell that first runs `prelude`.
    #[cfg(unix)]
    pub fn command_after(&self, prelude: &str, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{prelude}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_octaray")]);
        command.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Outcome {
        self.fail(line, 0)
    }

    #[track_caller]
    pub fn fail(&self, line: &str, status: i32) -> Outcome {
        Outcome::expect(self.command(line).output().unwrap(), status)
    }

    /// The file that a render writes to standard output.
    #[track_caller]
    pub fn render(&self, line: &str) -> Vec<u8> {
        self.run(&format!("{line} -o -")).output
    }
}

/// What a run printed.
pub struct Outcome {
    pub output: Vec<u8>,
    pub messages: String,
}

impl Outcome {
    #[track_caller]
    pub fn expect(output: Output, status: i32) -> Self {
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{messages}");
        Self { output: output.stdout, messages }
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.messages.contains(words), "`{words}` is not in: {}", self.messages);
        self
    }

    #[track_caller]
    pub fn prints(&self, words: &str) -> &Self {
        let text = String::from_utf8_lossy(&self.output);
        assert!(text.contains(words), "`{words}` is not in: {text}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.output).unwrap()
    }
}
