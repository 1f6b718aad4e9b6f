//! A scene that has been read, with the flags that say what to make of it.

use super::arguments::Settings;
use super::destination::{Destination, check_destination, write_to};
use super::failure::Usage;
use anyhow::Result;
use octaray::{Animation, Backend, Format, Image, Movie, Parsed, Region, Script, View};
use std::ops::RangeInclusive;
use twox_hash::XxHash3_128;

pub struct Job {
    pub animation: Animation,
    pub backend: Backend,
    pub crop: Option<Region>,
    /// The frames that are wanted.
    pub frames: RangeInclusive<u32>,
    pub primitives: u64,
    /// Of the scene and its files, if it was asked for.
    sources: u128,
    settings: String,
}

impl Job {
    /// Only a job `with_digest` can tell its [`Job::digest`], which takes reading every file again.
    pub fn new(
        script: Script,
        parsed: Parsed,
        settings: &Settings,
        backend: Backend,
        with_digest: bool,
    ) -> Result<Self> {
        let (primitives, sources) =
            (parsed.scene.primitive_count(), if with_digest { script.digest() } else { 0 });
        let (mut animation, overrides) = (Animation::new(script, parsed, backend), settings.overrides);
        animation.adjust(move |view| overrides.apply(view));
        if let Some(frames) = settings.turntable {
            animation.turntable(frames);
        }
        let (last, wanted) = (animation.timing().frames - 1, settings.frames.clone().unwrap_or(0..=u32::MAX));
        if *wanted.start() > last {
            return Err(Usage(format!("--frames starts after the last frame, which is {last}")).into());
        }
        let (frames, crop, [width, height]) =
            (*wanted.start()..=last.min(*wanted.end()), settings.crop, animation.view().size);
        let is_inside = |crop: Region, axis: usize, side| {
            crop.size[axis] > 0 && crop.corner[axis].saturating_add(crop.size[axis]) <= side
        };
        if crop.is_some_and(|crop| !is_inside(crop, 0, width) || !is_inside(crop, 1, height)) {
            return Err(Usage(format!(
                "the crop must have pixels, and lie inside the {width}x{height} image"
            ))
            .into());
        }
        let settings = format!(
            "{} {backend} {overrides:?} {crop:?} {frames:?} {:?}",
            env!("CARGO_PKG_VERSION"),
            settings.turntable
        );
        log::debug!("{primitives} primitives, {:?}", animation.view());
        Ok(Self { animation, backend, crop, frames, primitives, sources, settings })
    }

    /// Stands for everything that the pixels depend on.
    pub fn digest(&self) -> String {
        format!("{:032x}", XxHash3_128::oneshot(format!("{} {}", self.sources, self.settings).as_bytes()))
    }

    pub fn sequence(&self) -> Sequence {
        let timing = self.animation.timing();
        Sequence { frames: self.frames.clone(), rate: timing.rate, is_animation: timing.frames > 1 }
    }
}

/// The frames that are to be written.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sequence {
    pub frames: RangeInclusive<u32>,
    pub rate: f64,
    /// Whether they come from an animation, however few are wanted.
    pub is_animation: bool,
}

impl Sequence {
    pub fn count(&self) -> u32 {
        self.frames.end().saturating_sub(*self.frames.start()).saturating_add(1)
    }

    fn is_numbered(&self, destination: &Destination) -> bool {
        self.is_animation && !destination.format.is_movie() && !destination.is_stream()
    }

    /// The file or files, for a message.
    pub fn name(&self, destination: &Destination) -> String {
        let numbered = |frame: &u32| destination.for_frame(*frame).display().to_string();
        match self.count() {
            _ if !self.is_numbered(destination) => destination.path.display().to_string(),
            1 => numbered(self.frames.start()),
            _ => format!("{} to {}", numbered(self.frames.start()), numbered(self.frames.end())),
        }
    }

    /// Finds what would stop the writing, before the work is done.
    pub fn check(&self, destination: &Destination, view: &View) -> Result<()> {
        check_alpha(destination.format, view.transparent)?;
        check_destination(&if self.is_numbered(destination) {
            destination.for_frame(*self.frames.start())
        } else {
            destination.path.clone()
        })
    }

    /// Asks for each frame in turn, and writes it before asking for the next.
    pub fn write(
        &self,
        destination: &Destination,
        mut picture: impl FnMut(u32) -> Result<Image>,
    ) -> Result<()> {
        if self.is_numbered(destination) || !self.is_animation {
            return self.frames.clone().try_for_each(|frame| {
                let (image, path) = (
                    picture(frame)?,
                    if self.is_animation { destination.for_frame(frame) } else { destination.path.clone() },
                );
                write_to(&path, |stream| image.encode(destination.format, stream))
            });
        }
        let mut failure = None;
        let written = write_to(&destination.path, |stream| {
            let mut movie = Movie::new(destination.format, self.count(), self.rate, stream);
            for frame in self.frames.clone() {
                let image = picture(frame).map_err(|error| failure = Some(error));
                movie.add(&image.map_err(|()| std::io::ErrorKind::Other)?)?;
            }
            movie.finish()
        });
        failure.map_or(written, Err)
    }
}

pub fn check_alpha(format: Format, transparent: bool) -> Result<()> {
    let message = || format!("{} cannot hold a transparent background; png and exr can", format.extension());
    if transparent && !format.holds_alpha() { Err(Usage(message()).into()) } else { Ok(()) }
}
