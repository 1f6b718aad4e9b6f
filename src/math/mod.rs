//! Vectors, boxes and rays. Scenes are described in double precision with `glam`, and traced in
//! single precision, eight lanes at a time.

mod bounds;
mod frame;
mod polytope;
mod ray;
mod vector;

pub use bounds::Bounds;
pub(crate) use frame::Frame;
pub(crate) use polytope::{HalfSpace, bound_polytope};
pub(crate) use ray::*;
pub(crate) use vector::{Vector, each_axis};
