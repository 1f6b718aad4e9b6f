//! Environments that need no file.

use super::background::Background;
use super::framing::direction;
use crate::image::{Image, Pixels};
use glam::{DVec3, Mat3, Vec3, vec3};
use octaray_core::{InvalidScene, require};
use rayon::prelude::*;
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, OnceLock};

/// A soft box: its azimuth and elevation, the tangents of half its width and height, and its radiance.
struct SoftBox([f64; 2], [f32; 2], Vec3);

/// A key light high on the camera's left, a fill on its right and a rim behind. A box's three faces then
/// get about 1.15, 0.75 and 0.35.
const SOFT_BOXES: [SoftBox; 3] = [
    SoftBox([-48.0, 52.0], [0.42, 0.34], vec3(6.3, 6.1, 5.8)),
    SoftBox([68.0, 14.0], [0.22, 0.5], vec3(1.1, 1.17, 1.3)),
    SoftBox([170.0, 58.0], [0.55, 0.16], vec3(2.0, 2.1, 2.25)),
];
const STUDIO_SIZE: [u32; 2] = [256, 128];
const BACKDROP: Vec3 = vec3(0.82, 0.83, 0.85);

const SKY_SIZE: [u32; 2] = [720, 360];
/// The sun's light above the air, in kilolux.
const SUNLIGHT: f32 = 110.0;
/// What a white surface that faces the sun shows, however low that is.
const DAYLIGHT: f32 = 1.6;
/// The model turns pink below this height, so the sky is stretched to leave that out.
const HAZE_BAND: f32 = 0.16;
const GROUND_ALBEDO: Vec3 = vec3(0.3, 0.28, 0.25);

