//! Long renders of one picture: they can be stopped, looked at and resumed.

use super::destination::{Destination, write_to};
use super::interrupt;
use super::job::Job;
use super::messages::{Progress, mention};
use super::part::{self, Header, Part};
use anyhow::Result;
use octaray::{Exposure, Integrator, RenderError, Rendering, Share, View, World, limits};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const BETWEEN_SAVES: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub time: Option<Duration>,
    /// Whether only the time ends it.
    pub is_open_ended: bool,
}

/// Whether a render may take long enough to be worth keeping its sums.
pub fn suits(view: &View) -> bool {
    view.samples_taken() > 16 || (view.samples_taken() > 1 && view.integrator != Integrator::RayTracer)
}

fn state_path(destination: &Destination) -> Option<PathBuf> {
    (!destination.is_stream()).then(|| destination.path.with_added_extension("state"))
}

/// Removes the saved state, once the result is safely written.
pub fn forget(destination: &Destination, had_state: bool) {
    if let Some(path) = state_path(destination).filter(|path| had_state && Part::open(path).is_ok()) {
        let _ = std::fs::remove_file(path);
    }
}

pub fn render(
    job: &mut Job,
    destination: &Destination,
    budget: Budget,
    bar: &Progress,
    samples: &mut u32,
) -> Result<Rendering> {
    let (mut header, crop, linear) =
        (Header::new(job, Share::WHOLE, false), job.crop, destination.format.holds_floats());
    let (world, mut view) = job.animation.stage(0.0)?;
    if budget.is_open_ended {
        (view.samples, view.grid) = (limits::SAMPLES, None);
        header.digest += "-open";
    }
    let mut exposure = Exposure::new(&view, crop, Share::WHOLE)?;
    let outcome =
        expose(&mut exposure, world, &view, &header, destination, budget.time, &|share| bar.report(share));
    if interrupt::requested() && !destination.is_stream() {
        let path = destination.with_suffix(".partial");
        write_to(&path, |stream| exposure.image(linear).encode(destination.format, stream))
            .or_else(interrupt::expected)?;
        let samples = exposure.samples();
        mention(format_args!(
            "{}: the picture so far, at {samples} samples. The same command resumes it",
            path.display()
        ));
    }
    *samples = exposure.samples();
    outcome.map(|()| Rendering { image: exposure.image(linear), rays: exposure.rays() })
}

/// Takes samples until there are enough or the time is up. It starts from the state saved beside
/// `destination`, and saves there now and then and on Ctrl-C.
pub fn expose(
    exposure: &mut Exposure,
    world: &World,
    view: &View,
    header: &Header,
    destination: &Destination,
    time: Option<Duration>,
    progress: octaray::Progress,
) -> Result<()> {
    let (start, mut saved, state) = (Instant::now(), Instant::now(), state_path(destination));
    let state = state.as_deref().filter(|path| resume(exposure, header, path));
    let save = |exposure: &Exposure| {
        state.map_or(Ok(()), |path| {
            part::write(path, header, |records| records.add_exposure(exposure, view))
                .or_else(interrupt::expected)
        })
    };
    interrupt::deferred(|| {
        while !exposure.is_complete() {
            // The first pass is always finished, so that no tile is left black.
            let time = time.filter(|_| exposure.samples() > 0);
            let report = |share: f64| {
                let used =
                    time.map_or(0.0, |time| start.elapsed().as_secs_f64() / time.as_secs_f64().max(1e-9));
                if used >= 1.0 { ControlFlow::Break(()) } else { progress(share.max(used)) }
            };
            match exposure.advance(world, Some(&report)) {
                Err(RenderError::Cancelled) if interrupt::requested() => {
                    return save(exposure).and(Err(RenderError::Cancelled.into()));
                }
                Err(RenderError::Cancelled) => break,
                other => other?,
            }
            log::debug!("{} samples so far", exposure.samples());
            if saved.elapsed() > BETWEEN_SAVES {
                // A full disk now may have room by the end.
                save(exposure).unwrap_or_else(|error| log::warn!("{error:#}"));
                saved = Instant::now();
            }
        }
        Ok(())
    })
}

/// Takes in the saved state if it is this render's. Says whether the path is free to save to.
fn resume(exposure: &mut Exposure, header: &Header, path: &Path) -> bool {
    if !path.exists() {
        return true;
    }
    let Ok(mut part) = Part::open(path) else {
        mention(format_args!(
            "warning: {} is not a saved state that can be read, so it is left alone and none is saved",
            path.display()
        ));
        return false;
    };
    if part.header != *header {
        mention(format_args!(
            "{} is from another scene or other settings, so this render starts afresh",
            path.display()
        ));
    } else if part.next_record().and_then(|(_, bytes)| Ok(exposure.read(&mut &bytes[..])?)).is_ok() {
        mention(format_args!("resuming from {}, at {} samples", path.display(), exposure.samples()));
    }
    true
}
