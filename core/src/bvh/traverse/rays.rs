//! Sets of a bundle's rays.

use crate::math::{Bundle, BundleBits, bundle_bits};
use crate::simd::Simd;

#[inline(always)]
pub fn live_rays<S: Simd>(bundle: &Bundle<S>) -> BundleBits {
    let mut rays = 0;
    for (index, packet) in bundle.iter().enumerate() {
        rays |= bundle_bits(packet.live(), index);
    }
    rays
}

/// The top bit of each byte of `rays` that is not zero.
#[inline(always)]
pub fn packet_flags(rays: BundleBits) -> BundleBits {
    const LOW_BITS: BundleBits = BundleBits::from_ne_bytes([0x7f; 8]);
    (((rays & LOW_BITS) + LOW_BITS) | rays) & !LOW_BITS
}

#[inline(always)]
pub fn live_packets(rays: BundleBits) -> usize {
    packet_flags(rays).count_ones() as usize
}
