//! Sixteen lanes as two portable registers, so that any machine can test the code that AVX-512 runs.

use super::portable::Portable;
use super::register::{LaneBits, ROW_WIDTH, Simd};
use bytemuck::cast;
use std::array::from_fn;

#[derive(Clone, Copy, Default)]
pub struct Doubled;

type Pair = [<Portable as Simd>::Register; 2];

macro_rules! on_each_half {
    ($($name:ident($($argument:ident),* $(; $count:ident)?))*) => {$(
        #[inline]
        fn $name($($argument: Pair),* $(, $count: u32)?) -> Pair {
            [Portable::$name($($argument[0]),* $(, $count)?), Portable::$name($($argument[1]),* $(, $count)?)]
        }
    )*};
}

impl Simd for Doubled {
    const LANES: usize = 2 * ROW_WIDTH;
    type Narrow = Portable;
    type Register = Pair;
    type Mask = Pair;

    fn run<R>(kernel: impl FnOnce() -> R) -> R {
        Portable::run(kernel)
    }

    on_each_half! {
        add(a, b) sub(a, b) mul(a, b) div(a, b) mul_add(a, b, c) sqrt(a) floor(a)
        min(a, b) max(a, b) quick_min(a, b) quick_max(a, b) less(a, b) less_or_equal(a, b)
        and(a, b) or(a, b) xor(a, b) select(mask, yes, no) keep(mask, a)
        mask_and(a, b) mask_or(a, b) mask_xor(a, b) mask_not(a)
        integer_add(a, b) integer_sub(a, b) integer_mul(a, b) integer_equal(a, b) integer_less(a, b)
        shift_left(a; count) shift_right(a; count) to_integer(a) to_float(a)
    }

    fn splat(value: f32) -> Pair {
        [Portable::splat(value); 2]
    }

    fn mask_bits(a: Pair) -> LaneBits {
        Portable::mask_bits(a[0]) | Portable::mask_bits(a[1]) << ROW_WIDTH
    }

    fn mask_from_bits(bits: LaneBits) -> Pair {
        [bits, bits >> ROW_WIDTH].map(Portable::mask_from_bits)
    }

    fn permute(a: Pair, order: Pair) -> Pair {
        let lanes: [u32; Self::LANES] = cast(a);
        cast(cast::<_, [u32; Self::LANES]>(order).map(|lane| lanes[lane as usize % Self::LANES]))
    }

    fn packing(bits: LaneBits) -> Pair {
        let mut chosen = (0..Self::LANES as u32).filter(|lane| bits >> lane & 1 == 1);
        cast::<[u32; Self::LANES], _>(from_fn(|_| chosen.next().unwrap_or(0)))
    }

    fn transpose(rows: [Pair; ROW_WIDTH]) -> [Pair; ROW_WIDTH] {
        let [first, second] = [0, 1].map(|half| Portable::transpose(rows.map(|row| row[half])));
        from_fn(|column| [first[column], second[column]])
    }

    fn prefetch(_: *const u8) {}
}
