//! Frames, written as numbered images or as one movie.

use super::destination::Destination;
use super::failure::Usage;
use super::interrupt;
use super::messages::{counted, mention};
use super::sink::{Sink, cannot_write, check_destination, protected, write_to};
use anyhow::{Context, Result};
use octaray::part::Sequence;
use octaray::{Image, Movie, real_path};
use std::io::{self, Write};
use std::path::PathBuf;

pub trait SequenceOutput {
    /// Every file that it writes.
    fn paths(&self, destination: &Destination) -> impl DoubleEndedIterator<Item = PathBuf>;
    /// The file or files, for a message.
    fn name(&self, destination: &Destination) -> String;
    /// Finds what would stop the writing, before the work is done.
    fn check(&self, destination: &Destination, transparent: bool) -> Result<()>;
    /// Asks for each frame in turn, and writes it before asking for the next.
    fn write(&self, destination: &Destination, picture: impl FnMut(u32) -> Result<Image>) -> Result<()>;
    /// The same, for a format that has one frame to a file.
    fn write_stills<T>(
        &self,
        destination: &Destination,
        picture: impl FnMut(u32) -> Result<T>,
        encode: impl Fn(&T, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()>;
}

impl SequenceOutput for Sequence {
    fn paths(&self, destination: &Destination) -> impl DoubleEndedIterator<Item = PathBuf> {
        let is_numbered = is_numbered(self, destination);
        let frames = if is_numbered { self.frames.clone() } else { 0..=0 };
        frames.map(
            move |frame| if is_numbered { destination.for_frame(frame) } else { destination.path.clone() },
        )
    }

    fn name(&self, destination: &Destination) -> String {
        let mut paths = self.paths(destination);
        let ends = [paths.next(), paths.next_back()].into_iter().flatten();
        ends.map(|path| path.display().to_string()).collect::<Vec<_>>().join(" to ")
    }

    fn check(&self, destination: &Destination, transparent: bool) -> Result<()> {
        if transparent && !destination.format.holds_alpha() {
            let format = destination.format.extension();
            return Err(
                Usage(format!("{format} cannot hold a transparent background; png and exr can")).into()
            );
        }
        self.paths(destination).take(1).try_for_each(|path| check_destination(&path))
    }

    fn write(&self, destination: &Destination, picture: impl FnMut(u32) -> Result<Image>) -> Result<()> {
        if self.is_animation && !is_numbered(self, destination) {
            return protected(&destination.path, || write_movie(self, destination, picture));
        }
        self.write_stills(destination, picture, |image, stream| image.encode(destination.format, stream))
    }

    fn write_stills<T>(
        &self,
        destination: &Destination,
        mut picture: impl FnMut(u32) -> Result<T>,
        encode: impl Fn(&T, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.frames.clone().zip(self.paths(destination)).try_for_each(|(frame, path)| {
            let image = picture(frame)?;
            write_to(&path, |stream| encode(&image, stream))
        })
    }
}

fn is_numbered(sequence: &Sequence, destination: &Destination) -> bool {
    sequence.is_animation && !destination.format.is_movie() && !destination.is_stream()
}

fn write_movie(
    sequence: &Sequence,
    destination: &Destination,
    mut picture: impl FnMut(u32) -> Result<Image>,
) -> Result<()> {
    let failed = || cannot_write(&destination.path);
    let mut sink = Sink::open(&destination.path).with_context(failed)?;
    let mut movie = Movie::new(destination.format, sequence.count(), sequence.rate, &mut sink);
    for (finished, frame) in (0..).zip(sequence.frames.clone()) {
        match interrupt::check().map_err(Into::into).and_then(|()| picture(frame)) {
            Ok(image) => movie.add(&image).with_context(failed)?,
            Err(error) if finished > 0 && interrupt::is_interruption(&error) => {
                let kept = movie.stop().and_then(|()| keep_partial(sink, destination, finished));
                return kept.with_context(failed).and(Err(error));
            }
            Err(error) => return Err(error),
        }
    }
    movie.finish().with_context(failed)?;
    sink.finish().with_context(failed)
}

/// Gives a movie that was stopped a name of its own. Its frames are kept nowhere else, so that is
/// never the name of an earlier one.
fn keep_partial(mut sink: Sink, destination: &Destination, frames: u32) -> io::Result<()> {
    let Some(draft) = sink.draft() else { return sink.finish() };
    // The draft lies beside a link's target, which may be on another file system.
    let mut target = destination.clone();
    if target.path.is_symlink() {
        target.path = real_path(&target.path)?;
    }
    let path = target.first_variant(".partial", |path| path.symlink_metadata().is_err());
    Movie::recount(destination.format, frames, draft)?;
    draft.redirect(&path);
    sink.finish()?;
    mention(format_args!("{}: the movie so far, of {}", path.display(), counted(frames.into(), "frame")));
    Ok(())
}
