//! A fast CPU ray tracer: 8-wide SIMD packets on every core.
//!
//! Parse a [`Source`] or build a [`Scene`] in code, lower it once to a [`World`], and then render
//! any [`View`] of it, or cast your own rays through [`Tracer`].
//!
//! ```
//! use octaray::{Options, Source, World};
//!
//! let text = "
//!     size 160 120
//!     camera 0 0 5  0 0 0  0 1 0  35
//!     directional 1 1 1  1 1 1
//!     diffuse .8 .3 .2
//!     sphere 0 0 0 1
//! ";
//! let scene = Source::new("ball.txt", text).parse()?.scene;
//! let world = World::new(&scene)?;
//! let image = world.render(&scene.view, &Options::default())?.image;
//! assert_eq!(image.size(), [160, 120]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Image::save`] writes the picture, [`Exposure`] refines one a pass at a time, and [`Animation`]
//! and [`Movie`] make and encode frames. Work runs on the current `rayon` pool, with an instruction
//! set that is chosen at run time (see [`Backend`]).
//!
//! The default `cli` feature builds the `octaray` program. Set `default-features = false` to leave
//! out its dependencies. Short renders gain from `mimalloc` as the global allocator.

mod animation;
#[cfg(feature = "bench")]
pub mod bench;
mod bsdf;
mod camera;
mod denoise;
mod film;
mod image;
mod import;
mod input;
mod integrator;
mod language;
mod light;
mod material;
mod render;
mod sampling;
mod scene;
mod texture;
#[cfg(feature = "viewer")]
pub mod viewer;
pub mod workload;
mod world;

pub use animation::{Animation, AnimationError, Spent};
pub use film::{Blur, Channels, Film, Share, part};
pub use glam;
pub use image::{
    Difference, Draft, Format, Image, Movie, Pixels, Png, Region, check_writable, real_path, write_whole,
};
pub use import::{LightKind, Model, ModelCamera, ModelLight, ModelPart, Node, Outlook, Staging, UpAxis};
pub use input::diagnostic::{Diagnostic, Severity};
pub use input::source::Source;
pub use integrator::RayCounts;
pub use language::{Parsed, Script, Shutter, Timing, command_reference};
pub use octaray_core::{
    Attribute, Backend, Bounds, Effort, Geometry, Hit, InstanceId, InvalidScene, Mesh, MeshId, ObjectId,
    Operation, Primitive, Ray, SharedMesh, Solid, Tracer,
};
pub use render::{Exposure, Options, PngRendering, Progress, RenderError, Rendering};
pub use scene::{
    Background, BounceSampling, Brdf, Camera, Channel, ColourSpace, Counts, Denoiser, Edges, Filter,
    Highlight, Integrator, Lens, Light, LightSampling, Material, MaterialExtras, MaterialId, Pass, Pattern,
    Projection, Scene, Shading, Spot, Texture, TextureSlot, TextureSource, Textures, ToneOperator, UvSet,
    View, Wrap, limits,
};
pub use world::{World, WorldCache};

/// Rises with every change to the samples that some scene draws. Stored sums of samples may be
/// resumed or merged only with those of the same revision.
pub const SAMPLE_REVISION: u32 = 5;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
