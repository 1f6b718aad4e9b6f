//! Filters images (Williams, "Pyramidal parametrics", 1983).

use super::addressing::{from_top, neighbours};
use super::texels::{Decoding, Texels};
use crate::image::Image;
use crate::scene::{Filter, Wrap};
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, RecordTable, Simd, record};

record! {
    pub struct MipLevel / MipLevels {
        width: f32,
        height: f32,
        /// Where its texels begin.
        first: u32,
    }
}

/// An image at every halving of its size, or at its own alone.
pub struct MipMap {
    texels: Texels,
    levels: RecordTable<MipLevel>,
    coarsest: f32,
}

impl MipMap {
    pub fn new(image: &Image, decoding: Decoding, has_every_level: bool) -> Self {
        let next = |&size: &[usize; 2]| {
            (has_every_level && size != [1, 1]).then(|| size.map(|side| side.div_ceil(2)))
        };
        let sizes: Vec<_> =
            std::iter::successors(Some(image.size().map(|side| side as usize)), next).collect();
        let (mut levels, mut count) = (Vec::new(), 0);
        for &[width, height] in &sizes {
            levels.push(MipLevel { width: width as f32, height: height as f32, first: count as u32 });
            count += width * height;
        }
        let mut texels = Texels::new(image, decoding, count);
        sizes.windows(2).for_each(|pair| texels.halve([pair[0], pair[1]]));
        Self { texels, coarsest: (levels.len() - 1) as f32, levels: RecordTable::new(levels) }
    }

    pub fn is_of_bytes(&self) -> bool {
        matches!(self.texels, Texels::Packed { .. })
    }

    /// The width of a texel, in UV.
    pub fn texel_width(&self) -> f32 {
        (self.levels[0].width * self.levels[0].height).sqrt().recip()
    }

    /// `width` is that of a sample, in UV. Where samples `are_dense`, their own spread over the pixel does the
    /// filtering, and one texel of up to twice their width will do.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        uv: [F32<S>; 2],
        (width, are_dense): (F32<S>, bool),
        wrap: [Wrap; 2],
        filter: Filter,
    ) -> Vector<S> {
        let (point, texels) = (from_top(uv, wrap), width * self.texel_width().recip());
        let coarsest = if filter == Filter::Trilinear { self.coarsest } else { 0.0 };
        let level = texels.clamp(1.0, 1e9).log2().clamp(0.0, coarsest);
        let mut snaps = if filter == Filter::Nearest { !Mask::default() } else { Mask::default() };
        let (mut finer, mut share) = (level.floor(), level - level.floor());
        if are_dense {
            (finer, share) = (-(-level).floor(), F32::default());
            snaps |= texels.greater(0.5);
        }
        let sharp = self.in_level(finer, point, wrap, snaps);
        if !share.greater(0.0).any() {
            return sharp;
        }
        (self.in_level(-(-level).floor(), point, wrap, snaps) - sharp).mul_add(share, sharp)
    }

    /// The lanes in `snaps` take the nearest texel.
    #[inline(always)]
    fn in_level<S: Simd>(
        &self,
        level: F32<S>,
        [x, y]: [F32<S>; 2],
        wrap: [Wrap; 2],
        snaps: Mask<S>,
    ) -> Vector<S> {
        let MipLevels { width, height, first } = MipLevels::gather(&self.levels, level.to_integer());
        let (rows, columns) = (neighbours(y, height, wrap[1], snaps), neighbours(x, width, wrap[0], snaps));
        let mut sum = Vector::default();
        if snaps.all() {
            let row = rows[1].1.greater(0.0).select(rows[1].0, rows[0].0);
            let column = columns[1].1.greater(0.0).select(columns[1].0, columns[0].0);
            sum = self.texels.fetch(first + row * width.to_integer() + column);
        } else {
            for (row, row_share) in rows {
                for (column, column_share) in columns {
                    let places = first + row * width.to_integer() + column;
                    sum = self.texels.fetch(places).mul_add(row_share * column_share, sum);
                }
            }
        }
        sum * self.texels.unit().recip()
    }
}
