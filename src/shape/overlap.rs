//! The stretch of a ray that is inside all of some convex primitives.

use super::meet::Test;
use super::primitive::{Primitive, Rays};
use super::soup::Soup;
use crate::math::{Query, RayPacket};
use crate::simd::{F32, Mask, Simd, U32, vectorized};

/// Where each ray of a packet crosses a surface, and the primitive and order of that surface.
#[derive(Clone, Copy)]
pub struct End<S: Simd> {
    pub distance: F32<S>,
    pub id: [U32<S>; 2],
}

impl<S: Simd> End<S> {
    #[inline(always)]
    pub fn replace(&mut self, lanes: Mask<S>, other: Self) {
        lanes.set(&mut self.distance, other.distance);
        lanes.set(&mut self.id[0], other.id[0]);
        lanes.set(&mut self.id[1], other.id[1]);
    }
}

pub struct Overlap<S: Simd> {
    pub enter: End<S>,
    pub leave: End<S>,
    /// The rays that have missed nothing so far.
    pub alive: Mask<S>,
}

impl<S: Simd> Overlap<S> {
    #[inline(always)]
    pub fn whole(packet: &RayPacket<S>) -> Self {
        let end = |distance| End { distance: F32::splat(distance), id: Default::default() };
        Self { enter: end(f32::NEG_INFINITY), leave: end(f32::INFINITY), alive: packet.far.greater(0.0) }
    }

    pub(super) fn narrow<P: Primitive>(&mut self, soup: &Soup, packet: &RayPacket<S>) {
        vectorized!(S, {
            let (test, rays) = (Test::<P>::new(soup, Query::Nearest), Rays::packet(packet));
            for slot in 0..soup.count() {
                if self.alive.bits() == 0 {
                    return;
                }
                let (id, record) = test.identify(slot);
                let id = [U32::splat(id.primitive), U32::splat(id.order)];
                let [enter, leave] = P::span(record, &rays);
                // Of flush faces, the one written first shows.
                let is_later = enter.greater(self.enter.distance)
                    | (self.enter.distance.at_most(enter) & id[1].less(self.enter.id[1]));
                self.enter.replace(is_later, End { distance: enter, id });
                self.leave.replace(leave.less(self.leave.distance), End { distance: leave, id });
                self.alive =
                    self.alive & enter.at_most(leave) & self.enter.distance.at_most(self.leave.distance);
            }
        });
    }
}
