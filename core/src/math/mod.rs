//! Vectors, boxes and rays. Scenes are described in double precision with `glam`, and traced in
//! single precision, a register at a time.

mod bounds;
mod matrix;
mod polytope;
mod ray;
mod space;
mod vector;

pub use crate::each_axis;
pub use bounds::Bounds;
pub use matrix::{cofactors, uniform_scale};
pub use polytope::{HalfSpace, bound_polytope};
pub use ray::*;
pub use space::RenderSpace;
pub use vector::Vector;
