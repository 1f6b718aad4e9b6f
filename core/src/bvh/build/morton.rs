//! Puts boxes in order along a Morton curve, so that a split is only a search (Lauterbach and others,
//! "Fast BVH construction on GPUs", 2009).

use super::split::{Spread, centre, sides};
use crate::simd::{Row, Simd};
use std::ops::Range;

const AXIS_BITS: u32 = 6;
const DIGIT_BITS: u32 = 3 * AXIS_BITS / 2;
const INDEX_BITS: u32 = u32::BITS - 3 * AXIS_BITS;

/// Each number with two zeros after every bit.
const SPACED: [u32; 1 << AXIS_BITS] = {
    let (mut table, mut number) = ([0; 1 << AXIS_BITS], 1);
    while number < table.len() {
        table[number] = table[number / 2] << 3 | number as u32 & 1;
        number += 1;
    }
    table
};

#[derive(Default)]
pub struct MortonOrder {
    /// For each sorted box, its code above the place that it came from.
    keys: Vec<u32>,
    spare: Vec<u32>,
}

impl MortonOrder {
    pub const MOST_BOXES: usize = 1 << INDEX_BITS;

    /// Copies `boxes` into `sorted`.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, boxes: &[Row], sorted: &mut [Row]) {
        let centres = Spread::<S>::of(boxes).centres;
        let size = sides(centres);
        let scale = (SPACED.len() as f32 - 0.01) / size[0].max(size[1]).max(size[2]).max(1e-30);
        let digit = |key: u32, pass: usize| {
            (key >> (INDEX_BITS + pass as u32 * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
        };
        let mut starts = [[0u16; 1 << DIGIT_BITS]; 2];
        self.keys.resize(boxes.len(), 0);
        self.spare.resize(boxes.len(), 0);
        for ((key, &packed), index) in self.keys.iter_mut().zip(boxes).zip(0..) {
            let cell = ((centre(packed.into()) - centres) * scale).to_integer();
            let spaced = |axis: usize| SPACED[cell[axis] as usize % SPACED.len()] << axis;
            *key = (spaced(0) | spaced(1) | spaced(2)) << INDEX_BITS | index;
        }
        for &key in &self.keys {
            starts[0][digit(key, 0)] += 1;
            starts[1][digit(key, 1)] += 1;
        }
        for (pass, starts) in starts.iter_mut().enumerate() {
            let mut total = 0;
            starts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
            for &key in &self.keys {
                let place = &mut starts[digit(key, pass)];
                (self.spare[usize::from(*place)], *place) = (key, *place + 1);
            }
            std::mem::swap(&mut self.keys, &mut self.spare);
        }
        for (place, &key) in sorted.iter_mut().zip(&self.keys) {
            *place = boxes[key as usize % Self::MOST_BOXES];
        }
    }

    /// How many of some sorted boxes lie before the coarsest cut through them. `None` if they all
    /// have one code.
    #[inline(always)]
    pub fn split(&self, range: Range<usize>) -> Option<usize> {
        let keys = &self.keys[range];
        let bit = (keys.first()? ^ keys.last()?).checked_ilog2().filter(|&bit| bit >= INDEX_BITS)?;
        Some(keys.partition_point(|key| key >> bit & 1 == 0))
    }
}
