//! Where the picture is taken from.

use super::{InvalidScene, limits, require};
use glam::DVec3;

/// A pinhole camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub from: DVec3,
    /// The point in the middle of the picture.
    pub at: DVec3,
    /// A direction that points up in the picture.
    pub up: DVec3,
    /// The vertical field of view, in degrees.
    pub field_of_view: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { from: DVec3::new(0.0, 0.0, 5.0), at: DVec3::ZERO, up: DVec3::Y, field_of_view: 45.0 }
    }
}

impl Camera {
    /// Unit vectors to the right of the picture, up it and into it.
    pub fn axes(&self) -> [DVec3; 3] {
        let ahead = (self.at - self.from).normalize_or_zero();
        let right = ahead.cross(self.up).normalize_or_zero();
        [right, right.cross(ahead), ahead]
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
        Ok(())
    }
}
