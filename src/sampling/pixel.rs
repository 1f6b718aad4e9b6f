//! Where in its pixel each sample lies.

use super::sampler::{Dimension, Sampler, hash};
use crate::scene::{Pattern, View};
use octaray_core::simd::{F32, Simd, U32};

pub struct PixelPattern {
    pub pattern: Pattern,
    /// Columns and rows.
    grid: [u32; 2],
}

impl PixelPattern {
    pub fn new(view: &View) -> Self {
        let samples = view.samples_taken();
        let rows = (1..=samples.isqrt()).rfind(|&rows| samples.is_multiple_of(rows)).unwrap_or(1);
        let pattern = view.pattern.filter(|_| samples == view.samples);
        let pattern = pattern.unwrap_or(if samples == 1 { Pattern::Center } else { Pattern::Sobol });
        Self { pattern, grid: view.grid.unwrap_or([samples / rows, rows]) }
    }

    /// Sample number `index` of the pixels with these keys, from their top left corners.
    #[inline(always)]
    pub fn offsets<S: Simd>(&self, key: U32<S>, index: u32) -> [F32<S>; 2] {
        let sampler = Sampler { key, index: index.into(), even: self.pattern == Pattern::Sobol };
        let [mut x, mut y] = match self.pattern {
            Pattern::Center => return [0.5.into(); 2],
            Pattern::Random | Pattern::Sobol => return sampler.pair(Dimension::Pixel),
            Pattern::Stratified => [0.5.into(); 2],
            _ => sampler.pair(Dimension::Pixel),
        };
        // Cells are taken in a shuffled order, so that any number of them is a fair sample.
        let ([columns, rows], cells) = (self.grid, self.grid[0] * self.grid[1]);
        let key = hash(key + index / cells);
        let cell = shuffle((index % cells).into(), cells, key);
        let row = ((cell.to_float() + 0.5) / columns as f32).to_integer();
        let column = cell - row * columns;
        match self.pattern {
            Pattern::NRooks => {
                return [within(cell, x, cells), within(shuffle(cell, cells, hash(key)), y, cells)];
            }
            Pattern::HalfJittered => (x, y) = (x.mul_add(0.5, 0.25), y.mul_add(0.5, 0.25)),
            Pattern::MultiJittered => {
                x = within(shuffle(row, rows, hash(key + column + 1)), x, rows);
                y = within(shuffle(column, columns, hash(key - row - 1)), y, columns);
            }
            _ => {}
        }
        [within(column, x, columns), within(row, y, rows)]
    }
}

#[inline(always)]
fn within<S: Simd>(cell: U32<S>, offset: F32<S>, cells: u32) -> F32<S> {
    (cell.to_float() + offset) / cells as f32
}

/// A permutation of `0..count` for each key. It permutes a power of two until the result is in
/// range (Kensler, "Correlated multi-jittered sampling", 2013).
#[inline(always)]
fn shuffle<S: Simd>(mut value: U32<S>, count: u32, key: U32<S>) -> U32<S> {
    let mask = count.next_power_of_two() - 1;
    let (half, mut outside) = (mask.count_ones().div_ceil(2), value.equals(value));
    while outside.any() {
        let mut mixed = value;
        for round in 0..3 {
            mixed = ((mixed ^ key >> (7 * round)) * (key >> (5 * round + 9) | 1)) & mask;
            mixed ^= mixed >> half.max(1);
        }
        outside.set(&mut value, mixed);
        outside &= !value.less(count);
    }
    value += (key >> 8)
        .to_float()
        .mul_add(count as f32 / (1 << 24) as f32, 0.0)
        .min(count as f32 - 1.0)
        .to_integer();
    value - U32::splat(count).only(!value.less(count))
}

#[cfg(test)]
mod tests;
