//! Eight lanes on x86: all of the AVX2 back end, and the narrow half of the AVX-512 one. There the
//! compiler also has 32 registers, mask registers and three-input logic to work with.
//!
//! Intrinsics chosen at run time need `unsafe`. `docs/performance.md` has the gain over `wide`.

use super::register::{LaneBits, PACKINGS, ROW_WIDTH, Simd};
use fearless_simd::Level;
use std::arch::asm;
use std::arch::x86_64::*;
use std::marker::PhantomData;

/// A set of CPU features that includes AVX2 and FMA.
pub trait Features: fearless_simd::Simd {
    fn detect() -> Option<Self>;
}

impl Features for fearless_simd::Avx2 {
    #[inline(always)]
    fn detect() -> Option<Self> {
        Level::new().as_avx2()
    }
}

impl Features for fearless_simd::Avx512 {
    #[inline(always)]
    fn detect() -> Option<Self> {
        Level::new().as_avx512()
    }
}

/// Only `Backend::dispatch` leads to this type, and only after detecting `F`.
#[derive(Clone, Copy)]
pub struct X86<F>(PhantomData<F>);

impl<F> Default for X86<F> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

macro_rules! operations {
    ($($name:ident($($argument:ident $(: $type:ty)?),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($argument: operations!(@type $($type)?)),*) -> operations!(@type $($result)?) {
            // SAFETY: code is instantiated with a back end only on a CPU that has its features, and
            // none of these intrinsics reads or writes memory.
            unsafe { $body }
        }
    )*};
    (@type) => { Self::Register };
    (@type $type:ty) => { $type };
}
pub(super) use operations;

/// Applies an integer intrinsic to float registers. The casts cost nothing.
macro_rules! as_integers {
    ($intrinsic:ident($($register:ident),* $(; $count:expr)?)) => {
        _mm256_castsi256_ps($intrinsic(
            $(_mm256_castps_si256($register)),* $(, _mm_cvtsi32_si128($count as i32))?
        ))
    };
}

/// Transposes each square of four by four floats in eight registers.
macro_rules! transpose_quarters {
    ($rows:ident, $unpack_low:ident, $unpack_high:ident, $shuffle:ident) => {{
        let mut columns = $rows;
        for i in [0, 4] {
            let first = [$unpack_low($rows[i], $rows[i + 1]), $unpack_high($rows[i], $rows[i + 1])];
            let second = [$unpack_low($rows[i + 2], $rows[i + 3]), $unpack_high($rows[i + 2], $rows[i + 3])];
            for half in 0..2 {
                columns[i + 2 * half] = $shuffle::<0x44>(first[half], second[half]);
                columns[i + 2 * half + 1] = $shuffle::<0xee>(first[half], second[half]);
            }
        }
        columns
    }};
}
pub(super) use transpose_quarters;

/// Hides a value's origin from LLVM, which would otherwise join a blend and a store into a masked
/// store. That takes 40 micro-operations on AMD CPUs.
#[inline]
#[target_feature(enable = "avx")]
fn opaque(mut register: __m256) -> __m256 {
    // SAFETY: the assembly is a comment.
    unsafe { asm!("/* {0} */", inout(ymm_reg) register, options(pure, nomem, nostack, preserves_flags)) };
    register
}

impl<F: Features> Simd for X86<F> {
    const LANES: usize = ROW_WIDTH;
    type Narrow = Self;
    type Register = __m256;
    type Mask = __m256;

    #[inline(always)]
    fn run<R>(kernel: impl FnOnce() -> R) -> R {
        F::detect().expect("detected on dispatch").vectorize(kernel)
    }

    #[inline(always)]
    fn packing(bits: LaneBits) -> __m256 {
        bytemuck::cast(PACKINGS[usize::from(bits as u8)])
    }

    operations! {
        splat(value: f32) = _mm256_set1_ps(value);
        add(a, b) = _mm256_add_ps(a, b);
        sub(a, b) = _mm256_sub_ps(a, b);
        mul(a, b) = _mm256_mul_ps(a, b);
        div(a, b) = _mm256_div_ps(a, b);
        mul_add(a, b, c) = _mm256_fmadd_ps(a, b, c);
        sqrt(a) = _mm256_sqrt_ps(a);
        floor(a) = _mm256_floor_ps(a);
        min(a, b) = _mm256_min_ps(a, b);
        max(a, b) = _mm256_max_ps(a, b);
        // Integer minima issue on twice as many ports as floating-point ones.
        quick_min(a, b) = as_integers!(_mm256_min_epi32(a, b));
        quick_max(a, b) = as_integers!(_mm256_max_epi32(a, b));
        less(a, b) = _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
        less_or_equal(a, b) = _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
        and(a, b) = _mm256_and_ps(a, b);
        or(a, b) = _mm256_or_ps(a, b);
        xor(a, b) = _mm256_xor_ps(a, b);
        select(mask, yes, no) = opaque(_mm256_blendv_ps(no, yes, mask));
        keep(mask, a) = _mm256_and_ps(a, mask);
        mask_and(a, b) = _mm256_and_ps(a, b);
        mask_or(a, b) = _mm256_or_ps(a, b);
        mask_xor(a, b) = _mm256_xor_ps(a, b);
        mask_not(a) = _mm256_xor_ps(a, _mm256_castsi256_ps(_mm256_set1_epi32(-1)));
        mask_bits(a) -> LaneBits = _mm256_movemask_ps(a) as LaneBits;
        mask_from_bits(bits: LaneBits) = {
            let powers = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
            _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_and_si256(powers, _mm256_set1_epi32(bits.into())), powers))
        };
        integer_add(a, b) = as_integers!(_mm256_add_epi32(a, b));
        integer_sub(a, b) = as_integers!(_mm256_sub_epi32(a, b));
        integer_mul(a, b) = as_integers!(_mm256_mullo_epi32(a, b));
        integer_equal(a, b) = as_integers!(_mm256_cmpeq_epi32(a, b));
        integer_less(a, b) = as_integers!(_mm256_cmpgt_epi32(b, a));
        shift_left(a, count: u32) = as_integers!(_mm256_sll_epi32(a; count));
        shift_right(a, count: u32) = as_integers!(_mm256_srl_epi32(a; count));
        to_integer(a) = _mm256_castsi256_ps(_mm256_cvttps_epi32(a));
        to_float(a) = _mm256_cvtepi32_ps(_mm256_castps_si256(a));
        permute(a, order) = _mm256_permutevar8x32_ps(a, _mm256_castps_si256(order));
        prefetch(address: *const u8) -> () = _mm_prefetch::<_MM_HINT_T0>(address.cast());
        transpose(rows: [__m256; 8]) -> [__m256; 8] = {
            let mut halves = rows;
            for i in 0..4 {
                halves[i] = _mm256_permute2f128_ps::<0x20>(rows[i], rows[i + 4]);
                halves[i + 4] = _mm256_permute2f128_ps::<0x31>(rows[i], rows[i + 4]);
            }
            transpose_quarters!(halves, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps)
        };
    }
}
