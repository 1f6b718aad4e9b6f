//! The binned surface area heuristic (Wald, "On fast construction of SAH-based bounding volume
//! hierarchies", 2007).
//!
//! A box is packed into one register as `[low, tag, -high, count]`, so that a union is one `min`. It
//! stands for `count` primitives, from number `tag` on.

use crate::bvh::tree::half_areas;
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, ROW_WIDTH, Row, Simd, U32};
use glam::Vec3;
use std::hint::select_unpredictable;

const MOST_BINS: usize = 16;
/// The most boxes that [`best_cut`] takes.
pub const MOST_CUT: usize = 24;
/// Two boxes are a pair if the one around both has at most this share of their areas' sum.
const PAIRED: f32 = 0.85;
/// Larger sets are binned from about this many of their boxes.
const BINNING_SAMPLE: usize = 128;
/// Set in every tag so that it is an ordinary number: subnormal ones are slow on some CPUs.
const TAG_MARK: u32 = 1 << 30;

#[inline]
pub fn packed_box(low: Vec3, high: Vec3) -> Row {
    Row([low.x, low.y, low.z, 0.0, -high.x, -high.y, -high.z, 1.0])
}

/// Grows each box to cover the rounding in the box test and in the shape's own.
#[inline(always)]
pub fn pad<S: Simd>(boxes: &mut [Row]) {
    for packed in boxes {
        let own = F32::<S>::from(*packed);
        let margin = own.abs().max(own.exchange(4).abs()) * (4.0 * UNIT_ROUNDOFF)
            + sides(own) * (16.0 * UNIT_ROUNDOFF);
        *packed = (own - margin.only(Mask::from_bits(0x77))).into();
    }
}

/// Marks each box with its position, which [`tag`] recalls after the boxes have been moved.
#[inline(always)]
pub fn number(boxes: &mut [Row]) {
    for (index, packed) in boxes.iter_mut().enumerate() {
        (packed.0[3], packed.0[7]) = (f32::from_bits(index as u32 | TAG_MARK), 1.0);
    }
}

/// Joins each numbered box to the next if they lie nearly on top of each other, as two halves of a quad
/// do. Returns how many boxes are left.
#[inline(always)]
pub fn pair_up<S: Simd>(boxes: &mut [Row]) -> usize {
    let (mut kept, mut is_joined) = (0, false);
    for first in (0..boxes.len()).step_by(ROW_WIDTH) {
        let (mut own, mut next) = ([F32::<S>::default(); ROW_WIDTH], [F32::default(); ROW_WIDTH]);
        for lane in 0..ROW_WIDTH {
            own[lane] = boxes[(first + lane).min(boxes.len() - 1)].into();
            next[lane] = boxes[(first + lane + 1).min(boxes.len() - 1)].into();
        }
        let (a, b) = (F32::transpose(own), F32::transpose(next));
        let sides = [
            each_axis!(i => a[i] + a[i + 4]),
            each_axis!(i => b[i] + b[i + 4]),
            each_axis!(i => a[i].min(b[i]) + a[i + 4].min(b[i + 4])),
        ];
        let areas = each_axis!(i => half_areas(sides[i]));
        let fits =
            (areas[2].at_most((areas[0] + areas[1]) * PAIRED) & Mask::first(boxes.len() - 1 - first)).bits();
        for lane in 0..ROW_WIDTH.min(boxes.len() - first) {
            let joins = (fits >> lane & 1 == 1) & !is_joined;
            // Tags rise, so the union has the first.
            let both = Mask::lane(7).select(2.0.into(), own[lane].min(next[lane]));
            boxes[kept] = Mask::from_bits(0xff * u16::from(joins)).select(both, own[lane]).into();
            (kept, is_joined) = (kept + usize::from(!is_joined), joins);
        }
    }
    kept
}

#[inline(always)]
pub fn count(packed: &Row) -> usize {
    1 + usize::from(packed.0[7] > 1.0)
}

#[inline(always)]
pub fn tag(packed: &Row) -> u32 {
    packed.0[3].to_bits() & !TAG_MARK
}

/// The length of each side, in lanes 0 to 2 and again in 4 to 6.
#[inline(always)]
pub fn sides<S: Simd>(packed: F32<S>) -> F32<S> {
    -(packed + packed.exchange(4))
}

#[inline(always)]
pub fn half_area<S: Simd>(packed: F32<S>) -> f32 {
    let sides = sides(packed);
    sides[0] * (sides[1] + sides[2]) + sides[1] * sides[2]
}

/// Twice the centre, as a packed box.
#[inline(always)]
pub fn centre<S: Simd>(packed: F32<S>) -> F32<S> {
    packed - packed.exchange(4)
}

/// The box around some boxes, and the box around their doubled centres.
#[derive(Clone, Copy)]
pub struct Spread<S: Simd> {
    pub bounds: F32<S>,
    pub centres: F32<S>,
    /// The primitives that they stand for.
    pub count: usize,
}

impl<S: Simd> Spread<S> {
    #[inline(always)]
    pub fn of(boxes: &[Row]) -> Self {
        let (mut bounds, mut centres) = (F32::splat(f32::INFINITY), F32::splat(f32::INFINITY));
        let mut count = 0;
        for &packed in boxes {
            count += self::count(&packed);
            bounds = bounds.min(packed);
            centres = centres.min(centre(packed.into()));
        }
        Self { bounds, centres, count }
    }
}

/// Boxes whose doubled centre is below `threshold` on `axis` go left.
#[derive(Clone, Copy)]
pub struct Split {
    pub axis: usize,
    pub threshold: f32,
}

