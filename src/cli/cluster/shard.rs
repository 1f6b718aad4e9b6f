//! `--shard K/N`.

use crate::cli::claims::Claims;
use crate::cli::destination::Destination;
use crate::cli::interrupt;
use crate::cli::job::{Job, Tally};
use crate::cli::messages::{Progress, counted, mention};
use crate::cli::part::{Header, Part, PartWriter};
use crate::cli::progressive::{self, Budget, Latest};
use crate::cli::sink::protected;
use crate::cli::state::State;
use anyhow::Result;
use octaray::{Options, Share};
use std::path::Path;
use std::time::Instant;

/// Whether `path` holds the finished part that `header` describes.
pub fn is_finished(path: &Path, header: &Header) -> bool {
    path.is_file()
        && Part::open(path).is_ok_and(|part| part.header == *header && part.records == header.records())
}

/// An animation is shared out by frames, and a still by tiles.
pub fn render_shard(
    job: &mut Job,
    share: Share,
    destination: &Destination,
    claims: &Claims,
    tally: &mut Tally,
) -> Result<()> {
    let (start, header) = (Instant::now(), Header::new(job, share, destination.format.holds_floats()));
    if is_finished(&destination.path, &header) {
        tally.was_finished = true;
        return Ok(());
    }
    let mut part = PartWriter::new(&destination.path, &header);
    let mut state = State::beside(destination, header, claims);
    protected(&destination.path, || {
        if state.header.sequence.is_animation {
            add_frames(job, &mut state, &mut part, tally)?;
        } else {
            let Latest { exposure, view, outcome } =
                progressive::expose(job, &mut state, &mut part, Budget::default(), tally)?;
            outcome?;
            part.add_exposure(&exposure, &view)?;
        }
        part.finish()?;
        state.forget(true);
        tally.busy = start.elapsed();
        Ok(())
    })
}

fn add_frames(job: &mut Job, state: &mut State, part: &mut PartWriter, tally: &mut Tally) -> Result<()> {
    let (header, bar, mut restored) = (state.header.clone(), Progress::start(), 0);
    if let Some(mut saved) = state.find() {
        restored = saved.records;
        part.add_from(&mut saved, restored)?;
        mention(format_args!(
            "resuming from {}, at {}",
            saved.path.display(),
            counted(restored as u64, "frame")
        ));
    }
    let count = header.records() as f64;
    for (done, frame) in header.own_frames().enumerate().skip(restored) {
        let progress = |share: f64| bar.report((done as f64 + share) / count);
        let options = Options { crop: job.crop, linear: header.linear, progress: Some(&progress) };
        let rendering = job.animation.render(frame, &options).map_err(anyhow::Error::from);
        if done > restored && rendering.as_ref().is_err_and(interrupt::is_interruption) {
            state.save(|path, _| part.copy_to(path)?.finish())?;
        }
        let rendering = rendering?;
        tally.rays = tally.rays + rendering.rays;
        part.add_frame(&rendering.image)?;
        log::info!("frame {frame} is done");
        state.save_if_due(|path, _| part.copy_to(path)?.finish());
    }
    Ok(())
}