fn texels([width, height]: [u32; 2], radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Vec<Vec3> {
    let share = |place: u32, count: u32| (f64::from(place) + 0.5) / f64::from(count);
    let around: Vec<_> =
        (0..width).map(|column| direction([360.0 - 360.0 * share(column, width), 0.0]).as_vec3()).collect();
    let rows = (0..height).into_par_iter().flat_map_iter(|row| {
        let (level, up) = (share(row, height) as f32 * PI).sin_cos();
        around.iter().map(move |around| (around * level).with_y(up)).map(&radiance)
    });
    rows.collect()
}

fn map(size: [u32; 2], texels: Vec<Vec3>) -> Arc<Image> {
    Image::of(size, Pixels::Floats(bytemuck::cast_vec(texels))).into()
}

fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn studio_map() -> Arc<Image> {
    let frames = SOFT_BOXES.map(|SoftBox(angles, halves, radiance)| {
        let ahead = direction(angles).as_vec3();
        let across = Vec3::Y.cross(ahead).normalize();
        (Mat3::from_cols(across / halves[0], ahead.cross(across) / halves[1], ahead).transpose(), radiance)
    });
    let radiance = |towards: Vec3| {
        // The walls are darkest just above the horizon, which draws a line on metal.
        let room =
            if towards.y > 0.0 { 0.15 + 0.26 * towards.y } else { 0.15 + 0.17 * ease(0.0, 0.12, -towards.y) };
        let boxes = frames.iter().map(|(frame, radiance)| {
            let local = frame * towards;
            let edge =
                (local.truncate() / local.z.max(1e-3)).map(|along| along.powi(4)).element_sum().sqrt().sqrt();
            radiance * ease(1.15, 0.75, edge)
        });
        boxes.sum::<Vec3>() + room
    };
    map(STUDIO_SIZE, texels(STUDIO_SIZE, radiance))
}

/// A clear sky (Preetham, Shirley and Smits, "A practical analytic model for daylight", 1999).
struct Daylight {
    sun: Vec3,
    /// Perez's five terms, each for luminance and for the chromaticities x and y; and what scales his formula.
    terms: [Vec3; 5],
    scale: Vec3,
}

impl Daylight {
    fn new(sun: Vec3, turbidity: f32) -> Self {
        let terms = [
            ([0.1787, -0.0193, -0.0167], [-1.4630, -0.2592, -0.2608]),
            ([-0.3554, -0.0665, -0.0950], [0.4275, 0.0008, 0.0092]),
            ([-0.0227, -0.0004, -0.0079], [5.3251, 0.2125, 0.2102]),
            ([0.1206, -0.0641, -0.0441], [-2.5771, -0.8989, -1.6537]),
            ([-0.0670, -0.0033, -0.0109], [0.3703, 0.0452, 0.0529]),
        ];
        let terms = terms.map(|(slope, offset)| Vec3::from(slope) * turbidity + Vec3::from(offset));
        let angle = sun.y.acos();
        let polynomial = |rows: [[f32; 4]; 3]| {
            rows.iter()
                .fold(0.0, |sum, row| sum * turbidity + row.iter().fold(0.0, |sum, term| sum * angle + term))
        };
        let zenith = vec3(
            (4.0453 * turbidity - 4.9710) * ((4.0 / 9.0 - turbidity / 120.0) * (PI - 2.0 * angle)).tan()
                - 0.2155 * turbidity
                + 2.4192,
            polynomial([
                [0.00166, -0.00375, 0.00209, 0.0],
                [-0.02903, 0.06377, -0.03202, 0.00394],
                [0.11693, -0.21196, 0.06052, 0.25886],
            ]),
            polynomial([
                [0.00275, -0.00610, 0.00317, 0.0],
                [-0.04214, 0.08970, -0.04153, 0.00516],
                [0.15346, -0.26756, 0.06670, 0.26688],
            ]),
        );
        let unscaled = Self { sun, terms, scale: Vec3::ONE };
        Self { scale: zenith / unscaled.perez(Vec3::Y), ..unscaled }
    }

    fn perez(&self, towards: Vec3) -> Vec3 {
        let ([a, b, c, d, e], cosine) = (self.terms, towards.dot(self.sun).clamp(-1.0, 1.0));
        (1.0 + a * (b / towards.y.max(0.0).mul_add(1.0 - HAZE_BAND, HAZE_BAND)).exp())
            * (1.0 + c * (d * cosine.acos()).exp() + e * cosine * cosine)
            * self.scale
    }

    fn radiance(&self, towards: Vec3) -> Vec3 {
        let [luminance, x, y] = self.perez(towards).to_array();
        let from_xyz = Mat3::from_cols_array(&[
            3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570,
        ]);
        (from_xyz * vec3(x, y, 1.0 - x - y) * (luminance / y)).max(Vec3::ZERO)
    }
}

/// What a white surface that faces the sun shows, in kilonits. Air dims it after Rayleigh, and haze after Ångström.
fn sunlight(elevation: f32, turbidity: f32) -> Vec3 {
    let air_mass = (elevation.to_radians().sin() + 0.15 * (elevation + 3.885).powf(-1.253)).recip();
    let micrometres = vec3(0.61, 0.55, 0.465);
    let depth = 0.008735 * micrometres.powf(-4.08) + (0.04608 * turbidity - 0.04586) * micrometres.powf(-1.3);
    (-depth * air_mass).exp() * (SUNLIGHT / PI)
}

impl Background {
    /// Soft boxes that follow the camera, and a plain backdrop.
    pub fn studio() -> Self {
        static MAP: OnceLock<Arc<Image>> = OnceLock::new();
        let [key, fill, _] = SOFT_BOXES.map(|soft_box| direction(soft_box.0));
        // Made before the lock is taken, since its threads may come here for another scene.
        let made = MAP.get().cloned().unwrap_or_else(studio_map);
        Self {
            colour: Vec3::ONE,
            map: Some(MAP.get_or_init(|| made).clone()),
            follows_camera: true,
            stand_ins: vec![
                (key, vec3(0.74, 0.72, 0.68)),
                (fill, vec3(0.14, 0.15, 0.17)),
                (direction([0.0, 15.0]), Vec3::splat(0.16)),
            ],
            backdrop: Some(BACKDROP),
            ..Self::default()
        }
    }

    /// A sun and a clear sky. The sun's azimuth runs from +z towards +x, and its elevation from 0 to 90
    /// degrees. `turbidity` runs from 2, in the mountains, to 10 in haze.
    pub fn daylight(angles @ [azimuth, elevation]: [f64; 2], turbidity: f32) -> Result<Self, InvalidScene> {
        require!(
            azimuth.is_finite() && (0.0..=90.0).contains(&elevation),
            "the sun's elevation must be between 0 and 90 degrees"
        );
        require!((2.0..=10.0).contains(&turbidity), "the turbidity must be between 2 and 10");
        let (sun, light) = (direction(angles), sunlight(elevation as f32, turbidity));
        let sky = Daylight::new(sun.as_vec3(), turbidity);
        // The sky's light on level ground, from four directions at its mean elevation.
        let skylight = (0..4).map(|quarter| {
            sky.radiance(direction([azimuth + 45.0 + 90.0 * f64::from(quarter), 42.0]).as_vec3())
        });
        let skylight = skylight.sum::<Vec3>() / 4.0;
        let scale = DAYLIGHT / (light + skylight).max_element();
        let (light, skylight) = (light * scale, skylight * scale);
        let ground = GROUND_ALBEDO * (skylight + light * sun.y as f32);
        let mut texels = texels(SKY_SIZE, |towards| {
            (sky.radiance(towards) * scale).lerp(ground, ease(0.0, 0.03, -towards.y))
        });
        // The sun is one texel, which is about its true size.
        let [width, height] = SKY_SIZE.map(|side| side as f32);
        let (column, row) = (
            ((1.0 - azimuth / 360.0).rem_euclid(1.0) as f32 * width).min(width - 1.0),
            ((90.0 - elevation) as f32 / 180.0 * height).floor(),
        );
        let solid_angle = 4.0 * PI * FRAC_PI_2 / (width * height) * ((row + 0.5) / height * PI).sin();
        texels[row as usize * width as usize + column as usize] += light * (PI / solid_angle);
        let stand_ins = vec![(sun, light), (DVec3::Y, skylight)];
        Ok(Self { colour: Vec3::ONE, map: Some(map(SKY_SIZE, texels)), stand_ins, ..Self::default() })
    }
}
