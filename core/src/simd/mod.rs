//! Numbers in eight or sixteen lanes, and the run-time choice of instruction set.
//!
//! Kernels are generic over [`Simd`] and written once. They run at full speed only when inlined
//! into a [`vectorized!`] block, which is why helpers here and in the kernels are
//! `#[inline(always)]`, and why kernels use loops where other code would use closures.

mod backend;
#[cfg(any(test, feature = "emulated-16"))]
mod doubled;
mod functions;
mod lanes;
mod mask;
mod portable;
mod record;
mod register;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;
#[cfg(target_arch = "x86_64")]
mod x86_512;

pub use crate::{record, vectorized};
pub use backend::{Backend, Kernel};
pub use lanes::{F32, U32};
pub use mask::{Mask, Select, SetBits, set_bits};
pub use record::{Columns, Field, RecordTable};
pub use register::{LaneBits, MOST_LANES, ROW_WIDTH, Row, Simd};
