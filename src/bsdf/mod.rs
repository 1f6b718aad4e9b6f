//! How a surface scatters light under the physical integrators: its bidirectional scattering
//! distribution function (BSDF), which is a sum of lobes.

mod albedo;
mod clearcoat;
mod dielectric;
mod diffuse;
mod folded;
mod fresnel;
mod ggx;
mod layers;
mod lobe;
mod medium;
mod microfacet;
mod mirror;
mod mixture;
mod phong;
mod sheen;
#[cfg(test)]
mod tests;
mod thin_film;

pub use albedo::AlbedoTable;
pub use fresnel::refract;
pub use lobe::{Albedos, BsdfInput, ShadingFrame};
pub use medium::{MediumInterface, MediumStack, transmittance};
pub use mixture::Bsdf;
