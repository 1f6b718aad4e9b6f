//! Divides an image into tiles, and shares them among threads.

mod canvas;
mod tile;

use crate::film::{Image, Region};
use crate::integrator::RayCounts;
use crate::scene::{InvalidScene, View, require};
use crate::simd::{Kernel, Simd};
use crate::world::World;
use canvas::Canvas;
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use tile::{TILE_SIDE, TileRenderer};

/// Told the share of the work that is done, from any thread. `Break` cancels the render.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// How to render, as opposed to what.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Renders only this rectangle. Its pixels equal those of the whole image.
    pub crop: Option<Region>,
    /// Keeps linear, unclamped values instead of bytes.
    pub floats: bool,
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
        view.validate()?;
        let whole = Region { corner: [0, 0], size: view.size };
        let region = options.crop.unwrap_or(whole);
        let [width, height] = view.size;
        require!(
            region.area() > 0 && region.overlap(whole) == region,
            "the crop must have pixels, and lie inside the {width}x{height} image"
        );
        let mut image = Canvas::blank(region, options.floats);
        let canvas = Canvas::new(&mut image, region);
        let rays = self.backend.dispatch(Job { world: self, view, options, region, canvas })?;
        Ok(Rendering { image, rays })
    }
}

struct Job<'a> {
    world: &'a World,
    view: &'a View,
    options: &'a Options<'a>,
    region: Region,
    canvas: Canvas<'a>,
}

impl Kernel for Job<'_> {
    type Output = Result<RayCounts, RenderError>;

    fn run<S: Simd>(self) -> Self::Output {
        // Tiles are laid on the whole image, so that a crop's batches are the whole image's.
        let first = self.region.corner.map(|start| start / TILE_SIDE);
        let [across, down] =
            [0, 1].map(|axis| (self.region.end(axis).div_ceil(TILE_SIDE) - first[axis]) as usize);
        let (taken, done, cancelled) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let workers = (0..rayon::current_num_threads().min(across * down)).into_par_iter().map(|_| {
            let mut renderer = TileRenderer::<S>::new(self.world, self.view);
            loop {
                let index = taken.fetch_add(1, Relaxed);
                if index >= across * down || cancelled.load(Relaxed) {
                    return renderer.counts();
                }
                let corner = [first[0] + (index % across) as u32, first[1] + (index / across) as u32];
                let corner = corner.map(|tile| tile * TILE_SIDE);
                if let Some(samples) = renderer.render(corner) {
                    self.canvas.paint(corner, samples);
                }
                if let Some(progress) = self.options.progress {
                    let share = (done.fetch_add(1, Relaxed) + 1) as f64 / (across * down) as f64;
                    if progress(share).is_break() {
                        cancelled.store(true, Relaxed);
                    }
                }
            }
        });
        let rays = workers.reduce(RayCounts::default, |a, b| a + b);
        if cancelled.into_inner() { Err(RenderError::Cancelled) } else { Ok(rays) }
    }
}
