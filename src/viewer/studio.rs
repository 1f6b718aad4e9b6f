//! The worker: it reloads the scene, flies the camera and renders.

use super::controls::{Request, Shared};
use super::flight::{camera_line, fly};
use super::host::ViewerHost;
use super::loader::{Loaded, Loader};
use crate::film::Share;
use crate::image::Image;
use crate::render::{Exposure, Options};
use crate::scene::{Camera, Denoiser, Integrator, View};
use anyhow::Result;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// While the camera moves, the resolution drops until a frame takes no longer than this.
const SLOWEST_FRAME: f64 = 1.0 / 24.0;
const COARSEST: f64 = 16.0;
/// How long after the last movement refining starts.
const SETTLING: Duration = Duration::from_millis(120);
const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// Where refining ends, unless the scene asks for more.
const CLASSIC_SAMPLES: u32 = 64;
const PHYSICAL_SAMPLES: u32 = 16_384;

enum Picture {
    /// The next one will be quick and, if it must be, coarse.
    Stale,
    /// The camera has stopped, at this time, on a picture that may be coarse.
    Rough(Instant),
    Refining(Box<Exposure>),
    Finished,
}

pub struct Studio {
    host: Box<dyn ViewerHost>,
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
    pub fn open(mut loader: Loader, mut host: Box<dyn ViewerHost>) -> Result<Self> {
        let loaded = loader.load(&mut *host)?;
        let (view, picture) = (loaded.view.clone(), Picture::Stale);
        Ok(Self {
            host,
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
            if looked.elapsed() >= BETWEEN_LOOKS {
                looked = Instant::now();
                if self.loader.has_changed() {
                    outcome = outcome.and(self.reload(shared));
                }
            }
            let drawn = self.draw(shared);
            let changed = !input.requests.is_empty() || outcome.is_err() || !matches!(drawn, Ok(false));
            if let Err(error) = outcome.and(drawn) {
                self.host.report(&error);
                shared.display().message = format!("{error:#}");
            }
            if changed && !redraw() {
                return;
            }
        }
    }

    fn reload(&mut self, shared: &Shared) -> Result<()> {
        let loaded = self.loader.load(&mut *self.host)?;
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
                self.host.print(&camera_line(&self.view.camera))?;
            }
            Request::Save => {
                if let Some(image) = &self.shown {
                    let path = self.host.save(image, &self.loader.files())?.display().to_string();
                    shared.display().message = format!("saved {path}");
                    self.host.print(&path)?;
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
                    &View {
                        size,
                        samples: 1,
                        light_samples: 1,
                        denoiser: Denoiser::Off,
                        ..self.view.clone()
                    },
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
                // A denoiser may take longer than many passes, so it waits for four times the samples.
                let is_due = self.view.denoiser != Denoiser::OpenImageDenoise
                    || exposure.is_complete()
                    || samples.max(1).ilog(4) > samples_before.max(1).ilog(4);
                let image =
                    (samples > samples_before && is_due).then(|| exposure.denoised_image()).transpose()?;
                let image = image.map(|image| exposure.finish(image, false));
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
            "{:.1} fps  {rate:.1} Mrays/s  {across}x{down}  {samples} spp  {}{}",
            self.frame_time.recip(),
            self.view.integrator,
            if samples > 1 && self.view.denoiser == Denoiser::OpenImageDenoise { "  denoised" } else { "" }
        );
        log::debug!("{}", display.status);
        display.picture = Some(self.shown.insert(image).clone());
        Ok(true)
    }
}
