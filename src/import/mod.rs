//! Model files. An importer turns one into a [`Model`], which enters a scene through its builder.

mod allowance;
mod clip;
mod deformer;
mod faces;
mod fittings;
mod gltf;
mod importers;
mod model;
mod mtl;
mod not_numbers;
mod obj;
mod ply;
mod point_cloud;
mod polygons;
mod pose;
mod rig;
mod stl;
mod studio;
mod tangents;
mod three_mf;
mod variants;

pub use fittings::{LightKind, ModelCamera, ModelLight, Outlook};
pub use model::{Model, ModelPart, Node};
pub use obj::take_reference;
pub use polygons::Polygons;
pub use studio::{Staging, Studio, UpAxis};
