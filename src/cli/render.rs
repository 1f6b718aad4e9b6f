//! `octaray SCENE...`.

use super::arguments::{Common, Settings, whole_numbers};
use super::cluster::render_shard;
use super::destination::{Destination, print};
use super::failure::{Usage, each_scene};
use super::job::Job;
use super::load::load;
use super::messages::{Progress, counted, mention};
use super::progressive::{self, Budget};
use anyhow::{Result, ensure};
use octaray::{Options, Parsed, RayCounts, Rendering, Share};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Render {
    /// Scene files or meshes; - is standard input
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// The image or movie to write, - for standard output, or a folder [default: the scene's `output`, else its name with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep taking samples for this long, or until there are --spp of them
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "shard")]
    time: Option<Duration>,
    /// Render share K of N, counting from 0, to a part file for `octaray merge`
    #[arg(long, value_name = "K/N", value_parser = share, requires = "output")]
    shard: Option<Share>,
    /// Print the time of each phase and the number of rays, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds")
}

fn share(text: &str) -> Result<Share, &'static str> {
    let numbers = whole_numbers(text, &['/']).filter(|[index, count]| index < count);
    numbers.map(|[index, count]| Share { index, count }).ok_or("expected K/N with K below N, such as 0/8")
}

/// What a render has done so far.
#[derive(Default)]
pub struct Tally {
    pub rays: RayCounts,
    /// Making pictures, which includes any parsing and building for them.
    pub busy: Duration,
    pub samples: u32,
    /// Whether an earlier run had left nothing to do.
    pub was_finished: bool,
}

impl Render {
    pub fn run(&self, common: &Common) -> Result<()> {
        let is_folder = self.output.as_deref().is_some_and(Path::is_dir);
        if self.scenes.len() > 1 && self.output.is_some() && (!is_folder || self.shard.is_some()) {
            return Err(Usage("with several scenes, -o must name a folder that exists".into()).into());
        }
        if self.json && self.output.as_deref() == Some(Path::new("-")) {
            return Err(Usage("--json and `-o -` cannot share standard output".into()).into());
        }
        let mut taken = HashSet::new();
        each_scene(&self.scenes, |path| self.render(path, common, &mut taken))
    }

    fn destination(&self, scene: &Path, parsed: &Parsed) -> Result<Destination> {
        let format = self.settings.format;
        match self.output.as_deref() {
            None => Destination::named_by(scene, parsed, format),
            Some(path) if self.shard.is_some() => {
                Destination::given(path, format.or(Some(octaray::Format::Png)))
            }
            Some(folder) if folder.is_dir() => {
                let named = Destination::named_by(scene, &Parsed::default(), format)?;
                Ok(Destination { path: folder.join(named.path), ..named })
            }
            Some(path) => Destination::given(path, format),
        }
    }

