//! Lights, in the frame's coordinates.

use crate::math::{ENDLESS, Frame, ROUNDING, Vector};
use crate::scene::Light;
use crate::simd::{F32, Simd};
use glam::{DVec3, Vec3};

pub struct Lamp {
    colour: Vec3,
    place: Place,
}

enum Place {
    /// `attenuation` is `None` where it is constant, and already part of the colour.
    Near {
        position: Vec3,
        attenuation: Option<Vec3>,
    },
    Far {
        towards: Vec3,
    },
}

/// A lamp as eight points see it.
pub struct Beam<S: Simd> {
    pub towards: Vector<S>,
    /// How far a shadow ray must get.
    pub reach: F32<S>,
    pub colour: Vector<S>,
}

impl Lamp {
    pub fn new(light: &Light, frame: &Frame) -> Self {
        match *light {
            Light::Point { position, mut colour, attenuation } => {
                let fades = attenuation.y != 0.0 || attenuation.z != 0.0;
                if !fades {
                    colour /= attenuation.x as f32;
                }
                let terms = attenuation / DVec3::new(1.0, frame.scale, frame.scale * frame.scale);
                let place = Place::Near {
                    position: frame.point(position),
                    attenuation: fades.then(|| terms.as_vec3()),
                };
                Self { colour, place }
            }
            Light::Directional { towards, colour } => {
                Self { colour, place: Place::Far { towards: towards.normalize().as_vec3() } }
            }
        }
    }

    pub fn brightness(&self) -> f32 {
        self.colour.abs().max_element()
    }

    /// Towards the lamp, at any length.
    #[inline(always)]
    pub fn bearing<S: Simd>(&self, from: Vector<S>) -> Vector<S> {
        match self.place {
            Place::Near { position, .. } => Vector::from(position) - from,
            Place::Far { towards } => towards.into(),
        }
    }

    #[inline(always)]
    pub fn beam<S: Simd>(&self, from: Vector<S>) -> Beam<S> {
        let (bearing, mut colour) = (self.bearing(from), Vector::from(self.colour));
        let Place::Near { position, attenuation } = self.place else {
            return Beam { towards: bearing, reach: ENDLESS.into(), colour };
        };
        let distance = bearing.length().max(1e-30);
        if let Some(terms) = attenuation {
            colour *= distance.mul_add(distance.mul_add(terms.z, terms.y), terms.x).reciprocal();
        }
        // Stops short, so that a surface that the lamp lies on does not block it.
        let short = 64.0 * ROUNDING;
        let reach = distance.mul_add(1.0 - short, -short * position.abs().max_element()).max(1e-30);
        Beam { towards: bearing * distance.reciprocal(), reach, colour }
    }
}
