//! The plain, editable description of a scene, in double precision.

mod builder;
mod camera;
mod choices;
mod extras;
mod light;
pub mod limits;
mod material;
mod texture;
mod view;

pub use builder::{MaterialId, Scene};
pub use camera::{Camera, Lens, Projection};
pub use extras::MaterialExtras;
pub use light::{Background, Light, Spot};
pub use material::{Brdf, Highlight, Material};
pub use texture::{Channel, ColourSpace, Filter, Texture, TextureSlot, TextureSource, Textures, UvSet, Wrap};
pub use view::{
    BounceSampling, Edges, Integrator, LightSampling, Pass, Pattern, Shading, ToneOperator, View,
};
