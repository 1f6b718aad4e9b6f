//! `octaray view`. The main thread keeps the window, and a worker renders for it.

mod controls;
mod flight;
mod overlay;
mod studio;
mod surface;
mod window;

use super::arguments::{Overrides, Reading};
use super::failure::Usage;
use super::load::is_standard_stream;
use anyhow::{Result, anyhow};
use controls::Shared;
use octaray::Backend;
use std::path::PathBuf;
use std::sync::Arc;
use studio::Studio;
use winit::event_loop::EventLoop;

#[derive(clap::Args)]
pub struct Viewer {
    /// A scene file or a mesh. Press H in the window for the keys
    #[arg(value_name = "SCENE")]
    scene: PathBuf,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    overrides: Overrides,
}

impl Viewer {
    pub fn run(self, backend: Backend) -> Result<()> {
        if is_standard_stream(&self.scene) {
            return Err(Usage("the viewer follows a file, so it cannot read standard input".into()).into());
        }
        let title = format!("{} - octaray", self.scene.file_name().unwrap_or_default().display());
        let studio = Studio::open(self.scene, self.reading, self.overrides, backend)?;
        let events = EventLoop::with_user_event().build().map_err(|error| {
            // The reason comes after a place in the library's own source.
            let error = error.to_string();
            let reason = error
                .rsplit_once(".rs:")
                .map_or(&*error, |(_, rest)| rest.trim_start_matches(|c: char| !c.is_alphabetic()))
                .trim_end_matches('.');
            anyhow!(
                "the viewer needs a display, X11 or Wayland: {reason}. `octaray SCENE` renders without one"
            )
        })?;
        let (shared, proxy) = (Arc::new(Shared::new(studio.size())), events.create_proxy());
        let mut window = window::Screen::new(title, studio.size(), shared.clone());
        rayon::spawn(move || studio.work(&shared, &|| proxy.send_event(()).is_ok()));
        events.run_app(&mut window)?;
        window.outcome()
    }
}
