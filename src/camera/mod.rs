//! Rays from points on the film.

use crate::math::{Frame, Vector};
use crate::scene::View;
use crate::simd::{F32, Simd};
use glam::Vec3;

pub struct Projector {
    eye: Vec3,
    ahead: Vec3,
    /// One pixel to the right, and one down, on the plane a unit ahead.
    steps: [Vec3; 2],
    /// The middle of the film, in pixels.
    middle: [f32; 2],
}

impl Projector {
    pub fn new(view: &View, frame: &Frame) -> Self {
        let [right, up, ahead] = view.camera.axes();
        let pixel = 2.0 * (view.camera.field_of_view.to_radians() / 2.0).tan() / f64::from(view.size[1]);
        Self {
            eye: frame.point(view.camera.from),
            ahead: ahead.as_vec3(),
            steps: [right, -up].map(|axis| (axis * pixel).as_vec3()),
            middle: view.size.map(|side| side as f32 / 2.0),
        }
    }

    /// The origins and directions of the rays through film points, measured in pixels from the top
    /// left corner.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, [x, y]: [F32<S>; 2]) -> (Vector<S>, Vector<S>) {
        let down = Vector::from(self.steps[1]) * (y - self.middle[1]);
        let direction = Vector::from(self.steps[0]).mul_add(x - self.middle[0], down) + self.ahead;
        (self.eye.into(), direction.unit())
    }
}
