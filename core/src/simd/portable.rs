//! The back end for every other CPU, on `wide`: NEON, or SSE2 on x86 without AVX2.

use super::register::{LaneBits, PACKINGS, ROW_WIDTH, Simd};
use bytemuck::cast;
use wide::{f32x8, i32x8, u32x8};

#[derive(Clone, Copy, Default)]
pub struct Portable;

macro_rules! operations {
    ($($name:ident($($argument:ident),*) = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($argument: f32x8),*) -> f32x8 {
            cast($body)
        }
    )*};
}

#[inline(always)]
fn signed(a: f32x8) -> i32x8 {
    cast(a)
}

impl Simd for Portable {
    const LANES: usize = ROW_WIDTH;
    const PERMUTES_QUICKLY: bool = false;
    type Narrow = Self;
    type Register = f32x8;
    type Mask = f32x8;

    #[inline(never)]
    fn run<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    operations! {
        add(a, b) = a + b;
        sub(a, b) = a - b;
        mul(a, b) = a * b;
        div(a, b) = a / b;
        mul_add(a, b, c) = a.mul_add(b, c);
        sqrt(a) = a.sqrt();
        floor(a) = a.floor();
        min(a, b) = a.simd_lt(b).select(a, b);
        max(a, b) = b.simd_lt(a).select(a, b);
        quick_min(a, b) = a.fast_min(b);
        quick_max(a, b) = a.fast_max(b);
        less(a, b) = a.simd_lt(b);
        less_or_equal(a, b) = a.simd_le(b);
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        select(mask, yes, no) = mask.select(yes, no);
        keep(mask, a) = a & mask;
        mask_and(a, b) = a & b;
        mask_or(a, b) = a | b;
        mask_xor(a, b) = a ^ b;
        mask_not(a) = !a;
        integer_add(a, b) = signed(a) + signed(b);
        integer_sub(a, b) = signed(a) - signed(b);
        integer_mul(a, b) = signed(a) * signed(b);
        integer_equal(a, b) = signed(a).simd_eq(signed(b));
        integer_less(a, b) = signed(a).simd_lt(signed(b));
        to_integer(a) = a.fast_trunc_int();
        to_float(a) = signed(a).round_float();
        permute(a, order) = a.shuffle_wrapping(cast(order));
    }

    #[inline(always)]
    fn splat(value: f32) -> f32x8 {
        f32x8::splat(value)
    }

    #[inline(always)]
    fn mask_bits(a: f32x8) -> LaneBits {
        a.to_bitmask() as LaneBits
    }

    #[inline(always)]
    fn mask_from_bits(bits: LaneBits) -> f32x8 {
        let powers = i32x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
        cast((powers & i32x8::splat(bits.into())).simd_eq(powers))
    }

    #[inline(always)]
    fn shift_left(a: f32x8, count: u32) -> f32x8 {
        cast(cast::<_, u32x8>(a) << count)
    }

    #[inline(always)]
    fn shift_right(a: f32x8, count: u32) -> f32x8 {
        cast(cast::<_, u32x8>(a) >> count)
    }

    #[inline(always)]
    fn packing(bits: LaneBits) -> f32x8 {
        cast(PACKINGS[usize::from(bits as u8)])
    }

    #[inline(always)]
    fn transpose(rows: [f32x8; 8]) -> [f32x8; 8] {
        f32x8::transpose(rows)
    }

    #[inline(always)]
    fn prefetch(_: *const u8) {}
}
