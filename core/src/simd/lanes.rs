//! A register of floats or of integers, with the operators that make kernels read like scalar
//! formulas.

use super::mask::{Mask, Select};
use super::register::{LaneBits, ROW_WIDTH, Row, Simd};
use bytemuck::{Zeroable, bytes_of, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use std::ops::*;
use std::slice;

#[derive(Clone, Copy)]
pub struct F32<S: Simd>(S::Register);

#[derive(Clone, Copy)]
pub struct U32<S: Simd>(S::Register);

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident, $assign:ident $assign_method:ident = $operation:ident;)*) => {$(
        impl<S: Simd, T: Into<$type<S>>> $trait<T> for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(S::$operation(self.0, other.into().0))
            }
        }
        impl<S: Simd, T: Into<$type<S>>> $assign<T> for $type<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                self.0 = S::$operation(self.0, other.into().0);
            }
        }
    )*};
}

/// What floats and integers have in common.
macro_rules! numbers {
    ($type:ident of $scalar:ty) => {
        impl<S: Simd> From<$scalar> for $type<S> {
            #[inline(always)]
            fn from(value: $scalar) -> Self {
                Self::splat(value)
            }
        }

        impl<S: Simd> Default for $type<S> {
            #[inline(always)]
            fn default() -> Self {
                Self(Zeroable::zeroed())
            }
        }

        impl<S: Simd> Index<usize> for $type<S> {
            type Output = $scalar;
            #[inline(always)]
            fn index(&self, lane: usize) -> &$scalar {
                &self.lanes()[lane]
            }
        }

        impl<S: Simd> IndexMut<usize> for $type<S> {
            #[inline(always)]
            fn index_mut(&mut self, lane: usize) -> &mut $scalar {
                &mut cast_slice_mut(slice::from_mut(&mut self.0))[lane]
            }
        }

        impl<S: Simd> Select<S> for $type<S> {
            #[inline(always)]
            fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
                Self(S::select(mask.0, yes.0, no.0))
            }
        }

        impl<S: Simd> $type<S> {
            /// A row, repeated to fill the register.
            #[inline(always)]
            pub fn new(row: [$scalar; ROW_WIDTH]) -> Self {
                Self::load([row; 2].as_flattened())
            }

            #[inline(always)]
            pub fn from_fn(mut value: impl FnMut(usize) -> $scalar) -> Self {
                let mut lanes = Self::default();
                for lane in 0..S::LANES {
                    lanes[lane] = value(lane);
                }
                lanes
            }

            #[inline(always)]
            pub fn splat(value: $scalar) -> Self {
                Self(S::splat(cast(value)))
            }

            /// The first of `values`, one to a lane.
            #[inline(always)]
            pub fn load(values: &[$scalar]) -> Self {
                Self(pod_read_unaligned(cast_slice(&values[..S::LANES])))
            }

            /// Overwrites the first of `values`.
            #[inline(always)]
            pub fn store(self, values: &mut [$scalar]) {
                cast_slice_mut(&mut values[..S::LANES]).copy_from_slice(bytes_of(&self.0));
            }

            #[inline(always)]
            pub fn lanes(&self) -> &[$scalar] {
                cast_slice(slice::from_ref(&self.0))
            }

            /// The first row, or the second if there is one.
            #[inline(always)]
            pub fn row(&self, index: usize) -> $type<S::Narrow> {
                $type::load(&self.lanes()[index * ROW_WIDTH % S::LANES..])
            }

            /// One lane, in all of a register that may be narrower.
            #[inline(always)]
            pub fn broadcast<T: Simd>(&self, lane: usize) -> $type<T> {
                $type::splat(self[lane])
            }

            /// Lane `i` of the result is lane `order[i] % LANES`.
            #[inline(always)]
            pub fn permute(self, order: U32<S>) -> Self {
                Self(S::permute(self.0, order.0))
            }

            /// For each lane, the entry of a table at `indices`. Its first `count` entries are in
            /// use, and it has room for whole registers.
            #[inline(always)]
            pub fn look_up(table: &[$scalar], count: usize, indices: U32<S>) -> Self {
                if count > 8 * S::LANES || !S::PERMUTES_QUICKLY {
                    return Self::from_fn(|lane| table[indices[lane] as usize]);
                }
                let mut found = Self::load(table).permute(indices);
                for first in (S::LANES..count).step_by(S::LANES) {
                    found = indices
                        .less(first as u32)
                        .select(found, Self::load(&table[first..]).permute(indices));
                }
                found
            }

            /// Zero outside `mask`.
            #[inline(always)]
            pub fn only(self, mask: Mask<S>) -> Self {
                Self(S::keep(mask.0, self.0))
            }
        }
    };
}

