//! Rectangles as a [`Beam`](super::Beam)'s source sees them, each with a range of depths.

use super::beam::{BEAM_PACKETS, PacketBits};
use crate::math::{MISS, RayPacket, Vector, each_axis};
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
    low: [[f32; BEAM_PACKETS]; 3],
    high: [[f32; BEAM_PACKETS]; 3],
    sizes: [f32; BEAM_PACKETS],
    /// The primitive that all of a packet's rays leave, or [`MISS`].
    sources: [u32; BEAM_PACKETS],
}

impl Default for PacketFootprints {
    fn default() -> Self {
        let zeros = [0.0; BEAM_PACKETS];
        Self { low: [zeros; 3], high: [zeros; 3], sizes: zeros, sources: [MISS; BEAM_PACKETS] }
    }
}

impl PacketFootprints {
    /// Each of `rows` is a packet's `[low, _, -high, _]`.
    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, rows: &[Row; BEAM_PACKETS], padding: f32) {
        for (group, rows) in rows.as_chunks::<ROW_WIDTH>().0.iter().enumerate() {
            let (mut registers, first) = ([F32::<S>::default(); ROW_WIDTH], group * ROW_WIDTH);
            for (register, &row) in registers.iter_mut().zip(rows) {
                *register = row.into();
            }
            let (columns, padding) =
                (F32::transpose(registers), Vector::from(glam::vec3(padding, padding, 0.0)));
            let footprint =
                Footprint { low: Vector::at(&columns, 0) - padding, high: padding - Vector::at(&columns, 4) };
            for axis in 0..3 {
                footprint.low[axis].store(&mut self.low[axis][first..]);
                footprint.high[axis].store(&mut self.high[axis][first..]);
            }
            footprint.size().store(&mut self.sizes[first..]);
        }
    }

    #[inline(always)]
    pub(super) fn set_source<S: Simd>(&mut self, index: usize, packet: &RayPacket<S>) {
        let source = packet.source[0];
        self.sources[index] =
            if (packet.live() & !packet.source.equals(source)).any() { MISS } else { source };
    }

    #[inline(always)]
    pub(super) fn set_end(&mut self, index: usize, depth: f32) {
        self.high[2][index] = depth;
    }

    /// Those of a register's worth of packets.
    #[inline(always)]
    pub fn group<S: Simd>(&self, group: usize) -> Footprint<S> {
        let first = group * S::LANES % BEAM_PACKETS;
        Footprint {
            low: each_axis!(i => F32::load(&self.low[i][first..])),
            high: each_axis!(i => F32::load(&self.high[i][first..])),
        }
    }

    #[inline(always)]
    pub fn sources<S: Simd>(&self, group: usize) -> U32<S> {
        U32::load(&self.sources[group * S::LANES % BEAM_PACKETS..])
    }

    /// The packets that overlap `footprint`, and the packets that are larger than `size`.
    #[inline(always)]
    pub(super) fn compare<S: Simd>(&self, footprint: &Footprint<S>, size: f32) -> [PacketBits; 2] {
        let (mut overlapping, mut larger) = (0, 0);
        for group in 0..BEAM_PACKETS / S::LANES {
            let first = group * S::LANES;
            overlapping |= PacketBits::from(self.group(group).overlaps(footprint).bits()) << first;
            larger |= PacketBits::from(F32::<S>::load(&self.sizes[first..]).greater(size).bits()) << first;
        }
        [overlapping, larger]
    }
}
