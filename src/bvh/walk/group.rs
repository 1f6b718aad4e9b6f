//! Sorts a bundle's rays into groups that travel together.

use super::bundle::live_rays;
use super::frustum::Frustum;
use crate::math::{BUNDLE_RAYS, Bundle};
use crate::simd::{LANES, Mask, Simd};
use glam::Vec3;

/// Fewer rays than this are not worth a frustum.
const FEWEST_RAYS: u32 = 12;
/// The cosine of the widest angle between a group's first ray and another. It also ensures that
/// all of them advance well along the first one's best axis.
const LEAST_AGREEMENT: f32 = 0.93;

/// Some rays of one bundle.
pub struct Group {
    pub bundle: usize,
    pub rays: u64,
    /// `None` for the rays that go their own ways.
    pub frustum: Option<Frustum>,
}

/// Prepares bundle number `index`, and appends its groups. A mirror's edge, for one, makes two.
#[inline(always)]
pub fn divide<S: Simd>(index: usize, bundle: &mut Bundle<S>, bounds: [Vec3; 2], groups: &mut Vec<Group>) {
    let live = live_rays(bundle);
    let mut rest = live;
    while rest != 0 {
        let sample = rest.trailing_zeros() as usize % BUNDLE_RAYS;
        let direction = bundle[sample / LANES].direction.lane(sample % LANES);
        let mut rays = 0;
        for (index, packet) in bundle.iter().enumerate() {
            rays |=
                u64::from(packet.direction.dot(direction).greater(LEAST_AGREEMENT).bits()) << (index * LANES);
        }
        rays &= rest;
        let (together, axis) = (rays.count_ones() >= FEWEST_RAYS, direction.abs().max_position());
        if together && rays == live {
            for packet in &mut *bundle {
                packet.prepare();
                packet.turn_along(axis, None);
            }
        } else if rest == live {
            for packet in &mut *bundle {
                packet.prepare();
                packet.turn_each();
            }
        }
        if !together {
            return groups.push(Group { bundle: index, rays: rest, frustum: None });
        }
        if rays != live {
            for (index, packet) in bundle.iter_mut().enumerate() {
                packet.turn_along(axis, Some(Mask::from_bits((rays >> (index * LANES)) as u8)));
            }
        }
        let frustum = Frustum::around(bundle, rays, axis, 1f32.copysign(direction[axis]), bounds);
        groups.push(Group { bundle: index, rays, frustum: Some(frustum) });
        rest &= !rays;
    }
}
