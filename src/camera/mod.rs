//! Rays from points on the film.

use crate::sampling::{self, Dimension, Sampler};
use crate::scene::{Projection, View};
use glam::{DVec3, Vec3};
use octaray_core::math::{RenderSpace, Vector};
use octaray_core::simd::{F32, Simd};

pub struct RayGenerator {
    projection: Projection,
    eye: Vec3,
    /// To the right, up and ahead.
    axes: [Vec3; 3],
    /// The middle of the film, in pixels.
    middle: [f32; 2],
    /// The window's centre, and how a point moves on it for one pixel to the right, one down, and
    /// their product. A fisheye's window is in turns of longitude and latitude.
    window: [Vec3; 4],
    /// The aperture's radius, and the distance that is sharp.
    lens: Option<[f32; 2]>,
}

impl RayGenerator {
    pub fn new(view: &View, space: &RenderSpace) -> Self {
        let (camera, [width, height]) = (&view.camera, view.size.map(f64::from));
        let [right, up, ahead] = camera.axes();
        let flat =
            |centre: DVec3, side: f64| [centre, right * side / height, -up * side / height, DVec3::ZERO];
        let window = match camera.projection {
            Projection::Perspective => flat(ahead, 2.0 * (camera.field_of_view.to_radians() / 2.0).tan()),
            Projection::Orthographic(side) => flat(DVec3::ZERO, side * space.scale),
            Projection::Fisheye([across, down]) => [
                DVec3::ZERO,
                DVec3::X * across / 360.0 / width,
                -DVec3::Y * down / 360.0 / height,
                DVec3::ZERO,
            ],
            Projection::Viewport(corners) => {
                let scale = corners[0].length().max(corners[2].length()).recip();
                let [a, b, c, d] =
                    corners.map(|corner| (right * corner.x + up * corner.y + ahead * corner.z) * scale);
                let steps = [(b + c - a - d) / 2.0 / width, (a + b - c - d) / 2.0 / height];
                [(a + b + c + d) / 4.0, steps[0], steps[1], (b + d - a - c) / (width * height)]
            }
        };
        let lens = camera.lens.filter(|lens| lens.radius > 0.0).map(|lens| {
            [lens.radius, lens.focus.unwrap_or(camera.from.distance(camera.at))]
                .map(|length| (length * space.scale) as f32)
        });
        Self {
            projection: camera.projection,
            eye: space.point(camera.from),
            axes: [right, up, ahead].map(|axis| axis.as_vec3()),
            middle: view.size.map(|side| side as f32 / 2.0),
            window: window.map(|term| term.as_vec3()),
            lens,
        }
    }

    /// Whether the rays through a rectangle of film lie between those through its corners.
    pub fn is_convex(&self) -> bool {
        self.lens.is_none() && !matches!(self.projection, Projection::Fisheye(_))
    }

    /// How wide a pixel is at the eye, and how much wider for each unit of distance.
    pub fn footprint(&self) -> [f32; 2] {
        let step = self.window[2].length();
        match self.projection {
            Projection::Orthographic(_) => [step, 0.0],
            Projection::Fisheye(_) => [0.0, step * std::f32::consts::TAU],
            _ => [0.0, step / self.window[0].length().max(1e-6)],
        }
    }

    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The origins and directions of the rays through film points, measured in pixels from the top
    /// left corner.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, [x, y]: [F32<S>; 2], sampler: Sampler<S>) -> (Vector<S>, Vector<S>) {
        let (x, y, [centre, across, down, twist]) = (x - self.middle[0], y - self.middle[1], self.window);
        let point = Vector::from(twist).mul_add(y, across).mul_add(x, Vector::from(down) * y) + centre;
        let [right, up, ahead] = [Vector::from(self.axes[0]), self.axes[1].into(), self.axes[2].into()];
        let (origin, direction) = match self.projection {
            Projection::Perspective | Projection::Viewport(_) => (self.eye.into(), point.unit()),
            Projection::Orthographic(_) => (point + self.eye, ahead),
            Projection::Fisheye(_) => {
                let ((east, forward), (north, level)) = (point[0].sine_cosine(), point[1].sine_cosine());
                (
                    self.eye.into(),
                    up.mul_add(north, right.mul_add(east, ahead * forward) * level).renormalized(),
                )
            }
        };
        let Some([radius, focus]) = self.lens else { return (origin, direction) };
        let [u, v] = sampling::disk(sampler.pair(Dimension::Lens));
        // A fisheye is sharp on a sphere, since no plane lies ahead of all its rays.
        let (shift, distance) = if let Projection::Fisheye(_) = self.projection {
            let [first, second] = direction.tangents();
            (first.mul_add(u, second * v) * radius, focus.into())
        } else {
            (right.mul_add(u, up * v) * radius, F32::splat(focus) / direction.dot(ahead))
        };
        (origin + shift, direction.mul_add(distance, -shift).unit())
    }
}
