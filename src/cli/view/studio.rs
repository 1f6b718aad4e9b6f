//! The worker: it follows the scene's files, flies the camera and renders.

use super::controls::{Request, Shared};
use super::flight::{camera_line, fly};
use crate::cli::arguments::{Overrides, Reading};
use crate::cli::claims::Claims;
use crate::cli::interrupt;
use crate::cli::load::{report_warnings, script};
use crate::cli::messages::say;
use crate::cli::sink::{print, write_to};
use anyhow::Result;
use octaray::{
    Backend, Camera, Exposure, Format, Image, Integrator, Options, Share, Source, View, World, WorldCache,
};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// While the camera moves, the resolution drops until a frame takes no longer than this.
const SLOWEST_FRAME: f64 = 1.0 / 24.0;
const COARSEST: f64 = 16.0;
/// How long after the last movement refining starts.
const SETTLING: Duration = Duration::from_millis(120);
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// Where refining ends, unless the scene asks for more.
const CLASSIC_SAMPLES: u32 = 64;
const PHYSICAL_SAMPLES: u32 = 16_384;

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

/// Reads the scene again and again.
struct Loader {
    path: PathBuf,
    reading: Reading,
    overrides: Overrides,
    cache: WorldCache,
    watched: Vec<(PathBuf, Stamp)>,
}

/// The scene as its file last had it.
struct Loaded {
    world: World,
    view: View,
    /// Roughly, for the speed of flight.
    size: f64,
}

impl Loader {
    fn load(&mut self) -> Result<Loaded> {
        // Stamped first, so that a save during the reading is noticed.
        self.watched.iter_mut().for_each(|(path, seen)| *seen = stamp(path));
        let mut script = script(Source::copy(&self.path)?, &self.reading)?;
        let parsed = script.at(0.0);
        let new: Vec<_> =
            script.files().filter(|&file| self.watched.iter().all(|watched| watched.0 != *file)).collect();
        self.watched.extend(new.into_iter().map(|file| (file.clone(), stamp(file))));
        let parsed = parsed?;
        report_warnings(&parsed.warnings, &self.reading)?;
        let (mut view, core) = (parsed.scene.view.clone(), parsed.scene.core());
        self.overrides.apply(&mut view);
        let size = core
            .size()
            .length()
            .max(core.centre().distance(view.camera.from))
            .max(view.camera.from.distance(view.camera.at) * 1e-3);
        Ok(Loaded {
            world: self.cache.lower(&parsed.scene)?,
            view: View { transparent: false, ..view },
            size,
        })
    }

    fn reads(&self, path: &Path) -> bool {
        let mut claims = Claims::default();
        self.watched.iter().for_each(|(file, _)| claims.read(file));
        !claims.is_free(path)
    }

    fn has_changed(&self) -> bool {
        self.watched.iter().any(|(path, seen)| stamp(path) != *seen)
    }
}

enum Picture {
    /// The next one will be quick and, if it must be, coarse.
    Stale,
    /// The camera has stopped, at this time, on a picture that may be coarse.
    Rough(Instant),
    Refining(Box<Exposure>),
    Finished,
}

pub struct Studio {
    loader: Loader,
    loaded: Loaded,
    /// What is being shown: the scene's view with our own camera, size and integrator.
    view: View,
    picture: Picture,
    shown: Option<Image>,
    /// Seconds for each pixel, and between frames, lately.
    pixel_time: f64,
    frame_time: f64,
    last_frame: Instant,
}

