//! An image that many threads paint tiles into.

use super::layout::{BLOCKS, LARGEST_SIDE, TileLayout};
use super::tile::BlockSums;
use crate::image::{Image, Pixels, Region, to_bytes};
use bytemuck::{cast_slice, cast_slice_mut};
use octaray_core::simd::{Backend, F32, Kernel, ROW_WIDTH, Simd, U32, vectorized};
use std::sync::{Mutex, PoisonError};

const SIDE: usize = LARGEST_SIDE;

pub struct Canvas<'a> {
    layout: &'a TileLayout,
    /// The rows under each row of tiles. A lock is held only to copy a finished tile.
    bands: Vec<Mutex<&'a mut [u8]>>,
    channels: usize,
    floats: bool,
}

impl<'a> Canvas<'a> {
    /// Only floats can have alpha.
    pub fn blank(region: Region, has_alpha: bool, floats: bool) -> Image {
        let length = (3 + usize::from(has_alpha)) * region.area();
        let pixels = if floats { Pixels::Floats(vec![0.0; length]) } else { Pixels::Bytes(vec![0; length]) };
        Image { size: region.size, pixels, adaptation: None }
    }

    pub fn new(image: &'a mut Image, layout: &'a TileLayout) -> Self {
        let (channels, TileLayout { region, side, .. }) = (image.channels(), *layout);
        let (mut rest, floats): (&mut [u8], _) = match &mut image.pixels {
            Pixels::Bytes(bytes) => (bytes, false),
            Pixels::Floats(floats) => (cast_slice_mut(floats), true),
        };
        let row_length = rest.len() / region.size[1] as usize;
        let bands = (region.corner[1] / side..region.end(1).div_ceil(side)).map(|band| {
            let rows = region.overlap(Region { corner: [0, band * side], size: [u32::MAX, side] });
            Mutex::new(rest.split_off_mut(..rows.size[1] as usize * row_length).unwrap_or_default())
        });
        Self { layout, bands: bands.collect(), channels, floats }
    }

    /// `sums` are of `samples` for each of the tile's pixels, in the order of [`BLOCKS`].
    pub fn paint(&self, backend: Backend, corner: [u32; 2], sums: &[BlockSums], samples: u32) {
        let scale = (samples.max(1) as f32).recip();
        if sums.is_empty() {
            return;
        }
        if !self.floats {
            return backend.dispatch(PaintBytes { canvas: self, corner, sums, scale });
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
        self.copy(corner, cast_slice(&tile), self.channels * size_of::<f32>());
    }

    /// Copies the part of a tile that lies in the region. Its rows are always [`SIDE`] pixels apart.
    fn copy(&self, corner: [u32; 2], tile: &[u8], pixel: usize) {
        let TileLayout { region, side, .. } = *self.layout;
        let part = region.overlap(Region { corner, size: [side; 2] });
        let [left, top] = [0, 1].map(|axis| (part.corner[axis] - corner[axis]) as usize);
        let (column, length) = ((part.corner[0] - region.corner[0]) as usize, part.size[0] as usize * pixel);
        let band = &self.bands[(corner[1] / side - region.corner[1] / side) as usize];
        let mut band = band.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = band.chunks_exact_mut(region.size[0] as usize * pixel);
        for (row, from) in rows.zip(tile.chunks_exact(SIDE * pixel).skip(top)) {
            row[column * pixel..][..length].copy_from_slice(&from[left * pixel..][..length]);
        }
    }
}

struct PaintBytes<'a, 'image> {
    canvas: &'a Canvas<'image>,
    corner: [u32; 2],
    sums: &'a [BlockSums],
    scale: f32,
}

impl Kernel for PaintBytes<'_, '_> {
    type Output = ();

    fn run<S: Simd>(self) {
        let mut tile = [[[0u8; 12]; SIDE / 4]; SIDE];
        vectorized!(S, {
            for (sums, block) in self.sums.iter().zip(BLOCKS) {
                let mut packed = U32::<S::Narrow>::default();
                for (channel, &sum) in sums[..3].iter().enumerate() {
                    packed |= to_bytes(F32::from(sum) * self.scale) << (8 * channel as u32);
                }
                for (row, &[a, b, c, d]) in packed.lanes().as_chunks::<4>().0.iter().enumerate() {
                    let words =
                        [(a | b << 24).to_le(), (b >> 8 | c << 16).to_le(), (c >> 16 | d << 8).to_le()];
                    tile[(usize::from(block[1]) + row) % SIDE][usize::from(block[0]) % SIDE / 4] =
                        bytemuck::cast(words);
                }
            }
        });
        self.canvas.copy(self.corner, cast_slice(&tile), 3);
    }
}
