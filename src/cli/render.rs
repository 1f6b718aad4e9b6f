//! `octaray SCENE`.

use super::arguments::{Common, Render};
use super::destination::{Destination, check_destination, print, write_to};
use super::failure::Usage;
use super::load::load;
use super::messages::{Progress, mention};
use anyhow::Result;
use octaray::{Options, RenderError, World};
use std::ops::ControlFlow;
use std::time::Instant;

/// Times consecutive phases.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Milliseconds since the last lap.
    pub fn lap(&mut self, phase: &str) -> f64 {
        let elapsed = std::mem::replace(&mut self.0, Instant::now()).elapsed();
        log::info!("{phase} took {elapsed:.2?}");
        elapsed.as_micros() as f64 / 1e3
    }
}

pub fn run(arguments: &Render, common: &Common) -> Result<()> {
    let path = arguments.scene.as_deref().expect("required without a subcommand");
    let given =
        arguments.output.as_deref().map(|output| Destination::given(output, arguments.format)).transpose()?;
    if arguments.json && given.as_ref().is_some_and(Destination::is_standard_output) {
        return Err(Usage("--json and `-o -` cannot share standard output".into()).into());
    }
    log::info!("reading {}", path.display());
    let mut stopwatch = Stopwatch::start();
    let parsed = load(path, &arguments.reading)?;
    let destination = given.map_or_else(|| Destination::named_by(path, &parsed, arguments.format), Ok)?;
    check_destination(&destination.path)?;
    let mut view = parsed.scene.view.clone();
    arguments.overrides.apply(&mut view);
    let primitives = parsed.scene.primitive_count();
    log::debug!("{primitives} primitives, {} lights, {view:?}", parsed.scene.lights.len());
    let parse_ms = stopwatch.lap("reading");

    let world = World::with_backend(&parsed.scene, common.simd.unwrap_or_default())?;
    drop(parsed);
    let build_ms = stopwatch.lap("building");

    let bar = Progress::start();
    let progress = |share| {
        bar.show(share);
        ControlFlow::Continue(())
    };
    let options = Options {
        crop: arguments.crop,
        floats: destination.format.holds_floats(),
        progress: Some(&progress),
    };
    let rendering = world.render(&view, &options).map_err(|error| match error {
        RenderError::Invalid(problem) => anyhow::Error::from(Usage(problem.to_string())),
        other => other.into(),
    })?;
    drop(bar);
    let render_ms = stopwatch.lap("rendering");

    write_to(&destination.path, |stream| rendering.image.encode(destination.format, stream))?;
    let write_ms = stopwatch.lap("writing");

    let ([width, height], rays) = (rendering.image.size(), rendering.rays.total());
    let (threads, simd) = (rayon::current_num_threads(), world.backend().name());
    if arguments.json {
        return print(serde_json::json!({
            "output": destination.path.to_string_lossy(), "width": width, "height": height,
            "primitives": primitives, "rays": rays, "threads": threads, "simd": simd,
            "parse_ms": parse_ms, "build_ms": build_ms, "render_ms": render_ms, "write_ms": write_ms,
            "peak_memory_bytes": super::machine::peak_memory(),
        }));
    }
    mention(format_args!(
        "{}: {width}x{height}, {primitives} primitives, {:.1} ms, {:.1} Mrays/s ({threads} threads, {simd})",
        destination.path.display(),
        parse_ms + build_ms + render_ms + write_ms,
        rays as f64 / render_ms / 1e3,
    ));
    Ok(())
}
