//! Filters images (Williams, "Pyramidal parametrics", 1983).

use super::per_image::PerImage;
use super::texels::{Decoding, Texels};
use crate::image::Image;
use crate::scene::{Filter, Wrap};
use octaray_core::math::Vector;
use octaray_core::simd::{F32, RecordTable, Simd, U32, record};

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

/// Those made so far, by their decoding and whether they have every level.
pub type MipMaps = PerImage<MipMap, (Decoding, bool)>;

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

    /// The width of a texel, in UV.
    pub fn texel_width(&self) -> f32 {
        (self.levels[0].width * self.levels[0].height).sqrt().recip()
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
        let texels = width * self.texel_width().recip();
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
                sum = self.texels.fetch(places).mul_add(row_share * column_share, sum);
            }
        }
        sum * self.texels.unit().recip()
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
