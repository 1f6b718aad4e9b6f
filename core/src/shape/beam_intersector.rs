//! Pairs a beam's packets with the primitives whose outlines they overlap, and tests the pairs.

use super::filter::SoupFilter;
use super::intersector::LeafTest;
use super::primitive::{Edge, PermutedRows, RayLanes, Shape, Values};
use crate::bvh::{Beam, BeamRays, Footprint, Leaf, MOST_ROWS, PacketBits, Pair, PairQueue, packet_flags};
use crate::math::{RayPacket, packet_bits};
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Row, Simd, set_bits};

/// Under fewer packets than this, rectangles alone cull well enough.
const FEWEST_FOR_EDGES: u32 = 11;

/// One primitive of a queued leaf, in every lane.
#[derive(Clone, Copy)]
struct Queued<'a>(&'a [Row; MOST_ROWS], usize);

impl<S: Simd> Values<S> for Queued<'_> {
    #[inline(always)]
    fn get(self, index: usize) -> F32<S> {
        F32::splat(self.0[index].0[self.1])
    }
}

impl<P: Shape> LeafTest<'_, P> {
    #[inline(always)]
    pub fn queue_pairs<S: Simd>(self, leaf: Leaf, BeamRays { beam, reached, pairs }: &mut BeamRays) {
        let rows = PermutedRows::<P>::new(self.tables.leaf_rows::<P>(leaf), beam.axes.map(|axis| axis % 4));
        let outline = P::outline::<S::Narrow>(rows, beam, reached.count_ones() >= FEWEST_FOR_EDGES);
        let mut primitives = leaf.lanes();
        if let Some(outline) = &outline {
            primitives &= outline.footprint.overlaps(&beam.whole()).bits();
        }
        if primitives == 0 {
            return;
        }
        self.tables.prefetch_records::<S>(leaf);
        let place = pairs.leaves % pairs.firsts.len();
        (pairs.firsts[place], pairs.leaves) = (leaf.first, place + 1);
        for (index, row) in pairs.rows[place][..P::ROWS].iter_mut().enumerate() {
            *row = Values::<S::Narrow>::get(rows, index).into();
        }
        for flag in set_bits(packet_flags::<S>(*reached)) {
            let group = flag / S::LANES;
            let (packets, sources) = beam.packets.group::<S>(group);
            let here = Mask::<S>::from_bits(packet_bits::<S>(*reached, group));
            for lane in set_bits(primitives) {
                let (mut touched, lane) = (here, lane % ROW_WIDTH);
                if P::IS_FLAT {
                    touched &= !sources.equals(P::KIND.primitive(leaf.first + lane));
                }
                if let Some(outline) = &outline {
                    touched &= outline.footprint.broadcast(lane).overlaps(&packets);
                    if let Some(edges) = &outline.edges {
                        let [outside, inside] = sides_of(edges, lane, &packets);
                        pairs.covered.append(place, lane, group, touched & inside);
                        touched &= !(outside | inside);
                    }
                }
                pairs.unsure.append(place, lane, group, touched);
            }
        }
    }

    /// Empties the queue.
    #[inline(always)]
    pub fn test_pairs<S: Simd>(
        self,
        packets: &mut [RayPacket<S>],
        beam: &mut Beam,
        pairs: &mut PairQueue,
        filter: Option<&SoupFilter<S>>,
    ) {
        let PairQueue { rows, firsts, leaves, unsure, covered, passed } = pairs;
        let mut changed = 0;
        for (pair, _) in covered.drain() {
            changed |= self.settle_pair(firsts, pair, S::ALL_LANES, packets, filter);
        }
        for (pair, _) in unsure.drain() {
            let rays = RayLanes::packet(&packets[pair.packet()]);
            passed.push(pair, P::may_hit(Queued(&rows[pair.leaf()], pair.lane()), &rays).bits());
        }
        for (pair, rays) in passed.drain() {
            changed |= self.settle_pair(firsts, pair, rays, packets, filter);
        }
        *leaves = 0;
        beam.note_hits(self.query, packets, changed);
    }

    /// Offers the hit to some `rays` of the pair's packet, and returns that packet's bit if any took it.
    #[inline(always)]
    fn settle_pair<S: Simd>(
        self,
        firsts: &[usize],
        pair: Pair,
        rays: LaneBits,
        packets: &mut [RayPacket<S>],
        filter: Option<&SoupFilter<S>>,
    ) -> PacketBits {
        let (packet, slot) = (&mut packets[pair.packet()], firsts[pair.leaf()] + pair.lane());
        let mut lanes = Mask::from_bits(rays);
        if P::IS_FLAT {
            lanes &= !packet.source.equals(P::KIND.primitive(slot));
        }
        PacketBits::from(self.offer(slot, lanes, packet, filter).any()) << pair.packet()
    }
}

/// The packets that are wholly outside one of a primitive's edges, and those wholly inside all three.
#[inline(always)]
fn sides_of<S: Simd>(edges: &[Edge<S::Narrow>; 3], lane: usize, packets: &Footprint<S>) -> [Mask<S>; 2] {
    let (middle, half) = ((packets.low + packets.high) * 0.5, (packets.high - packets.low) * 0.5);
    let (mut outside, mut inside) = (Mask::default(), !Mask::default());
    for Edge { normal, tolerance } in edges {
        let (normal, tolerance) = (normal.broadcast::<S>(lane), tolerance.broadcast::<S>(lane));
        let value = middle[0].mul_add(normal[0], middle[1].mul_add(normal[1], normal[2]));
        let reach = half[0].mul_add(normal[0].abs(), half[1].mul_add(normal[1].abs(), tolerance));
        outside |= value.less(-reach);
        inside &= value.greater(reach);
    }
    [outside, inside]
}
