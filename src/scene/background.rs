//! What lies beyond the shapes.

use super::light::Light;
use super::limits;
use crate::image::Image;
use glam::{DVec3, Vec3};
use octaray_core::{InvalidScene, require};
use std::sync::Arc;

/// What a ray sees when it hits nothing. Under the path tracer it also lights the scene.
#[derive(Clone, Debug, Default)]
pub struct Background {
    /// The colour, which multiplies the map if there is one.
    pub colour: Vec3,
    /// A map of longitude and latitude, with y up and -z in the middle.
    pub map: Option<Arc<Image>>,
    /// Degrees by which the map is turned about y, from +z towards +x.
    pub turn: f64,
    /// Whether it turns with the camera too, so that the camera is always on its +z side.
    pub follows_camera: bool,
    /// The directions and colours of distant lights that stand for the map under the ray tracer, which takes
    /// no light from it. The first casts the floor's shadows. They turn with it, and `colour` multiplies them.
    pub stand_ins: Vec<(DVec3, Vec3)>,
    /// What the camera sees in its place. Sharp reflections and refractions see this below the horizon.
    pub backdrop: Option<Vec3>,
    /// The height of a level floor that shows nothing but the shadows that the background's light casts on it.
    pub floor: Option<f64>,
}

impl Background {
    /// The first of the stand-ins, before it is turned.
    pub(crate) fn key_light(&self) -> Option<Light> {
        self.stand_ins.first().map(|&(towards, colour)| Light::Directional { towards, colour })
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        let colours =
            [self.colour].into_iter().chain(self.backdrop).chain(self.stand_ins.iter().map(|light| light.1));
        limits::check_magnitudes(colours.flat_map(|colour| (colour.as_dvec3() / 2.0).to_array()))?;
        limits::check_magnitudes(self.floor.into_iter().chain([self.turn]))?;
        require!(
            self.stand_ins.iter().all(|light| light.0.try_normalize().is_some()),
            "the light's direction must not be zero"
        );
        self.map.iter().try_for_each(|map| limits::check_texture(map.size()))
    }
}
