//! The benchmark behind `octaray bench`: its measurements, their records and reports, and a
//! conventional tracer to compare with. It needs the `bench` feature.

mod bars;
mod baseline;
mod compare;
mod measure;
mod record;
mod report;

pub use baseline::Baseline;
pub use compare::Comparison;
pub use measure::{BenchHost, Plan, Subject};
pub use record::{Entry, Record, Series, Traversal};