impl Split {
    /// The cheapest split, counting primitives in whole leaves. None if the centres coincide.
    #[inline(always)]
    pub fn best<S: Simd>(boxes: &[Row], centres: F32<S>, leaf_size: usize) -> Option<Self> {
        match boxes.len() {
            ..=40 => Self::best_of::<S, 8>(boxes, centres, leaf_size),
            _ => Self::best_of::<S, MOST_BINS>(boxes, centres, leaf_size),
        }
    }

    #[inline(always)]
    fn best_of<S: Simd, const BINS: usize>(boxes: &[Row], centres: F32<S>, leaf_size: usize) -> Option<Self> {
        let empty = F32::<S>::splat(f32::INFINITY);
        let width = sides(centres).max(1e-30) * (1.0001 / BINS as f32);
        let scale = width.reciprocal();
        let step = (boxes.len() / BINNING_SAMPLE).max(1);
        let (mut bins, mut counts) = ([[empty; BINS]; 3], [[0u32; BINS]; 3]);
        let (mut index, mut total) = (0, 0);
        while let Some(&packed) = boxes.get(index) {
            let position = ((centre(packed.into()) - centres) * scale).to_integer();
            for axis in 0..3 {
                let bin = position[axis] as usize % BINS;
                bins[axis][bin] = bins[axis][bin].min(packed);
                counts[axis][bin] += count(&packed) as u32;
            }
            (index, total) = (index + step, total + count(&packed));
        }

        let leaves_per_box = step as f32 / leaf_size as f32;
        let mut best = empty;
        for axis in 0..3 {
            best =
                best.min(cheapest_cuts(&bins[axis], &counts[axis], total, leaves_per_box, axis * MOST_BINS));
        }
        let best = best.smallest();
        let name = best.to_bits() as usize & 0x7f;
        let (axis, bin) = (name / MOST_BINS, name % MOST_BINS);
        let threshold = centres[axis] + width[axis] * (bin + 1) as f32;
        best.is_finite().then_some(Self { axis, threshold })
    }

    /// Copies `boxes` into `sorted`, left ones first, and returns how many went left.
    #[inline(always)]
    pub fn partition(self, boxes: &[Row], sorted: &mut [Row]) -> usize {
        let (mut left, mut right) = (0, sorted.len());
        for packed in boxes {
            let goes_left = packed.0[self.axis % 4] - packed.0[self.axis % 4 + 4] < self.threshold;
            sorted[select_unpredictable(goes_left, left, right - 1)] = *packed;
            left += usize::from(goes_left);
            right -= usize::from(!goes_left);
        }
        left
    }
}

/// Where to cut a few boxes, keeping their order. They stand for `total` primitives.
#[inline(always)]
pub fn best_cut<S: Simd>(boxes: &[Row], total: usize, leaf_size: usize) -> usize {
    let (mut bins, mut counts) = ([F32::<S>::splat(f32::INFINITY); MOST_BINS], [0; MOST_BINS]);
    let shift = usize::from(boxes.len() > MOST_BINS);
    for (index, packed) in boxes.iter().enumerate() {
        let bin = (index >> shift) % MOST_BINS;
        (bins[bin], counts[bin]) = (bins[bin].min(*packed), counts[bin] + count(packed) as u32);
    }
    let best = cheapest_cuts(&bins, &counts, total, (leaf_size as f32).recip(), 0).smallest();
    ((best.to_bits() as usize & 0x7f) + 1) << shift
}

/// The costs of cutting a row of bins after each, of which only the least in each lane is kept. A
/// cost's low bits are `first_name` plus its bin, so that the minimum carries its own position.
#[inline(always)]
fn cheapest_cuts<S: Simd, const BINS: usize>(
    bins: &[F32<S>; BINS],
    counts: &[u32; BINS],
    total: usize,
    leaves_per_box: f32,
    first_name: usize,
) -> F32<S> {
    let empty = F32::<S>::splat(f32::INFINITY);
    // Entry i holds the sides of bins 0..=i in its low half, and of the rest in its high.
    let (mut both, mut right) = ([empty; BINS], empty);
    for bin in (0..BINS).rev() {
        both[bin] = right;
        right = right.min(bins[bin]);
    }
    let (low_half, mut left) = (Mask::from_bits(0x0f), empty);
    for bin in 0..BINS {
        left = left.min(bins[bin]);
        let crossed = low_half.select(both[bin], left).exchange(4);
        both[bin] = low_half.select(left, both[bin]) + crossed;
    }
    let (mut before, mut best) = (F32::default(), empty);
    for (group, &rows) in both.as_chunks::<ROW_WIDTH>().0.iter().enumerate() {
        let on_left = running_sum(U32::load(&counts[group * ROW_WIDTH..])) + before;
        let on_right = F32::splat(total as f32) - on_left;
        before = on_left.broadcast(ROW_WIDTH - 1);
        let sides = F32::transpose(rows);
        let cost = side_cost(Vector::at(&sides, 0), on_left * leaves_per_box)
            + side_cost(Vector::at(&sides, 4), on_right * leaves_per_box);
        let name = U32::lane_numbers() + (first_name + group * ROW_WIDTH) as u32;
        let named = ((cost.to_bits() & !0x7f) | name).as_float();
        best = on_left.min(on_right).greater(0.0).select(named, empty).min(best);
    }
    best
}

#[inline(always)]
fn running_sum<S: Simd>(mut counts: U32<S>) -> F32<S> {
    for distance in [1, 2, 4] {
        let earlier = counts.permute(U32::lane_numbers() - distance);
        counts += earlier.only(Mask::from_bits(0xff << distance));
    }
    counts.to_float()
}

#[inline(always)]
fn side_cost<S: Simd>(sides: Vector<S>, leaves: F32<S>) -> F32<S> {
    half_areas(sides) * -(-leaves).floor()
}
