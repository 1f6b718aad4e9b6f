//! An image that many threads paint tiles into.

use super::layout::{BLOCKS, LARGEST_SIDE, TileLayout};
use super::tile::BlockSums;
use crate::image::{Image, Pixels, Region, to_bytes};
use bytemuck::{cast_slice, cast_slice_mut};
use octaray_core::simd::{Backend, F32, Kernel, ROW_WIDTH, Simd, U32, vectorized};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SIDE: usize = LARGEST_SIDE;

pub struct Canvas<'a, B> {
    pub(super) layout: &'a TileLayout,
    /// The rows under each row of the largest tiles. A lock is held only to copy a finished tile.
    pub(super) bands: Vec<Mutex<B>>,
    pub(super) channels: usize,
    pub(super) floats: bool,
}

impl TileLayout {
    /// The rows of the region that each of a canvas's bands has.
    pub(super) fn bands(&self) -> impl Iterator<Item = Region> {
        let (region, side) = (self.region, SIDE as u32);
        (region.corner[1] / side..region.end(1).div_ceil(side))
            .map(move |band| region.overlap(Region { corner: [0, band * side], size: [u32::MAX, side] }))
    }
}

impl<'a> Canvas<'a, &'a mut [u8]> {
    /// Only floats can have alpha.
    pub fn blank(region: Region, has_alpha: bool, floats: bool) -> Image {
        let length = (3 + usize::from(has_alpha)) * region.area();
        let pixels = if floats { Pixels::Floats(vec![0.0; length]) } else { Pixels::Bytes(vec![0; length]) };
        Image::of(region.size, pixels)
    }

    pub fn new(image: &'a mut Image, layout: &'a TileLayout) -> Self {
        let channels = image.channels();
        let (mut rest, floats): (&mut [u8], _) = match &mut image.pixels {
            Pixels::Bytes(bytes) => (bytes, false),
            Pixels::Floats(floats) => (cast_slice_mut(floats), true),
        };
        let row_length = rest.len() / layout.region.size[1] as usize;
        let bands = layout.bands().map(|rows| {
            Mutex::new(rest.split_off_mut(..rows.size[1] as usize * row_length).unwrap_or_default())
        });
        Self { layout, bands: bands.collect(), channels, floats }
    }
}

impl<B: AsMut<[u8]>> Canvas<'_, B> {
    /// `sums` are of `samples` for each of the tile's pixels, in the order of [`BLOCKS`].
    pub fn paint(&self, backend: Backend, corner: [u32; 2], sums: &[BlockSums], samples: u32) {
        let scale = (samples.max(1) as f32).recip();
        if sums.is_empty() {
            return;
        }
        if !self.floats {
            let mut tile = [[0; _]; _];
            backend.dispatch(PaintBytes { tile: &mut tile, sums, scale });
            return self.copy(corner, cast_slice(&tile), [3, size_of_val(&tile[0])]);
        }
        let mut tile = vec![0f32; self.layout.side as usize * SIDE * self.channels];
        for (sums, block) in sums.iter().zip(BLOCKS) {
            for lane in 0..ROW_WIDTH {
                let pixel = (usize::from(block[1]) + lane / 4) * SIDE + usize::from(block[0]) + lane % 4;
                for (value, sum) in tile[pixel * self.channels..][..self.channels].iter_mut().zip(sums) {
                    *value = sum.0[lane] * scale;
                }
            }
        }
        self.copy(
            corner,
            cast_slice(&tile),
            [1, SIDE].map(|pixels| pixels * self.channels * size_of::<f32>()),
        );
    }

    pub(super) fn band_at(&self, corner: [u32; 2]) -> MutexGuard<'_, B> {
        let band = corner[1] as usize / SIDE - self.layout.region.corner[1] as usize / SIDE;
        self.bands[band].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Copies the part of a tile that lies in the region. `pixel` and `row` are its strides in bytes.
    fn copy(&self, corner: [u32; 2], tile: &[u8], [pixel, row]: [usize; 2]) {
        let TileLayout { region, side, .. } = *self.layout;
        let part = region.overlap(Region { corner, size: [side; 2] });
        let [left, top] = [0, 1].map(|axis| (part.corner[axis] - corner[axis]) as usize);
        let (column, length) = ((part.corner[0] - region.corner[0]) as usize, part.size[0] as usize * pixel);
        let above = part.corner[1] - region.corner[1].max(corner[1] / SIDE as u32 * SIDE as u32);
        let mut band = self.band_at(corner);
        let rows = band.as_mut().chunks_exact_mut(region.size[0] as usize * pixel).skip(above as usize);
        for (to, from) in rows.zip(tile.chunks_exact(row).skip(top).take(part.size[1] as usize)) {
            to[column * pixel..][..length].copy_from_slice(&from[left * pixel..][..length]);
        }
    }
}

struct PaintBytes<'a> {
    /// Each row has a spare word, since a block is stored over the start of its right neighbour.
    tile: &'a mut [[u32; SIDE / 4 * 3 + 1]; SIDE],
    sums: &'a [BlockSums],
    scale: f32,
}

impl Kernel for PaintBytes<'_> {
    type Output = ();

    fn run<S: Simd>(self) {
        vectorized!(S, {
            let word = U32::<S::Narrow>::lane_numbers() & 3;
            for (sums, block) in self.sums.iter().zip(BLOCKS) {
                let mut pixels = U32::<S::Narrow>::default();
                for (channel, &sum) in sums[..3].iter().enumerate() {
                    pixels |= to_bytes(F32::from(sum) * self.scale) << (8 * channel as u32);
                }
                // Four pixels of three bytes make three words.
                let next = pixels.permute(U32::lane_numbers() + 1);
                let later = word.equals(1).select(pixels >> 8 | next << 16, pixels >> 16 | next << 8);
                let words = word.equals(0).select(pixels | next << 24, later);
                for (row, words) in words.lanes().as_chunks::<4>().0.iter().enumerate() {
                    let place = &mut self.tile[(usize::from(block[1]) + row) % SIDE]
                        [usize::from(block[0]) % SIDE / 4 * 3..];
                    place[..4].copy_from_slice(&words.map(u32::to_le));
                }
            }
        });
    }
}
