//! What a part says of each record.

use super::errors::invalid;
use super::header::Header;
use crate::scene::View;
use serde::{Deserialize, Serialize};

/// What turning a film's sums into a picture needs to know.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Development {
    size: [u32; 2],
    samples: u32,
    integrator: String,
    pass: String,
    cartoon: Option<u32>,
    tone_map: Option<(String, f32)>,
    gamma: f32,
}

impl Development {
    pub fn of(view: &View) -> Self {
        let View { size, samples, cartoon, gamma, .. } = *view;
        let tone_map = view.tone_map.map(|(operator, peak)| (operator.to_string(), peak));
        let (integrator, pass) = (view.integrator.to_string(), view.pass.to_string());
        Self { size, samples, cartoon, gamma, tone_map, integrator, pass }
    }

    pub fn view(&self, header: &Header) -> std::io::Result<View> {
        let Self { size, samples, cartoon, gamma, .. } = *self;
        let view = (|| {
            let tone_map = self
                .tone_map
                .as_ref()
                .map(|(operator, peak)| operator.parse().map(|operator| (operator, *peak)));
            let (integrator, pass, tone_map) =
                (self.integrator.parse()?, self.pass.parse()?, tone_map.transpose()?);
            Ok::<_, String>(View {
                size,
                samples,
                cartoon,
                gamma,
                integrator,
                pass,
                tone_map,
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
