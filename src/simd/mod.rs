//! Eight-lane numbers, and the run-time choice of instruction set.
//!
//! Kernels are generic over [`Simd`] and written once. They run at full speed only when inlined
//! into a [`vectorized!`] block, which is why helpers here and in the kernels are
//! `#[inline(always)]`, and why kernels use loops where other code would use closures.

mod backend;
mod functions;
mod lanes;
mod portable;
mod register;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use backend::Backend;
pub(crate) use backend::{Kernel, vectorized};
pub(crate) use lanes::{F32, LANES, Mask, Row, Select, U32, set_bits};
pub(crate) use register::Simd;
