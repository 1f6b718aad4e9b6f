//! The main thread keeps the window, and a worker renders for it.

use super::controls::Shared;
use super::host::ViewerHost;
use super::loader::Loader;
use super::studio::Studio;
use super::window;
use anyhow::{Result, anyhow};
use octaray_core::Backend;
use std::path::Path;
use std::sync::Arc;
use winit::event_loop::EventLoop;

/// Shows a scene file, and follows its changes, until the window is closed. Call it once, on the
/// main thread, which must not be one of `rayon`'s.
pub fn show(scene: &Path, backend: Backend, host: impl ViewerHost) -> Result<()> {
    let title = format!("{} - octaray", scene.file_name().unwrap_or_default().display());
    let studio = Studio::open(Loader::new(scene, backend), Box::new(host))?;
    let events = EventLoop::with_user_event().build().map_err(|error| {
        // The reason comes after a place in the library's own source.
        let error = error.to_string();
        let reason = error
            .rsplit_once(".rs:")
            .map_or(&*error, |(_, rest)| rest.trim_start_matches(|c: char| !c.is_alphabetic()))
            .trim_end_matches('.');
        anyhow!("the viewer needs a display, X11 or Wayland: {reason}. `octaray SCENE` renders without one")
    })?;
    let (shared, proxy) = (Arc::new(Shared::new(studio.size())), events.create_proxy());
    let mut window = window::Screen::new(title, studio.size(), shared.clone());
    rayon::spawn(move || studio.work(&shared, &|| proxy.send_event(()).is_ok()));
    events.run_app(&mut window)?;
    window.outcome()
}
