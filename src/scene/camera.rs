//! Where the picture is taken from.

use super::limits;
use glam::{DQuat, DVec3};
use octaray_core::{InvalidScene, require};

/// How directions are laid on the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Projection {
    /// Straight lines stay straight.
    #[default]
    Perspective,
    /// Parallel rays, from a window of this height.
    Orthographic(f64),
    /// A map of longitude and latitude that spans these degrees across and down.
    Fisheye([f64; 2]),
    /// Rays through a window with these corners: lower left, lower right, upper right, upper left.
    /// They are measured from the eye, along [`Camera::axes`].
    Viewport([DVec3; 4]),
}

/// A thin lens, for depth of field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The aperture's radius.
    pub radius: f64,
    /// The distance that is sharp. `None` is that of the point that the camera looks at.
    pub focus: Option<f64>,
}

/// A camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub from: DVec3,
    /// The point in the middle of the picture.
    pub at: DVec3,
    /// A direction that points up in the picture.
    pub up: DVec3,
    /// The vertical field of view in degrees, for the perspective projection.
    pub field_of_view: f64,
    /// How directions are laid on the picture.
    pub projection: Projection,
    /// `None` is a pinhole.
    pub lens: Option<Lens>,
}

impl Default for Camera {
    fn default() -> Self {
        Self::looking(DVec3::new(0.0, 0.0, 5.0), DVec3::ZERO)
    }
}

impl Camera {
    /// A pinhole camera with y up and a field of view of 45 degrees.
    pub fn looking(from: DVec3, at: DVec3) -> Self {
        Self { from, at, up: DVec3::Y, field_of_view: 45.0, projection: Projection::Perspective, lens: None }
    }

    /// Unit vectors to the right of the picture, up it and into it.
    pub fn axes(&self) -> [DVec3; 3] {
        let ahead = (self.at - self.from).normalize_or_zero();
        let right = ahead.cross(self.up).normalize_or_zero();
        [right, right.cross(ahead), ahead]
    }

    /// Swings the camera about the line through `centre` along its up vector.
    pub fn orbit(&mut self, centre: DVec3, radians: f64) {
        let turn = DQuat::from_axis_angle(self.up.normalize_or(DVec3::Y), radians);
        [self.from, self.at] = [self.from, self.at].map(|point| centre + turn * (point - centre));
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        limits::check_magnitudes([self.from, self.at, self.up].iter().flat_map(DVec3::to_array))?;
        let ahead = self.axes()[2];
        require!(ahead != DVec3::ZERO, "the camera is at the point that it looks at");
        require!(
            ahead.cross(self.up.normalize_or_zero()).length() > 1e-12,
            "the camera's up vector must not be zero or lie along its view"
        );
        require!(
            self.field_of_view > 0.0 && self.field_of_view < 180.0,
            "the field of view must be between 0 and 180 degrees"
        );
        let is_length = |length: f64| length > 0.0 && length <= limits::MAGNITUDE;
        require!(
            self.lens.is_none_or(
                |lens| (lens.radius == 0.0 || is_length(lens.radius)) && lens.focus.is_none_or(is_length)
            ),
            "the lens's radius must not be negative, and its focus must be above 0"
        );
        match self.projection {
            Projection::Perspective => {}
            Projection::Orthographic(height) => {
                require!(is_length(height), "the window's height must be above 0");
            }
            Projection::Fisheye([across, down]) => {
                require!(
                    across > 0.0 && across <= 360.0 && down > 0.0 && down <= 180.0,
                    "a fisheye spans above 0 and up to 360 degrees across, and up to 180 down"
                );
            }
            Projection::Viewport(corners) => {
                limits::check_magnitudes(corners.iter().flat_map(DVec3::to_array))?
            }
        }
        Ok(())
    }
}
