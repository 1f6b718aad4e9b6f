//! One channel of bytes, laid out for the look-ups that rays make while they search for holes.

use super::addressing::{from_top, texel_before};
use crate::scene::Wrap;
use octaray_core::simd::{F32, Simd, U32};
use rayon::prelude::*;

pub struct OpacityMap {
    size: [u32; 2],
    wrap: [Wrap; 2],
    /// For each corner where texels meet, all four, so that blending them takes one load.
    corners: Vec<u32>,
}

impl OpacityMap {
    /// `texel` gives each byte, by its number.
    pub fn new(size: [u32; 2], wrap: [Wrap; 2], texel: impl Fn(usize) -> u8 + Sync) -> Self {
        let [width, height] = size.map(|side| side as usize);
        let beside = |corner: usize, side: usize, wrap: Wrap| match wrap {
            _ if (1..side).contains(&corner) => [corner - 1, corner],
            Wrap::Repeat => [side - 1, 0],
            Wrap::Mirror | Wrap::Clamp => [corner.min(side - 1); 2],
        };
        let mut corners = vec![0; (width + 1) * (height + 1)];
        corners.par_chunks_mut(width + 1).enumerate().with_min_len(16).for_each(|(row, corners)| {
            let [above, below] = beside(row, height, wrap[1]).map(|row| row * width);
            for (column, corner) in corners.iter_mut().enumerate() {
                let [left, right] = beside(column, width, wrap[0]);
                *corner = u32::from_le_bytes(
                    [above + left, above + right, below + left, below + right].map(&texel),
                );
            }
        });
        Self { size, wrap, corners }
    }

    #[inline(always)]
    pub fn look_up<S: Simd>(&self, uv: [F32<S>; 2]) -> F32<S> {
        let [x, y] = from_top(uv, self.wrap);
        let (column, across) = texel_before(x, (self.size[0] as f32).into(), self.wrap[0]);
        let (row, down) = texel_before(y, (self.size[1] as f32).into(), self.wrap[1]);
        let places = (row.to_integer() + 1) * (self.size[0] + 1) + column.to_integer() + 1;
        let words = U32::<S>::from_fn(
            #[inline(always)]
            |lane| self.corners[places[lane] as usize],
        );
        let (a, b, c, d) = (
            (words & 255).to_float(),
            (words >> 8 & 255).to_float(),
            (words >> 16 & 255).to_float(),
            (words >> 24).to_float(),
        );
        let (above, below) = ((b - a).mul_add(across, a), (d - c).mul_add(across, c));
        (below - above).mul_add(down, above) * (1.0 / 255.0)
    }
}
