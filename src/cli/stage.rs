//! The flags that frame and light a scene.

use super::claims::Claims;
use anyhow::{Context, Result};
use octaray::{Image, Staging, UpAxis};
use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Framing and lighting")]
pub struct Stage {
    /// Frame everything from these angles in degrees: around from the front, and up
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = angles)]
    view: Option<[f64; 2]>,
    /// An HDR, EXR or other map of longitude and latitude, to light the scene and stand behind it; or `studio`
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
    /// Turn the environment about the upright axis
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = degrees)]
    turn_environment: Option<f64>,
    /// Leave out the floor that shows shadows
    #[arg(long)]
    no_floor: bool,
    /// The axis that is up in a model: x, y or z [default: z for STL and 3MF, else y]
    #[arg(long, value_name = "AXIS")]
    pub up: Option<UpAxis>,
    /// Look through one of a model's own cameras, by its name or number; `octaray check` lists them
    #[arg(long, value_name = "NAME", conflicts_with = "view")]
    camera: Option<String>,
    /// Light a model with its own lights
    #[arg(long)]
    own_lights: bool,
    /// The environment, once it has been read.
    #[arg(skip)]
    map: OnceCell<Arc<Image>>,
}

fn degrees(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|degrees: &f64| degrees.abs() <= 1e6)
        .ok_or("expected a number of degrees")
}

fn angles(text: &str) -> Result<[f64; 2], &'static str> {
    let angles = text
        .split_once(',')
        .and_then(|(azimuth, elevation)| Some([degrees(azimuth).ok()?, degrees(elevation).ok()?]));
    angles
        .filter(|angles| angles[1].abs() <= 90.0)
        .ok_or("expected two angles such as 30,20, the second from -90 to 90")
}

impl Stage {
    pub fn staging(&self, claims: &mut Claims) -> Result<Staging> {
        let mut staging = Staging::default();
        staging.studio_light = self.environment.as_deref() == Some("studio".as_ref());
        if let Some(path) = self.environment.as_ref().filter(|_| !staging.studio_light) {
            claims.read(path);
            let read =
                || Image::open(path).map(Arc::new).with_context(|| format!("cannot read {}", path.display()));
            let map = self.map.get().cloned().map_or_else(read, Ok)?;
            staging.environment = Some(self.map.get_or_init(|| map).clone());
        }
        (staging.angles, staging.turn, staging.no_floor) = (self.view, self.turn_environment, self.no_floor);
        (staging.up, staging.camera, staging.own_lights) = (self.up, self.camera.clone(), self.own_lights);
        Ok(staging)
    }
}
