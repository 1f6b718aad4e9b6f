//! A box for each of many packets, as a structure of arrays. Beams and shafts both cull with them.

use crate::math::{MISS, Vector, each_axis};
use crate::simd::{F32, ROW_WIDTH, Row, Simd, U32};
use glam::Vec3;

/// The most packets that are culled together, and a bit for each.
pub const BEAM_PACKETS: usize = 64;
pub type PacketBits = u64;

#[derive(Clone)]
#[repr(C, align(64))]
pub struct PacketBounds {
    low: [[f32; BEAM_PACKETS]; 3],
    pub high: [[f32; BEAM_PACKETS]; 3],
    /// The primitive that all of a packet's rays leave, or [`MISS`].
    pub sources: [u32; BEAM_PACKETS],
}

impl Default for PacketBounds {
    fn default() -> Self {
        let zeros = [[0.0; BEAM_PACKETS]; 3];
        Self { low: zeros, high: zeros, sources: [MISS; BEAM_PACKETS] }
    }
}

impl PacketBounds {
    /// Stores the boxes of one row's worth of packets, grown by `padding`, and returns their corners. Each
    /// of `rows` is a packet's `[low, _, -high, _]`.
    #[inline(always)]
    pub fn set_group<S: Simd>(
        &mut self,
        group: usize,
        rows: &[Row; ROW_WIDTH],
        padding: Vec3,
    ) -> [Vector<S>; 2] {
        let mut registers = [F32::<S>::default(); ROW_WIDTH];
        for (register, &row) in registers.iter_mut().zip(rows) {
            *register = row.into();
        }
        let (columns, padding) = (F32::transpose(registers), Vector::from(padding));
        let (low, high) = (Vector::at(&columns, 0) - padding, padding - Vector::at(&columns, 4));
        for axis in 0..3 {
            low[axis].store(&mut self.low[axis][group * ROW_WIDTH..]);
            high[axis].store(&mut self.high[axis][group * ROW_WIDTH..]);
        }
        [low, high]
    }

    /// The corners and the sources of a register's worth of packets.
    #[inline(always)]
    pub fn group<S: Simd>(&self, group: usize) -> ([Vector<S>; 2], U32<S>) {
        let first = group * S::LANES % BEAM_PACKETS;
        let corners = [
            each_axis!(i => F32::load(&self.low[i][first..])),
            each_axis!(i => F32::load(&self.high[i][first..])),
        ];
        (corners, U32::load(&self.sources[first..]))
    }
}
