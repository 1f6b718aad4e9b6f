//! How input moves the camera.

use super::controls::UserInput;
use crate::scene::Camera;
use glam::{DQuat, DVec2, DVec3};
use std::f64::consts::PI;

/// The share of the scene that flying crosses each second.
const SPEED: f64 = 0.5;
const HURRY: f64 = 4.0;
/// Each notch of the wheel leaves this share of the distance to the target.
const ZOOM: f64 = 0.88;
/// How near the view may come to the up direction, in radians.
const STEEPEST: f64 = 0.02;

/// `size` is the scene's.
pub fn fly(camera: &mut Camera, input: &UserInput, seconds: f64, size: f64) {
    let ([right, up, ahead], distance) = (camera.axes(), camera.from.distance(camera.at));
    let thrust = if input.thrust == DVec3::ZERO { input.tapped } else { input.thrust };
    let pace = seconds * size * SPEED * if input.is_hurried { HURRY } else { 1.0 };
    let pan = input.pan * distance * 2.0 * (camera.field_of_view.to_radians() / 2.0).tan();
    let step = (right * thrust.x + camera.up.normalize() * thrust.y + ahead * thrust.z) * pace
        - right * pan.x
        + up * pan.y;
    (camera.from, camera.at) = (camera.from + step, camera.at + step);

    let zoomed = (distance * ZOOM.powf(input.zoom)).clamp(size * 1e-5, size * 1e5);
    camera.from = camera.at - turned(camera, input.orbit * PI) * zoomed;
    camera.at = camera.from + turned(camera, input.look * camera.field_of_view.to_radians() * 1.5) * zoomed;
}

/// The view's direction after turning right and down by these angles.
fn turned(camera: &Camera, angles: DVec2) -> DVec3 {
    let ([right, _, ahead], up) = (camera.axes(), camera.up.normalize());
    let from_up = ahead.angle_between(up);
    let down =
        if angles.y == 0.0 { 0.0 } else { (from_up + angles.y).clamp(STEEPEST, PI - STEEPEST) - from_up };
    DQuat::from_axis_angle(up, -angles.x) * DQuat::from_axis_angle(right, -down) * ahead
}

/// The scene line for this view.
pub fn camera_line(camera: &Camera) -> String {
    // Enough digits for a millionth of the distance to the target.
    let digits = (6.0 - camera.from.distance(camera.at).log10()).clamp(0.0, 30.0) as usize;
    let round = |value: f64| (format!("{value:.digits$}").parse().unwrap_or(value) + 0.0).to_string();
    let places = [camera.from, camera.at].into_iter().flat_map(|point| point.to_array().map(round));
    let rest = camera.up.extend(camera.field_of_view).to_array().map(|value| value.to_string());
    format!("camera {}", places.chain(rest).collect::<Vec<_>>().join(" "))
}