numbers!(F32 of f32);
numbers!(U32 of u32);
operators! { F32:
    Add add, AddAssign add_assign = add;
    Sub sub, SubAssign sub_assign = sub;
    Mul mul, MulAssign mul_assign = mul;
    Div div, DivAssign div_assign = div;
}
operators! { U32:
    Add add, AddAssign add_assign = integer_add;
    Sub sub, SubAssign sub_assign = integer_sub;
    Mul mul, MulAssign mul_assign = integer_mul;
    BitAnd bitand, BitAndAssign bitand_assign = and;
    BitOr bitor, BitOrAssign bitor_assign = or;
    BitXor bitxor, BitXorAssign bitxor_assign = xor;
}

/// Methods that forward to the back end's operation of two registers.
macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident -> $result:ident = $operation:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, other: impl Into<Self>) -> $result<S> {
            $result(S::$operation(self.0, other.into().0))
        }
    )*};
}

const SIGN: u32 = 1 << 31;

impl<S: Simd> F32<S> {
    binary! {
        /// `other` where either is NaN.
        min -> F32 = min;
        /// `other` where either is NaN.
        max -> F32 = max;
        /// Either of two negative numbers may win.
        quick_min -> F32 = quick_min;
        /// Either of two negative numbers may win.
        quick_max -> F32 = quick_max;
        less -> Mask = less;
        at_most -> Mask = less_or_equal;
    }

    #[inline(always)]
    pub fn greater(self, other: impl Into<Self>) -> Mask<S> {
        other.into().less(self)
    }

    #[inline(always)]
    pub fn at_least(self, other: impl Into<Self>) -> Mask<S> {
        other.into().at_most(self)
    }

