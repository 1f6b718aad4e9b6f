//! A three-dimensional vector, or a colour, in each lane.

use crate::simd::{F32, Field, Mask, Select, Simd};
use glam::Vec3;
use std::ops::*;

#[derive(Clone, Copy)]
pub struct Vector<S: Simd>(pub [F32<S>; 3]);

/// Builds a vector from one formula for every axis.
#[doc(hidden)]
#[macro_export]
macro_rules! each_axis {
    ($axis:ident => $formula:expr) => {
        $crate::math::Vector([
            $crate::each_axis!(@0, $axis, $formula),
            $crate::each_axis!(@1, $axis, $formula),
            $crate::each_axis!(@2, $axis, $formula),
        ])
    };
    (@$value:literal, $axis:ident, $formula:expr) => {{
        let $axis: usize = $value;
        $formula
    }};
}

impl<S: Simd> Vector<S> {
    /// Three consecutive entries of `rows`.
    #[inline(always)]
    pub fn at(rows: &[F32<S>], first: usize) -> Self {
        each_axis!(axis => rows[first + axis])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self[0][lane], self[1][lane], self[2][lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        for axis in 0..3 {
            self[axis][lane] = value[axis];
        }
    }

    /// One lane, in all of a register that may be narrower.
    #[inline(always)]
    pub fn broadcast<T: Simd>(&self, lane: usize) -> Vector<T> {
        each_axis!(axis => self[axis].broadcast(lane))
    }

    #[inline(always)]
    pub fn dot(self, other: impl Into<Self>) -> F32<S> {
        let other = other.into();
        self[0].mul_add(other[0], self[1].mul_add(other[1], self[2] * other[2]))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        each_axis!(axis => {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            self[next].mul_add(other[last], -(self[last] * other[next]))
        })
    }

    #[inline(always)]
    pub fn length(self) -> F32<S> {
        self.dot(self).sqrt()
    }

    /// The zero vector stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * self.length().max(1e-30).reciprocal()
    }

    /// Takes a vector that is of unit length but for rounding back to it, by one Newton step.
    #[inline(always)]
    pub fn renormalized(self) -> Self {
        self * self.dot(self).mul_add(-0.5, 1.5)
    }

    /// `self * factor + addend`.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
        let (factor, addend) = (factor.into(), addend.into());
        each_axis!(axis => self[axis].mul_add(factor[axis], addend[axis]))
    }

    /// Two unit vectors square to this unit one, and to each other (Duff and others, 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let [x, y, z] = self.0;
        let sign = F32::splat(1.0).times_sign(z);
        let scale = -(sign + z).reciprocal();
        let mixed = x * y * scale;
        [
            Self([(sign * x * x).mul_add(scale, 1.0), sign * mixed, -sign * x]),
            Self([mixed, (y * y).mul_add(scale, sign), -y]),
        ]
    }

    /// This direction after a bounce off a mirror with the unit normal `normal`.
    #[inline(always)]
    pub fn reflect(self, normal: Self) -> Self {
        normal.mul_add(self.dot(normal) * -2.0, self)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each_axis!(axis => self[axis].abs())
    }

    #[inline(always)]
    pub fn largest(self) -> F32<S> {
        self[0].max(self[1]).max(self[2])
    }

    #[inline(always)]
    pub fn smallest(self) -> F32<S> {
        self[0].min(self[1]).min(self[2])
    }

    /// Zero outside `mask`.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        each_axis!(axis => self[axis].only(mask))
    }
}

impl<S: Simd> Default for Vector<S> {
    #[inline(always)]
    fn default() -> Self {
        Self([F32::default(); 3])
    }
}

impl<S: Simd> From<Vec3> for Vector<S> {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        each_axis!(axis => F32::splat(vector[axis]))
    }
}

impl<S: Simd> From<F32<S>> for Vector<S> {
    #[inline(always)]
    fn from(value: F32<S>) -> Self {
        Self([value; 3])
    }
}

impl<S: Simd> From<f32> for Vector<S> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self([F32::splat(value); 3])
    }
}

impl<S: Simd> Index<usize> for Vector<S> {
    type Output = F32<S>;
    #[inline(always)]
    fn index(&self, axis: usize) -> &F32<S> {
        &self.0[axis]
    }
}

impl<S: Simd> IndexMut<usize> for Vector<S> {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut F32<S> {
        &mut self.0[axis]
    }
}

impl<S: Simd> Select<S> for Vector<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        each_axis!(axis => mask.select(yes[axis], no[axis]))
    }
}

impl Field for Vec3 {
    type Wide<S: Simd> = Vector<S>;

    #[inline(always)]
    fn from_words<S: Simd>(words: &[F32<S>]) -> Vector<S> {
        Vector::at(words, 0)
    }

    #[inline(always)]
    fn splat<S: Simd>(self) -> Vector<S> {
        self.into()
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        each_axis!(axis => -self[axis])
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident;)*) => {$(
        impl<S: Simd, T: Into<Vector<S>>> $trait<T> for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.into();
                each_axis!(axis => self[axis].$method(other[axis]))
            }
        }
        impl<S: Simd, T: Into<Vector<S>>> $assign<T> for Vector<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                *self = self.$method(other);
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign;
    Sub sub, SubAssign sub_assign;
    Mul mul, MulAssign mul_assign;
}
