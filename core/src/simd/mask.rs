//! A flag for each lane.

use super::register::{LaneBits, Simd};
use std::ops::*;

/// A true lane is an active one.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub(super) S::Mask);

/// A value that can be chosen lane by lane.
pub trait Select<S: Simd> {
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self;
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn from_bits(bits: LaneBits) -> Self {
        Self(S::mask_from_bits(bits))
    }

    /// The first `count` lanes, or all of them.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self::from_bits(((1u32 << count.min(S::LANES)) - 1) as LaneBits)
    }

    /// Just this lane.
    #[inline(always)]
    pub fn lane(lane: usize) -> Self {
        Self::from_bits(1 << lane)
    }

    #[inline(always)]
    pub fn bits(self) -> LaneBits {
        S::mask_bits(self.0)
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    pub fn all(self) -> bool {
        self.bits() == S::ALL_LANES
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.bits().count_ones() as usize
    }

    #[inline(always)]
    pub fn select<T: Select<S>>(self, yes: T, no: T) -> T {
        T::select(self, yes, no)
    }

    /// Overwrites the active lanes of `target`.
    #[inline(always)]
    pub fn set<T: Select<S> + Copy>(self, target: &mut T, value: impl Into<T>) {
        *target = T::select(self, value.into(), *target);
    }
}

impl<S: Simd> Default for Mask<S> {
    #[inline(always)]
    fn default() -> Self {
        Self(bytemuck::Zeroable::zeroed())
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(S::mask_not(self.0))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident = $operation:ident;)*) => {$(
        impl<S: Simd> $trait for Mask<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(S::$operation(self.0, other.0))
            }
        }
        impl<S: Simd> $assign for Mask<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                self.0 = S::$operation(self.0, other.0);
            }
        }
    )*};
}

operators! {
    BitAnd bitand, BitAndAssign bitand_assign = mask_and;
    BitOr bitor, BitOrAssign bitor_assign = mask_or;
    BitXor bitxor, BitXorAssign bitxor_assign = mask_xor;
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(bits: impl Into<u64>) -> SetBits {
    SetBits(bits.into())
}

pub struct SetBits(u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(position as usize)
    }
}
