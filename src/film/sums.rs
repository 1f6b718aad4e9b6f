//! The sums of all the samples so far, and the images that they make.

use super::canvas::Canvas;
use super::channels::Channels;
use super::layout::TileLayout;
use super::tile::BlockSums;
use crate::image::{Image, Region};
use crate::scene::{Pass, View};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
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

#[derive(Default)]
pub(super) struct TileSums {
    /// Its number in the layout.
    pub index: usize,
    pub samples: u32,
    /// Plane after plane. Empty while they are all zero.
    pub sums: Vec<BlockSums>,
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
        channels.validate()?;
        let layout = TileLayout::new(view, crop, false)?;
        // Roberts's R2 sequence spreads a share evenly over the image.
        let is_ours = |&index: &usize| {
            let [column, row] = layout.corner(index).map(|pixel| pixel / layout.side);
            let phase = column.wrapping_mul(0xc13f_a9a9).wrapping_add(row.wrapping_mul(0x91e1_0da5));
            (u64::from(phase) * u64::from(share.count)) >> 32 == u64::from(share.index)
        };
        let tiles = (0..layout.count())
            .filter(is_ours)
            .map(|index| Mutex::new(TileSums { index, ..TileSums::default() }));
        Ok(Self { view: view.clone(), layout, channels: channels.clone(), tiles: tiles.collect() })
    }

    /// The samples that every pixel of this share has had.
    pub fn samples(&self) -> u32 {
        self.tiles.iter().map(|tile| lock(tile).samples).min().unwrap_or(self.view.samples_taken())
    }

    /// A channel's mean in each pixel, as linear floats. `None` if the film does not have it.
    pub fn mean(&self, pass: Pass) -> Option<Image> {
        Some(self.mean_of(self.channels.number_of(pass, &self.view)?, pass).cropped(self.layout.wanted()))
    }

    /// An estimate of the variance of that mean, which takes the samples to be independent. Evenly
    /// spread ones do better than that. It is zero until a pixel has two, and `None` unless
    /// [`Channels::variance`] was set and the pass is an average.
    pub fn variance(&self, pass: Pass) -> Option<Image> {
        let channel = self
            .channels
            .number_of(pass, &self.view)
            .filter(|_| self.channels.variance && pass.is_averaged())?;
        let image = self.paint(false, |canvas, corner, tile| {
            let (count, mut spread) =
                (tile.samples as f32, self.plane(tile, self.channels.count() + channel).to_vec());
            let sums: &[f32] = cast_slice(self.plane(tile, channel));
            for (square, sum) in cast_slice_mut::<_, f32>(&mut spread).iter_mut().zip(sums) {
                *square = (*square - sum * sum / count).max(0.0) / (count - 1.0).max(1.0);
            }
            canvas.paint(Backend::PORTABLE, corner, &spread, tile.samples);
        });
        Some(image.cropped(self.layout.wanted()))
    }

    /// The view's own pass, over all the pixels that [`Film::finish`] needs.
    pub(crate) fn uncropped(&self) -> Image {
        self.mean_of(0, self.view.pass)
    }

    /// Crops a linear picture, and develops it unless it is to stay `linear`.
    pub(crate) fn finish(&self, image: Image, linear: bool) -> Image {
        if linear { image } else { image.develop(&self.view) }.cropped(self.layout.wanted())
    }

    /// The tiles that have had just this many samples: each one's place here, and in the layout.
    pub(crate) fn tiles_with(&self, samples: u32) -> Vec<(usize, usize)> {
        let tiles = self.tiles.iter().map(lock).enumerate();
        tiles.filter(|(_, tile)| tile.samples == samples).map(|(place, tile)| (place, tile.index)).collect()
    }

    /// Adds a tile's sums, after which it has had `samples`. No sums at all stand for zeros.
    pub(crate) fn add(&self, place: usize, sums: &[BlockSums], samples: u32) {
        let mut tile = lock(&self.tiles[place]);
        let length = tile.sums.len().max(sums.len());
        tile.sums.resize(length, Zeroable::zeroed());
        cast_slice_mut::<_, f32>(&mut tile.sums)
            .iter_mut()
            .zip(cast_slice::<_, f32>(sums))
            .for_each(|(total, sum)| *total += sum);
        tile.samples = samples;
    }

    fn mean_of(&self, channel: usize, pass: Pass) -> Image {
        let is_metered = channel == 0 && self.view.is_metered();
        let image = self.paint(self.view.transparent || is_metered, |canvas, corner, tile| {
            let samples = if pass.is_averaged() { tile.samples } else { 1 };
            canvas.paint(Backend::PORTABLE, corner, self.plane(tile, channel), samples);
        });
        if is_metered { image.metered(&self.view) } else { image }
    }

    fn plane<'a>(&self, tile: &'a TileSums, plane: usize) -> &'a [BlockSums] {
        tile.sums.chunks(self.layout.blocks()).nth(plane).unwrap_or_default()
    }

    fn paint(
        &self,
        has_alpha: bool,
        paint_tile: impl Fn(&Canvas<&mut [u8]>, [u32; 2], &TileSums) + Sync,
    ) -> Image {
        let mut image = Canvas::blank(self.layout.region, has_alpha, true);
        let canvas = Canvas::new(&mut image, &self.layout);
        self.tiles.par_iter().with_min_len(64).for_each(|tile| {
            let tile = lock(tile);
            paint_tile(&canvas, self.layout.corner(tile.index), &tile);
        });
        drop(canvas);
        image
    }
}
