//! A scene file and everything that it names, read once and evaluated at any moment.

use super::parsed::{Parsed, Timing};
use super::program::Program;
use super::variables::Variables;
use super::{interpret, viewport};
use crate::import::{Model, is_model, showcase};
use crate::input::diagnostic::{Diagnostic, Severity};
use crate::input::files::Files;
use crate::input::source::Source;
use std::path::PathBuf;
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// A scene file that can be evaluated at any moment of its animation. Its text, and each file that
/// it names, is read only once: when a frame first reaches it.
pub struct Script {
    program: Arc<Program>,
    /// If the source is a model: what was read, and the digest of its bytes, which are then let go.
    model: Option<(Result<Model, Diagnostic>, u128)>,
    is_viewport: Option<bool>,
    files: Files,
    definitions: Vec<(String, f64)>,
    /// The defined names that no frame has read so far.
    unused: Vec<String>,
    /// Known once it has been evaluated.
    timing: Option<Timing>,
}

impl Script {
    /// A mesh, known by its name, is shown framed and lit. A `*.scene` with a `viewport` line is the
    /// viewport dialect, and anything else is the scene language.
    pub fn new(source: Source) -> Self {
        Self {
            program: Arc::new(Program::new(source)),
            model: None,
            is_viewport: None,
            files: Files::default(),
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
        if is_model(source.path()) {
            return self.showcase();
        }
        source.check_is_text()?;
        let is_viewport = self.is_viewport.map_or_else(|| viewport::is_dialect(source), Ok)?;
        if *self.is_viewport.insert(is_viewport) {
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

    fn showcase(&mut self) -> Result<Parsed, Diagnostic> {
        let (model, _) = self.model.get_or_insert_with(|| {
            let source = &self.program.source;
            let (model, digest) = rayon::join(|| Model::read(source, &mut self.files), || source.digest());
            let closed = self.files.close().map_err(|message| Diagnostic::about_file(source.path(), message));
            self.program = Arc::new(Program::new(Source::new(source.path(), [])));
            (closed.and(model), digest)
        });
        let model = model.as_ref().map_err(Diagnostic::clone)?;
        let scene =
            showcase(model).map_err(|error| Diagnostic::about_file(self.program.source.path(), error.0))?;
        Ok(Parsed { scene, warnings: model.warnings(), ..Parsed::default() })
    }

    /// The files that any frame has named so far, whether or not they could be read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.named()
    }

    /// A hash of its text, its definitions and those files as they were read. It does not depend on
    /// where their folder is, nor on the order of the frames.
    pub fn digest(&self) -> u128 {
        let own = self.model.as_ref().map_or_else(|| self.program.source.digest(), |model| model.1);
        XxHash3_128::oneshot(format!("{own} {} {:?}", self.files.digest(), self.definitions).as_bytes())
    }
}

impl Source {
    /// Reads the scene at its first frame, or stops at the first error.
    pub fn parse(self) -> Result<Parsed, Diagnostic> {
        Script::new(self).at(0.0)
    }
}
