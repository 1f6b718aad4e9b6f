//! The sums of all the samples so far, and the images that they make.

use super::canvas::Canvas;
use super::channels::Channels;
use super::layout::TileLayout;
use super::tile::BlockSums;
use super::tile_sums::TileSums;
use crate::denoise::{Guides, OpenImageDenoise, filter};
use crate::image::{Image, Region};
use crate::scene::{Denoiser, Pass, View};
use octaray_core::{Backend, InvalidScene, require};
use rayon::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One of several equal shares of some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which, from 0.
    pub index: u32,
    /// Of how many.
    pub count: u32,
}

impl Share {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

/// The sums of the samples that an [`Exposure`](crate::Exposure) has taken, in channels that are
/// named by their [`Pass`].
pub struct Film {
    pub(crate) view: View,
    pub(crate) layout: TileLayout,
    pub(crate) channels: Channels,
    pub(super) tiles: Vec<Mutex<TileSums>>,
}

pub(super) fn lock(tile: &Mutex<TileSums>) -> MutexGuard<'_, TileSums> {
    tile.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Film {
    pub(crate) fn new(
        view: &View,
        crop: Option<Region>,
        share: Share,
        channels: &Channels,
    ) -> Result<Self, InvalidScene> {
        require!(share.index < share.count, "a share's number must be below the number of shares");
        let channels = channels.with_those_of(view)?;
        let layout = TileLayout::new(view, crop, false)?;
        // Roberts's R2 sequence spreads a share evenly over the image.
        let is_ours = |&index: &usize| {
            let [column, row] = layout.corner(index).map(|pixel| pixel / layout.side);
            let phase = column.wrapping_mul(0xc13f_a9a9).wrapping_add(row.wrapping_mul(0x91e1_0da5));
            (u64::from(phase) * u64::from(share.count)) >> 32 == u64::from(share.index)
        };
        let tiles = (0..layout.count())
            .filter(is_ours)
            .map(|index| Mutex::new(TileSums::new(index, 0, Vec::new(), (view, &layout))));
        Ok(Self { view: view.clone(), layout, channels, tiles: tiles.collect() })
    }

    /// The samples that every pixel of this share has had, unless it is clean enough already.
    pub fn samples(&self) -> u32 {
        self.tiles
            .iter()
            .map(lock)
            .filter(|tile| !tile.is_clean)
            .map(|tile| tile.samples)
            .min()
            .unwrap_or(self.view.samples_taken())
    }

    /// A channel's mean in each pixel, as linear floats. `None` if the film does not have it.
    pub fn mean(&self, pass: Pass) -> Option<Image> {
        Some(
            self.mean_of(self.channels.number_of(pass, &self.view)?, pass, self.view.transparent)
                .cropped(self.layout.wanted()),
        )
    }

    /// An estimate of the variance of the view's own mean, from how its passes differ. It is zero until a
    /// pixel has had two, and `None` unless the film keeps it and the pass is an average.
    pub fn variance(&self) -> Option<Image> {
        (self.channels.variance && self.view.pass.is_averaged())
            .then(|| self.spread(false).cropped(self.layout.wanted()))
    }

    fn spread(&self, has_alpha: bool) -> Image {
        self.mean_of(self.channels.count(), Pass::Colour, has_alpha)
    }

    /// The view's own pass, over all the pixels that [`Film::finish`] needs, and after `denoiser`.
    pub(crate) fn uncropped(&self, denoiser: Denoiser) -> Result<Image, InvalidScene> {
        let has_alpha = self.view.transparent || self.view.is_metered();
        let mut image = self.mean_of(0, self.view.pass, has_alpha);
        let guide = |pass| Some(self.mean_of(self.channels.number_of(pass, &self.view)?, pass, false));
        let guides =
            || guide(Pass::Albedo).zip(guide(Pass::Normal)).map(|(albedo, normal)| Guides { albedo, normal });
        match denoiser {
            Denoiser::Off => {}
            Denoiser::Filter => {
                let guides = guides().filter(|_| self.channels.variance);
                image =
                    guides.map(|guides| filter(&image, &self.spread(has_alpha), &guides)).unwrap_or(image);
            }
            Denoiser::OpenImageDenoise => {
                OpenImageDenoise::load()?.run(&mut image, guides().as_ref(), self.view.transparent)?
            }
        }
        Ok(image.metered(&self.view))
    }

    /// Crops a linear picture. Then it gets the view's layers if it is to stay `linear`, or else is developed.
    pub(crate) fn finish(&self, image: Image, linear: bool) -> Image {
        let mut image = if linear { image } else { image.develop(&self.view) }.cropped(self.layout.wanted());
        for &pass in self.view.layers.iter().filter(|_| linear) {
            let names: &[&str] = match pass {
                Pass::Depth => &["Z"],
                Pass::Normal => &["X", "Y", "Z"],
                Pass::Albedo => &["R", "G", "B"],
                _ => &["V"],
            };
            let Some(layer) = self.mean(pass).filter(|layer| layer.size == image.size) else { continue };
            for (axis, name) in names.iter().enumerate() {
                image.layers.push((
                    format!("{pass}.{name}"),
                    layer.colours(false).map(|value| value[axis]).collect(),
                ));
            }
        }
        image
    }

    /// The tiles that have had just this many samples: each one's place here, and in the layout.
    pub(crate) fn tiles_with(&self, samples: u32) -> Vec<(usize, usize)> {
        let tiles = self.tiles.iter().map(lock).enumerate();
        tiles
            .filter(|(_, tile)| tile.samples == samples && !tile.is_clean)
            .map(|(place, tile)| (place, tile.index))
            .collect()
    }

    /// Adds a pass's sums to a tile, after which it has had `samples`. No sums at all stand for zeros.
    pub(crate) fn add(&self, place: usize, sums: &[BlockSums], samples: u32) {
        lock(&self.tiles[place]).add(sums, samples, &self.channels, (&self.view, &self.layout));
    }

    fn mean_of(&self, plane: usize, pass: Pass, has_alpha: bool) -> Image {
        let mut image = Canvas::blank(self.layout.region, has_alpha, true);
        let canvas = Canvas::new(&mut image, &self.layout);
        self.tiles.par_iter().with_min_len(64).for_each(|tile| {
            let tile = lock(tile);
            let samples = if pass.is_averaged() { tile.samples } else { 1 };
            canvas.paint(
                Backend::PORTABLE,
                self.layout.corner(tile.index),
                tile.plane(plane, &self.layout),
                samples,
            );
        });
        drop(canvas);
        image
    }
}
