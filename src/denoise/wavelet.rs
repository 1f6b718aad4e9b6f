//! An edge-avoiding à-trous filter that is steered by variance (Schied and others, "Spatiotemporal
//! variance-guided filtering", 2017). Pixels blend only where they differ by no more than their noise, so
//! it fades as samples are added. Its arithmetic is plain, so every machine gives the same bytes.

use super::Guides;
use crate::image::{Image, Pixels};
use rayon::prelude::*;

/// The spacing of each level's nine taps.
const STEPS: [usize; 4] = [1, 2, 4, 8];
const VARIANCE_STEPS: [usize; 2] = [1, 2];
/// No pixel depends on one that is further off than this, along either axis.
pub const FILTER_REACH: usize = 18;
/// The picture is filtered in squares, each with that much around it.
const INNER: usize = 100;
const SIDE: usize = INNER + 2 * FILTER_REACH;
const RUN: usize = 8;

/// Squared differences are divided by these: that of two colours by their variances times the first.
const COLOUR_TOLERANCE: f32 = 4.0;
const NORMAL_TOLERANCE: f32 = 0.06;
const ALBEDO_TOLERANCE: f32 = 0.006;

/// Where the scale that light is filtered on ends.
const WHITE: f32 = 2.0;

/// A square's values, with room for a run to pass its end.
type Plane = [f32; SIDE * SIDE + RUN];

/// The colours are red, green, blue and alpha. This is the sum of their variances.
const VARIANCE: usize = 4;
/// The guides are normal and albedo, each over the root of its tolerance. This one is 1 inside the picture.
const PRESENT: usize = 6;
/// How far normal and albedo are trusted.
const TRUST: usize = 7;

struct Square {
    colours: Box<[[Plane; 5]]>,
    guides: Box<[Plane]>,
}

/// `variance` is that of each of `image`'s values.
pub fn filter(image: &Image, variance: &Image, guides: &Guides) -> Image {
    let ([width, height], channels) = (image.size().map(|side| side as usize), image.channels());
    let (noisy, variance) = (image.to_floats(), variance.to_floats());
    let (normal, albedo, mut clean) = (guides.normal.to_floats(), guides.albedo.to_floats(), noisy.to_vec());
    let bands: Vec<_> = clean.chunks_mut(INNER * width * channels).map(std::sync::Mutex::new).collect();
    let columns = width.div_ceil(INNER);
    (0..columns * bands.len()).into_par_iter().for_each_init(
        || None,
        |square, index| {
            let (left, top) = (index % columns * INNER, index / columns * INNER);
            let around = |first: usize, end: usize| {
                first.saturating_sub(FILTER_REACH)..end.min(first + INNER + FILTER_REACH)
            };
            let (across, down) = (around(left, width), around(top, height));
            let is_noisy = |row: usize| {
                variance[(row * width + across.start) * channels..][..across.len() * channels]
                    .iter()
                    .any(|&value| value > 1e-12)
            };
            if !down.clone().any(is_noisy) {
                return;
            }
            let square = square.get_or_insert_with(Square::new);
            square.colours[0].iter_mut().chain(&mut square.guides).for_each(|plane| plane.fill(0.0));
            for (y, x) in down.flat_map(|y| across.clone().map(move |x| (y, x))) {
                let (from, to) = (y * width + x, (y + FILTER_REACH - top) * SIDE + x + FILTER_REACH - left);
                square.set_colour(to, &noisy[from * channels..][..channels], &variance[from * channels..]);
                square.set_guides(to, &normal[from * 3..], &albedo[from * 3..]);
            }
            let result = square.filter();
            let mut band = bands[index / columns].lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            for (y, row) in band.chunks_mut(width * channels).enumerate() {
                for (x, pixel) in row[left * channels..].chunks_mut(channels).take(INNER).enumerate() {
                    store(pixel, result, (y + FILTER_REACH) * SIDE + x + FILTER_REACH);
                }
            }
        },
    );
    drop(bands);
    Image::of(image.size(), Pixels::Floats(clean))
}

/// Gives a pixel what the filter has changed of it.
fn store(pixel: &mut [f32], result: &[Plane; 5], place: usize) {
    // What is wholly covered stays so, and what is clear does unless it gains a step of a byte.
    let changed = match pixel.get(3) {
        Some(1.0..) => 3,
        Some(0.0) if result[3][place] * 255.0 < 1.0 => 0,
        _ => pixel.len(),
    };
    for (channel, (value, plane)) in pixel[..changed].iter_mut().zip(result).enumerate() {
        if plane[place] != squeeze(*value, channel) {
            *value = unsqueeze(plane[place], channel);
        }
    }
}

/// Light is filtered on a scale that ends at [`WHITE`], or a glint would be spread as a bright square.
fn squeeze(value: f32, channel: usize) -> f32 {
    if channel < 3 { value / (1.0 + value.abs() / WHITE) } else { value }
}

fn unsqueeze(value: f32, channel: usize) -> f32 {
    if channel < 3 { value / (1.0 - value.abs() / WHITE).max(1e-6) } else { value }
}

/// The eight neighbours at this spacing, as offsets that wrap, and their weights beside the middle's 1.
fn taps(step: usize) -> Vec<(usize, f32)> {
    let along = |unit: usize| [(0usize.wrapping_sub(unit), 0.5), (0, 1.0), (unit, 0.5)];
    let all = along(step * SIDE)
        .into_iter()
        .flat_map(move |row| along(step).map(|column| (row.0.wrapping_add(column.0), row.1 * column.1)));
    all.filter(|tap| tap.0 != 0).collect()
}

