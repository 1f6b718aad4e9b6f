//! A whole render in one call. Tiles go straight into the image, so no sums are kept.

use super::exposure::Exposure;
use super::workers::{Progress, RenderError, TileWork};
use crate::film::{BlockSums, Canvas, Channels, PngCanvas, Share, TileLayout};
use crate::image::{Image, Png, Region};
use crate::integrator::RayCounts;
use crate::scene::View;
use crate::world::World;
use std::time::{Duration, Instant};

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

/// A finished render, compressed.
#[derive(Clone)]
pub struct PngRendering {
    /// The picture.
    pub png: Png,
    /// The rays that it took.
    pub rays: RayCounts,
    /// How much of the call's time went into compressing, as the mean over the threads.
    pub compressing: Duration,
}

impl From<Rendering> for PngRendering {
    fn from(Rendering { image, rays }: Rendering) -> Self {
        let start = Instant::now();
        Self { png: Png::new(&image), rays, compressing: start.elapsed() }
    }
}

impl World {
    /// Renders on the current `rayon` pool. The result does not depend on its number of threads.
    pub fn render(&self, view: &View, options: &Options) -> Result<Rendering, RenderError> {
        if view.needs_film() {
            view.check_denoiser()?;
            let mut exposure = Exposure::new(view, options.crop, Share::WHOLE)?;
            exposure.complete(self, options.progress)?;
            return Ok(Rendering {
                image: exposure.finish(exposure.denoised_image()?, options.linear),
                rays: exposure.rays(),
            });
        }
        let layout = TileLayout::new(view, options.crop, options.linear)?;
        let as_bytes = !options.linear && view.needs_no_developing();
        let mut image = Canvas::blank(layout.region, view.transparent || view.is_metered(), !as_bytes);
        let canvas = Canvas::new(&mut image, &layout);
        let rays = self.render_tiles(view, &layout, options, |corner, sums| {
            canvas.paint(self.backend(), corner, sums, view.samples_taken())
        })?;
        drop(canvas);
        let image = image.metered(view);
        let image = if options.linear || as_bytes { image } else { image.develop(view) };
        Ok(Rendering { image: image.cropped(layout.wanted()), rays })
    }

    /// The same picture as a PNG. A plain one is compressed as it is rendered, which saves time and memory.
    pub fn render_png(&self, view: &View, options: &Options) -> Result<PngRendering, RenderError> {
        if options.crop.is_some() || !view.needs_no_developing() || view.needs_film() {
            return self.render(view, options).map(Into::into);
        }
        let layout = TileLayout::new(view, None, false)?;
        let canvas = PngCanvas::new(&layout);
        let rays = self.render_tiles(view, &layout, options, |corner, sums| {
            canvas.paint(self.backend(), corner, sums, view.samples_taken())
        })?;
        let (png, compressing) = canvas.finish();
        Ok(PngRendering { png, rays, compressing: compressing / rayon::current_num_threads() as u32 })
    }

    /// Gives `paint` the corner and the sums of each tile.
    fn render_tiles(
        &self,
        view: &View,
        layout: &TileLayout,
        options: &Options,
        paint: impl Fn([u32; 2], &[BlockSums]) + Sync,
    ) -> Result<RayCounts, RenderError> {
        let work = TileWork {
            world: self,
            view,
            layout,
            channels: &Channels::default(),
            tiles: layout.count(),
            task: &|index| (index, 0..view.samples_taken()),
            finish: &|index, sums| paint(layout.corner(index), sums),
        };
        let (rays, outcome) = work.run(options.progress);
        outcome.map(|()| rays)
    }
}
