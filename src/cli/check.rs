//! `octaray check`.

use super::arguments::Reading;
use super::destination::Destination;
use super::failure::each_scene;
use super::load::load;
use super::messages::{counted, mention};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// The scene files
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Check {
    pub fn run(&self) -> Result<()> {
        each_scene(&self.scenes, |path| {
            let (mut script, parsed) = load(path, &self.reading)?;
            Destination::named_by(path, &parsed, None)?;
            // An expression may go wrong only later on.
            let (frames, scene) = (parsed.timing.frames, &parsed.scene);
            (1..frames).filter(|_| parsed.moves).try_for_each(|frame| script.at(frame.into()).map(drop))?;
            let length = if frames > 1 { format!(", {frames} frames") } else { String::new() };
            mention(format_args!(
                "{}: ok, {}, {}{length}",
                path.display(),
                counted(scene.primitive_count(), "primitive"),
                counted(scene.lights.len() as u64, "light")
            ));
            Ok(())
        })
    }
}
