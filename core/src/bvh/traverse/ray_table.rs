//! Scattered rays, one to a row, so that any of them can be gathered into a packet.

use crate::math::{DEAD, RayPacket, Vector};
use crate::simd::{F32, LaneBits, Mask, ROW_WIDTH, Row, Simd, U32};
use bytemuck::{Zeroable, cast_slice};

const FAR: usize = 6;

/// A packet of the batch, and its rays that travel with no others.
#[derive(Clone, Copy)]
pub struct ScatteredPacket {
    pub index: u32,
    pub lanes: LaneBits,
}

/// What a walk needs to know of a packet's rays.
#[derive(Clone, Copy)]
pub struct BareRays<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
    pub far: F32<S>,
    pub source: U32<S>,
}

impl<S: Simd> BareRays<S> {
    #[inline(always)]
    pub fn of(packet: &RayPacket<S>, lanes: LaneBits) -> Self {
        let RayPacket { origin, direction, far, source, .. } = *packet;
        Self { origin, direction, far: Mask::from_bits(lanes).select(far, DEAD.into()), source }
    }
}

#[derive(Default)]
pub struct RayTable(Vec<Row>);

impl RayTable {
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, scattered: &[ScatteredPacket], packets: &[RayPacket<S>]) {
        self.0.resize(self.0.len().max(packets.len() * S::LANES), Row::zeroed());
        for &ScatteredPacket { index, .. } in scattered {
            let RayPacket { origin: Vector([x, y, z]), direction: Vector([u, v, w]), far, source, .. } =
                packets[index as usize];
            let (columns, rows) = (
                F32::transpose([x, y, z, u, v, w, far, source.as_float()]),
                &mut self.0[index as usize * S::LANES..][..S::LANES],
            );
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = columns[lane % ROW_WIDTH].row(lane / ROW_WIDTH).into();
            }
        }
    }

    /// The first of `numbers`, and their rays. Lanes from `count` on are idle.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, numbers: &[u32], count: usize) -> (U32<S>, BareRays<S>) {
        let listed = Mask::first(count);
        let numbers = U32::load(numbers).only(listed);
        let rows = F32::gather_unlike(cast_slice(&self.0), numbers, ROW_WIDTH, 0);
        let (origin, direction) = (Vector::at(&rows, 0), Vector::at(&rows, 3));
        (
            numbers,
            BareRays {
                origin,
                direction,
                far: listed.select(rows[FAR], DEAD.into()),
                source: rows[FAR + 1].to_bits(),
            },
        )
    }

    #[inline(always)]
    pub fn set_far(&mut self, ray: usize, far: f32) {
        self.0[ray].0[FAR] = far;
    }
}

/// Rays that have all reached one leaf. Whoever shortens one tells the table too.
pub struct ListRays<'a> {
    /// Their numbers in the batch, and then at least a register of others.
    pub numbers: &'a [u32],
    pub count: usize,
    pub table: &'a mut RayTable,
}
