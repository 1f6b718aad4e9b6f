//! Materials in the form that shading reads: typed records, in one table for each group of features,
//! so that a scene gathers only the groups that it uses.

mod coverage;
mod gaps;
mod records;
mod table;
mod texturing;

pub use coverage::Veils;
pub use records::{LACQUER, MaterialParams, Medium, PbrParams};
pub use table::MaterialTable;
pub use texturing::Finish;
