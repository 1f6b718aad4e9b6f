//! A discrete distribution: picks one of many things, in proportion to their weights.

use octaray_core::simd::{F32, ROW_WIDTH, Simd, U32};

/// Picks are made by numbers below this.
const WHOLE: u32 = 1 << 31;

/// Searching keeps even numbers even, which an alias table would not. A guide says where each search
/// starts (Chen and Asau, "On generating random variates from an empirical distribution", 1974).
pub struct DiscreteDistribution {
    /// The last number before those that pick each thing, the very last, and a row of padding.
    bounds: Vec<i32>,
    /// What the first of each run of `1 << shift` numbers picks.
    guide: Vec<u32>,
    shift: u32,
}

/// What each lane has picked.
pub struct Pick<S: Simd> {
    pub index: U32<S>,
    pub chance: F32<S>,
    /// What is left of its random number, from 0 to 1.
    pub remainder: F32<S>,
}

impl DiscreteDistribution {
    /// There must be at least one weight. Each thing gets some chance, however light it is.
    pub fn new(weights: &[f64]) -> Self {
        let (total, spare) =
            (weights.iter().sum::<f64>().max(f64::MIN_POSITIVE), f64::from(WHOLE) - weights.len() as f64);
        let mut before = 0.0;
        let bounds = weights.iter().enumerate().map(|(index, weight)| {
            let start = (before / total * spare) as i32 + index as i32;
            before += weight;
            start - 1
        });
        let bounds: Vec<_> = bounds.chain([i32::MAX; 1 + ROW_WIDTH]).collect();
        let (runs, mut index) = (weights.len().next_power_of_two() as u32, 0);
        let shift = (WHOLE / runs).ilog2();
        let guide = (0..runs).map(|run| {
            index += bounds[index + 1..].iter().take_while(|&&bound| bound < (run << shift) as i32).count();
            index as u32
        });
        Self { guide: guide.collect(), bounds, shift }
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1 - ROW_WIDTH
    }

    #[inline(always)]
    pub fn pmf(&self, index: usize) -> f32 {
        self.bounds[index + 1].abs_diff(self.bounds[index]) as f32 / WHOLE as f32
    }

    /// Picks one of each lane's own things, from `first` up to `end`. Its chance is among those.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, bits: U32<S>, [first, end]: [U32<S>; 2]) -> Pick<S> {
        let bounds: &[u32] = bytemuck::cast_slice(&self.bounds);
        let [mut index, mut lengths, mut widths, mut offsets] = [U32::<S>::default(); 4];
        for lane in 0..S::LANES {
            let before = bounds[first[lane] as usize];
            let length = bounds[end[lane] as usize].wrapping_sub(before);
            let number = before.wrapping_add(1) + ((u64::from(bits[lane]) * u64::from(length)) >> 32) as u32;
            let mut found = self.guide[(number >> self.shift) as usize] as usize;
            loop {
                let passed = U32::<S::Narrow>::load(&bounds[found + 1..]).less(number).count();
                found += passed;
                if passed < ROW_WIDTH {
                    break;
                }
            }
            (index[lane], lengths[lane]) = (found as u32, length - 1);
            widths[lane] = bounds[found + 1].wrapping_sub(bounds[found]) - 1;
            offsets[lane] = number.wrapping_sub(bounds[found]) - 1;
        }
        // Each is one short, since the whole would not fit a signed integer.
        let width = widths.to_float() + 1.0;
        Pick {
            index,
            chance: width / (lengths.to_float() + 1.0),
            remainder: (offsets.to_float() + 0.5) / width,
        }
    }
}
