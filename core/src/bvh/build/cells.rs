//! Divides many primitives into cells of neighbours, in one parallel pass.

use super::split::{Split, Spread};
use crate::simd::{ROW_WIDTH, Row, Simd, vectorized};
use rayon::prelude::*;

/// The most primitives in a typical cell: its working set then fits a core's level 2 cache.
const CELL_SIZE: usize = 2048;
const MOST_CELLS: usize = 8192;
const SAMPLES_PER_CELL: usize = 48;
const MOST_LEVELS: usize = 40;
/// Primitives classified by one task, at the least.
const SHORTEST_RUN: usize = 8192;
const MOST_RUNS: usize = 256;
/// Primitives that go down the tree side by side, to hide the latency of each step.
const GROUP: usize = 2 * ROW_WIDTH;

/// A leaf leads to itself, so that a group can keep stepping until its last member arrives.
#[derive(Clone, Copy)]
struct SplitPlane {
    axis: u32,
    threshold: f32,
    next: [u16; 2],
}

pub struct Cells {
    /// Primitive numbers, cell after cell, rising within each.
    members: Vec<u32>,
    sizes: Vec<usize>,
}

impl Cells {
    /// `boxes` gives the packed boxes of some primitives. `centres` fills a slice with the doubled
    /// centres of the primitives from a given one on.
    pub fn new<S: Simd>(
        count: usize,
        boxes: &(dyn Fn(&[u32]) -> Vec<Row> + Sync),
        centres: &(dyn Fn(usize, &mut [[f32; 4]]) + Sync),
    ) -> Self {
        if count <= CELL_SIZE {
            return Self { members: (0..count as u32).collect(), sizes: vec![count] };
        }
        let sample = sample_indices(count);
        let sample: Vec<Row> = sample.par_chunks(1024).flat_map_iter(boxes).collect();
        let planes = vectorized!(S, divide::<S>(sample));

        let run = count.div_ceil(MOST_RUNS).max(SHORTEST_RUN);
        let mut homes = vec![0u16; count];
        let histograms: Vec<Vec<usize>> = (homes.par_chunks_mut(run).enumerate())
            .map(|(index, homes)| classify(&planes, index * run, homes, centres))
            .collect();

        // Each run gets its own stretch of each cell to fill.
        let mut members = vec![0u32; count];
        let mut rest = members.as_mut_slice();
        let mut places: Vec<Vec<_>> = histograms.iter().map(|_| Vec::new()).collect();
        let mut sizes = Vec::new();
        for cell in 0..planes.len() {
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
fn divide<S: Simd>(mut sample: Vec<Row>) -> Vec<SplitPlane> {
    let leaf = |index: usize| SplitPlane { axis: 0, threshold: 0.0, next: [index as u16; 2] };
    let (mut planes, mut spare) = (vec![leaf(0)], sample.clone());
    let mut pending = vec![(0, 0..sample.len(), 0)];
    while let Some((index, range, level)) = pending.pop() {
        let full = level == MOST_LEVELS || planes.len() + 2 > usize::from(u16::MAX);
        if range.len() <= SAMPLES_PER_CELL || full {
            continue;
        }
        let (boxes, spare) = (&mut sample[range.clone()], &mut spare[range.clone()]);
        let Some(split) = Split::best(boxes, Spread::<S>::of(boxes).centres, 1) else { continue };
        let middle = range.start + split.partition(boxes, spare);
        boxes.copy_from_slice(spare);
        let left = planes.len();
        let next = [left as u16, left as u16 + 1];
        planes[index] = SplitPlane { axis: split.axis as u32, threshold: split.threshold, next };
        planes.extend([leaf(left), leaf(left + 1)]);
        pending.push((left + 1, middle..range.end, level + 1));
        pending.push((left, range.start..middle, level + 1));
    }
    planes
}

/// Finds the cell of each primitive from `first` on, and returns how many each cell received.
fn classify(
    planes: &[SplitPlane],
    first: usize,
    homes: &mut [u16],
    centres: &dyn Fn(usize, &mut [[f32; 4]]),
) -> Vec<usize> {
    let mut histogram = vec![0; planes.len()];
    let mut points = [[0.0; 4]; 16 * GROUP];
    for (index, homes) in homes.chunks_mut(points.len()).enumerate() {
        centres(first + index * points.len(), &mut points[..homes.len()]);
        for (homes, points) in homes.chunks_mut(GROUP).zip(points.as_chunks::<GROUP>().0) {
            let mut places = [0u16; GROUP];
            loop {
                let mut moved = 0;
                for (place, point) in places.iter_mut().zip(points) {
                    let plane = &planes[usize::from(*place)];
                    let next = plane.next[usize::from(point[plane.axis as usize % 4] >= plane.threshold)];
                    moved |= next ^ *place;
                    *place = next;
                }
                if moved == 0 {
                    break;
                }
            }
            for (home, place) in homes.iter_mut().zip(places) {
                *home = place;
                histogram[usize::from(place)] += 1;
            }
        }
    }
    histogram
}
