//! The luminance that a viewer of a picture adapts to, which both tone operators scale by.
//!
//! It is a geometric mean, so one black pixel would take it to zero and noise would lower it. Pixels
//! are therefore averaged in small cells first. A pixel that shapes cover a share `a` of has the
//! luminance `a L + (1 - a) B`, where `B` is the background's; only `a L` counts, with the weight `a`.
//! Black areas are left out too, along with the rim of pixels that they partly fill. The result then
//! hardly depends on the number of samples.

use glam::{Vec3, vec3};
use rayon::prelude::*;

/// The longest side of a cell, and the fewest cells along a picture's shorter side.
const CELL: usize = 8;
/// The weight of a pixel on the rim, which matters only if there are no others.
const RIM: f64 = 1e-4;
/// Once the background is taken away, less than this share of it is only rounding.
const ROUNDING: f32 = 1e-4;
/// The most pixels that the background is judged by.
const BACKGROUND_SAMPLE: usize = 1 << 12;

/// `floats` has `channels` for each pixel, of which a fourth is coverage. If what that covers is all
/// black, or nothing, the background counts after all. `None` if the whole picture is black.
pub fn adaptation_luminance(floats: &[f32], channels: usize, size: [u32; 2]) -> Option<f32> {
    let luminance = |pixel: &[f32]| Vec3::from_slice(pixel).dot(vec3(0.27, 0.67, 0.06)).max(0.0);
    let pixel = |[x, y]: [usize; 2]| &floats[(y * size[0] as usize + x) * channels..][..channels];
    let of_shapes = || {
        let bare = floats.chunks(channels).filter(|pixel| pixel[3] == 0.0);
        let background = bare.take(BACKGROUND_SAMPLE).map(luminance).reduce(f32::min).unwrap_or(0.0);
        geometric_mean(size, |place| {
            let coverage = pixel(place)[3].clamp(0.0, 1.0);
            let light = luminance(pixel(place)) - (1.0 - coverage) * background;
            let is_lit = coverage > 0.0 && light > ROUNDING * (1.0 - coverage) * background;
            Metered { light: if is_lit { light } else { 0.0 }, coverage }
        })
    };
    let of_all = || geometric_mean(size, |place| Metered { light: luminance(pixel(place)), coverage: 1.0 });
    (channels == 4).then(of_shapes).flatten().or_else(of_all)
}

/// What counts of one pixel.
struct Metered {
    light: f32,
    coverage: f32,
}

fn geometric_mean(size: [u32; 2], meter: impl Fn([usize; 2]) -> Metered + Sync) -> Option<f32> {
    let [width, height] = size.map(|side| side as usize);
    let side = (width.min(height) / CELL).clamp(1, CELL);
    let (columns, rows) = (width.div_ceil(side), height.div_ceil(side));
    let is_black_shape = |pixel| matches!(meter(pixel), Metered { light: 0.0, coverage } if coverage > 0.0);
    let pixels_of = |cell: usize| {
        let [left, top] = [cell % columns * side, cell / columns * side];
        (top..height.min(top + side)).flat_map(move |y| (left..width.min(left + side)).map(move |x| [x, y]))
    };
    let (is_unlit, is_black): (Vec<bool>, Vec<bool>) = (0..columns * rows)
        .into_par_iter()
        .map(|cell| {
            let is_unlit = pixels_of(cell).all(|pixel| meter(pixel).light == 0.0);
            (is_unlit, is_unlit && pixels_of(cell).any(is_black_shape))
        })
        .unzip();
    let sums_of = |cell: usize| {
        // Away from any black cell, a black pixel is noise or detail, and counts.
        let is_by_black =
            around([cell % columns, cell / columns], [columns, rows]).any(|[x, y]| is_black[y * columns + x]);
        let weight = |pixel| match () {
            () if !is_by_black => 1.0,
            () if is_black_shape(pixel) => 0.0,
            () if side > 1 && around(pixel, [width, height]).any(is_black_shape) => RIM,
            () => 1.0,
        };
        let (light, weight) = pixels_of(cell).fold((0.0, 0.0), |(lights, weights), pixel| {
            let (Metered { light, coverage }, weight) = (meter(pixel), weight(pixel));
            (lights + weight * f64::from(light), weights + weight * f64::from(coverage))
        });
        [weight * (light / weight).ln(), weight]
    };
    let add = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a + c, b + d];
    // Rows are added in order, whatever the threads.
    let by_row = (0..rows).into_par_iter().map(|row| {
        (row * columns..(row + 1) * columns).filter(|&cell| !is_unlit[cell]).map(sums_of).fold([0.0; 2], add)
    });
    let [logarithms, weight] = by_row.collect::<Vec<_>>().into_iter().fold([0.0; 2], add);
    (weight > 0.0).then(|| (logarithms / weight).exp() as f32)
}

/// A place on a grid, and its eight neighbours.
fn around([x, y]: [usize; 2], [width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (y.saturating_sub(1)..height.min(y + 2))
        .flat_map(move |y| (x.saturating_sub(1)..width.min(x + 2)).map(move |x| [x, y]))
}
