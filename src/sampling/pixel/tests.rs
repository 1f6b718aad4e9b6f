//! Each pattern's strata.

use super::*;
use crate::sampling::pixel_keys;
use octaray_core::simd::{Backend, Kernel, ROW_WIDTH};

/// Each of eight pixels' samples.
struct PatternPoints(Pattern, [u32; 2]);

impl Kernel for PatternPoints {
    type Output = [Vec<[f32; 2]>; ROW_WIDTH];

    fn run<S: Simd>(self) -> Self::Output {
        let Self(pattern, grid) = self;
        let view =
            View { pattern: Some(pattern), grid: Some(grid), samples: grid[0] * grid[1], ..View::default() };
        let (pattern, keys) = (PixelPattern::new(&view), pixel_keys::<S>(1, U32::lane_numbers(), 3.into()));
        std::array::from_fn(|lane| {
            (0..view.samples).map(|index| pattern.offsets(keys, index).map(|offset| offset[lane])).collect()
        })
    }
}

#[test]
fn each_pattern_has_one_sample_in_each_of_its_strata() {
    // The strata, and how far from a stratum's centre its sample may be.
    let cases: [(_, _, &[[u32; 2]], f32); 7] = [
        (Pattern::Center, [1, 1], &[[1, 1]], 0.0),
        (Pattern::Stratified, [5, 3], &[[5, 3]], 1e-5),
        (Pattern::Jittered, [5, 3], &[[5, 3]], 0.5),
        (Pattern::HalfJittered, [5, 3], &[[5, 3]], 0.25),
        (Pattern::NRooks, [5, 3], &[[15, 1], [1, 15]], 0.5),
        (Pattern::MultiJittered, [5, 3], &[[5, 3], [15, 1], [1, 15]], 0.5),
        (Pattern::Sobol, [4, 4], &[[16, 1], [8, 2], [4, 4], [2, 8], [1, 16]], 0.5),
    ];
    for (pattern, grid, strata, reach) in cases {
        for points in Backend::default().dispatch(PatternPoints(pattern, grid)) {
            for &[columns, rows] in strata {
                let scaled = || points.iter().map(|[x, y]| [x * columns as f32, y * rows as f32]);
                let mut cells: Vec<u32> = scaled().map(|[x, y]| y as u32 * columns + x as u32).collect();
                cells.sort_unstable();
                assert!(cells.into_iter().eq(0..columns * rows), "{pattern}: {points:?}");
                assert!(scaled().flatten().all(|value| (value.fract() - 0.5).abs() <= reach), "{pattern}");
            }
        }
    }
}
