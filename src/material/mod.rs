//! Materials in the form that shading reads: typed records, in one table for each group of features,
//! so that a scene gathers only the groups that it uses.

mod coverage;
mod records;
mod table;
mod texturing;

pub use records::{MaterialParams, Medium, PbrParams};
pub use table::MaterialTable;
pub use texturing::Finish;
