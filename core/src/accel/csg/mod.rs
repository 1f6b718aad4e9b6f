//! Traces rays against constructive solid geometry (CSG).

mod packet;
mod sweep;

pub use packet::CsgIntersector;
