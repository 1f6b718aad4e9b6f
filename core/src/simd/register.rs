//! The instructions that a back end must supply.

use bytemuck::{Pod, Zeroable};

/// An instruction set. One register type carries floats and integers alike.
pub trait Simd: Copy + Default + Send + Sync + 'static {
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
    fn mask_bits(a: Self::Mask) -> u8;
    fn mask_from_bits(bits: u8) -> Self::Mask;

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

    /// Lane `i` of the result is lane `order[i] % 8` of `a`.
    fn permute(a: Self::Register, order: Self::Register) -> Self::Register;
    fn transpose(rows: [Self::Register; 8]) -> [Self::Register; 8];
    /// Asks for the cache line at `address`, which need not be valid.
    fn prefetch(address: *const u8);
}
