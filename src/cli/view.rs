//! `octaray view`.

use super::arguments::{Overrides, Reading};
use super::claims::Claims;
use super::failure::Usage;
use super::interrupt;
use super::load::{is_standard_stream, report_warnings, script};
use super::messages::say;
use super::sink::{print, write_to};
use super::stage::Stage;
use anyhow::Result;
use octaray::viewer::{self, ViewerHost};
use octaray::{Backend, Format, Image, Parsed, Scene, Script, Source};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Viewer {
    /// A scene file or a mesh. Press H in the window for the keys
    #[arg(value_name = "SCENE")]
    scene: PathBuf,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    stage: Stage,
}

impl Viewer {
    pub fn run(self, backend: Backend) -> Result<()> {
        if is_standard_stream(&self.scene) {
            return Err(Usage("the viewer follows a file, so it cannot read standard input".into()).into());
        }
        viewer::show(&self.scene.clone(), backend, self)
    }
}

impl ViewerHost for Viewer {
    fn script(&mut self, source: Source) -> Result<Script> {
        script(source, &self.reading, self.overrides.inform(self.stage.staging(&mut Claims::default())?))
    }

    fn accept(&mut self, Parsed { mut scene, warnings, .. }: Parsed) -> Result<Scene> {
        self.overrides.apply(&mut scene.view);
        scene.view.check_denoiser()?;
        report_warnings(&warnings, &self.reading).map(|()| scene)
    }

    fn save(&mut self, image: &Image, inputs: &[&Path]) -> Result<PathBuf> {
        let (stem, mut claims) = (self.scene.file_stem().unwrap_or_default().display(), Claims::default());
        inputs.iter().for_each(|file| claims.read(file));
        let mut names = (1u64..).map(|number| PathBuf::from(format!("{stem}-view-{number}.png")));
        let path =
            names.find(|path| path.symlink_metadata().is_err() && claims.is_free(path)).unwrap_or_default();
        let saved = write_to(&path, |stream| image.encode(Format::Png, stream));
        // A save puts Ctrl-C off.
        interrupt::obey();
        saved.map(|()| path)
    }

    fn print(&mut self, line: &str) -> Result<()> {
        let printed = print(line);
        interrupt::obey();
        printed
    }

    fn report(&mut self, error: &anyhow::Error) {
        say(format_args!("{error:#}"));
    }
}