    /// `taken` are the files that earlier scenes of this run have written.
    fn render(&self, path: &Path, common: &Common, taken: &mut HashSet<PathBuf>) -> Result<()> {
        log::info!("reading {}", path.display());
        let start = Instant::now();
        let (script, parsed) = load(path, &self.settings.reading)?;
        let destination = self.destination(path, &parsed)?;
        let name = destination.path.display();
        ensure!(
            taken.insert(destination.path.clone()),
            "{}: an earlier scene has written {name}; -o FOLDER names each after its scene",
            path.display()
        );
        ensure!(
            destination.path.canonicalize().ok().is_none_or(|real| Some(real) != path.canonicalize().ok()),
            "{name} is the scene itself"
        );
        let mut view = parsed.scene.view.clone();
        self.settings.overrides.apply(&mut view);
        let is_gradual = self.time.is_some() || progressive::suits(&view);
        let mut job = Job::new(
            script,
            parsed,
            &self.settings,
            common.simd.unwrap_or_default(),
            is_gradual || self.shard.is_some(),
        )?;
        let (sequence, mut tally) =
            (job.sequence(), Tally { samples: view.samples_taken(), ..Tally::default() });
        let is_one_exposure = !sequence.is_animation && job.animation.moments(0).len() == 1;
        if self.time.is_some() && !is_one_exposure {
            return Err(
                Usage("--time is for a still with no motion blur; give an animation --spp".into()).into()
            );
        }
        if self.shard.is_none() {
            sequence.check(&destination, &view)?;
        }
        let read = Instant::now();
        log::info!("reading took {:.2?}", read - start);

        if let Some(share) = self.shard {
            render_shard(&mut job, share, &destination, &mut tally)?;
        } else {
            let (bar, linear) = (Progress::start(), destination.format.holds_floats());
            sequence.write(&destination, |frame| {
                let begun = Instant::now();
                let rendering = if is_gradual && is_one_exposure {
                    let budget = Budget {
                        time: self.time,
                        is_open_ended: self.time.is_some() && self.settings.overrides.spp.is_none(),
                    };
                    progressive::render(&mut job, &destination, budget, &bar, &mut tally.samples)?
                } else {
                    let done = f64::from(frame - sequence.frames.start());
                    let progress = |share: f64| bar.report((done + share) / f64::from(sequence.count()));
                    job.animation
                        .render(frame, &Options { crop: job.crop, linear, progress: Some(&progress) })?
                };
                let Rendering { image, rays } = rendering;
                (tally.rays, tally.busy) = (tally.rays + rays, tally.busy + begun.elapsed());
                log::info!("frame {frame} took {:.2?} to build and render", begun.elapsed());
                Ok(image)
            })?;
            progressive::forget(&destination, is_gradual && is_one_exposure);
        }
        let spent = job.animation.spent();
        let rendering = tally.busy.saturating_sub(spent.parsing + spent.building);
        let phases = [
            read - start + spent.parsing,
            spent.building,
            rendering,
            read.elapsed().saturating_sub(tally.busy),
        ];
        log::info!("parsing, building, rendering and writing took {phases:.2?}");
        self.report(&job, &destination, &tally, phases)
    }

    fn report(
        &self,
        job: &Job,
        destination: &Destination,
        tally: &Tally,
        phases: [Duration; 4],
    ) -> Result<()> {
        let [parse_ms, build_ms, render_ms, write_ms] = phases.map(|phase| phase.as_micros() as f64 / 1e3);
        let ([width, height], frames) =
            (job.crop.map_or(job.animation.view().size, |crop| crop.size), job.sequence().count());
        let (threads, simd, rays, primitives) =
            (rayon::current_num_threads(), job.backend.name(), tally.rays.total(), job.primitives);
        if self.json {
            return print(serde_json::json!({
                "output": destination.path.to_string_lossy(), "width": width, "height": height, "frames": frames,
                "spp": tally.samples, "primitives": primitives, "threads": threads, "simd": simd,
                "rays": rays, "camera_rays": tally.rays.camera, "shadow_rays": tally.rays.shadow, "bounce_rays": tally.rays.bounce,
                "parse_ms": parse_ms, "build_ms": build_ms, "render_ms": render_ms, "write_ms": write_ms,
                "peak_memory_bytes": super::machine::peak_memory(),
            }));
        }
        let name = match self.shard {
            Some(_) => destination.path.display().to_string(),
            None => job.sequence().name(destination),
        };
        if tally.was_finished {
            mention(format_args!("{name} is finished already"));
            return Ok(());
        }
        let several =
            |count: u32, what: &str| if count > 1 { format!(", {count} {what}") } else { String::new() };
        mention(format_args!(
            "{name}: {width}x{height}{}{}, {}, {:.1?}, {:.1} Mrays/s ({}, {simd})",
            several(frames, "frames"),
            several(tally.samples, "samples"),
            counted(primitives, "primitive"),
            phases.iter().sum::<Duration>(),
            rays as f64 / render_ms.max(1e-3) / 1e3,
            counted(threads as u64, "thread"),
        ));
        Ok(())
    }
}
