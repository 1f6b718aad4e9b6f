//! A discrete distribution: picks one of many things, in proportion to their weights.

use octaray_core::simd::{F32, MOST_LANES, Simd, U32};
use std::ops::Range;

const WHOLE: f64 = (1u64 << 32) as f64;

/// The first 32-bit number that picks each thing. Searching it keeps even numbers even, which an
/// alias table would not.
pub struct DiscreteDistribution(Vec<u32>);

impl DiscreteDistribution {
    /// There must be at least one weight. Each thing gets some chance, however light it is.
    pub fn new(weights: &[f64]) -> Self {
        let (total, spare) =
            (weights.iter().sum::<f64>().max(f64::MIN_POSITIVE), WHOLE - weights.len() as f64);
        let mut before = 0.0;
        let starts = weights.iter().enumerate().map(|(index, weight)| {
            let start = (before / total * spare) as u32 + index as u32;
            before += weight;
            start
        });
        Self(starts.collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The first number that picks any of some things, and how many do.
    #[inline(always)]
    fn stretch(&self, things: Range<usize>) -> (u64, u64) {
        let start = u64::from(self.0[things.start]);
        (start, self.0.get(things.end).map_or(1 << 32, |&end| end.into()) - start)
    }

    #[inline(always)]
    pub fn pmf(&self, index: usize) -> f32 {
        self.stretch(index..index + 1).1 as f32 / WHOLE as f32
    }

    /// Picks one of each lane's own things, and gives the chance of that among them.
    #[inline(always)]
    pub fn sample_within<S: Simd>(
        &self,
        mut bits: U32<S>,
        things: impl Fn(usize) -> Range<usize>,
    ) -> (U32<S>, F32<S>) {
        let mut shares = F32::default();
        for lane in 0..S::LANES {
            let (start, length) = self.stretch(things(lane));
            (bits[lane], shares[lane]) =
                ((start + ((u64::from(bits[lane]) * length) >> 32)) as u32, length as f32 / WHOLE as f32);
        }
        let chosen = self.sample(bits);
        (chosen, F32::from_fn(|lane| self.pmf(chosen[lane] as usize)) / shares)
    }

    /// A binary search for each lane, in step, so that their loads overlap.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, bits: U32<S>) -> U32<S> {
        let (mut found, mut size) = ([0; MOST_LANES], self.0.len() as u32);
        while size > 1 {
            let half = size / 2;
            for (found, &bits) in found.iter_mut().zip(bits.lanes()) {
                *found += std::hint::select_unpredictable(self.0[(*found + half) as usize] <= bits, half, 0);
            }
            size -= half;
        }
        U32::load(&found)
    }
}