impl Studio {
    pub fn open(path: PathBuf, reading: Reading, overrides: Overrides, backend: Backend) -> Result<Self> {
        let mut loader = Loader {
            watched: vec![(path.clone(), None)],
            path,
            reading,
            overrides,
            cache: WorldCache::new(backend),
        };
        let loaded = loader.load()?;
        let (view, picture) = (loaded.view.clone(), Picture::Stale);
        Ok(Self {
            loader,
            loaded,
            view,
            picture,
            shown: None,
            pixel_time: 0.0,
            frame_time: 0.0,
            last_frame: Instant::now(),
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.view.size
    }

    /// Runs until `redraw` says that the window has gone.
    pub fn work(mut self, shared: &Shared, redraw: &dyn Fn() -> bool) {
        let (mut looked, mut moved) = (Instant::now(), Instant::now());
        loop {
            let patience = match self.picture {
                Picture::Stale | Picture::Refining(_) => Duration::ZERO,
                Picture::Rough(since) => SETTLING.saturating_sub(since.elapsed()),
                Picture::Finished => BETWEEN_LOOKS,
            };
            let input = shared.take(patience);
            if input.moves() || input.size != self.view.size {
                let seconds = moved.elapsed().as_secs_f64();
                fly(
                    &mut self.view.camera,
                    &input,
                    if seconds < 0.25 { seconds } else { SLOWEST_FRAME },
                    self.loaded.size,
                );
                (self.view.size, self.picture, moved) = (input.size, Picture::Stale, Instant::now());
            }
            let mut outcome = input.requests.iter().try_for_each(|&request| self.serve(request, shared));
            // A save puts Ctrl-C off.
            interrupt::obey();
            if looked.elapsed() >= BETWEEN_LOOKS {
                looked = Instant::now();
                if self.loader.has_changed() {
                    outcome = outcome.and(self.reload(shared));
                }
            }
            let drawn = self.draw(shared);
            let changed = !input.requests.is_empty() || outcome.is_err() || !matches!(drawn, Ok(false));
            if let Err(error) = outcome.and(drawn) {
                say(format_args!("{error:#}"));
                shared.display().message = format!("{error:#}");
            }
            if changed && !redraw() {
                return;
            }
        }
    }

    fn reload(&mut self, shared: &Shared) -> Result<()> {
        let loaded = self.loader.load()?;
        // The user's own flying and switching stand, unless the file has just said otherwise.
        let (old, new, ours) = (&self.loaded.view, &loaded.view, &self.view);
        let place = |camera: &Camera| (camera.from, camera.at, camera.up);
        let (from, at, up) =
            place(if place(&old.camera) == place(&new.camera) { &ours.camera } else { &new.camera });
        let integrator = if old.integrator == new.integrator { ours.integrator } else { new.integrator };
        self.view = View {
            camera: Camera { from, at, up, ..new.camera },
            size: ours.size,
            integrator,
            ..new.clone()
        };
        (self.loaded, self.picture) = (loaded, Picture::Stale);
        shared.display().message.clear();
        log::info!("reloaded");
        Ok(())
    }

    fn serve(&mut self, request: Request, shared: &Shared) -> Result<()> {
        match request {
            Request::PrintCamera => {
                shared.display().message = camera_line(&self.view.camera);
                print(camera_line(&self.view.camera))?;
            }
            Request::Save => {
                let stem = self.loader.path.file_stem().unwrap_or_default().display().to_string();
                let free = (1..)
                    .map(|number| PathBuf::from(format!("{stem}-view-{number}.png")))
                    .find(|path| path.symlink_metadata().is_err() && !self.loader.reads(path));
                if let Some((path, image)) = free.zip(self.shown.as_ref()) {
                    write_to(&path, |stream| image.encode(Format::Png, stream))?;
                    shared.display().message = format!("saved {}", path.display());
                    print(path.display())?;
                }
            }
            Request::SwitchIntegrator => {
                let is_tracing_paths = self.view.integrator == Integrator::PathTracer;
                self.view.integrator =
                    if is_tracing_paths { Integrator::RayTracer } else { Integrator::PathTracer };
                self.picture = Picture::Stale;
            }
            Request::ResetCamera => {
                (self.view.camera, self.picture) = (self.loaded.view.camera.clone(), Picture::Stale)
            }
        }
        Ok(())
    }

    /// Takes the picture one step on, and says whether there is a new one.
    fn draw(&mut self, shared: &Shared) -> Result<bool> {
        let (start, world, [width, height]) = (Instant::now(), &self.loaded.world, self.view.size);
        let (image, rays, samples) = match std::mem::replace(&mut self.picture, Picture::Finished) {
            Picture::Finished => return Ok(false),
            Picture::Stale => {
                let coarseness = (self.pixel_time * f64::from(width) * f64::from(height) / SLOWEST_FRAME)
                    .sqrt()
                    .clamp(1.0, COARSEST);
                let size = self.view.size.map(|side| (f64::from(side) / coarseness).ceil() as u32);
                let rendering = world.render(
                    &View { size, samples: 1, light_samples: 1, ..self.view.clone() },
                    &Options::default(),
                )?;
                let pixel_time = start.elapsed().as_secs_f64() / f64::from(size[0]) / f64::from(size[1]);
                self.pixel_time =
                    if self.pixel_time > 0.0 { 0.7 * self.pixel_time + 0.3 * pixel_time } else { pixel_time };
                self.picture = Picture::Rough(Instant::now());
                (rendering.image, rendering.rays.total(), 1)
            }
            Picture::Rough(since) if since.elapsed() < SETTLING => {
                self.picture = Picture::Rough(since);
                return Ok(false);
            }
            Picture::Rough(_) => {
                let enough = if self.view.integrator == Integrator::RayTracer {
                    CLASSIC_SAMPLES
                } else {
                    PHYSICAL_SAMPLES
                };
                let view = View { samples: self.view.samples.max(enough), grid: None, ..self.view.clone() };
                self.picture = Picture::Refining(Exposure::new(&view, None, Share::WHOLE)?.into());
                return Ok(false);
            }
            Picture::Refining(mut exposure) => {
                let (before, samples_before) = (exposure.rays().total(), exposure.samples());
                let progress = |_| {
                    if shared.has_news() || start.elapsed() > 2 * BETWEEN_LOOKS {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                };
                // A pass that is broken off goes on from there next time.
                let _ = exposure.advance(world, Some(&progress));
                let (rays, samples) = (exposure.rays().total() - before, exposure.samples());
                let image = (samples > samples_before).then(|| exposure.image(false));
                self.picture =
                    if exposure.is_complete() { Picture::Finished } else { Picture::Refining(exposure) };
                let Some(image) = image else { return Ok(false) };
                (image, rays, samples)
            }
        };
        let since_last = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let frame_time = if since_last < SETTLING.as_secs_f64() + start.elapsed().as_secs_f64() {
            since_last
        } else {
            start.elapsed().as_secs_f64()
        };
        self.frame_time = if (0.3..3.0).contains(&(frame_time / self.frame_time)) {
            0.9 * self.frame_time + 0.1 * frame_time
        } else {
            frame_time
        };
        let ([across, down], rate) = (image.size(), rays as f64 / start.elapsed().as_secs_f64() / 1e6);
        let mut display = shared.display();
        display.status = format!(
            "{:.1} fps  {rate:.1} Mrays/s  {across}x{down}  {samples} spp  {}",
            self.frame_time.recip(),
            self.view.integrator
        );
        log::debug!("{}", display.status);
        display.picture = Some(self.shown.insert(image).clone());
        Ok(true)
    }
}
