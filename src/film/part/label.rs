//! What a part says of each record.

use super::errors::invalid;
use super::header::Header;
use crate::scene::View;
use serde::{Deserialize, Serialize};

/// What turning a film's sums into a picture needs to know. Version 1 has nothing after `gamma`.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Development {
    size: [u32; 2],
    samples: u32,
    integrator: String,
    pass: String,
    cartoon: Option<u32>,
    tone_map: Option<(String, f32)>,
    gamma: f32,
    #[serde(default)]
    srgb: bool,
    #[serde(default)]
    exposure: f32,
    noise: Option<f32>,
    denoise: Option<String>,
    #[serde(default)]
    layers: Vec<String>,
}

impl Development {
    pub fn of(view: &View) -> Self {
        let View { size, samples, cartoon, gamma, srgb, exposure, noise, .. } = *view;
        let tone_map = view.tone_map.map(|(operator, peak)| (operator.to_string(), peak));
        let (integrator, pass) = (view.integrator.to_string(), view.pass.to_string());
        let (denoise, layers) =
            (Some(view.denoiser.to_string()), view.layers.iter().map(ToString::to_string).collect());
        Self {
            size,
            samples,
            cartoon,
            gamma,
            tone_map,
            integrator,
            pass,
            srgb,
            exposure,
            noise,
            denoise,
            layers,
        }
    }

    pub fn view(&self, header: &Header) -> std::io::Result<View> {
        let Self { size, samples, cartoon, gamma, srgb, exposure, noise, .. } = *self;
        let view = (|| {
            let tone_map = self
                .tone_map
                .as_ref()
                .map(|(operator, peak)| operator.parse().map(|operator| (operator, *peak)));
            Ok::<_, String>(View {
                size,
                samples,
                cartoon,
                gamma,
                srgb,
                exposure,
                noise,
                integrator: self.integrator.parse()?,
                pass: self.pass.parse()?,
                tone_map: tone_map.transpose()?,
                denoiser: self.denoise.as_deref().unwrap_or("off").parse()?,
                layers: self.layers.iter().map(|pass| pass.parse()).collect::<Result<_, _>>()?,
                transparent: header.transparent,
                ..View::default()
            })
        })();
        view.map_err(invalid)
    }
}

/// The line before each record's bytes.
#[derive(Serialize, Deserialize)]
pub struct Label {
    pub length: u64,
    /// `None` for a finished frame, or the sum of several moments.
    #[serde(rename = "finish")]
    pub development: Option<Development>,
}
