//! What can be asked of a scene before it is read.

use crate::image::Image;
use crate::scene::framing::Framing;
use crate::scene::{Background, Integrator, Scene, choices};
use std::sync::Arc;

choices! {
    /// The axis that points up in a model's file.
    UpAxis {
        /// x.
        X = "x",
        /// y.
        #[default]
        Y = "y",
        /// z.
        Z = "z",
    }
}

/// How a [`Script`](crate::Script) frames and lights what it reads. The default leaves a scene as it is written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Staging {
    /// The size that the picture will have, if not the scene's own.
    pub size: Option<[u32; 2]>,
    /// Frames everything from this azimuth and elevation, in degrees.
    pub angles: Option<[f64; 2]>,
    /// Whether the camera will go around, so that framing must leave room.
    pub circles: bool,
    /// An environment map in place of the scene's own.
    pub environment: Option<Arc<Image>>,
    /// The studio's light in place of the scene's own environment.
    pub studio_light: bool,
    /// Degrees by which the environment is turned, in place of the scene's own.
    pub turn: Option<f64>,
    /// Leaves out the floor that only shows shadows.
    pub no_floor: bool,
    /// For a model by itself: the integrator, if not the path tracer.
    pub integrator: Option<Integrator>,
    /// For a model by itself: whether the caller says how long to sample, so that only flawless tiles stop sooner.
    pub is_refined: bool,
    /// For a model by itself: its up axis, if not its format's usual one.
    pub up: Option<UpAxis>,
    /// For a model by itself: the name or number of one of its own cameras.
    pub camera: Option<String>,
    /// For a model by itself: lights it with its own lights.
    pub own_lights: bool,
    /// For a model by itself: makes an animation of its first one, if it has any.
    pub plays: bool,
}

impl Staging {
    /// `angles` and `size` are the scene's own.
    pub(crate) fn framing(&self, angles: Option<[f64; 2]>, size: [u32; 2]) -> Framing {
        Framing {
            angles: self.angles.or(angles),
            facing: None,
            size: self.size.unwrap_or(size),
            circles: self.circles,
        }
    }

    pub(crate) fn set_background(&self, scene: &mut Scene) {
        let background = &mut scene.background;
        if self.studio_light && !background.follows_camera {
            *background = Background { floor: background.floor, ..Background::studio() };
        }
        if let Some(map) = &self.environment {
            (background.colour, background.backdrop) = (glam::Vec3::ONE, None);
            (background.map, background.follows_camera) = (Some(map.clone()), false);
        }
        background.turn = self.turn.unwrap_or(background.turn);
        // From below it shows nothing, and says which way up the studio is.
        background.floor =
            background.floor.filter(|&height| !self.no_floor || scene.view.camera.from.y < height);
    }
}