/// The first place of each run, among those that are at least `margin` from the square's sides.
fn runs(margin: usize) -> impl Iterator<Item = usize> {
    (margin..SIDE - margin)
        .flat_map(move |row| (margin..SIDE - margin).step_by(RUN).map(move |column| row * SIDE + column))
}

#[inline(always)]
fn run(plane: &Plane, first: usize) -> &[f32; RUN] {
    plane[first..].first_chunk().expect("a plane has room for a run")
}

impl Square {
    fn new() -> Self {
        Self { colours: bytemuck::zeroed_slice_box(2), guides: bytemuck::zeroed_slice_box(TRUST + 1) }
    }

    fn set_colour(&mut self, place: usize, means: &[f32], variances: &[f32]) {
        for (channel, (&mean, variance)) in means.iter().zip(variances).enumerate() {
            let [squeezed, lower] = [mean, mean - variance.sqrt()].map(|value| squeeze(value, channel));
            self.colours[0][channel][place] = squeezed;
            self.colours[0][VARIANCE][place] += (squeezed - lower) * (squeezed - lower);
        }
    }

    fn set_guides(&mut self, place: usize, normal: &[f32], albedo: &[f32]) {
        for axis in 0..3 {
            self.guides[axis][place] = normal[axis] * NORMAL_TOLERANCE.sqrt().recip();
            self.guides[3 + axis][place] = albedo[axis] * ALBEDO_TOLERANCE.sqrt().recip();
        }
        // Where samples disagree their mean normal is short, and the guides are noisy too.
        let length = glam::Vec3::from_slice(normal).length_squared();
        (self.guides[PRESENT][place], self.guides[TRUST][place]) =
            (1.0, (1.0 + 40.0 * (1.0 - length).max(0.0)).recip());
    }

    fn filter(&mut self) -> &[Plane; 5] {
        let [from, to] = &mut self.colours[..] else { unreachable!("there are two") };
        // A few passes give a poor estimate of one pixel's variance, so it is shared with the neighbours.
        let mut margin = 0;
        for step in VARIANCE_STEPS {
            margin += step;
            let taps = taps(step);
            for first in runs(margin) {
                let own = run(&from[VARIANCE], first);
                let mut sum = *own;
                for &(offset, weight) in &taps {
                    sum.iter_mut()
                        .zip(run(&from[VARIANCE], first.wrapping_add(offset)))
                        .for_each(|(sum, value)| *sum += value * weight);
                }
                // A firefly keeps its own, which is what lets it be spread.
                let shared: [_; RUN] = std::array::from_fn(|lane| own[lane].max(sum[lane] / 4.0));
                to[VARIANCE][first..first + RUN].copy_from_slice(&shared);
            }
            from[VARIANCE] = to[VARIANCE];
        }
        let (mut from, mut to) = (from, to);
        for step in STEPS {
            margin += step;
            let taps = taps(step);
            runs(margin).for_each(|first| blend(from, &self.guides, first, &taps, to));
            std::mem::swap(&mut from, &mut to);
        }
        from
    }
}

fn blend(from: &[Plane; 5], guides: &[Plane], first: usize, taps: &[(usize, f32)], to: &mut [Plane; 5]) {
    let own: [_; 5] = std::array::from_fn(|plane| *run(&from[plane], first));
    // As differences, so that an even patch keeps exactly its colour.
    let (mut sums, mut variance, mut total) = ([[0f32; RUN]; VARIANCE], own[VARIANCE], [1f32; RUN]);
    for &(offset, share) in taps {
        let other = first.wrapping_add(offset);
        let ([mut apart, mut unlike, mut weights], mut steps) = ([[0f32; RUN]; 3], [[0f32; RUN]; VARIANCE]);
        for (plane, steps) in steps.iter_mut().enumerate() {
            let theirs = run(&from[plane], other);
            for lane in 0..RUN {
                steps[lane] = theirs[lane] - own[plane][lane];
                apart[lane] += steps[lane] * steps[lane];
            }
        }
        for plane in &guides[..PRESENT] {
            let (ours, theirs) = (run(plane, first), run(plane, other));
            (0..RUN)
                .for_each(|lane| unlike[lane] += (theirs[lane] - ours[lane]) * (theirs[lane] - ours[lane]));
        }
        let (theirs, present) = (run(&from[VARIANCE], other), run(&guides[PRESENT], other));
        let trusts = [run(&guides[TRUST], first), run(&guides[TRUST], other)];
        for lane in 0..RUN {
            let trust = if trusts[0][lane] > trusts[1][lane] { trusts[0][lane] } else { trusts[1][lane] };
            let distance = apart[lane] / ((own[VARIANCE][lane] + theirs[lane]) * COLOUR_TOLERANCE + 1e-20)
                + unlike[lane] * trust;
            // Close to exp(-distance), and zero for what is not a number.
            let root = if distance < 4.0 { 1.0 - distance * 0.25 } else { 0.0 };
            weights[lane] = (root * root) * (root * root) * present[lane] * share;
            total[lane] += weights[lane];
            variance[lane] += weights[lane] * weights[lane] * theirs[lane];
        }
        for (sums, steps) in sums.iter_mut().zip(&steps) {
            (0..RUN).for_each(|lane| sums[lane] += steps[lane] * weights[lane]);
        }
    }
    let scale = total.map(f32::recip);
    for (plane, to) in to.iter_mut().enumerate() {
        let values: [f32; RUN] = match sums.get(plane) {
            Some(sums) => std::array::from_fn(|lane| own[plane][lane] + sums[lane] * scale[lane]),
            None => std::array::from_fn(|lane| variance[lane] * scale[lane] * scale[lane]),
        };
        to[first..first + RUN].copy_from_slice(&values);
    }
}
