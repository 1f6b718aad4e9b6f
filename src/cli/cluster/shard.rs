//! `--shard K/N`.

use crate::cli::claims::Claims;
use crate::cli::destination::Destination;
use crate::cli::interrupt;
use crate::cli::job::{Job, JobStats};
use crate::cli::messages::{ProgressBar, counted, mention};
use crate::cli::progressive::{self, Latest, TimeBudget};
use crate::cli::sink::{Sink, protected};
use crate::cli::state::State;
use anyhow::Result;
use octaray::part::{Header, Part, PartWriter};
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
    stats: &mut JobStats,
) -> Result<()> {
    let (start, header) =
        (Instant::now(), job.header(job.backend.name(), share, destination.format.holds_floats()));
    if is_finished(&destination.path, &header) {
        stats.was_finished = true;
        return Ok(());
    }
    let mut part = PartWriter::<Sink>::new(&destination.path, &header);
    let mut state = State::beside(destination, header, claims);
    protected(&destination.path, || {
        if state.header.sequence.is_animation {
            add_frames(job, &mut state, &mut part, stats)?;
        } else {
            let Latest { exposure, outcome } =
                progressive::expose(job, &mut state, &mut part, TimeBudget::default(), stats)?;
            outcome?;
            part.add_film(exposure.film())?;
        }
        part.finish()?;
        state.forget(true);
        stats.busy = start.elapsed();
        Ok(())
    })
}

fn add_frames(
    job: &mut Job,
    state: &mut State,
    part: &mut PartWriter<Sink>,
    stats: &mut JobStats,
) -> Result<()> {
    let (header, bar, mut restored) = (state.header.clone(), ProgressBar::start(), 0);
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
        stats.rays = stats.rays + rendering.rays;
        part.add_frame(&rendering.image)?;
        log::info!("frame {frame} is done");
        state.save_if_due(|path, _| part.copy_to(path)?.finish());
    }
    Ok(())
}
