//! Every place where rays go into or out of primitives.

use super::intersector::LeafTest;
use super::primitive::{RayLanes, Shape, ShapeKind};
use super::soup::Soup;
use crate::bvh::{BundleRays, Leaf, LeafIntersector, StreamRays, packet_flags};
use crate::math::{ENDLESS, HitId, Query, RayPacket};
use crate::simd::{LaneBits, Simd, set_bits, vectorized};

/// Where a ray goes into or out of a primitive.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub ray: u32,
    pub distance: f32,
    pub id: HitId,
    pub enters: bool,
}

/// Crossings, up to a limit that bounds their memory.
#[derive(Default)]
pub struct Crossings {
    pub list: Vec<Crossing>,
    most: usize,
    /// How many there were, counting those past the limit.
    pub count: usize,
}

impl Crossings {
    pub fn begin(&mut self, most: usize) {
        self.list.clear();
        (self.most, self.count) = (most, 0);
    }
}

/// Lists every crossing, and stops no ray.
pub struct CrossingLister<'a, P> {
    test: LeafTest<'a, P>,
    few: bool,
    crossings: &'a mut Crossings,
}

impl<'a, P: Shape> CrossingLister<'a, P> {
    pub fn new(soup: &'a Soup, few: bool, crossings: &'a mut Crossings) -> Self {
        Self { test: LeafTest::new(soup, Query::Nearest), few, crossings }
    }

    #[inline(always)]
    fn list(&mut self, ray: usize, id: HitId, span: [f32; 2]) {
        for (distance, enters) in [(span[0], true), (span[1], false)] {
            self.crossings.count += usize::from(distance > 0.0);
            if distance > 0.0 && self.crossings.count <= self.crossings.most {
                self.crossings.list.push(Crossing {
                    ray: ray as u32,
                    distance: distance.min(ENDLESS),
                    id,
                    enters,
                });
            }
        }
    }

    /// `packets` begin with the batch's ray number `first_ray`.
    #[inline(always)]
    fn meet<S: Simd>(&mut self, leaf: Leaf, packets: &[RayPacket<S>], first_ray: usize, ray: usize) {
        for offset in set_bits(self.test.filter(leaf, leaf.lanes(), packets, ray).lanes) {
            let (id, record) = self.test.identify(leaf.first + offset);
            let [enter, leave] =
                P::span(record, &RayLanes::<S::Narrow>::lane(&packets[ray / S::LANES], ray % S::LANES));
            self.list(first_ray + ray, id, [enter[0], leave[0]]);
        }
    }
}

impl<S: Simd, P: Shape> LeafIntersector<S> for CrossingLister<'_, P> {
    fn intersect_bundle(&mut self, leaf: Leaf, bundle: &mut [RayPacket<S>], visitors: BundleRays) {
        vectorized!(S, {
            if leaf.count > 1 || P::KIND == ShapeKind::Triangle {
                for ray in set_bits(visitors.rays) {
                    self.meet(leaf, bundle, visitors.first_ray, ray);
                }
                return;
            }
            let (id, record) = self.test.identify(leaf.first);
            for first in set_bits(packet_flags::<S>(visitors.rays)).map(|flag| flag / S::LANES * S::LANES) {
                let rays = RayLanes::packet(&bundle[first / S::LANES]);
                let [enter, leave] = P::span(record, &rays);
                for lane in set_bits(P::may_hit(record, &rays).bits() & (visitors.rays >> first) as LaneBits)
                {
                    self.list(visitors.first_ray + first + lane, id, [enter[lane], leave[lane]]);
                }
            }
        });
    }

    fn intersect_stream(&mut self, rays: StreamRays, packets: &mut [RayPacket<S>]) {
        vectorized!(S, {
            for (ray, leaf) in rays.iter() {
                self.meet(leaf, packets, 0, ray);
            }
        });
    }

    fn memory(&self) -> (*const f32, usize) {
        (self.test.tables.rows.as_ptr(), P::ROWS)
    }

    fn are_few(&self) -> bool {
        self.few
    }
}
