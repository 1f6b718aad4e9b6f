//! The light that a tile's pixels have gathered.

use super::queue::Paths;
use crate::math::Vector;
use crate::simd::{F32, LANES, Mask, Simd, U32, set_bits};

/// Packets of pixels in the largest tile.
pub const TILE_PACKETS: usize = 128;

/// Sums of red, green, blue and coverage.
pub struct Tally<S: Simd>(pub Box<[[F32<S>; 4]; TILE_PACKETS]>);

impl<S: Simd> Default for Tally<S> {
    fn default() -> Self {
        Self(Box::new([[F32::default(); 4]; TILE_PACKETS]))
    }
}

impl<S: Simd> Tally<S> {
    /// `light` has the paths' weights in it already.
    #[inline(always)]
    pub fn add(&mut self, paths: &Paths<S>, lanes: Mask<S>, light: Vector<S>) {
        self.add_channels(paths.pixels(), lanes, 0, light.0);
    }

    /// Counts the samples as covered by something.
    #[inline(always)]
    pub fn cover(&mut self, paths: &Paths<S>, lanes: Mask<S>) {
        self.add_channels(paths.pixels(), lanes, 3, [1.0.into()]);
    }

    #[inline(always)]
    fn add_channels<const N: usize>(
        &mut self,
        pixels: U32<S>,
        lanes: Mask<S>,
        first: usize,
        values: [F32<S>; N],
    ) {
        // Neighbours that have stayed together are added together.
        let start = pixels[0] & !(LANES as u32 - 1);
        if pixels.equals(U32::lane_numbers() + start).bits() == u8::MAX {
            for (channel, value) in values.into_iter().enumerate() {
                self.0[start as usize / LANES % TILE_PACKETS][first + channel] += value.only(lanes);
            }
            return;
        }
        for lane in set_bits(lanes.bits()) {
            let pixel = pixels[lane] as usize;
            for (channel, value) in values.iter().enumerate() {
                self.0[pixel / LANES % TILE_PACKETS][first + channel][pixel % LANES] += value[lane];
            }
        }
    }
}
