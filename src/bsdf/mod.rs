//! How a surface scatters light under the physical integrators: its bidirectional scattering
//! distribution function (BSDF), which is a sum of lobes.

mod dielectric;
mod diffuse;
mod fresnel;
mod ggx;
mod lobe;
mod medium;
mod microfacet;
mod mirror;
mod mixture;
mod phong;
#[cfg(test)]
mod tests;

pub use fresnel::refract;
pub use lobe::{BsdfInput, ShadingFrame};
pub use medium::{MediumInterface, MediumStack};
pub use mixture::Bsdf;
