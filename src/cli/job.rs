//! A scene that has been read, with the flags that say what to make of it.

use super::arguments::{Purpose, Reading, Settings};
use super::claims::Claims;
use super::failure::Usage;
use super::load::{open, report_warnings};
use anyhow::{Result, ensure};
use octaray::part::{Header, Sequence};
use octaray::{Animation, Backend, Diagnostic, Format, RayCounts, Region, SAMPLE_REVISION, Script, Share};
use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use twox_hash::XxHash3_128;

pub struct Job {
    pub animation: Animation,
    pub backend: Backend,
    pub crop: Option<Region>,
    /// The frames that are wanted.
    pub frames: RangeInclusive<u32>,
    pub primitives: u64,
    /// What the scene's `output` line names, and that line.
    pub output: Option<(PathBuf, Diagnostic)>,
    reading: Reading,
    /// What came of looking at every moment, once that has been done.
    surveyed: Option<Result<(), Diagnostic>>,
    /// A hash of the scene and its files, once it has been asked for.
    sources: OnceCell<u128>,
    settings: String,
}

/// What a job has done so far.
#[derive(Default)]
pub struct JobStats {
    pub rays: RayCounts,
    /// Making pictures, which includes any parsing and building for them.
    pub busy: Duration,
    pub samples: u32,
    /// Whether an earlier run had left nothing to do.
    pub was_finished: bool,
}

impl Job {
    /// Reads the scene's beginning. The files that it names are claimed even if it fails.
    pub fn open(
        path: &Path,
        (settings, purpose): (&Settings, Purpose),
        backend: Backend,
        claims: &mut Claims,
    ) -> Result<Self> {
        claims.read_scene(path);
        let mut staging = settings.overrides.inform(settings.stage.staging(claims)?);
        (staging.circles, staging.plays) = (settings.turntable.is_some(), purpose.is_movie);
        staging.is_refined |= purpose.is_timed;
        let mut script = open(path, &settings.reading, staging)?;
        let parsed = script.at(0.0);
        script.files().for_each(|file| claims.read(file));
        let mut parsed = parsed?;
        let primitives = parsed.scene.primitive_count();
        let output = parsed.output.take();
        let (mut animation, overrides) =
            (Animation::new(script, parsed, backend), settings.overrides.clone());
        animation.adjust(move |view| overrides.apply(view));
        if let Some(frames) = settings.turntable {
            animation.turntable(frames);
        }
        let (last, wanted) = (animation.timing().frames - 1, settings.frames.clone().unwrap_or(0..=u32::MAX));
        if *wanted.start() > last {
            return Err(Usage(format!("--frames starts after the last frame, which is {last}")).into());
        }
        let (frames, crop) = (*wanted.start()..=last.min(*wanted.end()), settings.crop);
        crop.map_or(Ok(()), |crop| crop.check_crop_of(animation.view().size))
            .map_err(|error| Usage(error.0))?;
        animation.view().validate().map_err(|error| Usage(error.0))?;
        log::debug!("{primitives} primitives, {:?}", animation.view());
        Ok(Self {
            settings: format!("{:?} {crop:?} {frames:?} {:?}", settings.overrides, settings.turntable),
            reading: settings.reading.clone(),
            animation,
            backend,
            crop,
            frames,
            primitives,
            output,
            surveyed: None,
            sources: OnceCell::new(),
        })
    }

    /// Evaluates every wanted moment, if it has not yet, and claims the files that they read. An
    /// error is left for [`Job::vet`], or for the render, which gets no further either.
    pub fn survey(&mut self, claims: &mut Claims) {
        if self.surveyed.is_none() {
            self.surveyed = Some(self.animation.survey(self.frames.clone()));
            self.animation.script().into_iter().flat_map(Script::files).for_each(|file| claims.read(file));
        }
    }

    /// Reports the warnings and the first error of every wanted moment.
    pub fn vet(&mut self, claims: &mut Claims) -> Result<()> {
        self.survey(claims);
        self.warn()?;
        Ok(self.surveyed.clone().unwrap_or(Ok(()))?)
    }

    /// Reports the warnings that have come up since last time.
    pub fn warn(&mut self) -> Result<()> {
        report_warnings(&self.animation.take_warnings(), &self.reading)
    }

    /// Stands for everything that the pixels depend on, on the back end called `simd`. The job must
    /// have been surveyed, and not yet rendered.
    fn digest(&self, simd: &str) -> String {
        let script = self.animation.script().filter(|_| self.surveyed.is_some());
        let sources = self.sources.get_or_init(|| script.expect("surveyed, and not yet staged").digest());
        let all =
            format!("{sources} {} {SAMPLE_REVISION} {simd} {}", env!("CARGO_PKG_VERSION"), self.settings);
        format!("{:032x}", XxHash3_128::oneshot(all.as_bytes()))
    }

    /// What its parts begin with, on the back end called `simd`, which this machine need not have.
    pub fn header(&self, simd: &str, share: Share, linear: bool) -> Header {
        let sequence = self.sequence();
        Header {
            format_version: Header::FORMAT_VERSION,
            simd: simd.into(),
            digest: self.digest(simd),
            shard: share.index,
            shards: share.count,
            crop: self.crop.map(|crop| [crop.corner, crop.size]),
            moments: self.animation.moments(0).len(),
            linear: linear && sequence.is_animation,
            transparent: self.animation.view().transparent,
            sequence,
        }
    }

    /// Finds what would stop its pictures from being written in this format, before the work is done.
    pub fn check_format(&self, format: Format, is_sharded: bool) -> Result<()> {
        let (view, is_animation) = (self.animation.view(), self.sequence().is_animation);
        if !view.layers.is_empty() {
            ensure!(is_sharded || format == Format::Exr, Usage("several passes need an EXR file".into()));
            ensure!(
                !is_sharded || !is_animation,
                Usage("an animation with several passes cannot be sharded".into())
            );
        }
        // A still's shards are denoised when they are merged.
        Ok(if is_sharded && !is_animation { Ok(()) } else { view.check_denoiser() }?)
    }

    pub fn is_blurred(&self) -> bool {
        self.animation.moments(0).len() > 1
    }

    pub fn sequence(&self) -> Sequence {
        let timing = self.animation.timing();
        Sequence { frames: self.frames.clone(), rate: timing.rate, is_animation: timing.frames > 1 }
    }
}
