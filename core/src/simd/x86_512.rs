//! Sixteen lanes, on AVX-512.

use super::register::{LaneBits, ROW_WIDTH, Simd};
use super::x86::{X86, operations, transpose_quarters};
use fearless_simd::Avx512;
use std::arch::x86_64::*;

/// Only `Backend::dispatch` names this type, and only after detecting AVX-512.
#[derive(Clone, Copy, Default)]
pub struct X86Wide;

/// Applies an integer intrinsic to float registers. The casts cost nothing.
macro_rules! as_integers {
    ($intrinsic:ident($($register:ident),* $(; $count:expr)?)) => {
        _mm512_castsi512_ps($intrinsic(
            $(_mm512_castps_si512($register)),* $(, _mm_cvtsi32_si128($count as i32))?
        ))
    };
}

impl Simd for X86Wide {
    const LANES: usize = 2 * ROW_WIDTH;
    type Narrow = X86<Avx512>;
    type Register = __m512;
    type Mask = __mmask16;

    #[inline(always)]
    fn run<R>(kernel: impl FnOnce() -> R) -> R {
        Self::Narrow::run(kernel)
    }

    #[inline(always)]
    fn mask_bits(a: __mmask16) -> LaneBits {
        a
    }

    #[inline(always)]
    fn mask_from_bits(bits: LaneBits) -> __mmask16 {
        bits
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        Self::Narrow::prefetch(address);
    }

    operations! {
        splat(value: f32) = _mm512_set1_ps(value);
        add(a, b) = _mm512_add_ps(a, b);
        sub(a, b) = _mm512_sub_ps(a, b);
        mul(a, b) = _mm512_mul_ps(a, b);
        div(a, b) = _mm512_div_ps(a, b);
        mul_add(a, b, c) = _mm512_fmadd_ps(a, b, c);
        sqrt(a) = _mm512_sqrt_ps(a);
        floor(a) = _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a);
        min(a, b) = _mm512_min_ps(a, b);
        max(a, b) = _mm512_max_ps(a, b);
        quick_min(a, b) = as_integers!(_mm512_min_epi32(a, b));
        quick_max(a, b) = as_integers!(_mm512_max_epi32(a, b));
        less(a, b) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b);
        less_or_equal(a, b) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b);
        and(a, b) = _mm512_and_ps(a, b);
        or(a, b) = _mm512_or_ps(a, b);
        xor(a, b) = _mm512_xor_ps(a, b);
        select(mask: __mmask16, yes, no) = _mm512_mask_blend_ps(mask, no, yes);
        keep(mask: __mmask16, a) = _mm512_maskz_mov_ps(mask, a);
        mask_and(a: __mmask16, b: __mmask16) -> __mmask16 = _kand_mask16(a, b);
        mask_or(a: __mmask16, b: __mmask16) -> __mmask16 = _kor_mask16(a, b);
        mask_xor(a: __mmask16, b: __mmask16) -> __mmask16 = _kxor_mask16(a, b);
        mask_not(a: __mmask16) -> __mmask16 = _knot_mask16(a);
        integer_add(a, b) = as_integers!(_mm512_add_epi32(a, b));
        integer_sub(a, b) = as_integers!(_mm512_sub_epi32(a, b));
        integer_mul(a, b) = as_integers!(_mm512_mullo_epi32(a, b));
        integer_equal(a, b) -> __mmask16 = _mm512_cmpeq_epi32_mask(_mm512_castps_si512(a), _mm512_castps_si512(b));
        integer_less(a, b) -> __mmask16 = _mm512_cmplt_epi32_mask(_mm512_castps_si512(a), _mm512_castps_si512(b));
        shift_left(a, count: u32) = as_integers!(_mm512_sll_epi32(a; count));
        shift_right(a, count: u32) = as_integers!(_mm512_srl_epi32(a; count));
        to_integer(a) = _mm512_castsi512_ps(_mm512_cvttps_epi32(a));
        to_float(a) = _mm512_cvtepi32_ps(_mm512_castps_si512(a));
        permute(a, order) = _mm512_permutexvar_ps(_mm512_castps_si512(order), a);
        packing(bits: LaneBits) = {
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            // Merging, since the zeroing form waits for its destination on some CPUs.
            _mm512_castsi512_ps(_mm512_mask_compress_epi32(lanes, bits, lanes))
        };
        transpose(rows: [__m512; ROW_WIDTH]) -> [__m512; ROW_WIDTH] = {
            let low = _mm512_setr_epi32(0, 1, 2, 3, 16, 17, 18, 19, 8, 9, 10, 11, 24, 25, 26, 27);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(4));
            let mut halves = rows;
            for i in 0..4 {
                halves[i] = _mm512_permutex2var_ps(rows[i], low, rows[i + 4]);
                halves[i + 4] = _mm512_permutex2var_ps(rows[i], high, rows[i + 4]);
            }
            transpose_quarters!(halves, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps)
        };
    }
}
