//! Rectangles as a [`Beam`](super::Beam)'s source sees them, each with a range of depths.

use crate::bvh::packet_bounds::{BEAM_PACKETS, PacketBits, PacketBounds};
use crate::math::{MISS, RayPacket, Vector};
use crate::simd::{F32, Mask, ROW_WIDTH, Row, Simd, U32};

/// Across, up, and depth.
#[derive(Clone, Copy)]
pub struct Footprint<S: Simd> {
    pub low: Vector<S>,
    pub high: Vector<S>,
}

impl<S: Simd> Footprint<S> {
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> Mask<S> {
        let mut overlaps = !Mask::default();
        for axis in 0..3 {
            overlaps &= self.low[axis].at_most(other.high[axis]) & other.low[axis].at_most(self.high[axis]);
        }
        overlaps
    }

    /// Width plus height.
    #[inline(always)]
    pub fn size(&self) -> F32<S> {
        (self.high[0] - self.low[0]) + (self.high[1] - self.low[1])
    }

    /// One lane, in all of a register that may be wider.
    #[inline(always)]
    pub fn broadcast<T: Simd>(&self, lane: usize) -> Footprint<T> {
        Footprint { low: self.low.broadcast(lane), high: self.high.broadcast(lane) }
    }
}

/// The footprints of a beam's packets, as a structure of arrays.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct PacketFootprints {
    bounds: PacketBounds,
    sizes: [f32; BEAM_PACKETS],
}

impl Default for PacketFootprints {
    fn default() -> Self {
        Self { bounds: PacketBounds::default(), sizes: [0.0; BEAM_PACKETS] }
    }
}

impl PacketFootprints {
    /// Each of `rows` is a packet's `[low, _, -high, _]`.
    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, rows: &[Row; BEAM_PACKETS], padding: f32) {
        for (group, rows) in rows.as_chunks::<ROW_WIDTH>().0.iter().enumerate() {
            let [low, high] = self.bounds.set_group::<S>(group, rows, glam::vec3(padding, padding, 0.0));
            Footprint { low, high }.size().store(&mut self.sizes[group * ROW_WIDTH..]);
        }
    }

    #[inline(always)]
    pub(super) fn set_source<S: Simd>(&mut self, index: usize, packet: &RayPacket<S>) {
        let source = packet.source[0];
        self.bounds.sources[index] =
            if (packet.live() & !packet.source.equals(source)).any() { MISS } else { source };
    }

    #[inline(always)]
    pub(super) fn set_end(&mut self, index: usize, depth: f32) {
        self.bounds.high[2][index] = depth;
    }

    /// Those of a register's worth of packets, and their sources.
    #[inline(always)]
    pub fn group<S: Simd>(&self, group: usize) -> (Footprint<S>, U32<S>) {
        let ([low, high], sources) = self.bounds.group(group);
        (Footprint { low, high }, sources)
    }

    /// The packets that overlap `footprint`, and the packets that are larger than `size`.
    #[inline(always)]
    pub(super) fn compare<S: Simd>(&self, footprint: &Footprint<S>, size: f32) -> [PacketBits; 2] {
        let (mut overlapping, mut larger) = (0, 0);
        for group in 0..BEAM_PACKETS / S::LANES {
            let first = group * S::LANES;
            overlapping |= PacketBits::from(self.group(group).0.overlaps(footprint).bits()) << first;
            larger |= PacketBits::from(F32::<S>::load(&self.sizes[first..]).greater(size).bits()) << first;
        }
        [overlapping, larger]
    }
}
