//! All the samples of one tile so far, and how far they can be trusted.
//!
//! Each pass is an estimate by itself. How they differ gives the variance, at no cost for each sample, and
//! takes in most of what spreading the samples evenly gains.

use super::channels::Channels;
use super::layout::{TileLayout, end_of_pass};
use super::tile::{BlockSums, COVERAGE};
use crate::image::Region;
use crate::scene::View;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use octaray_core::simd::ROW_WIDTH;

/// No tile stops sooner than this, nor a black one, whose light may only be hard to find, than that.
const FEWEST_SAMPLES: u32 = 16;
const FEWEST_IF_BLACK: u32 = 64;
/// With fewer samples than this a tile must be cleaner than the target, by the root of their share of it. Its
/// estimate is less sure, and the picture gains most where error falls fastest for each sample.
const TRUSTED_SAMPLES: f32 = 256.0;
/// Below this light, error counts for no more.
const DARK: f32 = 0.01;

pub(super) struct TileSums {
    /// Its number in the layout.
    pub index: usize,
    pub samples: u32,
    /// Whether it has met the view's noise target.
    pub is_clean: bool,
    /// Plane after plane. Empty while they are all zero.
    pub sums: Vec<BlockSums>,
}

impl TileSums {
    pub fn new(
        index: usize,
        samples: u32,
        sums: Vec<BlockSums>,
        (view, layout): (&View, &TileLayout),
    ) -> Self {
        let mut tile = Self { index, samples, is_clean: false, sums };
        tile.judge(view, layout);
        tile
    }

    /// Adds a pass, after which it has had `samples`. No sums at all stand for zeros.
    pub fn add(
        &mut self,
        sums: &[BlockSums],
        samples: u32,
        channels: &Channels,
        (view, layout): (&View, &TileLayout),
    ) {
        let (before, own, planes) = (self.samples as f32, (samples - self.samples) as f32, channels.planes());
        self.samples = samples;
        if !sums.is_empty() {
            self.sums.resize(planes * layout.blocks(), Zeroable::zeroed());
        }
        let (totals, sums): (&mut [f32], &[f32]) = (cast_slice_mut(&mut self.sums), cast_slice(sums));
        if channels.variance && before > 0.0 {
            // The square of the step from the earlier mean to this pass's, scaled, estimates one sample's
            // variance. The spread is the mean of those, in which longer passes count for more.
            let (totals, spreads) = totals.split_at_mut(totals.len() / planes * (planes - 1));
            let (scale, shares) = (before * own / (before + own), [own.recip(), before.recip()]);
            let weight = own / (samples - end_of_pass(view, 0)) as f32;
            for (index, (spread, total)) in spreads.iter_mut().zip(totals).enumerate() {
                let step = sums.get(index).unwrap_or(&0.0) * shares[0] - *total * shares[1];
                *spread += ((step * step * scale).min(f32::MAX) - *spread) * weight;
            }
        }
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        self.judge(view, layout);
    }

    pub fn plane(&self, plane: usize, layout: &TileLayout) -> &[BlockSums] {
        self.sums.chunks(layout.blocks()).nth(plane).unwrap_or_default()
    }

    /// Finds whether it is clean, from nothing but what is stored.
    fn judge(&mut self, view: &View, layout: &TileLayout) {
        let Some(target) = view
            .noise_target()
            .filter(|_| self.samples >= FEWEST_SAMPLES && self.samples > end_of_pass(view, 0))
        else {
            return;
        };
        let (samples, brightening) = (self.samples as f32, view.exposure.exp2());
        let (scales, mut squares, mut light) =
            ([brightening / samples, brightening * brightening / samples], [0.0; ROW_WIDTH], 0.0);
        for (sums, spreads) in
            self.plane(0, layout).iter().zip(self.sums.rchunks(layout.blocks()).next().unwrap_or_default())
        {
            for (lane, square) in squares.iter_mut().enumerate() {
                // Of the square root, which is roughly what shows.
                for channel in 0..COVERAGE {
                    let mean = (sums[channel].0[lane] * scales[0]).max(0.0);
                    (*square, light) = (
                        *square + spreads[channel].0[lane] * scales[1] / (12.0 * (mean + DARK)),
                        light + mean,
                    );
                }
                if view.transparent {
                    *square += spreads[COVERAGE].0[lane] / samples / 4.0;
                }
            }
        }
        let tile = Region { corner: layout.corner(self.index), size: [layout.side; 2] };
        let pixels = tile.overlap(Region { corner: [0, 0], size: view.size }).area() as f32;
        let allowed = target * target * (samples / TRUSTED_SAMPLES).min(1.0) * pixels;
        let is_unknown = light == 0.0 && !view.transparent && self.samples < FEWEST_IF_BLACK;
        self.is_clean = squares.iter().sum::<f32>() <= allowed && !is_unknown;
    }
}
