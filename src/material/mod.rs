//! Materials in the form that shading reads: typed records, in one table for each group of features,
//! so that a scene gathers only the groups that it uses.

mod records;
mod table;

pub use records::{MaterialParams, PbrParams};
pub use table::MaterialTable;
