//! The viewer's way to the world outside its window.

use crate::image::Image;
use crate::input::source::Source;
use crate::language::{Parsed, Script};
use crate::scene::Scene;
use anyhow::{Error, Result};
use std::path::{Path, PathBuf};

/// What the viewer needs from the program that shows it.
pub trait ViewerHost: Send + 'static {
    /// Makes a script of the scene's file, each time that it is read.
    fn script(&mut self, source: Source) -> Result<Script> {
        Ok(Script::new(source))
    }

    /// Takes the script's first frame, and may change or refuse it.
    fn accept(&mut self, parsed: Parsed) -> Result<Scene> {
        Ok(parsed.scene)
    }

    /// Saves the picture that is shown, and says where. `inputs` are the scene's files.
    fn save(&mut self, image: &Image, inputs: &[&Path]) -> Result<PathBuf>;

    /// Gives the user a line to keep, such as the camera's.
    fn print(&mut self, line: &str) -> Result<()>;

    /// Hears of an error that the window shows too. The viewer goes on.
    fn report(&mut self, _error: &Error) {}
}
