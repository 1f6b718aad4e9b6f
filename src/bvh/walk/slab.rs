//! The box test, for eight rays and one box or one ray and eight boxes.

use crate::math::Vector;
use crate::simd::{F32, Mask, Simd};

/// Units in the last place by which an exit is put off. With the margin that boxes are built with,
/// this covers the rounding here, and lets a ray reach a hit that ties with its present one.
const SLACK: u32 = 16;

/// Where each ray enters its box, and whether it does so before `far`.
#[inline(always)]
pub fn enter<S: Simd>(
    [low, high]: [Vector<S>; 2],
    inverse: Vector<S>,
    shift: Vector<S>,
    far: F32<S>,
) -> (F32<S>, Mask<S>) {
    let (first, second) = (low.mul_add(inverse, shift), high.mul_add(inverse, shift));
    let (mut entry, mut exit) = (F32::default(), far);
    for axis in 0..3 {
        entry = entry.quick_max(first[axis].quick_min(second[axis]));
        exit = exit.quick_min(first[axis].quick_max(second[axis]));
    }
    (entry, entry.to_bits().less(exit.to_bits() + SLACK))
}

/// Whether a box entered at `entry` is still worth a visit.
#[inline(always)]
pub fn reaches<S: Simd>(entry: F32<S>, far: F32<S>) -> Mask<S> {
    entry.to_bits().less(far.to_bits() + SLACK)
}
