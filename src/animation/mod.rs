//! From a script to its frames.

mod warnings;

use crate::film::{Blur, Share};
use crate::input::diagnostic::Diagnostic;
use crate::integrator::RayCounts;
use crate::language::{Parsed, Script, Timing};
use crate::render::{Exposure, Options, PngRendering, RenderError, Rendering};
use crate::scene::{Integrator, Material, Scene, View, limits};
use crate::world::{World, WorldCache};
use glam::DVec3;
use octaray_core::InvalidScene;
use octaray_core::simd::Backend;
use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};
use warnings::FreshWarnings;

/// Why a frame could not be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AnimationError {
    /// The script has an error at that moment.
    #[error(transparent)]
    Script(#[from] Diagnostic),
    /// The render failed.
    #[error(transparent)]
    Render(#[from] RenderError),
}

impl From<InvalidScene> for AnimationError {
    fn from(invalid: InvalidScene) -> Self {
        Self::Render(invalid.into())
    }
}

/// The time that has gone into each phase.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// Evaluating the script for later moments.
    pub parsing: Duration,
    /// Lowering, and building trees.
    pub building: Duration,
}

type Adjust = Box<dyn Fn(&mut View) + Send + Sync>;

/// Renders a script's frames, in any order. What does not change is not read or built again.
pub struct Animation {
    /// Dropped once it can have nothing new to say.
    script: Option<Script>,
    warnings: FreshWarnings,
    timing: Timing,
    /// How many frames the script's own `t` runs over.
    own_frames: u32,
    moves: bool,
    /// Whether the camera circles `centre`.
    turntable: bool,
    centre: DVec3,
    pivot: Option<DVec3>,
    size: [u32; 2],
    adjust: Adjust,
    backend: Backend,
    cache: WorldCache,
    /// The first moment's scene, until it has been lowered.
    unbuilt: Option<Scene>,
    /// The moment that was staged last, its world and its view before any adjustment.
    staged: (f64, Option<World>, View),
    spent: Spent,
}

impl Animation {
    /// `first` is what `script.at(0.0)` gave.
    pub fn new(script: Script, first: Parsed, backend: Backend) -> Self {
        let mut warnings = FreshWarnings::default();
        warnings.add(first.warnings);
        let Parsed { scene, timing, moves, pivot, .. } = first;
        Self {
            script: Some(script),
            warnings,
            timing,
            own_frames: timing.frames,
            moves,
            turntable: false,
            centre: scene.view.camera.at,
            pivot,
            size: scene.view.size,
            adjust: Box::new(|_| {}),
            backend,
            cache: WorldCache::new(backend),
            staged: (0.0, None, scene.view.clone()),
            unbuilt: Some(scene),
            spent: Spent::default(),
        }
    }

    /// Has the camera go once around the scene in this many frames, while the scene's own animation
    /// plays once. It circles the point that it looks at if that is among the shapes, and otherwise
    /// their middle. This must come before any frame is rendered.
    pub fn turntable(&mut self, frames: u32) {
        (self.turntable, self.timing.frames) = (true, frames.clamp(1, limits::FRAMES));
        if let Some(pivot) = self.pivot {
            self.centre = pivot;
        } else if let Some(scene) = &self.unbuilt {
            let (core, camera) = (scene.core(), &scene.view.camera);
            let is_near = core.centre().distance(camera.at) < 0.25 * core.centre().distance(camera.from);
            self.centre = if is_near || scene.primitive_count() == 0 { camera.at } else { core.centre() };
        }
    }

    /// Changes every frame's view, as command-line flags do.
    pub fn adjust(&mut self, adjust: impl Fn(&mut View) + Send + Sync + 'static) {
        self.adjust = Box::new(adjust);
    }

    /// The length and pace.
    pub fn timing(&self) -> Timing {
        self.timing
    }

    /// The time spent so far on all but rendering.
    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// The moments, in frames, that one frame blends.
    pub fn moments(&self, frame: u32) -> Vec<f64> {
        let shutter = self.timing.shutter.filter(|_| self.moves || self.turntable);
        let offsets = shutter.iter().flat_map(|shutter| {
            (0..shutter.steps).map(|step| shutter.open * (f64::from(step) + 0.5) / f64::from(shutter.steps))
        });
        offsets.chain(shutter.is_none().then_some(0.0)).map(|offset| f64::from(frame) + offset).collect()
    }

    /// The script. If nothing in it moves, it is gone once a moment has been staged.
    pub fn script(&self) -> Option<&Script> {
        self.script.as_ref()
    }

    /// The first moment's scene, until a moment has been staged.
    pub fn first_scene(&self) -> Option<&Scene> {
        self.unbuilt.as_ref()
    }

