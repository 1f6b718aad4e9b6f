//! An image that many threads paint tiles into.

use super::tile::{BLOCKS, TILE_SIDE};
use crate::film::{BYTE_BIAS, Image, Pixels, Region};
use crate::math::Vector;
use crate::simd::{LANES, Simd, U32, vectorized};
use bytemuck::{cast_slice, cast_slice_mut};
use std::sync::{Mutex, PoisonError};

const SIDE: usize = TILE_SIDE as usize;

pub struct Canvas<'a> {
    region: Region,
    /// The rows under each row of tiles. A lock is held only to copy a finished tile.
    bands: Vec<Mutex<&'a mut [u8]>>,
    floats: bool,
}

impl<'a> Canvas<'a> {
    pub fn blank(region: Region, floats: bool) -> Image {
        let length = 3 * region.area();
        let pixels = if floats { Pixels::Floats(vec![0.0; length]) } else { Pixels::Bytes(vec![0; length]) };
        Image { size: region.size, pixels }
    }

    pub fn new(image: &'a mut Image, region: Region) -> Self {
        let (mut rest, floats): (&mut [u8], _) = match &mut image.pixels {
            Pixels::Bytes(bytes) => (bytes, false),
            Pixels::Floats(floats) => (cast_slice_mut(floats), true),
        };
        let row_length = rest.len() / region.size[1] as usize;
        let bands = (region.corner[1] / TILE_SIDE..region.end(1).div_ceil(TILE_SIDE)).map(|band| {
            let rows = region.overlap(Region { corner: [0, band * TILE_SIDE], size: [u32::MAX, TILE_SIDE] });
            Mutex::new(rest.split_off_mut(..rows.size[1] as usize * row_length).unwrap_or_default())
        });
        Self { region, bands: bands.collect(), floats }
    }

    /// `colours` are the tile's, in the order of [`BLOCKS`].
    pub fn paint<S: Simd>(&self, corner: [u32; 2], colours: &[Vector<S>]) {
        if self.floats {
            let mut tile = [[[0f32; 3]; SIDE]; SIDE];
            for (colour, block) in colours.iter().zip(BLOCKS) {
                for lane in 0..LANES {
                    tile[usize::from(block[1]) + lane / 4][usize::from(block[0]) + lane % 4] =
                        colour.lane(lane).into();
                }
            }
            return self.copy(corner, cast_slice(&tile));
        }
        let mut tile = [[[0u8; 12]; SIDE / 4]; SIDE];
        vectorized!(S, {
            for (colour, block) in colours.iter().zip(BLOCKS) {
                let mut packed = U32::<S>::default();
                for channel in 0..3 {
                    let byte = colour[channel].mul_add(255.0, BYTE_BIAS).clamp(0.0, 255.0).to_integer();
                    packed |= byte << (8 * channel as u32);
                }
                for (row, &[a, b, c, d]) in packed.lanes().as_chunks::<4>().0.iter().enumerate() {
                    let words =
                        [(a | b << 24).to_le(), (b >> 8 | c << 16).to_le(), (c >> 16 | d << 8).to_le()];
                    tile[(usize::from(block[1]) + row) % SIDE][usize::from(block[0]) % SIDE / 4] =
                        bytemuck::cast(words);
                }
            }
        });
        self.copy(corner, cast_slice(&tile));
    }

    /// Copies the part of a tile's pixels that lies in the region.
    fn copy(&self, corner: [u32; 2], tile: &[u8]) {
        let pixel = tile.len() / (SIDE * SIDE);
        let part = self.region.overlap(Region { corner, size: [TILE_SIDE; 2] });
        let [left, top] = [0, 1].map(|axis| (part.corner[axis] - corner[axis]) as usize);
        let (column, length) =
            ((part.corner[0] - self.region.corner[0]) as usize, part.size[0] as usize * pixel);
        let band = &self.bands[(corner[1] / TILE_SIDE - self.region.corner[1] / TILE_SIDE) as usize];
        let mut band = band.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = band.chunks_exact_mut(self.region.size[0] as usize * pixel);
        for (row, from) in rows.zip(tile.chunks_exact(SIDE * pixel).skip(top)) {
            row[column * pixel..][..length].copy_from_slice(&from[left * pixel..][..length]);
        }
    }
}
