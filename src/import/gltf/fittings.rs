//! The cameras and `KHR_lights_punctual` lights that nodes carry.

use super::hierarchy::Hierarchy;
use super::parameters::Parameters;
use super::schema::Document;
use crate::import::fittings::{LightKind, ModelCamera, ModelLight, Outlook};
use crate::import::model::Model;
use serde_json::Value;
use std::f32::consts::FRAC_PI_4;

pub fn add(model: &mut Model, document: &Document, hierarchy: &Hierarchy) {
    let lights = document.extensions["KHR_lights_punctual"]["lights"].list();
    for (node, visit) in hierarchy.visits.iter().enumerate() {
        let about = &document.nodes[visit.node];
        model.cameras.extend(about.camera.and_then(|index| camera(document.cameras.get(index)?, node)));
        let lit = about.extensions["KHR_lights_punctual"]["light"].whole().filter(|_| visit.is_shown);
        model.lights.extend(lit.and_then(|index| light(lights.get(index)?, node)));
    }
}

/// Any number of nodes may repeat it, so it is kept short.
fn name(about: &Value) -> Option<String> {
    about["name"].as_str().map(|name| name.chars().take(256).collect())
}

fn camera(about: &Value, node: usize) -> Option<ModelCamera> {
    let kind = about["type"].as_str()?;
    let number = |name: &str| about[kind][name].as_f64();
    let outlook = match kind {
        "perspective" => Outlook::Perspective {
            field_of_view: number("yfov")?.to_degrees(),
            aspect: number("aspectRatio"),
        },
        "orthographic" => Outlook::Orthographic { size: [2.0 * number("xmag")?, 2.0 * number("ymag")?] },
        _ => return None,
    };
    Some(ModelCamera { name: name(about), node, outlook })
}

fn light(about: &Value, node: usize) -> Option<ModelLight> {
    let angle = |name: &str, default| about["spot"][name].amount_or(default).to_degrees();
    let kind = match about["type"].as_str()? {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            LightKind::Spot { inner: angle("innerConeAngle", 0.0), outer: angle("outerConeAngle", FRAC_PI_4) }
        }
        _ => return None,
    };
    let (colour, intensity) = (about["color"].colour_or(1.0), about["intensity"].amount_or(1.0));
    Some(ModelLight { name: name(about), node, kind, colour, intensity, range: about["range"].real() })
}