    /// Evaluates every moment of these frames, and builds nothing. The script has then named every
    /// file that they read, and their warnings are ready to be taken. Stops at the first error.
    pub fn survey(&mut self, frames: RangeInclusive<u32>) -> Result<(), Diagnostic> {
        if !self.moves {
            return Ok(());
        }
        let at_first = self.warnings.untold.len();
        for frame in frames {
            self.moments(frame).into_iter().try_for_each(|moment| self.evaluate(moment).map(drop))?;
        }
        // A definition that the beginning leaves unused may have found its use since.
        if let Some(script) = self.script.as_mut().filter(|_| at_first > 0) {
            let (still_true, later) = (script.at(0.0)?.warnings, self.warnings.untold.split_off(at_first));
            self.warnings.untold.retain(|warning| warning.line.is_some() || still_true.contains(warning));
            self.warnings.untold.extend(later);
        }
        Ok(())
    }

    /// The warnings that have come up since this was last called. Each is given only once, however
    /// many moments have it.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.untold)
    }

    /// The scene at a moment, or `None` if it is the same at all of them.
    fn evaluate(&mut self, moment: f64) -> Result<Option<Scene>, Diagnostic> {
        let Some(script) = self.script.as_mut().filter(|_| self.moves) else { return Ok(None) };
        let parsed = script.at(moment * f64::from(self.own_frames) / f64::from(self.timing.frames))?;
        self.warnings.add(parsed.warnings);
        Ok(Some(parsed.scene))
    }

    /// The view of the moment that was staged last, which is at first the beginning.
    pub fn view(&self) -> View {
        let (moment, _, view) = &self.staged;
        let mut view = View { size: self.size, ..view.clone() };
        (self.adjust)(&mut view);
        if self.turntable && *moment != 0.0 {
            view.camera.orbit(self.centre, TAU * moment / f64::from(self.timing.frames));
        }
        // The moments of one frame must not share their noise.
        view.seed = view.seed.wrapping_add((moment.fract() * f64::from(u32::MAX)) as u32);
        view
    }

    /// Roughly the rays of all the frames. It is the same for each crop, share or run of frames, so that
    /// they all get the same trees.
    fn rays(&self, scene: &Scene) -> Option<f64> {
        let view = self.view();
        let samples = view.size.map(f64::from).iter().product::<f64>() * f64::from(view.samples_taken());
        let moments = f64::from(self.timing.frames) * self.moments(0).len() as f64;
        // Paths and glass make many scattered rays, which gain most from a good tree.
        (view.integrator == Integrator::RayTracer && !scene.materials().iter().any(Material::is_clear))
            .then(|| samples * moments * (1 + scene.lights.len()) as f64)
    }

    /// The world and the view at a moment.
    pub fn stage(&mut self, moment: f64) -> Result<(&World, View), AnimationError> {
        let start = Instant::now();
        self.script.take_if(|_| !self.moves);
        if moment != self.staged.0
            && let Some(scene) = self.evaluate(moment)?
        {
            (self.staged.1, self.staged.2, self.unbuilt) = (None, scene.view.clone(), Some(scene));
        }
        self.staged.0 = moment;
        let parsed = Instant::now();
        if let Some(scene) = &self.unbuilt {
            self.staged.1 = Some(if self.moves {
                self.cache.lower(scene)?
            } else {
                World::for_rays(scene, self.backend, self.rays(scene))?
            });
            self.unbuilt = None;
        }
        self.spent = Spent {
            parsing: self.spent.parsing + (parsed - start),
            building: self.spent.building + parsed.elapsed(),
        };
        let view = self.view();
        Ok((self.staged.1.as_ref().expect("lowered just above, or before"), view))
    }

    /// [`Animation::render`], to a PNG.
    pub fn render_png(&mut self, frame: u32, options: &Options) -> Result<PngRendering, AnimationError> {
        let [moment] = self.moments(frame)[..] else { return self.render(frame, options).map(Into::into) };
        let (world, view) = self.stage(moment)?;
        Ok(world.render_png(&view, options)?)
    }

    /// Renders one frame, with its motion blur.
    pub fn render(&mut self, frame: u32, options: &Options) -> Result<Rendering, AnimationError> {
        let moments = self.moments(frame);
        if let [moment] = moments[..] {
            let (world, view) = self.stage(moment)?;
            return Ok(world.render(&view, options)?);
        }
        let (mut blur, mut rays, mut last) = (Blur::default(), RayCounts::default(), None);
        for (step, &moment) in moments.iter().enumerate() {
            let (world, view) = self.stage(moment)?;
            let exposure = last.insert(Exposure::new(&view, options.crop, Share::WHOLE)?);
            let steps = moments.len() as f64;
            let overall =
                options.progress.map(|progress| move |share: f64| progress((step as f64 + share) / steps));
            exposure.complete(world, overall.as_ref().map(|overall| overall as _))?;
            blur.add(&exposure.denoised_image()?);
            rays = rays + exposure.rays();
        }
        let image = last.zip(blur.finish()).map(|(exposure, image)| exposure.finish(image, options.linear));
        Ok(Rendering { image: image.expect("a shutter has steps"), rays })
    }
}