    /// `self * factor + addend`, fused where the CPU can.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
        Self(S::mul_add(self.0, factor.into().0, addend.into().0))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(S::sqrt(self.0))
    }

    /// An exact division: the CPU's estimates differ between makers.
    #[inline(always)]
    pub fn reciprocal(self) -> Self {
        Self::splat(1.0) / self
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(S::floor(self.0))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.to_bits() & !SIGN).as_float()
    }

    /// Negated where `sign` is negative.
    #[inline(always)]
    pub fn times_sign(self, sign: Self) -> Self {
        (self.to_bits() ^ (sign.to_bits() & SIGN)).as_float()
    }

    /// NaN outside `mask`, which `min` and `max` pass over.
    #[inline(always)]
    pub fn or_nan(self, mask: Mask<S>) -> Self {
        Self(S::or(self.0, S::keep((!mask).0, U32::<S>::splat(u32::MAX).0)))
    }

    /// NaN becomes `low`.
    #[inline(always)]
    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    pub fn to_bits(self) -> U32<S> {
        U32(self.0)
    }

    /// Rounds towards zero, to a two's-complement integer.
    #[inline(always)]
    pub fn to_integer(self) -> U32<S> {
        U32(S::to_integer(self.0))
    }

    /// Transposes the square that the first row of each makes, and likewise the second.
    #[inline(always)]
    pub fn transpose(rows: [Self; ROW_WIDTH]) -> [Self; ROW_WIDTH] {
        let mut registers = [rows[0].0; ROW_WIDTH];
        for lane in 0..ROW_WIDTH {
            registers[lane] = rows[lane].0;
        }
        let (registers, mut columns) = (S::transpose(registers), rows);
        for lane in 0..ROW_WIDTH {
            columns[lane] = Self(registers[lane]);
        }
        columns
    }

    /// Eight consecutive floats from some places in `table`, one place to a lane.
    #[inline(always)]
    pub fn gather(table: &[f32], starts: U32<S>, stride: usize, offset: usize) -> [Self; ROW_WIDTH] {
        let mut rows = [Self::default(); ROW_WIDTH];
        if starts.equals(starts[0]).all() {
            let start = starts[0] as usize * stride + offset;
            for (row, &value) in rows.iter_mut().zip(&table[start..start + ROW_WIDTH]) {
                *row = Self::splat(value);
            }
            return rows;
        }
        Self::gather_unlike(table, starts, stride, offset)
    }

    /// The same, for places that are seldom all one.
    #[inline(always)]
    pub fn gather_unlike(table: &[f32], starts: U32<S>, stride: usize, offset: usize) -> [Self; ROW_WIDTH] {
        let mut rows = [Self::default(); ROW_WIDTH];
        for (lane, row) in rows.iter_mut().enumerate() {
            let mut halves = [[0.0; ROW_WIDTH]; 2];
            for (half, values) in halves[..S::LANES / ROW_WIDTH].iter_mut().enumerate() {
                let start = starts[half * ROW_WIDTH + lane] as usize * stride + offset;
                values.copy_from_slice(&table[start..start + ROW_WIDTH]);
            }
            *row = Self::load(halves.as_flattened());
        }
        Self::transpose(rows)
    }

    /// Exchanges each lane with the one whose number differs by the bit `distance`.
    #[inline(always)]
    pub fn exchange(self, distance: u32) -> Self {
        self.permute(U32::lane_numbers() ^ distance)
    }

    /// Lane `i` is the smallest lane of `registers[i]`.
    #[inline(always)]
    pub fn smallest_of_each(registers: [Self; ROW_WIDTH]) -> F32<S::Narrow> {
        let [a, b, c, d, e, f, g, h] = Self::transpose(registers);
        let rows = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h)));
        rows.row(0).min(rows.row(1))
    }

    #[inline(always)]
    pub fn smallest(self) -> f32 {
        let eights = self.row(0).min(self.row(1));
        let fours = eights.min(eights.exchange(4));
        let pairs = fours.min(fours.exchange(2));
        pairs.min(pairs.exchange(1))[0]
    }
}

impl<S: Simd> From<Row> for F32<S> {
    #[inline(always)]
    fn from(row: Row) -> Self {
        Self::new(row.0)
    }
}

impl<S: Simd> From<F32<S>> for Row {
    #[inline(always)]
    fn from(lanes: F32<S>) -> Self {
        pod_read_unaligned(&bytes_of(&lanes.0)[..size_of::<Self>()])
    }
}

impl<S: Simd> Neg for F32<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(S::xor(self.0, S::splat(-0.0)))
    }
}

impl<S: Simd> U32<S> {
    binary! {
        equals -> Mask = integer_equal;
        /// Compares as signed integers.
        less -> Mask = integer_less;
    }

    #[inline(always)]
    pub fn lane_numbers() -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The permutation that moves the lanes in `bits` to the front.
    #[inline(always)]
    pub fn packing(bits: LaneBits) -> Self {
        Self(S::packing(bits))
    }

    /// The floats with these bits.
    #[inline(always)]
    pub fn as_float(self) -> F32<S> {
        F32(self.0)
    }

    /// The value of each lane, taken as a signed integer.
    #[inline(always)]
    pub fn to_float(self) -> F32<S> {
        F32(S::to_float(self.0))
    }
}

impl<S: Simd> Shl<u32> for U32<S> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, count: u32) -> Self {
        Self(S::shift_left(self.0, count))
    }
}

impl<S: Simd> Shr<u32> for U32<S> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, count: u32) -> Self {
        Self(S::shift_right(self.0, count))
    }
}
