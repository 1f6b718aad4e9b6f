//! `--shard K/N`.

use crate::cli::destination::{Destination, check_destination};
use crate::cli::job::Job;
use crate::cli::messages::Progress;
use crate::cli::part::{self, Header, Part};
use crate::cli::progressive;
use crate::cli::render::Tally;
use anyhow::Result;
use octaray::{Exposure, Options, Share};
use std::path::Path;
use std::time::Instant;

/// Whether `path` holds the finished part that `header` describes.
pub fn is_finished(path: &Path, header: &Header) -> bool {
    path.is_file() && Part::open(path).is_ok_and(|part| part.header == *header)
}

/// An animation is shared out by frames, and a still by tiles.
pub fn render_shard(job: &mut Job, share: Share, destination: &Destination, tally: &mut Tally) -> Result<()> {
    let (header, crop, bar) =
        (Header::new(job, share, destination.format.holds_floats()), job.crop, Progress::start());
    if is_finished(&destination.path, &header) {
        tally.was_finished = true;
        return Ok(());
    }
    check_destination(&destination.path)?;
    let start = Instant::now();
    if header.sequence.is_animation {
        let frames: Vec<u32> =
            job.frames.clone().skip(share.index as usize).step_by(share.count as usize).collect();
        part::write(&destination.path, &header, |records| {
            frames.iter().enumerate().try_for_each(|(done, &frame)| {
                let progress = |share: f64| bar.report((done as f64 + share) / frames.len() as f64);
                let rendering = job
                    .animation
                    .render(frame, &Options { crop, linear: header.linear, progress: Some(&progress) })?;
                tally.rays = tally.rays + rendering.rays;
                records.add_frame(&rendering.image, header.linear)
            })
        })?;
    } else {
        let (moments, mut exposures) = (job.animation.moments(0), Vec::new());
        for (done, &moment) in moments.iter().enumerate() {
            let (world, view) = job.animation.stage(moment)?;
            let (mut exposure, progress) = (Exposure::new(&view, crop, share)?, |share: f64| {
                bar.report((done as f64 + share) / moments.len() as f64)
            });
            match moments.len() {
                1 => progressive::expose(&mut exposure, world, &view, &header, destination, None, &progress)?,
                _ => exposure.complete(world, Some(&progress))?,
            }
            tally.rays = tally.rays + exposure.rays();
            exposures.push((exposure, view));
        }
        part::write(&destination.path, &header, |records| {
            exposures.iter().try_for_each(|(exposure, view)| records.add_exposure(exposure, view))
        })?;
        progressive::forget(destination, true);
    }
    tally.busy = start.elapsed();
    Ok(())
}
