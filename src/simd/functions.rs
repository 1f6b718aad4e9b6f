//! Elementary functions on eight lanes, good to about 2e-7. `wide` has its own, but only for the
//! instruction set chosen at build time.

use super::lanes::F32;
use super::register::Simd;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

impl<S: Simd> F32<S> {
    /// Horner's rule, with the highest power's coefficient first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, coefficient);
        }
        sum
    }

    /// For positive normal numbers. The error is relative near 1, which high powers need.
    #[inline(always)]
    pub fn log2(self) -> Self {
        let root_half = FRAC_1_SQRT_2.to_bits();
        let shifted = self.to_bits() + (1f32.to_bits() - root_half);
        let exponent = ((shifted >> 23) - 127).to_float();
        let mantissa = ((shifted & 0x7f_ffff) + root_half).as_float();
        // ln m = 2 atanh((m - 1) / (m + 1))
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let series = (ratio * ratio).polynomial([0.149_6, 0.199_87, 0.333_334, 1.0]);
        (ratio * (2.0 * LOG2_E)).mul_add(series, exponent)
    }

    /// Saturates at powers of 64 either way, so that products with it stay clear of subnormals.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let power = self.clamp(-64.0, 64.0);
        let whole = (power + 0.5).floor();
        let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
        let fraction = ((power - whole) * LN_2).polynomial(series);
        (fraction.to_bits() + (whole.to_integer() << 23)).as_float()
    }

    /// `max(self, 0)` to the power `exponent`, where 0^0 is 1.
    #[inline(always)]
    pub fn power(self, exponent: Self) -> Self {
        let result = (self.max(f32::MIN_POSITIVE).log2() * exponent).exp2();
        result.only(self.greater(0.0) | exponent.abs().at_most(0.0))
    }
}
