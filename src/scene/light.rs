//! Sources of light.

use super::limits;
use glam::{DVec3, Vec3};
use octaray_core::{InvalidScene, require};

/// Confines a point light to a beam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The point that it is aimed at.
    pub at: DVec3,
    /// Degrees from the axis at which the light begins to fade, and at which it is gone.
    pub angles: [f64; 2],
}

/// A light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Shines from one point.
    Point {
        /// Where it is.
        position: DVec3,
        /// Its colour, before attenuation.
        colour: Vec3,
        /// At a distance `d`, the colour is divided by `x + y d + z d^2`.
        attenuation: DVec3,
        /// `None` shines in all directions.
        spot: Option<Spot>,
    },
    /// Shines from infinitely far away.
    Directional {
        /// The direction towards the light.
        towards: DVec3,
        /// Its colour.
        colour: Vec3,
    },
    /// A parallelogram that can be seen, casts shadows and is black from behind.
    Quad {
        /// One corner.
        corner: DVec3,
        /// The edges from it. The light goes towards the second times the first.
        edges: [DVec3; 2],
        /// Its radiance.
        colour: Vec3,
    },
}

impl Light {
    /// A point light that does not fade with distance.
    pub fn point(position: DVec3, colour: Vec3) -> Self {
        Self::Point { position, colour, attenuation: DVec3::X, spot: None }
    }

    pub(crate) fn colour(&self) -> Vec3 {
        match *self {
            Self::Point { colour, .. } | Self::Directional { colour, .. } | Self::Quad { colour, .. } => {
                colour
            }
        }
    }

    pub(crate) fn position(&self) -> Option<DVec3> {
        match *self {
            Self::Point { position, .. } => Some(position),
            Self::Quad { corner, edges: [first, second], .. } => Some(corner + (first + second) / 2.0),
            Self::Directional { .. } => None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        limits::check_magnitudes(self.colour().as_dvec3().map(|channel| channel / 2.0).to_array())?;
        limits::check_magnitudes(self.position().unwrap_or_default().to_array())?;
        match *self {
            Self::Point { position, attenuation, spot, .. } => {
                Self::check_attenuation(attenuation)?;
                if let Some(Spot { at, angles: [inner, outer] }) = spot {
                    require!(
                        (at - position).try_normalize().is_some(),
                        "the spot is at the point that it aims at"
                    );
                    require!(
                        0.0 <= inner && inner <= outer && outer > 0.0 && outer <= 180.0,
                        "the spot's angles must rise from 0 or more to at most 180 degrees"
                    );
                }
            }
            Self::Directional { towards, .. } => {
                require!(towards.try_normalize().is_some(), "the light's direction must not be zero");
            }
            Self::Quad { edges: [first, second], .. } => {
                limits::check_magnitudes([first, second].iter().flat_map(DVec3::to_array))?;
                require!(
                    first.cross(second).try_normalize().is_some(),
                    "the light's edges must span an area"
                );
            }
        }
        Ok(())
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
