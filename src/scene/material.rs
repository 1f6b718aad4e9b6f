//! How a surface looks.

use super::{InvalidScene, limits, require};
use glam::Vec3;

/// How a surface gives off and reflects light. Colours are linear red, green and blue.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Seen whether or not any light arrives.
    pub ambient: Vec3,
    /// Given off by the surface.
    pub emission: Vec3,
    /// Scattered equally in all directions.
    pub diffuse: Vec3,
    /// The strength of highlights and of mirror reflection.
    pub specular: Vec3,
    /// The highlight's exponent.
    pub shininess: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            ambient: Vec3::splat(0.2),
            emission: Vec3::ZERO,
            diffuse: Vec3::ZERO,
            specular: Vec3::ZERO,
            shininess: 0.0,
        }
    }
}

impl Material {
    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        let colours = [self.ambient, self.emission, self.diffuse, self.specular];
        let size: f32 = colours.iter().map(|colour| colour.abs().element_sum()).sum();
        require!(size.is_finite(), "a material's colours must be finite");
        require!(self.shininess >= 0.0, "the shininess must not be negative");
        limits::check_magnitudes([f64::from(self.shininess) / 2.0])
    }
}
