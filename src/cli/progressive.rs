//! Long renders of one picture: they can be stopped, looked at and resumed.

use super::claims::Claims;
use super::destination::Destination;
use super::interrupt;
use super::job::{Job, JobStats};
use super::messages::{ProgressBar, counted, mention};
use super::sink::{Sink, protected, write_to};
use super::state::{State, with_time};
use anyhow::Result;
use octaray::part::{Header, Part, PartWriter};
use octaray::{Blur, Exposure, Integrator, RenderError, Share, limits};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default)]
pub struct TimeBudget {
    pub time: Option<Duration>,
    /// Whether only the time ends it.
    pub is_open_ended: bool,
}

/// Whether a still may take long enough to be worth keeping its sums.
pub fn suits(job: &Job) -> bool {
    let view = job.animation.view();
    let most_that_are_quick = if view.integrator == Integrator::RayTracer { 16 } else { 1 };
    view.samples_taken() > most_that_are_quick || job.is_blurred()
}

/// What is kept of the moments of a shutter that are finished.
pub trait Earlier {
    fn add(&mut self, exposure: &Exposure) -> io::Result<()>;
    /// Begins a saved state with them.
    fn store(&mut self, path: &Path, header: &Header) -> io::Result<PartWriter<Sink>>;
    /// Takes in all but the last record of a saved state, and says how many moments they are.
    fn restore(&mut self, state: &mut Part) -> io::Result<usize>;
}

/// A whole render needs only their sum.
impl Earlier for Blur {
    fn add(&mut self, exposure: &Exposure) -> io::Result<()> {
        Blur::add(self, &exposure.denoised_image().map_err(io::Error::other)?);
        Ok(())
    }

    fn store(&mut self, path: &Path, header: &Header) -> io::Result<PartWriter<Sink>> {
        let mut state = PartWriter::new(path, header);
        if self.count() > 0 {
            state.add(|stream| self.write(stream))?;
        }
        Ok(state)
    }

    fn restore(&mut self, state: &mut Part) -> io::Result<usize> {
        if state.records > 1 {
            *self = state.next_record(Blur::read)?;
        }
        Ok(self.count() as usize)
    }
}

/// A shard writes each to its part.
impl Earlier for PartWriter<Sink> {
    fn add(&mut self, exposure: &Exposure) -> io::Result<()> {
        self.add_film(exposure.film())
    }

    fn store(&mut self, path: &Path, _: &Header) -> io::Result<PartWriter<Sink>> {
        self.copy_to(path)
    }

    fn restore(&mut self, state: &mut Part) -> io::Result<usize> {
        let moments = state.records.saturating_sub(1);
        self.add_from(state, moments).map(|()| moments)
    }
}

/// How far a render has got, for a message.
fn reached(finished_moments: usize, exposure: &Exposure) -> String {
    match finished_moments {
        0 => counted(exposure.samples().into(), "sample"),
        moments => counted(moments as u64, "moment"),
    }
}

/// The moment that a render had reached when it ended.
pub struct Latest {
    pub exposure: Exposure,
    /// An error if it was interrupted, in which case its state has been saved.
    pub outcome: Result<(), RenderError>,
}

/// Takes each moment's samples until there are enough or the time is up. It starts from the saved
/// state, and saves now and then and on Ctrl-C, which the caller must have deferred.
pub fn expose(
    job: &mut Job,
    state: &mut State,
    earlier: &mut impl Earlier,
    budget: TimeBudget,
    stats: &mut JobStats,
) -> Result<Latest> {
    let (moments, mut saved, bar) = (job.animation.moments(0), state.find(), ProgressBar::start());
    let mut done = saved.as_mut().map_or(Ok(0), |saved| earlier.restore(saved))?.min(moments.len() - 1);
    interrupt::at_once(|| job.animation.stage(moments[done]).map(drop))?;
    let start = Instant::now();
    loop {
        let (world, mut view) = job.animation.stage(moments[done])?;
        if budget.is_open_ended {
            (view.samples, view.grid) = (limits::SAMPLES, None);
        }
        let (mut exposure, mut outcome) = (Exposure::new(&view, job.crop, state.header.share())?, Ok(()));
        if let Some(mut saved) = saved.take() {
            saved.next_record(|bytes| exposure.read(bytes))?;
            mention(format_args!("resuming from {}, at {}", saved.path.display(), reached(done, &exposure)));
        }
        while !exposure.is_complete() && outcome.is_ok() {
            // The first pass is always finished, so that no tile is left black.
            let time = budget.time.filter(|_| exposure.samples() > 0);
            let report = |share: f64| {
                let used =
                    time.map_or(0.0, |time| start.elapsed().as_secs_f64() / time.as_secs_f64().max(1e-9));
                let share = (done as f64 + share) / moments.len() as f64;
                if used >= 1.0 { ControlFlow::Break(()) } else { bar.report(share.max(used)) }
            };
            outcome = exposure.advance(world, Some(&report));
            let write = |path: &Path, header: &Header| {
                let mut state = earlier.store(path, header)?;
                state.add_film(exposure.film()).and_then(|()| state.finish())
            };
            match outcome {
                Err(RenderError::Cancelled) if interrupt::requested() => state.save(write)?,
                Err(RenderError::Cancelled) => {
                    outcome = Ok(());
                    break;
                }
                Err(error) => return Err(error.into()),
                Ok(()) => {
                    log::debug!("{} samples so far, of moment {done}", exposure.samples());
                    state.save_if_due(write);
                }
            }
        }
        (stats.rays, done) = (stats.rays + exposure.rays(), done + 1);
        if outcome.is_err() || done == moments.len() {
            return Ok(Latest { exposure, outcome });
        }
        earlier.add(&exposure)?;
    }
}

/// Renders a still and writes it or, after Ctrl-C, the picture so far.
pub fn render(
    job: &mut Job,
    destination: &Destination,
    budget: TimeBudget,
    claims: &Claims,
    stats: &mut JobStats,
) -> Result<()> {
    let (start, linear) = (Instant::now(), destination.format.holds_floats());
    let header =
        with_time(job.header(job.backend.name(), Share::WHOLE, false), budget.time, budget.is_open_ended);
    let (mut state, mut blur) = (State::beside(destination, header, claims), Blur::default());
    protected(&destination.path, || {
        let Latest { exposure, outcome } = expose(job, &mut state, &mut blur, budget, stats)?;
        let moments = blur.count();
        // A moment that has barely begun would only darken the others.
        if moments > 0 && exposure.samples() > 0 {
            Blur::add(&mut blur, &exposure.denoised_image()?);
        }
        let image = exposure.finish(blur.finish().map_or_else(|| exposure.denoised_image(), Ok)?, linear);
        (stats.samples, stats.busy) = (exposure.samples(), start.elapsed());
        let write = |path: &Path| write_to(path, |stream| image.encode(destination.format, stream));
        if outcome.is_ok() {
            write(&destination.path)?;
            state.forget(exposure.is_complete());
        } else if !destination.is_stream() {
            let path =
                destination.first_variant(".partial", |path| destination.may_have_beside(path, claims));
            write(&path)?;
            mention(format_args!(
                "{}: the picture so far, at {}. The same command resumes it",
                path.display(),
                reached(moments as usize, &exposure)
            ));
        }
        Ok(outcome?)
    })
}
