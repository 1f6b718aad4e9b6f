//! A discrete distribution: picks one of many things, in proportion to their weights.

use octaray_core::simd::{MOST_LANES, Simd, U32};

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

    pub fn pmf(&self, index: usize) -> f32 {
        let end = self.0.get(index + 1).map_or(WHOLE, |&end| end.into());
        ((end - f64::from(self.0[index])) / WHOLE) as f32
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
