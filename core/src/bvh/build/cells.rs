//! Divides many primitives into cells of neighbours, in one parallel pass.

use super::split::{Split, Spread};
use crate::math::each_axis;
use crate::simd::{F32, MOST_LANES, Row, Simd, U32, vectorized};
use rayon::prelude::*;
use std::ops::Range;

/// The most primitives in a typical cell: its working set then fits a core's level 2 cache.
const CELL_SIZE: usize = 2048;
const MOST_CELLS: usize = 8192;
const SAMPLES_PER_CELL: usize = 48;
const MOST_LEVELS: usize = 40;
/// Primitives classified by one task, at the least.
const SHORTEST_RUN: usize = 8192;
const MOST_RUNS: usize = 256;
/// Primitives whose centres are found, and sent down the tree, together.
pub const CENTRES_AT_ONCE: usize = 64;

/// Twice the centres of some primitives, axis by axis.
pub type Centres = [[f32; CENTRES_AT_ONCE]; 3];

/// A binary tree, level after level. A leaf's threshold is NaN, and it leads to itself.
#[derive(Default)]
struct SplitPlanes {
    thresholds: Vec<f32>,
    /// The left child, times four, plus the axis. The right child follows the left.
    links: Vec<u32>,
    levels: Vec<Range<usize>>,
}

pub struct Cells {
    /// Primitive numbers, cell after cell, rising within each.
    members: Vec<u32>,
    sizes: Vec<usize>,
}

impl Cells {
    /// `boxes` gives the packed boxes of some primitives. `centres` gives those of a run of them.
    pub fn new<S: Simd>(
        count: usize,
        boxes: &(dyn Fn(&[u32]) -> Vec<Row> + Sync),
        centres: &(dyn Fn(Range<usize>, &mut Centres) + Sync),
    ) -> Self {
        if count <= CELL_SIZE {
            return Self { members: (0..count as u32).collect(), sizes: vec![count] };
        }
        let sample = sample_indices(count);
        let sample: Vec<Row> = sample.par_chunks(512).flat_map_iter(boxes).collect();
        let planes = vectorized!(S, divide::<S::Narrow>(sample));

        let run = count.div_ceil(MOST_RUNS).max(SHORTEST_RUN);
        let mut homes = vec![0u16; count];
        let histograms: Vec<Vec<usize>> = (homes.par_chunks_mut(run).enumerate().with_max_len(1))
            .map(|(index, homes)| vectorized!(S, classify::<S>(&planes, index * run, homes, centres)))
            .collect();

        // Each run gets its own stretch of each cell to fill.
        let mut members = vec![0u32; count];
        let mut rest = members.as_mut_slice();
        let mut places: Vec<Vec<_>> = histograms.iter().map(|_| Vec::new()).collect();
        let mut sizes = Vec::new();
        for cell in 0..planes.links.len() {
            let before = rest.len();
            for (places, histogram) in places.iter_mut().zip(&histograms) {
                places.push(rest.split_off_mut(..histogram[cell]).unwrap_or_default().iter_mut());
            }
            sizes.extend(Some(before - rest.len()).filter(|&size| size > 0));
        }
        (homes.par_chunks(run).zip(places).enumerate()).for_each(|(index, (homes, mut places))| {
            for (primitive, &home) in (index * run..).zip(homes) {
                if let Some(place) = places[usize::from(home)].next() {
                    *place = primitive as u32;
                }
            }
        });
        Self { members, sizes }
    }

    /// The members of each cell.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = self.members.as_slice();
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size))
    }
}

/// Evenly spread, and jittered so that no pattern in the input lines up with the sample.
fn sample_indices(count: usize) -> Vec<u32> {
    let stride = count.div_ceil(MOST_CELLS).max(CELL_SIZE) / SAMPLES_PER_CELL;
    let jitter = |index: usize| ((index as u32).wrapping_mul(0x9e37_79b9) >> 12) as usize % stride;
    (0..count / stride).map(|index| (index * stride + jitter(index)) as u32).collect()
}

#[inline(always)]
fn divide<S: Simd>(mut sample: Vec<Row>) -> SplitPlanes {
    let (mut planes, mut spare) = (SplitPlanes::default(), sample.clone());
    let (mut ranges, mut start) = (vec![0..sample.len(); 1], 0);
    while start < ranges.len() {
        let level = start..ranges.len();
        for index in level.clone() {
            let range = ranges[index].clone();
            let (boxes, spare) = (&mut sample[range.clone()], &mut spare[range.clone()]);
            let is_full = planes.levels.len() == MOST_LEVELS || ranges.len() + 2 > usize::from(u16::MAX);
            let (mut threshold, mut link) = (f32::NAN, 4 * index);
            if range.len() > SAMPLES_PER_CELL
                && !is_full
                && let Some(split) = Split::best(boxes, Spread::<S>::of(boxes).centres, 1)
            {
                let middle = range.start + split.partition(boxes, spare);
                boxes.copy_from_slice(spare);
                (threshold, link) = (split.threshold, 4 * ranges.len() + split.axis);
                ranges.extend([range.start..middle, middle..range.end]);
            }
            planes.thresholds.push(threshold);
            planes.links.push(link as u32);
        }
        start = level.end;
        planes.levels.push(level);
    }
    planes.thresholds.extend([0.0; MOST_LANES]);
    planes.links.extend([0; MOST_LANES]);
    planes
}

/// Finds the cell of each primitive from `first` on, and returns how many each cell received.
#[inline(always)]
fn classify<S: Simd>(
    planes: &SplitPlanes,
    first: usize,
    homes: &mut [u16],
    centres: &dyn Fn(Range<usize>, &mut Centres),
) -> Vec<usize> {
    let (mut histogram, mut points) = (vec![0; planes.links.len()], [[0.0; CENTRES_AT_ONCE]; 3]);
    for (start, homes) in (first..).step_by(CENTRES_AT_ONCE).zip(homes.chunks_mut(CENTRES_AT_ONCE)) {
        centres(start..start + homes.len(), &mut points);
        let mut places = [0; CENTRES_AT_ONCE];
        for level in &planes.levels[..planes.levels.len() - 1] {
            for first in (0..CENTRES_AT_ONCE).step_by(S::LANES) {
                let place = U32::<S>::load(&places[first..]);
                let goes_on = !place.less(level.start as u32);
                let index = (place - level.start as u32).only(goes_on);
                let link = U32::look_up(&planes.links[level.start..], level.len(), index);
                let threshold = F32::look_up(&planes.thresholds[level.start..], level.len(), index);
                let (point, axis) = (each_axis!(i => F32::load(&points[i][first..])), link & 3);
                let coordinate = axis.equals(0).select(point[0], axis.equals(1).select(point[1], point[2]));
                let next = (link >> 2) + U32::splat(1).only(coordinate.at_least(threshold));
                goes_on.select(next, place).store(&mut places[first..]);
            }
        }
        for (home, place) in homes.iter_mut().zip(places) {
            *home = place as u16;
            histogram[place as usize] += 1;
        }
    }
    histogram
}
