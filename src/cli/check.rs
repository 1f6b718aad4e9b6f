//! `octaray check`.

use super::arguments::{Reading, Settings};
use super::claims::Claims;
use super::destination::Destination;
use super::failure::each_scene;
use super::job::Job;
use super::messages::{counted, mention};
use super::naming::OutputRequest;
use anyhow::Result;
use octaray::Backend;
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
        let settings = Settings { reading: self.reading.clone(), ..Settings::default() };
        each_scene(&self.scenes, |path| {
            let mut claims = Claims::default();
            let mut job = Job::open(path, &settings, Backend::default(), &mut claims)?;
            job.vet(&mut claims)?;
            let destination = Destination::named_by(path, job.output.as_ref(), None)?;
            OutputRequest { destination, sequence: job.sequence() }.settle(&"".into(), &mut claims)?;
            let frames = job.sequence().count();
            let length = if frames > 1 { format!(", {frames} frames") } else { String::new() };
            mention(format_args!(
                "{}: ok, {}, {}{length}",
                path.display(),
                counted(job.primitives, "primitive"),
                counted(job.lights as u64, "light")
            ));
            Ok(())
        })
    }
}
