//! The stretches of a packet's rays that are inside convex primitives.

use super::intersector::LeafTest;
use super::primitive::{RayLanes, Shape};
use super::soup::Soup;
use crate::math::{HitId, Query, RayPacket};
use crate::simd::{F32, Simd, vectorized};

/// A ray that misses does not have `enter <= leave`.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub enter: F32<S>,
    pub leave: F32<S>,
    pub id: HitId,
}

/// Appends a span for each primitive.
pub fn list<S: Simd, P: Shape>(soup: &Soup, packet: &RayPacket<S>, spans: &mut Vec<Span<S>>) {
    spans.reserve(soup.count());
    vectorized!(S, {
        let (test, rays) = (LeafTest::<P>::new(soup, Query::Nearest), RayLanes::packet(packet));
        for slot in 0..soup.count() {
            let (id, record) = test.identify(slot);
            let [enter, leave] = P::span(record, &rays);
            spans.push(Span { enter, leave, id });
        }
    });
}
