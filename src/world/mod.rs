//! A scene made ready to render: its acceleration structure, materials and lights.

mod cache;
mod emitters;
mod tables;

pub use cache::WorldCache;
pub use tables::World;
