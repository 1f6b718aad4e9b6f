//! A scene file and everything that it names, read once and evaluated at any moment.

use super::parsed::{AutoCamera, Parsed, Timing};
use super::program::Program;
use super::variables::Variables;
use super::{interpret, viewport};
use crate::import::{Model, Staging, Studio};
use crate::input::diagnostic::{Diagnostic, Severity};
use crate::input::files::Files;
use crate::input::source::Source;
use crate::scene::Projection;
use crate::scene::framing::bounds_of;
use octaray_core::geometry::Measure;
use std::path::PathBuf;
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// A scene file that can be evaluated at any moment of its animation. Its text, and each file that
/// it names, is read only once: when a frame first reaches it.
pub struct Script {
    program: Arc<Program>,
    /// If the source is a model: what was read, and the digest of its bytes, which are then let go.
    studio: Option<(Result<Studio, Diagnostic>, u128)>,
    staging: Staging,
    is_viewport: Option<bool>,
    files: Files,
    definitions: Vec<(String, f64)>,
    /// The defined names that no frame has read so far.
    unused: Vec<String>,
    /// Known once it has been evaluated.
    timing: Option<Timing>,
}

impl Script {
    /// A model, known by its name, is shown in a studio. A `*.scene` with a `viewport` line is the
    /// viewport dialect, and anything else is the scene language.
    pub fn new(source: Source) -> Self {
        Self::with_staging(source, Staging::default())
    }

    /// The same, framed and lit as `staging` says.
    pub fn with_staging(source: Source, staging: Staging) -> Self {
        Self {
            program: Arc::new(Program::new(source)),
            studio: None,
            staging,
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
        if Model::is_named_by(source.path()) {
            return self.in_studio(frame);
        }
        source.check_is_text()?;
        let is_viewport = self.is_viewport.map_or_else(|| viewport::is_dialect(source), Ok)?;
        if *self.is_viewport.insert(is_viewport) {
            return self.staged(viewport::read(source)?, None);
        }
        let timing = match self.timing {
            None if frame != 0.0 => self.at(0.0)?.timing,
            known => known.unwrap_or_default(),
        };
        let (mut parsed, auto_camera) = interpret::interpret(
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
        self.staged(parsed, auto_camera)
    }

    fn in_studio(&mut self, frame: f64) -> Result<Parsed, Diagnostic> {
        let rate = Timing::default().rate;
        let (studio, _) = self.studio.get_or_insert_with(|| {
            let source = &self.program.source;
            let (model, digest) = rayon::join(|| Model::read(source, &mut self.files), || source.digest());
            let refuse = |message| Diagnostic::about_file(source.path(), message);
            let model = self.files.close().map_err(refuse).and(model);
            let studio = model
                .and_then(|model| Studio::new(model, &self.staging, rate).map_err(|error| refuse(error.0)));
            self.program = Arc::new(Program::new(Source::new(source.path(), [])));
            (studio, digest)
        });
        let studio = studio.as_ref().map_err(Diagnostic::clone)?;
        Ok(Parsed {
            scene: studio
                .scene(frame / rate)
                .map_err(|error| Diagnostic::about_file(self.program.source.path(), error.0))?,
            warnings: studio.model().warnings(),
            timing: Timing { frames: studio.frames, ..Timing::default() },
            moves: studio.frames > 1,
            pivot: Some(studio.pivot()),
            ..Parsed::default()
        })
    }

    /// Frames a written scene if it or the staging asks, and does what else that says.
    fn staged(&self, mut parsed: Parsed, auto_camera: Option<AutoCamera>) -> Result<Parsed, Diagnostic> {
        let (staging, path, scene) = (&self.staging, self.program.source.path(), &mut parsed.scene);
        if auto_camera.is_some() || staging.angles.is_some() {
            let mut camera = scene.view.camera.clone();
            if matches!(camera.projection, Projection::Viewport(_)) {
                camera.projection = Projection::Perspective;
            }
            let furthest = |measure: Measure| scene.geometry().furthest(measure);
            let bounds = bounds_of(&furthest);
            staging.framing(auto_camera.and_then(|auto| auto.0), scene.view.size).aim(
                &mut camera,
                bounds,
                &furthest,
            );
            (scene.view.camera, parsed.pivot) = (camera, (!bounds.is_empty()).then(|| bounds.centre()));
            scene.view.validate().map_err(|error| Diagnostic::about_file(path, error.0))?;
        }
        staging.set_background(scene);
        if staging.up.is_some() || staging.camera.is_some() || staging.own_lights {
            let message = "an up axis, and a model's own camera and lights, are only for a model by itself";
            parsed
                .warnings
                .push(Diagnostic { severity: Severity::Warning, ..Diagnostic::about_file(path, message) });
        }
        Ok(parsed)
    }

    /// What it shows, if it is a model by itself and has been read.
    pub fn model(&self) -> Option<&Model> {
        Some(self.studio.as_ref()?.0.as_ref().ok()?.model())
    }

    /// The files that any frame has named so far, whether or not they could be read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.named()
    }

    /// A hash of its text, its definitions, its staging and those files as they were read. It does not depend on
    /// where their folder is, nor on the order of the frames.
    pub fn digest(&self) -> u128 {
        let own = self.studio.as_ref().map_or_else(|| self.program.source.digest(), |studio| studio.1);
        XxHash3_128::oneshot(
            format!("{own} {} {:?} {:?}", self.files.digest(), self.definitions, self.staging).as_bytes(),
        )
    }
}

impl Source {
    /// Reads the scene at its first frame, or stops at the first error.
    pub fn parse(self) -> Result<Parsed, Diagnostic> {
        Script::new(self).at(0.0)
    }
}
