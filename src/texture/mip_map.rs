//! Filters images (Williams, "Pyramidal parametrics", 1983).

use crate::image::Image;
use crate::scene::{Filter, Wrap};
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{F32, RecordTable, Simd, U32, record};
use rayon::prelude::*;

record! {
    pub struct MipLevel / MipLevels {
        width: f32,
        height: f32,
        /// Where its texels begin.
        first: u32,
    }
}

/// An image at every halving of its size.
pub struct MipMap {
    /// Red in the lowest byte.
    texels: Vec<u32>,
    levels: RecordTable<MipLevel>,
    coarsest: f32,
}

impl MipMap {
    pub fn new(image: &Image) -> Self {
        let [mut width, mut height] = image.size().map(|side| side as usize);
        let bytes = image.to_bytes();
        let pixels = bytes.par_chunks(image.channels()).with_min_len(1 << 14);
        let mut texels = Vec::with_capacity(width * height * 4 / 3 + 64);
        texels.par_extend(pixels.map(|pixel| u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0])));
        let (mut levels, mut first) = (Vec::new(), 0);
        loop {
            levels.push(MipLevel { width: width as f32, height: height as f32, first: first as u32 });
            if width * height == 1 {
                let coarsest = (levels.len() - 1) as f32;
                return Self { texels, levels: RecordTable::new(levels), coarsest };
            }
            let ([columns, rows], above) = ([width, height].map(|side| side.div_ceil(2)), &texels[first..]);
            let halved = (0..columns * rows).into_par_iter().with_min_len(1 << 14).map(|index| {
                let (x, y) = (index % columns * width / columns, index / columns * height / rows);
                let four = [(0, 0), (1, 0), (0, 1), (1, 1)];
                let four = four.map(|(right, down)| {
                    above[(y + down).min(height - 1) * width + (x + right).min(width - 1)]
                });
                [0xff_00ff, 0xff00].map(|mask| {
                    (four.iter().map(|texel| texel & mask).sum::<u32>() + (0x02_0202 & mask)) >> 2 & mask
                })
            });
            let halved: Vec<u32> = halved.map(|[red_and_blue, green]| red_and_blue | green).collect();
            (width, height, first) = (columns, rows, texels.len());
            texels.extend(halved);
        }
    }

    /// `width` is that of a sample, in UV.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        [u, v]: [F32<S>; 2],
        width: F32<S>,
        wrap: [Wrap; 2],
        filter: Filter,
    ) -> Vector<S> {
        // Rows run downwards. Where the image repeats, adding 1 would only round.
        let point = [u, if wrap[1] == Wrap::Repeat { -v } else { -v + 1.0 }];
        let texels = width * (self.levels[0].width * self.levels[0].height).sqrt();
        let coarsest = if filter == Filter::Trilinear { self.coarsest } else { 0.0 };
        let level = texels.clamp(1.0, 1e9).log2().clamp(0.0, coarsest);
        let (share, sharp) = (level - level.floor(), self.in_level(level.floor(), point, wrap, filter));
        if !share.greater(0.0).any() {
            return sharp;
        }
        (self.in_level(-(-level).floor(), point, wrap, filter) - sharp).mul_add(share, sharp)
    }

    #[inline(always)]
    fn in_level<S: Simd>(
        &self,
        level: F32<S>,
        [x, y]: [F32<S>; 2],
        wrap: [Wrap; 2],
        filter: Filter,
    ) -> Vector<S> {
        let MipLevels { width, height, first } = MipLevels::gather(&self.levels, level.to_integer());
        let mut sum = Vector::default();
        for (row, row_share) in neighbours(y, height, wrap[1], filter) {
            for (column, column_share) in neighbours(x, width, wrap[0], filter) {
                let places = first + row * width.to_integer() + column;
                let texels = U32::<S>::from_fn(|lane| self.texels[places[lane] as usize]);
                let colour = each_axis!(i => (texels >> (8 * i as u32) & 0xff).to_float());
                sum = colour.mul_add(row_share * column_share, sum);
            }
        }
        sum * (1.0 / 255.0)
    }
}

/// The two texels on either side of a coordinate, and their shares.
#[inline(always)]
pub fn neighbours<S: Simd>(
    coordinate: F32<S>,
    size: F32<S>,
    wrap: Wrap,
    filter: Filter,
) -> [(U32<S>, F32<S>); 2] {
    let within = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => coordinate.mul_add(0.5, 0.5).floor().mul_add(-2.0, coordinate).abs(),
        Wrap::Clamp => coordinate,
    };
    let place = within.clamp(0.0, 1.0).mul_add(size, -0.5);
    let (before, mut share) = (place.floor(), place - place.floor());
    if filter == Filter::Nearest {
        share = (share + 0.5).floor();
    }
    let ends = if wrap == Wrap::Repeat { [size - 1.0, F32::default()] } else { [F32::default(), size - 1.0] };
    let (first, second) =
        (before.less(0.0).select(ends[0], before), (before + 1.0).less(size).select(before + 1.0, ends[1]));
    [(first.to_integer(), -share + 1.0), (second.to_integer(), share)]
}
