//! A model's own cameras and lights, in a scene.

use crate::import::fittings::{LightKind, Outlook};
use crate::import::model::Model;
use crate::import::pose::position;
use crate::scene::{Camera, Light, Projection, Spot};
use glam::{DAffine3, DVec3};
use octaray_core::{Bounds, InvalidScene};

/// What a white surface in the middle of the model shows under all of its lights. Files' intensities differ by
/// thousands, since exporters disagree on their units.
const BRIGHTNESS: f64 = 1.2;

impl Model {
    /// What each of its cameras goes by: its name, else its node's, else its number.
    pub fn camera_names(&self) -> Vec<String> {
        let name = |(number, camera): (usize, &crate::import::ModelCamera)| {
            let of_node = || self.nodes.get(camera.node)?.name.clone();
            camera
                .name
                .clone()
                .or_else(of_node)
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| number.to_string())
        };
        self.cameras.iter().enumerate().map(name).collect()
    }
}

pub fn find_camera(model: &Model, name: &str) -> Result<usize, InvalidScene> {
    let of_node =
        model.cameras.iter().position(|camera| model.nodes[camera.node].name.as_deref() == Some(name));
    position(model.camera_names().iter().map(String::as_str), name, "camera")
        .or_else(|error| of_node.ok_or(error))
}

/// The picture's width over its height, if the camera says.
pub fn aspect(model: &Model, camera: usize) -> Option<f64> {
    match model.cameras[camera].outlook {
        Outlook::Perspective { aspect, .. } => aspect,
        Outlook::Orthographic { size: [width, height] } => Some(width / height),
    }
}

/// `upright` takes the model into the scene, where it has these `bounds`.
pub fn camera(model: &Model, number: usize, upright: DAffine3, bounds: Bounds) -> Camera {
    let own = &model.cameras[number];
    let place = upright * model.node_transforms()[own.node];
    let (from, ahead) = (place.translation, -place.z_axis.normalize_or(DVec3::Z));
    let depth = (bounds.centre() - from).dot(ahead).max(bounds.size().max_element() * 0.05);
    let camera =
        Camera { up: place.y_axis.normalize_or(DVec3::Y), ..Camera::looking(from, from + ahead * depth) };
    match own.outlook {
        Outlook::Perspective { field_of_view, .. } => Camera { field_of_view, ..camera },
        Outlook::Orthographic { size } => {
            Camera { projection: Projection::Orthographic(size[1].abs()), ..camera }
        }
    }
}

/// What its lights' intensities are multiplied by.
pub fn light_scale(model: &Model, upright: DAffine3, bounds: Bounds) -> f32 {
    let nearest = bounds.size().max_element() / 4.0;
    let each = lights(model, upright, 1.0).into_iter().map(|light| {
        let distance =
            light.position().map_or(1.0, |position| position.distance(bounds.centre()).max(nearest));
        f64::from(light.colour().max_element()) / (distance * distance)
    });
    (BRIGHTNESS / each.sum::<f64>().max(1e-20)) as f32
}

pub fn lights(model: &Model, upright: DAffine3, scale: f32) -> Vec<Light> {
    let transforms = model.node_transforms();
    let each = model.lights.iter().map(|light| {
        let (place, colour) = (upright * transforms[light.node], light.colour * light.intensity * scale);
        let (position, behind) = (place.translation, place.z_axis.normalize_or(DVec3::Z));
        let spot = match light.kind {
            LightKind::Directional => return Light::Directional { towards: behind, colour },
            LightKind::Point => None,
            LightKind::Spot { inner, outer } => {
                let outer = f64::from(outer).clamp(0.01, 180.0);
                Some(Spot {
                    at: position - behind * (1.0 + position.length()),
                    angles: [f64::from(inner).clamp(0.0, outer), outer],
                })
            }
        };
        Light::Point { position, colour, attenuation: DVec3::Z, spot }
    });
    each.collect()
}
