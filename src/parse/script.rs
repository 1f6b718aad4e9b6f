//! A scene file and everything that it names, read once and evaluated at any moment.

use super::diagnostic::{Diagnostic, Severity};
use super::expression::Variables;
use super::files::{Files, Program};
use super::source::Source;
use super::{interpret, model, showcase, viewport};
use crate::scene::Scene;
use std::path::PathBuf;
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// How long a frame's picture is exposed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shutter {
    /// The share of the frame's time, from its start.
    pub open: f64,
    /// The moments that are blended.
    pub steps: u32,
}

/// The length and pace of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// One for a still.
    pub frames: u32,
    /// Frames each second.
    pub rate: f64,
    /// `None` freezes motion.
    pub shutter: Option<Shutter>,
}

impl Default for Timing {
    fn default() -> Self {
        Self { frames: 1, rate: 30.0, shutter: None }
    }
}

/// A scene at one moment, and what else reading it found.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The scene.
    pub scene: Scene,
    /// Things that were probably not meant, in the order of their lines.
    pub warnings: Vec<Diagnostic>,
    /// The image that the `output` line names, and an error at that line for the caller to word,
    /// should it refuse to write there.
    pub output: Option<(PathBuf, Diagnostic)>,
    /// What `frames` and `shutter` say.
    pub timing: Timing,
    /// Whether anything depends on the time.
    pub moves: bool,
}

/// A scene file that can be evaluated at any moment of its animation. Its text, and each file that
/// it names, is read only once.
pub struct Script {
    program: Arc<Program>,
    files: Files,
    definitions: Vec<(String, f64)>,
    /// The defined names that no frame has read so far.
    unused: Vec<String>,
    /// Known once it has been evaluated.
    timing: Option<Timing>,
}

impl Script {
    /// The source's name says how it is read: `*.scene` is the viewport dialect, a mesh is shown
    /// framed and lit, and anything else is the scene language.
    pub fn new(source: Source) -> Self {
        let files = Files::new(source.may_map());
        Self {
            program: Arc::new(Program::new(source)),
            files,
            definitions: Vec::new(),
            unused: Vec::new(),
            timing: None,
        }
    }

    /// Gives a name a value that the scene's own `let` lines cannot change.
    pub fn define(&mut self, name: &str, value: f64) -> Result<(), String> {
        Variables::check_name(name)?;
        self.definitions.push((name.into(), value));
        self.unused.push(name.into());
        self.timing = None;
        Ok(())
    }

    /// The scene at a frame, which need not be a whole number. Stops at the first error.
    pub fn at(&mut self, frame: f64) -> Result<Parsed, Diagnostic> {
        let source = &self.program.source;
        if model::is_model(source.path()) {
            return showcase::showcase(source, &mut self.files);
        }
        source.check_is_text()?;
        if source.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scene")) {
            return viewport::read(source);
        }
        let timing = match self.timing {
            None if frame != 0.0 => self.at(0.0)?.timing,
            known => known.unwrap_or_default(),
        };
        let mut parsed = interpret::interpret(
            &self.program,
            &mut self.files,
            Variables::new(&self.definitions, &mut self.unused, frame, timing),
        )?;
        parsed.warnings.extend(self.unused.iter().map(|name| {
            let message = format!("`{name}` is given a value, but the scene does not use it");
            Diagnostic {
                severity: Severity::Warning,
                ..Diagnostic::about_file(self.program.source.path(), message)
            }
        }));
        self.timing.get_or_insert(parsed.timing);
        Ok(parsed)
    }

    /// The files that it has named so far, whether or not they could be read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.named.iter()
    }

    /// A hash of its text, its definitions and those files, wherever they are.
    pub fn digest(&self) -> u128 {
        let definitions = format!("{:?}", self.definitions);
        let own = [self.program.source.text(), definitions.as_bytes()].map(XxHash3_128::oneshot);
        let files =
            self.files().map(|path| Source::open(path).map_or(0, |file| XxHash3_128::oneshot(file.text())));
        XxHash3_128::oneshot(&own.into_iter().chain(files).flat_map(u128::to_le_bytes).collect::<Vec<u8>>())
    }
}

impl Source {
    /// Reads the scene at its first frame, or stops at the first error.
    pub fn parse(self) -> Result<Parsed, Diagnostic> {
        Script::new(self).at(0.0)
    }
}
