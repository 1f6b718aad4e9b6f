//! Sources of light.

use super::{InvalidScene, limits, require};
use glam::{DVec3, Vec3};

/// A light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Shines in all directions from one point.
    Point {
        /// Where it is.
        position: DVec3,
        /// Its colour, before attenuation.
        colour: Vec3,
        /// At a distance `d`, the colour is divided by `x + y d + z d^2`.
        attenuation: DVec3,
    },
    /// Shines from infinitely far away.
    Directional {
        /// The direction towards the light.
        towards: DVec3,
        /// Its colour.
        colour: Vec3,
    },
}

impl Light {
    /// A point light that does not fade with distance.
    pub fn point(position: DVec3, colour: Vec3) -> Self {
        Self::Point { position, colour, attenuation: DVec3::X }
    }

    pub(crate) fn colour(&self) -> Vec3 {
        match *self {
            Self::Point { colour, .. } | Self::Directional { colour, .. } => colour,
        }
    }

    pub(crate) fn position(&self) -> Option<DVec3> {
        match *self {
            Self::Point { position, .. } => Some(position),
            Self::Directional { .. } => None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        limits::check_magnitudes(self.colour().as_dvec3().to_array())?;
        limits::check_magnitudes(self.position().unwrap_or_default().to_array())?;
        match *self {
            Self::Point { attenuation, .. } => Self::check_attenuation(attenuation),
            Self::Directional { towards, .. } => {
                require!(towards.try_normalize().is_some(), "the light's direction must not be zero");
                Ok(())
            }
        }
    }

    pub(crate) fn check_attenuation(terms: DVec3) -> Result<(), InvalidScene> {
        limits::check_magnitudes(terms.to_array())?;
        require!(
            terms.min_element() >= 0.0 && terms.max_element() > 0.0,
            "the attenuation's terms must not be negative, nor all zero"
        );
        Ok(())
    }
}
