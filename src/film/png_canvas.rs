//! A canvas whose bands are compressed as they are finished, while they are still in the cache. The
//! whole picture is never in memory.

use super::canvas::Canvas;
use super::layout::{LARGEST_SIDE, TileLayout};
use super::tile::BlockSums;
use crate::image::{Png, STRIP_ROWS, Strip};
use octaray_core::simd::Backend;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const CHANNELS: usize = 3;
const _: () = assert!(STRIP_ROWS == LARGEST_SIDE);

pub struct PngCanvas<'a>(Canvas<'a, Band>);

#[derive(Default)]
struct Band {
    /// Empty until it is painted, and again once it is compressed.
    rows: Vec<u8>,
    length: usize,
    tiles_left: u32,
    strip: Strip,
    compressing: Duration,
}

impl AsMut<[u8]> for Band {
    fn as_mut(&mut self) -> &mut [u8] {
        self.rows.resize(self.length, 0);
        &mut self.rows
    }
}

impl<'a> PngCanvas<'a> {
    /// The region must be the whole picture.
    pub fn new(layout: &'a TileLayout) -> Self {
        let bands = layout.bands().map(|rows| {
            let tiles_left = rows.size.map(|pixels| pixels.div_ceil(layout.side)).iter().product();
            Mutex::new(Band { length: rows.area() * CHANNELS, tiles_left, ..Band::default() })
        });
        Self(Canvas { layout, bands: bands.collect(), channels: CHANNELS, floats: false })
    }

    /// As [`Canvas::paint`], once for each tile.
    pub fn paint(&self, backend: Backend, corner: [u32; 2], sums: &[BlockSums], samples: u32) {
        self.0.paint(backend, corner, sums, samples);
        let mut band = self.0.band_at(corner);
        band.tiles_left -= 1;
        if band.tiles_left == 0 {
            let start = Instant::now();
            band.strip =
                Strip::new(band.as_mut(), self.0.layout.region.size[0] as usize * CHANNELS, CHANNELS);
            (band.rows, band.compressing) = (Vec::new(), start.elapsed());
        }
    }

    /// The picture, and the time that all threads together spent on compressing it.
    pub fn finish(self) -> (Png, Duration) {
        let bands =
            self.0.bands.into_iter().map(|band| band.into_inner().unwrap_or_else(PoisonError::into_inner));
        let (strips, times): (_, Vec<_>) = bands.map(|band| (band.strip, band.compressing)).unzip();
        (Png { size: self.0.layout.region.size, channels: CHANNELS, strips }, times.iter().sum())
    }
}
