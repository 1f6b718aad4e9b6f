//! Elementary functions on a register, good to about 2e-7. `wide` has its own, but only for the
//! instruction set chosen at build time.

use super::lanes::F32;
use super::register::Simd;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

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

    /// The sine and cosine of an angle in whole turns.
    #[inline(always)]
    pub fn sine_cosine(self) -> (Self, Self) {
        let halves = self.mul_add(2.0, 0.5).floor();
        let angle = halves.mul_add(-0.5, self) * TAU;
        let (square, sign) = (angle * angle, (halves.to_integer() << 31).as_float());
        let sine = [-2.389e-8, 2.752_6e-6, -1.984_087_4e-4, 8.333_331e-3, -0.166_666_67, 1.0];
        let cosine = [-2.605e-7, 2.476_09e-5, -1.388_839_7e-3, 4.166_664e-2, -0.5, 1.0];
        ((square.polynomial(sine) * angle).times_sign(sign), square.polynomial(cosine).times_sign(sign))
    }

    /// The angle of the point (`x`, `self`) in whole turns, from -0.5 to 0.5.
    #[inline(always)]
    pub fn turns_from(self, x: Self) -> Self {
        let ratio = self.abs().min(x.abs()) / self.abs().max(x.abs()).max(1e-30);
        // Abramowitz and Stegun, 4.4.49.
        let series = [
            0.002_866_225_7,
            -0.016_165_737,
            0.042_909_615,
            -0.075_289_64,
            0.106_562_64,
            -0.142_089,
            0.199_935_51,
            -0.333_331_47,
            1.0,
        ];
        let eighth = (ratio * ratio).polynomial(series) * ratio * TAU.recip();
        let quarter = self.abs().greater(x.abs()).select(-eighth + 0.25, eighth);
        x.less(0.0).select(-quarter + 0.5, quarter).times_sign(self)
    }
}
