//! The luminance that a viewer of a picture adapts to, which both tone operators scale by.
//!
//! It is a geometric mean, so one black pixel would take it to zero and noise would lower it. Pixels
//! are therefore averaged in small cells first, and empty background is left out along with the rim
//! of pixels that it partly fills. The result then does not depend on the number of samples.

use glam::{Vec3, vec3};
use rayon::prelude::*;

/// The longest side of a cell, and the fewest cells along a picture's shorter side.
const CELL: usize = 8;
/// The weight of a pixel on the rim, which matters only if there are no others.
const RIM: f64 = 1e-4;

/// `floats` has `channels` for each pixel. `None` if the whole picture is black.
pub fn adaptation_luminance(floats: &[f32], channels: usize, size: [u32; 2]) -> Option<f32> {
    let [width, height] = size.map(|side| side as usize);
    let side = (width.min(height) / CELL).clamp(1, CELL);
    let (columns, rows) = (width.div_ceil(side), height.div_ceil(side));
    let luminance = |[x, y]: [usize; 2]| {
        let pixel = &floats[(y * width + x) * channels..][..channels];
        let alpha = pixel.get(3).copied().filter(|&alpha| alpha > 0.0).unwrap_or(1.0);
        (Vec3::from_slice(pixel).dot(vec3(0.27, 0.67, 0.06)) / alpha).max(0.0)
    };
    let pixels_of = |cell: usize| {
        let [left, top] = [cell % columns * side, cell / columns * side];
        (top..height.min(top + side)).flat_map(move |y| (left..width.min(left + side)).map(move |x| [x, y]))
    };
    let is_black: Vec<bool> = (0..columns * rows)
        .into_par_iter()
        .map(|cell| pixels_of(cell).all(|pixel| luminance(pixel) == 0.0))
        .collect();
    let sums_of = |cell: usize| {
        // Away from any black cell, a black pixel is noise or detail, and counts.
        let is_by_void =
            around([cell % columns, cell / columns], [columns, rows]).any(|[x, y]| is_black[y * columns + x]);
        let weight = |pixel| match luminance(pixel) {
            _ if !is_by_void => 1.0,
            0.0 => 0.0,
            _ if side > 1 && around(pixel, [width, height]).any(|other| luminance(other) == 0.0) => RIM,
            _ => 1.0,
        };
        let (light, weight) = pixels_of(cell).fold((0.0, 0.0), |(light, total), pixel| {
            let weight = weight(pixel);
            (light + weight * f64::from(luminance(pixel)), total + weight)
        });
        [weight * (light / weight).ln(), weight]
    };
    let add = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a + c, b + d];
    // Rows are added in order, whatever the threads.
    let by_row = (0..rows).into_par_iter().map(|row| {
        (row * columns..(row + 1) * columns).filter(|&cell| !is_black[cell]).map(sums_of).fold([0.0; 2], add)
    });
    let [logarithms, weight] = by_row.collect::<Vec<_>>().into_iter().fold([0.0; 2], add);
    (weight > 0.0).then(|| (logarithms / weight).exp() as f32)
}

/// A place on a grid, and its eight neighbours.
fn around([x, y]: [usize; 2], [width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (y.saturating_sub(1)..height.min(y + 2))
        .flat_map(move |y| (x.saturating_sub(1)..width.min(x + 2)).map(move |x| [x, y]))
}
