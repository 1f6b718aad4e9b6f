//! `octaray check`.

use super::arguments::{Reading, Settings};
use super::claims::Claims;
use super::destination::Destination;
use super::failure::each_scene;
use super::folders::Inputs;
use super::job::Job;
use super::messages::{counted, mention};
use super::naming::OutputRequest;
use anyhow::Result;
use octaray::glam::DVec3;
use octaray::{Backend, Model, Scene, Script, UpAxis};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// Scene files, models, or folders of models
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Check {
    pub fn run(&self) -> Result<()> {
        each_scene(&Inputs::find(&self.scenes)?.scenes, |path| {
            let (mut claims, mut settings) =
                (Claims::default(), Settings { reading: self.reading.clone(), ..Settings::default() });
            // Its bounds are then in the file's own coordinates, as `mesh` would place it.
            settings.stage.up = Model::is_named_by(path).then_some(UpAxis::Y);
            let mut job = Job::open(path, (&settings, Default::default()), Backend::default(), &mut claims)?;
            job.vet(&mut claims)?;
            let destination = Destination::named_by(path, job.output.as_ref(), None)?;
            OutputRequest { destination, sequence: job.sequence() }.settle(&"".into(), &mut claims)?;
            let Some(scene) = job.animation.first_scene() else { return Ok(()) };
            let (model, frames) = (job.animation.script().and_then(Script::model), job.sequence().count());
            mention(format_args!(
                "{}: ok, {}, {}{}",
                path.display(),
                counted(job.primitives, "primitive"),
                counted(model.map_or(scene.lights.len(), |model| model.lights.len()) as u64, "light"),
                if frames > 1 { format!(", {frames} frames") } else { String::new() }
            ));
            for (name, list) in facts(scene, model).into_iter().filter(|fact| !fact.1.is_empty()) {
                mention(format_args!("  {name:<11}{}", list.join(", ")));
            }
            Ok(())
        })
    }
}

fn facts(scene: &Scene, model: Option<&Model>) -> Vec<(&'static str, Vec<String>)> {
    let (bounds, counts) = (scene.bounds(), scene.counts());
    // Six digits of the whole, so that rounding shows as zero.
    let decimals = (5.0 - bounds.size().max_element().max(1e-30).log10().floor()).clamp(0.0, 30.0) as usize;
    let number = |value: f64| (format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0).to_string();
    let point = |point: DVec3| point.to_array().map(number).join(" ");
    let spans =
        [("from", bounds.low), ("to", bounds.high), ("centre", bounds.centre()), ("size", bounds.size())];
    let kinds = [
        (counts.triangles, "triangle"),
        (counts.spheres, "sphere"),
        (counts.solids, "other solid"),
        (counts.instances, "instance"),
        (counts.materials, "material"),
        (counts.images, "image"),
    ];
    let quoted = |name: &str| format!("{name:?}");
    let mut facts = vec![
        (
            "bounds",
            spans
                .iter()
                .filter(|_| !bounds.is_empty())
                .map(|&(name, at)| format!("{name} {}", point(at)))
                .collect(),
        ),
        (
            "stored",
            kinds
                .iter()
                .filter(|kind| kind.0 > 0)
                .map(|&(count, what)| counted(count as u64, what))
                .collect(),
        ),
    ];
    if model.is_none() && scene.background.map.is_some() {
        facts.push(("light", vec!["an environment".into()]));
    }
    if let Some(model) = model {
        facts.push(("cameras", model.camera_names().iter().map(|name| quoted(name)).collect()));
        facts.push((
            "animations",
            model.clips().map(|(name, seconds)| format!("{} ({seconds:.2} s)", quoted(name))).collect(),
        ));
        facts.push(("variants", model.variants().map(quoted).collect()));
    }
    facts
}
