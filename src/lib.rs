//! A fast CPU ray tracer.

mod bvh;
mod camera;
mod film;
mod integrator;
mod math;
mod output;
mod parse;
mod render;
mod scene;
mod shade;
mod shape;
mod simd;
pub mod workload;
mod world;

pub use film::{Difference, Image, Pixels, Region};
pub use glam;
pub use integrator::RayCounts;
pub use math::Bounds;
pub use output::{Format, check_writable, write_whole};
pub use parse::{Diagnostic, Parsed, Severity, Source, command_reference};
pub use render::{Options, Progress, RenderError, Rendering};
pub use scene::{Attribute, Camera, InvalidScene, Light, Material, Mesh, Primitive, Scene, View, limits};
pub use simd::Backend;
pub use world::{Effort, Hit, Ray, Tracer, World};
