//! A whole render in one call. Tiles go straight into the image, so no sums are kept.

use super::workers::{Progress, RenderError, TileWork};
use crate::film::{BlockSums, Canvas, Channels, TileLayout};
use crate::image::{Image, Region};
use crate::integrator::RayCounts;
use crate::scene::View;
use crate::world::World;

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

impl World {
    /// Renders on the current `rayon` pool. The result does not depend on its number of threads.
    pub fn render(&self, view: &View, options: &Options) -> Result<Rendering, RenderError> {
        let layout = TileLayout::new(view, options.crop, options.linear)?;
        let as_bytes = !options.linear && view.needs_no_developing();
        let mut image = Canvas::blank(layout.region, view.transparent || view.is_metered(), !as_bytes);
        let (canvas, samples) = (Canvas::new(&mut image, &layout), view.samples_taken());
        let finish =
            |index, sums: &[BlockSums]| canvas.paint(self.backend(), layout.corner(index), sums, samples);
        let work = TileWork {
            world: self,
            view,
            layout: &layout,
            channels: &Channels::default(),
            tiles: layout.count(),
            task: &|index| (index, 0..samples),
            finish: &finish,
        };
        let (rays, outcome) = work.run(options.progress);
        drop(canvas);
        outcome?;
        let image = image.metered(view);
        let image = if options.linear || as_bytes { image } else { image.develop(view) };
        Ok(Rendering { image: image.cropped(layout.wanted()), rays })
    }
}
