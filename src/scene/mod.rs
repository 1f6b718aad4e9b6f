//! The plain, editable description of a scene, in double precision.

mod background;
mod builder;
mod camera;
mod choices;
mod counts;
mod curve;
mod extras;
pub mod framing;
mod light;
pub mod limits;
mod material;
mod skies;
mod texture;
mod view;

pub use background::Background;
pub use builder::{MaterialId, Scene};
pub use camera::{Camera, Lens, Projection};
pub(crate) use choices::choices;
pub use counts::Counts;
pub use curve::Curve;
pub use extras::MaterialExtras;
pub use light::{Light, Spot};
pub use material::{Brdf, Highlight, Material};
pub use texture::{Channel, ColourSpace, Filter, Texture, TextureSlot, TextureSource, Textures, UvSet, Wrap};
pub use view::{
    BounceSampling, Denoiser, Edges, Integrator, LightSampling, Pass, Pattern, Shading, ToneOperator, View,
};
