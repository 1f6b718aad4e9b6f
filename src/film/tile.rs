//! One tile of the film, while a thread renders it.

use super::channels::Channels;
use super::layout::{TILE_PIXELS, TileLayout, rounds_each_sample};
use crate::scene::{Pass, View};
use bytemuck::Zeroable;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, ROW_WIDTH, Row, Simd, U32, set_bits, vectorized};

const PIXEL_BITS: u32 = TILE_PIXELS.ilog2();
pub(super) const COVERAGE: usize = 3;

/// Sums of red, green, blue and coverage, for a block of pixels.
pub type BlockSums = [Row; 4];

/// For each lane, a pixel's number in its tile, and above that the sample's in its pixel.
#[derive(Clone, Copy, Default)]
pub struct SampleIds<S: Simd>(pub U32<S>);

impl<S: Simd> SampleIds<S> {
    /// Sample number `index` of each pixel under one of the tile's packets.
    #[inline(always)]
    pub fn new(packet: usize, index: u32) -> Self {
        Self(U32::lane_numbers() + ((packet * S::LANES) as u32 | index << PIXEL_BITS))
    }

    #[inline(always)]
    pub fn indices(self) -> U32<S> {
        self.0 >> PIXEL_BITS
    }

    /// Each pixel's column and row in its tile. This undoes `BLOCKS`.
    #[inline(always)]
    pub fn places(self) -> [U32<S>; 2] {
        let bits = self.0;
        [
            bits & 3 | bits >> 2 & 4 | bits >> 3 & 8 | bits >> 4 & 16,
            bits >> 2 & 3 | bits >> 3 & 4 | bits >> 4 & 8 | bits >> 5 & 16,
        ]
    }

    #[inline(always)]
    pub fn pixels(self) -> U32<S> {
        self.0 & ((1 << PIXEL_BITS) - 1)
    }
}

pub struct FilmTile<'a, S: Simd> {
    pub channels: &'a Channels,
    /// Whether integrators are to [`FilmTile::cover`] the picture.
    pub wants_coverage: bool,
    blocks: usize,
    /// The steps of a cartoon that rounds each sample.
    steps: Option<f32>,
    /// Each channel's sums in the present pass.
    pending: Vec<Vec<[F32<S>; 4]>>,
    /// All the passes' planes.
    sums: Vec<BlockSums>,
}

impl<'a, S: Simd> FilmTile<'a, S> {
    /// With `has_sky`, the background is a picture, and so not empty.
    pub fn new(view: &View, layout: &TileLayout, channels: &'a Channels, has_sky: bool) -> Self {
        let levels = view.cartoon.filter(|_| rounds_each_sample(view) && view.pass == Pass::Colour);
        Self {
            channels,
            wants_coverage: view.transparent || (view.is_metered() && !has_sky),
            blocks: layout.blocks(),
            steps: levels.map(|levels| levels as f32 - 1.0),
            pending: vec![
                vec![[F32::default(); 4]; layout.blocks() * ROW_WIDTH / S::LANES];
                channels.count()
            ],
            sums: vec![Zeroable::zeroed(); channels.count() * layout.blocks()],
        }
    }

    /// Plane after plane, each in the order of `BLOCKS`.
    pub fn sums(&self) -> &[BlockSums] {
        &self.sums
    }

    /// Adds part of some samples' values to a channel.
    #[inline(always)]
    pub fn add(&mut self, channel: usize, samples: SampleIds<S>, lanes: Mask<S>, value: Vector<S>) {
        accumulate(&mut self.pending[channel], samples.pixels(), lanes, 0, value.0);
    }

    /// Counts a share of each sample as covered by something.
    #[inline(always)]
    pub fn cover(&mut self, channel: usize, samples: SampleIds<S>, lanes: Mask<S>, share: F32<S>) {
        accumulate(&mut self.pending[channel], samples.pixels(), lanes, COVERAGE, [share]);
    }

    /// Moves the pass into the sums, which the first pass replaces.
    pub fn end_pass(&mut self, is_first: bool) {
        let steps_of = |channel: usize| self.steps.filter(|_| channel == 0);
        vectorized!(S, {
            for (channel, (sums, pending)) in
                self.sums.chunks_mut(self.blocks).zip(&mut self.pending).enumerate()
            {
                for (blocks, pending) in sums.chunks_exact_mut(S::LANES / ROW_WIDTH).zip(pending) {
                    for (component, pending) in pending.iter_mut().enumerate() {
                        let steps = steps_of(channel).filter(|_| component != COVERAGE);
                        let values = round(std::mem::take(pending), steps);
                        for (row, sums) in blocks.iter_mut().enumerate() {
                            let (sum, value) = (&mut sums[component], values.row(row));
                            *sum = if is_first { value } else { value + *sum }.into();
                        }
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn round<S: Simd>(value: F32<S>, steps: Option<f32>) -> F32<S> {
    match steps {
        Some(steps) => value.clamp(0.0, 1.0).mul_add(steps, 0.5).floor() / steps,
        None => value,
    }
}

#[inline(always)]
fn accumulate<S: Simd, const N: usize>(
    plane: &mut [[F32<S>; 4]],
    pixels: U32<S>,
    lanes: Mask<S>,
    first: usize,
    values: [F32<S>; N],
) {
    // Neighbours that have stayed together are added together.
    let start = pixels[0] & !(S::LANES as u32 - 1);
    if pixels.equals(U32::lane_numbers() + start).all() {
        for (component, value) in values.into_iter().enumerate() {
            plane[start as usize / S::LANES][first + component] += value.only(lanes);
        }
        return;
    }
    for lane in set_bits(lanes.bits()) {
        let pixel = pixels[lane] as usize;
        for (component, value) in values.iter().enumerate() {
            plane[pixel / S::LANES][first + component][pixel % S::LANES] += value[lane];
        }
    }
}
