//! `octaray SCENE...`.

use super::arguments::{Settings, whole_numbers};
use super::batch::{self, Ticket};
use super::claims::Claims;
use super::cluster::render_shard;
use super::destination::Destination;
use super::failure::{Reported, Usage, each_scene};
use super::folders::Inputs;
use super::job::{Job, JobStats};
use super::load::is_standard_stream;
use super::memory;
use super::messages::{ProgressBar, mention};
use super::naming::OutputRequest;
use super::progressive::{self, TimeBudget};
use super::sequence::SequenceOutput;
use super::sink::cannot_write;
use super::summary::Summary;
use anyhow::{Context, Result};
use octaray::part::Sequence;
use octaray::{Animation, Backend, Format, Options, Png, PngRendering, RayCounts, Rendering, Share};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Render {
    /// Scene files, models, or folders of models; - is standard input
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

impl Render {
    pub fn run(&self, backend: Backend) -> Result<()> {
        let inputs = Inputs::find(&self.scenes)?;
        self.prepare_folders(&inputs)?;
        if self.json && self.output.as_deref() == Some(Path::new("-")) {
            return Err(Usage("--json and `-o -` cannot share standard output".into()).into());
        }
        let purpose = self.settings.purpose(self.output.as_deref(), self.time.is_some());
        let (mut claims, open) = (Claims::default(), |scene: &Path, claims: &mut Claims| {
            Job::open(scene, (&self.settings, purpose), backend, claims)
        });
        let tickets = match &inputs.scenes[..] {
            [scene] => vec![Some(Ticket::new(scene))],
            _ => batch::plan(&inputs, &mut claims, |scene, claims| {
                let job = open(scene, claims)?;
                self.output_request(scene, inputs.branch(scene), &job).map(|request| (job, request))
            }),
        };
        let mut tickets = tickets.into_iter();
        each_scene(&inputs.scenes, |scene| {
            log::info!("reading {}", scene.display());
            memory::blame(scene);
            let (start, ticket) = (Instant::now(), tickets.next().flatten().ok_or(Reported)?);
            let mut job = ticket.job.map_or_else(|| open(scene, &mut claims), Ok)?;
            let mut request = self.output_request(scene, inputs.branch(scene), &job)?;
            if let Some(alias) = ticket.alias {
                request.destination.path = request.destination.with_stem(&alias);
                let name = alias.display();
                mention(format_args!(
                    "{}: another scene has its name, so it goes by {name}",
                    scene.display()
                ));
            }
            let destination = request.grant(&mut job, &ticket.owner, &mut claims)?;
            request.sequence.check(&destination, self.shard.is_none() && job.animation.view().transparent)?;
            job.check_format(destination.format, self.shard.is_some())?;
            let summary = self.render(&mut job, &destination, &mut claims, start)?;
            if self.json {
                return summary.print_json(&job, &destination);
            }
            summary.mention(&job, &request.sequence.name(&destination));
            Ok(())
        })
    }

    /// Makes the tree that the pictures of a folder's models go in.
    fn prepare_folders(&self, inputs: &Inputs) -> Result<()> {
        let output = self.output.as_deref();
        if inputs.has_folders() {
            if self.shard.is_some()
                || output.is_some_and(|path| {
                    !path.is_dir() && (is_standard_stream(path) || Format::of(path).is_ok())
                })
            {
                return Err(Usage("with a folder of models, -o must name a folder".into()).into());
            }
            for folder in
                inputs.scenes.iter().map(|scene| output.unwrap_or(".".as_ref()).join(inputs.branch(scene)))
            {
                std::fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
            }
        } else if inputs.scenes.len() > 1 && output.is_some_and(|path| !path.is_dir() || self.shard.is_some())
        {
            return Err(Usage("with several scenes, -o must name a folder that exists".into()).into());
        }
        Ok(())
    }

    /// `branch` is where the picture goes within a folder.
    fn output_request(&self, scene: &Path, branch: &Path, job: &Job) -> Result<OutputRequest> {
        if self.time.is_some() && (job.sequence().is_animation || job.is_blurred()) {
            return Err(
                Usage("--time is for a still with no motion blur; give an animation --spp".into()).into()
            );
        }
        let format = self.settings.format;
        let destination = match self.output.as_deref() {
            None => Destination::named_by(scene, job.output.as_ref(), format)?.within(branch),
            Some(path) if self.shard.is_some() => Destination::given(path, format.or(Some(Format::Png)))?,
            Some(folder) if folder.is_dir() => {
                Destination::named_by(scene, None, format)?.within(&folder.join(branch))
            }
            Some(path) => Destination::given(path, format)?,
        };
        Ok(OutputRequest {
            destination,
            sequence: if self.shard.is_some() { Sequence::STILL } else { job.sequence() },
        })
    }

    /// `start` is when the reading began.
    fn render(
        &self,
        job: &mut Job,
        destination: &Destination,
        claims: &mut Claims,
        start: Instant,
    ) -> Result<Summary> {
        let is_resumable =
            !job.sequence().is_animation && !destination.is_stream() && progressive::suits(job);
        let is_gradual = is_resumable || self.time.is_some();
        if is_gradual || self.shard.is_some() || self.settings.reading.strict {
            job.vet(claims)?;
        }
        job.warn()?;
        let mut stats = JobStats { samples: job.animation.view().samples_taken(), ..JobStats::default() };
        let read = Instant::now();
        log::info!("reading took {:.2?}", read - start);

        if let Some(share) = self.shard {
            render_shard(job, share, destination, claims, &mut stats)?;
        } else if is_gradual {
            let is_open_ended = self.time.is_some() && self.settings.overrides.spp.is_none();
            progressive::render(
                job,
                destination,
                TimeBudget { time: self.time, is_open_ended },
                claims,
                &mut stats,
            )?;
        } else {
            render_frames(job, destination, &mut stats)?;
        }
        let spent = job.animation.spent();
        let rendering = stats.busy.saturating_sub(spent.parsing + spent.building);
        let phases = [
            read - start + spent.parsing,
            spent.building,
            rendering,
            read.elapsed().saturating_sub(stats.busy),
        ];
        log::info!("parsing, building, rendering and writing took {phases:.2?}");
        Ok(Summary { stats, phases })
    }
}

fn render_frames(job: &mut Job, destination: &Destination, stats: &mut JobStats) -> Result<()> {
    let sequence = job.sequence();
    let mut frames =
        Frames { job, stats, bar: ProgressBar::start(), linear: destination.format.holds_floats() };
    if destination.format == Format::Png && !destination.is_stream() {
        let png = |frame| {
            frames.make(frame, |animation, options| {
                let PngRendering { png, rays, compressing } = animation.render_png(frame, options)?;
                Ok((png, rays, compressing))
            })
        };
        return sequence.write_stills(destination, png, Png::write);
    }
    sequence.write(destination, |frame| {
        frames.make(frame, |animation, options| {
            let Rendering { image, rays } = animation.render(frame, options)?;
            Ok((image, rays, Duration::ZERO))
        })
    })
}

struct Frames<'a> {
    job: &'a mut Job,
    stats: &'a mut JobStats,
    bar: ProgressBar,
    linear: bool,
}

impl Frames<'_> {
    /// `render` gives the picture, its rays, and how much of its time counts as writing.
    fn make<T>(
        &mut self,
        frame: u32,
        render: impl FnOnce(&mut Animation, &Options) -> Result<(T, RayCounts, Duration)>,
    ) -> Result<T> {
        let (Self { job, stats, bar, linear }, begun) = (self, Instant::now());
        let (done, count) = (f64::from(frame - job.frames.start()), f64::from(job.sequence().count()));
        let progress = |share: f64| bar.report((done + share) / count);
        let options = Options { crop: job.crop, linear: *linear, progress: Some(&progress) };
        let (picture, rays, writing) = render(&mut job.animation, &options)?;
        (stats.rays, stats.busy) = (stats.rays + rays, stats.busy + begun.elapsed().saturating_sub(writing));
        log::info!("frame {frame} took {:.2?} to build and render", begun.elapsed());
        job.warn().map(|()| picture)
    }
}
