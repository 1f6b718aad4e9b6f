//! The instructions that a back end must supply.

use bytemuck::{Pod, Zeroable};

/// The lanes of a narrow register: the boxes of a node, the primitives of a leaf, or the floats that
/// one gather reads from each record.
pub const ROW_WIDTH: usize = 8;
/// The lanes of the widest register.
pub const MOST_LANES: usize = 16;

/// A bit for each lane of a register, the first lane's lowest.
pub type LaneBits = u16;

/// Eight floats at rest, in data that every back end shares.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row(pub [f32; ROW_WIDTH]);

/// For each set of a row's lanes, the permutation that moves them to the front.
pub(super) static PACKINGS: [Row; 256] = {
    let mut table = [Row([0.0; ROW_WIDTH]); 256];
    let mut bits = 0;
    while bits < table.len() {
        let (mut lane, mut packed) = (0, 0);
        while lane < ROW_WIDTH {
            if bits >> lane & 1 == 1 {
                table[bits].0[packed] = f32::from_bits(lane as u32);
                packed += 1;
            }
            lane += 1;
        }
        bits += 1;
    }
    table
};

/// An instruction set. One register type carries floats and integers alike.
pub trait Simd: Copy + Default + Send + Sync + 'static {
    /// The numbers in a register, and so the rays in a packet: one row or two.
    const LANES: usize;
    const ALL_LANES: LaneBits = LaneBits::MAX >> (MOST_LANES - Self::LANES);
    /// Whether `permute` is one instruction. If not, work that is mostly permutations does not pay.
    const PERMUTES_QUICKLY: bool = true;
    /// The same instructions on registers of one row.
    type Narrow: Simd;
    type Register: Pod + Send + Sync;
    /// A flag for each lane. All zeros is all false.
    type Mask: Copy + Zeroable + Send + Sync;

    /// Calls `kernel` with this instruction set enabled.
    fn run<R>(kernel: impl FnOnce() -> R) -> R;

    fn splat(value: f32) -> Self::Register;
    fn add(a: Self::Register, b: Self::Register) -> Self::Register;
    fn sub(a: Self::Register, b: Self::Register) -> Self::Register;
    fn mul(a: Self::Register, b: Self::Register) -> Self::Register;
    fn div(a: Self::Register, b: Self::Register) -> Self::Register;
    fn mul_add(a: Self::Register, b: Self::Register, c: Self::Register) -> Self::Register;
    fn sqrt(a: Self::Register) -> Self::Register;
    fn floor(a: Self::Register) -> Self::Register;
    /// `b` where either is NaN.
    fn min(a: Self::Register, b: Self::Register) -> Self::Register;
    /// `b` where either is NaN.
    fn max(a: Self::Register, b: Self::Register) -> Self::Register;
    /// Like `min`, but either of two negative numbers may win.
    fn quick_min(a: Self::Register, b: Self::Register) -> Self::Register;
    /// Like `max`, but either of two negative numbers may win.
    fn quick_max(a: Self::Register, b: Self::Register) -> Self::Register;
    fn less(a: Self::Register, b: Self::Register) -> Self::Mask;
    fn less_or_equal(a: Self::Register, b: Self::Register) -> Self::Mask;

    fn and(a: Self::Register, b: Self::Register) -> Self::Register;
    fn or(a: Self::Register, b: Self::Register) -> Self::Register;
    fn xor(a: Self::Register, b: Self::Register) -> Self::Register;

    fn select(mask: Self::Mask, yes: Self::Register, no: Self::Register) -> Self::Register;
    /// Zero outside `mask`.
    fn keep(mask: Self::Mask, a: Self::Register) -> Self::Register;
    fn mask_and(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn mask_or(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn mask_xor(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn mask_not(a: Self::Mask) -> Self::Mask;
    fn mask_bits(a: Self::Mask) -> LaneBits;
    fn mask_from_bits(bits: LaneBits) -> Self::Mask;

    fn integer_add(a: Self::Register, b: Self::Register) -> Self::Register;
    fn integer_sub(a: Self::Register, b: Self::Register) -> Self::Register;
    fn integer_mul(a: Self::Register, b: Self::Register) -> Self::Register;
    fn integer_equal(a: Self::Register, b: Self::Register) -> Self::Mask;
    /// Compares as signed integers.
    fn integer_less(a: Self::Register, b: Self::Register) -> Self::Mask;
    fn shift_left(a: Self::Register, count: u32) -> Self::Register;
    fn shift_right(a: Self::Register, count: u32) -> Self::Register;
    /// Rounds towards zero. Values outside `i32` give an unspecified integer.
    fn to_integer(a: Self::Register) -> Self::Register;
    /// Converts signed integers.
    fn to_float(a: Self::Register) -> Self::Register;

    /// Lane `i` of the result is lane `order[i] % LANES` of `a`.
    fn permute(a: Self::Register, order: Self::Register) -> Self::Register;
    /// The permutation that moves the lanes in `bits` to the front.
    fn packing(bits: LaneBits) -> Self::Register;
    /// Transposes the square that the first row of each makes, and likewise the second.
    fn transpose(rows: [Self::Register; ROW_WIDTH]) -> [Self::Register; ROW_WIDTH];
    /// Asks for the cache line at `address`, which need not be valid.
    fn prefetch(address: *const u8);
}
