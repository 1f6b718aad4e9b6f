//! Shares tiles among threads.

use super::tile::TileRenderer;
use crate::film::{BlockSums, Channels, TileLayout};
use crate::integrator::RayCounts;
use crate::scene::View;
use crate::world::World;
use octaray_core::InvalidScene;
use octaray_core::simd::{Kernel, Simd};
use rayon::prelude::*;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Told the share of the work that is done, from any thread. `Break` cancels the render.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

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

/// Some tiles to be rendered.
#[derive(Clone, Copy)]
pub struct TileWork<'a> {
    pub world: &'a World,
    pub view: &'a View,
    pub layout: &'a TileLayout,
    pub channels: &'a Channels,
    pub tiles: usize,
    /// The `n`-th tile's number in the layout, and the samples to take.
    pub task: &'a (dyn Fn(usize) -> (usize, Range<u32>) + Sync),
    /// Given `n` and the sums of those samples. No sums at all stand for zeros.
    pub finish: &'a (dyn Fn(usize, &[BlockSums]) + Sync),
}

impl TileWork<'_> {
    pub fn run(self, progress: Option<Progress>) -> (RayCounts, Result<(), RenderError>) {
        self.world.backend().dispatch(Workers { work: self, progress })
    }
}

struct Workers<'a> {
    work: TileWork<'a>,
    progress: Option<Progress<'a>>,
}

impl Kernel for Workers<'_> {
    type Output = (RayCounts, Result<(), RenderError>);

    fn run<S: Simd>(self) -> Self::Output {
        let TileWork { world, view, layout, channels, tiles, task, finish } = self.work;
        // Decoded here, so that the threads need not each do it.
        let _textures = world.materials.textures(view.curve());
        let (taken, done, cancelled) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let report = |share: f64| {
            if self.progress.is_some_and(|progress| progress(share / tiles as f64).is_break()) {
                cancelled.store(true, Relaxed);
            }
        };
        let workers = (0..rayon::current_num_threads().min(tiles)).into_par_iter().map(|_| {
            let mut renderer = TileRenderer::<S>::new(world, view, layout, channels);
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
