//! Sets of a bundle's rays.

use crate::math::{BundleBits, RayPacket, bundle_bits};
use crate::simd::Simd;

#[inline(always)]
pub fn live_rays<S: Simd>(bundle: &[RayPacket<S>]) -> BundleBits {
    let mut rays = 0;
    for (index, packet) in bundle.iter().enumerate() {
        rays |= bundle_bits(packet.live(), index);
    }
    rays
}

/// The top bit of each packet that has any of `rays`.
#[inline(always)]
pub fn packet_flags<S: Simd>(rays: BundleBits) -> BundleBits {
    let low_bits = BundleBits::MAX / BundleBits::from(S::ALL_LANES) * BundleBits::from(S::ALL_LANES >> 1);
    (((rays & low_bits) + low_bits) | rays) & !low_bits
}

#[inline(always)]
pub fn live_packets<S: Simd>(rays: BundleBits) -> usize {
    packet_flags::<S>(rays).count_ones() as usize
}
