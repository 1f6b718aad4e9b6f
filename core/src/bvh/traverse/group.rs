//! Sorts a bundle's rays into groups that travel together.

use super::frustum::Frustum;
use super::rays::packet_flags;
use crate::math::{BUNDLE_RAYS, BundleBits, RayPacket, bundle_bits, packet_bits};
use crate::simd::{Mask, Simd, set_bits};
use glam::Vec3;

/// Fewer rays than this are not worth a frustum.
const FEWEST_RAYS: u32 = 12;
/// Nor are fewer than this, if the bundle has others that fill the same packets.
const FEWEST_AMONG_OTHERS: u32 = 40;
/// The cosine of the widest angle between a group's first ray and another. It also ensures that
/// all of them advance well along the first one's best axis.
const LEAST_AGREEMENT: f32 = 0.93;

/// Some rays of one bundle.
pub struct RayGroup {
    pub bundle: usize,
    pub rays: BundleBits,
    pub frustum: Frustum,
}

/// Prepares the `live` rays of bundle number `index`, and appends their groups. A mirror's edge, for
/// one, makes two. Packets that have none of them are left alone. Returns the rays that are in no group.
#[inline(always)]
pub fn divide<S: Simd>(
    index: usize,
    bundle: &mut [RayPacket<S>],
    live: BundleBits,
    bounds: [Vec3; 2],
    groups: &mut Vec<RayGroup>,
) -> BundleBits {
    let mut rest = live;
    while rest != 0 {
        let sample = rest.trailing_zeros() as usize % BUNDLE_RAYS;
        let direction = bundle[sample / S::LANES].direction.lane(sample % S::LANES);
        let mut rays = 0;
        for (index, packet) in bundle.iter().enumerate() {
            rays |= bundle_bits(packet.direction.dot(direction).greater(LEAST_AGREEMENT), index);
        }
        rays &= rest;
        let (together, axis) = (
            rays.count_ones() >= if rays == live { FEWEST_RAYS } else { FEWEST_AMONG_OTHERS },
            direction.abs().max_position(),
        );
        if rest == live {
            for flag in set_bits(packet_flags::<S>(live)) {
                let packet = &mut bundle[flag / S::LANES];
                if together && rays == live {
                    packet.prepare();
                    packet.permute_along(axis, None);
                } else {
                    packet.prepare_each();
                }
            }
        }
        if !together {
            break;
        }
        if rays != live {
            for (index, packet) in bundle.iter_mut().enumerate() {
                packet.permute_along(axis, Some(Mask::from_bits(packet_bits::<S>(rays, index))));
            }
        }
        let frustum = Frustum::around(bundle, rays, axis, 1f32.copysign(direction[axis]), bounds);
        groups.push(RayGroup { bundle: index, rays, frustum });
        rest &= !rays;
    }
    rest
}
