//! A fast CPU ray tracer.

mod animation;
mod bvh;
mod camera;
mod film;
mod integrator;
mod math;
mod output;
mod parse;
mod render;
mod sample;
mod scene;
mod shade;
mod shape;
mod simd;
pub mod workload;
mod world;

pub use animation::{Animation, AnimationError, Spent};
pub use film::{Blur, Difference, Image, Pixels, Region};
pub use glam;
pub use integrator::RayCounts;
pub use math::Bounds;
pub use output::{Format, Movie, check_writable, write_whole};
pub use parse::{Diagnostic, Parsed, Script, Severity, Shutter, Source, Timing, command_reference};
pub use render::{Exposure, Options, Progress, RenderError, Rendering, Share};
pub use scene::{
    Attribute, Background, BounceSampling, Brdf, Camera, Edges, Highlight, Integrator, InvalidScene, Lens,
    Light, LightSampling, Material, Mesh, ObjectId, Operation, Pass, Pattern, Primitive, Projection, Scene,
    Shading, Solid, Spot, Texture, Textures, ToneOperator, View, limits,
};
pub use simd::Backend;
pub use world::{Effort, Hit, Ray, Tracer, World, WorldCache};
