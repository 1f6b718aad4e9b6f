//! Divides an image into tiles, and shares them among threads.

mod adaptation;
mod canvas;
mod develop;
mod exposure;
mod layout;
mod outline;
mod tile;

pub use exposure::{Exposure, Share};

use crate::film::{Image, Region};
use crate::integrator::RayCounts;
use crate::scene::{InvalidScene, View};
use crate::simd::{Kernel, Row, Simd};
use crate::world::World;
use canvas::Canvas;
use layout::Layout;
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use tile::TileRenderer;

/// Told the share of the work that is done, from any thread. `Break` cancels the render.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// How to render, as opposed to what.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Renders only this rectangle. Its pixels equal those of the whole image.
    pub crop: Option<Region>,
    /// Gives linear, unclamped floats, with no tone mapping or gamma, in place of bytes.
    pub linear: bool,
    /// Called after each tile.
    pub progress: Option<Progress<'a>>,
}

/// A finished render.
#[derive(Clone, Debug)]
pub struct Rendering {
    /// The picture.
    pub image: Image,
    /// The rays that it took.
    pub rays: RayCounts,
}

/// Why a render gave no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    /// The view or the options are not valid.
    #[error(transparent)]
    Invalid(#[from] InvalidScene),
    /// The progress callback asked to stop.
    #[error("the render was cancelled")]
    Cancelled,
}

impl World {
    /// Renders on the current `rayon` pool. The result does not depend on its number of threads.
    pub fn render(&self, view: &View, options: &Options) -> Result<Rendering, RenderError> {
        let layout = Layout::new(view, options.crop, options.linear)?;
        let as_bytes = !options.linear && view.needs_no_developing();
        let mut image = Canvas::blank(layout.region, view.transparent, !as_bytes);
        let (canvas, samples) = (Canvas::new(&mut image, &layout), view.samples_taken());
        let finish =
            |index, sums: &[[Row; 4]]| canvas.paint(self.backend, layout.corner(index), sums, samples);
        let work = Work {
            world: self,
            view,
            layout: &layout,
            tiles: layout.count(),
            task: &|index| (index, 0..samples),
            finish: &finish,
        };
        let (rays, outcome) = work.run(options.progress);
        drop(canvas);
        outcome?;
        let image = if options.linear || as_bytes { image } else { image.develop(view) };
        Ok(Rendering { image: image.cropped(layout.wanted()), rays })
    }
}

/// Some tiles to be rendered.
#[derive(Clone, Copy)]
struct Work<'a> {
    world: &'a World,
    view: &'a View,
    layout: &'a Layout,
    tiles: usize,
    /// The `n`-th tile's number in the layout, and the samples to take.
    task: &'a (dyn Fn(usize) -> (usize, Range<u32>) + Sync),
    /// Given `n` and the sums of those samples. No sums at all stand for zeros.
    finish: &'a (dyn Fn(usize, &[[Row; 4]]) + Sync),
}

impl Work<'_> {
    fn run(self, progress: Option<Progress>) -> (RayCounts, Result<(), RenderError>) {
        self.world.backend.dispatch(Workers { work: self, progress })
    }
}

struct Workers<'a> {
    work: Work<'a>,
    progress: Option<Progress<'a>>,
}

impl Kernel for Workers<'_> {
    type Output = (RayCounts, Result<(), RenderError>);

    fn run<S: Simd>(self) -> Self::Output {
        let Work { world, view, layout, tiles, task, finish } = self.work;
        let (taken, done, cancelled) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let report = |share: f64| {
            if self.progress.is_some_and(|progress| progress(share / tiles as f64).is_break()) {
                cancelled.store(true, Relaxed);
            }
        };
        let workers = (0..rayon::current_num_threads().min(tiles)).into_par_iter().map(|_| {
            let mut renderer = TileRenderer::<S>::new(world, view, layout);
            loop {
                let number = taken.fetch_add(1, Relaxed);
                if number >= tiles || cancelled.load(Relaxed) {
                    return renderer.counts();
                }
                let (index, samples) = task(number);
                // One tile can take minutes, so the caller hears from it between passes too.
                let goes_on = || {
                    report(done.load(Relaxed) as f64);
                    !cancelled.load(Relaxed)
                };
                match renderer.render(layout.corner(index), samples, &goes_on) {
                    Some(sums) => finish(number, sums),
                    None => return renderer.counts(),
                }
                report((done.fetch_add(1, Relaxed) + 1) as f64);
            }
        });
        let rays = workers.reduce(RayCounts::default, |a, b| a + b);
        (rays, if cancelled.into_inner() { Err(RenderError::Cancelled) } else { Ok(()) })
    }
}
