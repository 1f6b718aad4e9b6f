//! From hits to points on surfaces.

use super::World;
use crate::math::{ROUNDING, RayPacket};
use crate::shape::{Contact, Kind};
use crate::simd::{Mask, Simd};

/// The share of its length by which a hit is pulled back along its ray. That is more than the error
/// in the distance, so a hit in a corner ends up on the near side of both walls.
const PULL_BACK: f32 = 12.0 * ROUNDING;

impl World {
    /// Finds the surface at each lane of `hit`, which must not be empty. Other lanes get a valid
    /// material and numbers that mean nothing.
    #[inline(always)]
    pub(crate) fn contact<S: Simd>(&self, packet: &RayPacket<S>, hit: Mask<S>, contact: &mut Contact<S>) {
        let pull = packet.far.only(hit) * PULL_BACK;
        let near = packet.direction.mul_add(packet.far.only(hit) - pull, packet.origin);
        let (kinds, slots) = (packet.primitive >> Kind::SHIFT, packet.primitive & ((1 << Kind::SHIFT) - 1));
        let mut first = true;
        for soup in &self.soups {
            let here = hit & kinds.equals(soup.kind as u32);
            if here.any() {
                let mut found = soup.contact(slots.only(here), near);
                found.gap = pull.mul_add(found.normal.dot(packet.direction).abs(), found.gap);
                if std::mem::take(&mut first) { *contact = found } else { here.set(contact, found) }
            }
        }
    }
}
