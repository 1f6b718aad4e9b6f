//! Puts a camera where it just sees everything.

use super::camera::{Camera, Projection};
use glam::{DVec3, dvec2};
use octaray_core::Bounds;
use octaray_core::geometry::Measure;

pub const FIELD_OF_VIEW: f64 = 30.0;
/// How much of the picture's width or height the shapes span.
const FILL: f64 = 0.86;
/// An azimuth and an elevation from which a box shows three faces, each of another size.
const THREE_QUARTERS: [f64; 2] = [32.0, 21.0];

/// A sheet is not seen at more of a slant than about this.
const LEAST_COSINE: f64 = 0.7;

/// Gives the largest of a measure over some shapes.
pub type Shapes<'a> = &'a dyn Fn(Measure) -> [f64; 6];

/// The direction at an azimuth, from +z towards +x, and an elevation, both in degrees.
pub fn direction([azimuth, elevation]: [f64; 2]) -> DVec3 {
    let ((east, south), (height, level)) = (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    DVec3::new(east * level, height, south * level)
}

pub fn bounds_of(shapes: Shapes) -> Bounds {
    let [x, y, z, left, down, back] =
        shapes(&|at, radius| [at.x, at.y, at.z, -at.x, -at.y, -at.z].map(|reach| reach + radius));
    Bounds { low: -DVec3::new(left, down, back), high: DVec3::new(x, y, z) }
}

/// The way that a sheet faces, and whether it shows from behind too.
#[derive(Clone, Copy)]
pub struct Facing {
    pub normal: DVec3,
    pub has_back: bool,
}

#[derive(Clone, Copy)]
pub struct Framing {
    /// The camera's azimuth and elevation. `None` chooses them.
    pub angles: Option<[f64; 2]>,
    /// What they are chosen by, besides the shapes' box.
    pub facing: Option<Facing>,
    pub size: [u32; 2],
    /// Whether the camera is to go around the upright line through the middle of the shapes' box.
    pub circles: bool,
}

impl Framing {
    /// Moves `camera`, and keeps its field of view and its lens. `bounds` are those of the `shapes`.
    pub fn aim(self, camera: &mut Camera, bounds: Bounds, shapes: Shapes) {
        let (centre, size) = (bounds.centre(), bounds.size().max_element());
        let back = self.back(bounds);
        (camera.from, camera.at, camera.up) = (back * 5.0, DVec3::ZERO, DVec3::Y);
        if bounds.is_empty() {
            return;
        }
        let size = if size > 0.0 { size } else { centre.length().max(1.0) };
        let ([right, up, _], aspect) = (camera.axes(), f64::from(self.size[0]) / f64::from(self.size[1]));
        let is_parallel = matches!(camera.projection, Projection::Orthographic(_));
        let slope = if is_parallel { 0.0 } else { (camera.field_of_view / 2.0).to_radians().tan() * FILL };
        // Each side of the view is pushed out until it has every shape behind it.
        let sides = [
            back * slope * aspect + right,
            back * slope * aspect - right,
            back * slope + up,
            back * slope - up,
            back,
            -back,
        ];
        let lengths = sides.map(|side| (side.length(), dvec2(side.x, side.z).length()));
        let [a, b, c, d, nearest, _] = shapes(&|at, radius| {
            let at = at - centre;
            let from_axis = if self.circles { dvec2(at.x, at.z).length() } else { 0.0 };
            std::array::from_fn(|side| {
                let reach = if self.circles {
                    from_axis * lengths[side].1 + at.y * sides[side].y
                } else {
                    at.dot(sides[side])
                };
                reach + radius * lengths[side].0
            })
        });
        let height = ((a + b) / aspect).max(c + d);
        let mut distance = nearest + size;
        if is_parallel {
            camera.projection = Projection::Orthographic(height.max(size * 1e-3) / FILL);
        } else {
            distance = (height / (2.0 * slope)).max(nearest + size * 0.05);
        }
        camera.at = centre + right * (a - b) / 2.0 + up * (c - d) / 2.0;
        camera.from = camera.at + back * distance;
        if !is_parallel && !self.circles {
            // The way that has room to spare is not yet even, since near shapes look larger.
            let eye = camera.from;
            let [to_right, to_left, above, below, ..] = shapes(&|at, radius| {
                let (offset, scale) = (at - eye, -(at - eye).dot(back).recip());
                [offset.dot(right), -offset.dot(right), offset.dot(up), -offset.dot(up), 0.0, 0.0]
                    .map(|reach| (reach + radius) * scale)
            });
            let (way, lead, side) = if (a + b) / aspect > c + d {
                (up, above - below, [c, d])
            } else {
                (right, to_right - to_left, [a, b])
            };
            let half = distance * slope * if way == up { 1.0 } else { aspect };
            let room = (half - (side[0] + side[1]) / 2.0).max(0.0);
            let shift = way * (lead / 2.0 * distance).clamp(-room, room);
            (camera.from, camera.at) = (camera.from + shift, camera.at + shift);
        }
    }

    /// Towards the camera.
    fn back(self, bounds: Bounds) -> DVec3 {
        if let Some([azimuth, elevation]) = self.angles {
            // Straight down would leave the picture with no up.
            return direction([azimuth, elevation.clamp(-89.99, 89.99)]);
        }
        // The broader a side, the more squarely it is seen.
        let size = bounds.size().max(DVec3::splat(1e-300));
        let thinness =
            |own: f64, others: [f64; 2]| (1.0 - own / (others[0] * others[1]).sqrt() / 0.7).max(0.0);
        let [narrow, low, shallow] =
            [0, 1, 2].map(|axis| thinness(size[axis], [size[(axis + 1) % 3], size[(axis + 2) % 3]]));
        let [azimuth, elevation] = THREE_QUARTERS;
        let back = direction([
            azimuth + 36.0 * narrow - 14.0 * shallow,
            elevation + 34.0 * low - 9.0 * narrow.max(shallow),
        ]);
        let Some(Facing { normal, has_back }) = self.facing else { return back };
        let normal = if has_back && normal.dot(back) < 0.0 { -normal } else { normal };
        let cosine = normal.dot(back);
        let back = (back + normal * (cosine.abs().max(LEAST_COSINE) - cosine)).normalize();
        // Straight down would leave the picture with no up.
        if back.y.abs() < 0.9999 { back } else { direction([azimuth, 89.0 * back.y]) }
    }
}
