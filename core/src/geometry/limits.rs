//! The largest geometry that is accepted.

use super::error::InvalidScene;
use crate::require;

/// The largest magnitude of any number, and of any coordinate once it is transformed.
pub const MAGNITUDE: f64 = 1e30;
/// The most triangles and other shapes that are stored. An instance counts as one.
pub const PRIMITIVES: usize = 100_000_000;
/// The most instances, once nested ones are spelled out.
pub const INSTANCES: u64 = 4_000_000;
/// The most operands and operations in one combination of solids, and the most that instances
/// may copy into all of them.
pub const TERMS: usize = 1_000_000;
/// The most operands of one combination that may overlap at a point, unless it only intersects
/// convex solids.
pub const OVERLAP: usize = 4096;
/// How deeply objects, combinations, `repeat` blocks and included files may each nest.
pub const NESTING: usize = 64;

/// Refuses NaN too.
#[doc(hidden)]
pub fn check_magnitudes(values: impl IntoIterator<Item = f64>) -> Result<(), InvalidScene> {
    require!(
        values.into_iter().all(|value| value.abs() <= MAGNITUDE),
        "a value is too large to trace: numbers and transformed coordinates must stay within {MAGNITUDE:e}"
    );
    Ok(())
}
