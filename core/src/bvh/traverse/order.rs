//! The order in which a walk takes a node's children.

use crate::simd::{F32, Mask, SetBits, Simd, U32, set_bits};

/// Each lane that is `reached`, and its place on a stack that has the least `depth` on top. No depth
/// may be negative.
#[inline(always)]
pub fn nearest_last<S: Simd>(depth: F32<S>, reached: Mask<S>) -> NearestLast<S> {
    NearestLast {
        keys: ((depth.to_bits() & 0x7fff_fff8) | U32::lane_numbers()).only(reached),
        lanes: set_bits(reached.bits()),
    }
}

pub struct NearestLast<S: Simd> {
    keys: U32<S>,
    lanes: SetBits,
}

impl<S: Simd> Iterator for NearestLast<S> {
    type Item = (usize, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, usize)> {
        let lane = self.lanes.next()?;
        Some((lane, self.keys.broadcast::<S>(lane).less(self.keys).count()))
    }
}
