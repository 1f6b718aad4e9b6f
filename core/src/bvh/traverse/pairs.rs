//! Packets of a beam, each with a primitive that it may hit. They are gathered over several leaves
//! and then tested in one loop, so that few branches depend on the data.

use crate::bvh::packet_bounds::BEAM_PACKETS;
use crate::bvh::tree::LEAF_WIDTH;
use crate::simd::{LaneBits, MOST_LANES, Mask, Row, Simd, U32};
use bytemuck::Zeroable;

/// The most values that a primitive's filter reads.
pub const MOST_ROWS: usize = 18;
const MOST_LEAVES: usize = 8;
/// Testing this many pairs now may finish packets, and so spare later ones.
const ENOUGH: usize = 48;
const ROOM: usize = (ENOUGH + LEAF_WIDTH * BEAM_PACKETS + MOST_LANES).next_power_of_two();

/// A leaf of the queue, a primitive in it, and a packet.
#[derive(Clone, Copy)]
pub struct Pair(u32);

impl Pair {
    #[inline(always)]
    pub fn packet(self) -> usize {
        self.0 as usize % BEAM_PACKETS
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize / BEAM_PACKETS % LEAF_WIDTH
    }

    #[inline(always)]
    pub fn leaf(self) -> usize {
        self.0 as usize / BEAM_PACKETS / LEAF_WIDTH % MOST_LEAVES
    }
}

/// Pairs, each with the rays of its packet that pass the primitive's filter, where that is known.
pub struct PairList {
    codes: [u32; ROOM],
    rays: [LaneBits; ROOM],
    count: usize,
}

impl PairList {
    /// Appends some of the packets of a `group`, each with the primitive in one `lane` of a `leaf`.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, leaf: usize, lane: usize, group: usize, packets: Mask<S>) {
        let (first, place) =
            ((leaf * LEAF_WIDTH + lane) * BEAM_PACKETS + group * S::LANES, self.count.min(ROOM - MOST_LANES));
        (U32::<S>::packing(packets.bits()) + first as u32).store(&mut self.codes[place..]);
        self.count += packets.count();
    }

    /// Appends a pair, unless it has no rays.
    #[inline(always)]
    pub fn push(&mut self, pair: Pair, rays: LaneBits) {
        (self.codes[self.count % ROOM], self.rays[self.count % ROOM]) = (pair.0, rays);
        self.count += usize::from(rays != 0);
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (Pair, LaneBits)> {
        let count = std::mem::take(&mut self.count);
        self.codes[..count].iter().zip(&self.rays).map(|(&code, &rays)| (Pair(code), rays))
    }
}

pub struct PairQueue {
    /// Each leaf's values in the order that its filter reads them, and its first slot.
    pub rows: [[Row; MOST_ROWS]; MOST_LEAVES],
    pub firsts: [usize; MOST_LEAVES],
    pub leaves: usize,
    /// Those that have yet to be filtered, those whose rays all pass, and those that some have passed.
    pub unsure: PairList,
    pub covered: PairList,
    pub passed: PairList,
}

impl Default for PairQueue {
    fn default() -> Self {
        let [unsure, covered, passed] =
            [(); 3].map(|()| PairList { codes: [0; ROOM], rays: [0; ROOM], count: 0 });
        Self { rows: Zeroable::zeroed(), firsts: [0; MOST_LEAVES], leaves: 0, unsure, covered, passed }
    }
}

impl PairQueue {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.leaves == 0
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.leaves == MOST_LEAVES || self.unsure.count + self.covered.count >= ENOUGH
    }
}
