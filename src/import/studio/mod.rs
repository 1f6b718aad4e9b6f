//! A scene for a model that comes without one.

mod enclosure;
mod fittings;
mod materials;
mod staging;

pub use staging::{Staging, UpAxis};

use super::model::Model;
use crate::input::memory_check::MemoryCheck;
use crate::scene::framing::{FIELD_OF_VIEW, Framing, Shapes, bounds_of};
use crate::scene::{Background, Camera, Denoiser, Integrator, Material, Scene, ToneOperator, View, limits};
use enclosure::Enclosure;
use glam::{DAffine3, DVec3};
use octaray_core::geometry::{Measure, largest};
use octaray_core::{Bounds, InvalidScene, require};
use std::borrow::Cow;
use std::f64::consts::FRAC_PI_2;

const SIZE: [u32; 2] = [800, 600];
const MOST_SAMPLES: u32 = 160;
/// The error at which a tile stops, and the same where the caller has asked for more.
const NOISE: f32 = 0.045;
const REFINED_NOISE: f32 = 0.0005;
/// Keeps small, bright reflections of the lights from becoming specks.
const CLAMP: f32 = 2.0;
/// What is left of the studio's light beside a model's own.
const DIMMED: f32 = 0.06;
/// What is under this share of its shell's size is framed by itself.
const SMALL_CONTENTS: f64 = 0.3;
/// An animation is framed by this many of its poses, at the most.
const MOST_POSES: u32 = 240;
/// The cameras that are considered for an enclosed model.
const MOST_CAMERAS: usize = 64;

/// A model, and how it is shown.
pub struct Studio {
    model: Model,
    staging: Staging,
    upright: DAffine3,
    bare: Material,
    own_camera: Option<usize>,
    /// Of all its poses.
    bounds: Bounds,
    view: View,
    /// One unless it plays.
    pub frames: u32,
}

impl Studio {
    /// An animation plays at `rate` frames a second.
    pub fn new(mut model: Model, staging: &Staging, rate: f64) -> Result<Self, InvalidScene> {
        materials::make_physical(&mut model)?;
        require!(!staging.own_lights || !model.lights.is_empty(), "the model has no lights of its own");
        let upright = match staging.up.unwrap_or(if model.is_z_up { UpAxis::Z } else { UpAxis::Y }) {
            UpAxis::X => DAffine3::from_rotation_z(FRAC_PI_2),
            UpAxis::Y => DAffine3::IDENTITY,
            UpAxis::Z => DAffine3::from_rotation_x(-FRAC_PI_2),
        };
        let seconds = model.clips().next().filter(|_| staging.plays).map_or(0.0, |clip| clip.1);
        let mut studio = Self {
            own_camera: staging
                .camera
                .as_ref()
                .map(|name| fittings::find_camera(&model, name))
                .transpose()?,
            bare: materials::bare(&model),
            frames: (seconds * rate).round().clamp(1.0, limits::FRAMES.into()) as u32,
            view: view(&model, staging),
            staging: staging.clone(),
            model,
            upright,
            bounds: Bounds::EMPTY,
        };
        studio.frame(rate)?;
        Ok(studio)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What a turntable goes around.
    pub fn pivot(&self) -> DVec3 {
        self.bounds.centre()
    }

    /// Gives the largest of a measure over all of `model`'s poses. One with too many faces is refused before
    /// they are gone through.
    fn extent(&self, model: &Model, rate: f64) -> Result<impl Fn(Measure) -> [f64; 6], InvalidScene> {
        let at_rest = self.shapes(model)?;
        let poses = self.frames.min(MOST_POSES);
        Ok(move |measure: Measure| {
            if poses == 1 {
                return at_rest.geometry().furthest(measure);
            }
            // A pose that fails is reported when its frame comes.
            largest((0..poses).filter_map(|pose| {
                let seconds = f64::from(pose) * f64::from(self.frames - 1) / f64::from(poses - 1) / rate;
                Some(self.shapes(&*self.posed(model, seconds).ok()?).ok()?.geometry().furthest(measure))
            }))
        })
    }

    fn frame(&mut self, rate: f64) -> Result<(), InvalidScene> {
        let all = self.extent(&self.model, rate)?;
        let whole = bounds_of(&all);
        let enclosure = Enclosure::of(&self.model, self.upright, whole);
        let framing = self.staging.framing(enclosure.opening.map(|azimuth| [azimuth + 10.0, 6.0]), SIZE);
        let aim = |bounds: Bounds, shapes: Shapes| {
            let mut camera = Camera { field_of_view: FIELD_OF_VIEW, ..Camera::default() };
            Framing { facing: enclosure.facing, ..framing }.aim(&mut camera, bounds, shapes);
            (bounds, camera)
        };
        let mut subject = None;
        if !enclosure.shell.is_empty() {
            let contents = enclosure.contents(&self.model);
            let contents = self.extent(&contents, rate)?;
            let inner = bounds_of(&contents);
            let is_inside = !inner.is_empty()
                && inner.high.cmplt(whole.high).all()
                && inner.low.with_y(f64::MAX).cmpgt(whole.low).all();
            if is_inside && inner.size().max_element() < SMALL_CONTENTS * whole.size().max_element() {
                subject = Some(aim(inner, &contents));
            }
        }
        let subject = subject.unwrap_or_else(|| aim(whole, &all));
        drop(all);
        (self.bounds, self.view.camera) = subject;
        if !enclosure.shell.is_empty() && self.staging.angles.is_none() && !self.staging.circles {
            self.own_camera = self.own_camera.or_else(|| self.camera_inside(whole));
        }
        enclosure.open(&mut self.model, &self.bare);
        if let Some(aspect) = self.own_camera.and_then(|camera| fittings::aspect(&self.model, camera)) {
            self.view.size[1] = (f64::from(SIZE[0]) / aspect.abs().clamp(0.25, 4.0)).round().max(1.0) as u32;
        }
        Ok(())
    }

    /// Of the model's cameras in this box, the most level is the likeliest to show the whole.
    fn camera_inside(&self, whole: Bounds) -> Option<usize> {
        let cameras = (0..self.model.cameras.len().min(MOST_CAMERAS))
            .map(|number| (number, fittings::camera(&self.model, number, self.upright, whole)));
        let inside = cameras.filter(|(_, camera)| whole.distance_to(camera.from) == 0.0);
        inside.min_by(|a, b| b.1.up.y.total_cmp(&a.1.up.y)).map(|best| best.0)
    }

    fn posed<'a>(&self, model: &'a Model, seconds: f64) -> Result<Cow<'a, Model>, InvalidScene> {
        let mut model = Cow::Borrowed(model);
        if self.frames > 1 {
            model.to_mut().set_pose(seconds, None)?;
        }
        Ok(model)
    }

    fn shapes(&self, model: &Model) -> Result<Scene, InvalidScene> {
        let mut scene = Scene::default();
        model.add_to(&mut scene, self.upright, &self.bare, false)?;
        if model.placed_count() > 1 {
            // Nodes may share their faces, so a small file can make any number of them.
            MemoryCheck::default().check(&scene, 0)?;
        }
        Ok(scene)
    }

    pub fn scene(&self, seconds: f64) -> Result<Scene, InvalidScene> {
        let (model, upright, bounds) = (&*self.posed(&self.model, seconds)?, self.upright, self.bounds);
        let mut scene = self.shapes(model)?;
        scene.view = self.view.clone();
        if let Some(number) = self.own_camera {
            let camera = fittings::camera(model, number, upright, bounds);
            // A turntable goes around the camera's own up.
            let is_levelled = self.staging.circles && camera.axes()[2].y.abs() < 0.9999;
            scene.view.camera = Camera { up: if is_levelled { DVec3::Y } else { camera.up }, ..camera };
        }
        // Just below, so that a flat base is not in it.
        let floor = (!bounds.is_empty()).then(|| bounds.low.y - bounds.size().max_element() * 1e-4);
        scene.background = Background { floor, ..Background::studio() };
        if self.staging.own_lights {
            // From the model at rest, so that moving lights do not change the exposure.
            fittings::lights(model, upright, fittings::light_scale(&self.model, upright, bounds))
                .into_iter()
                .try_for_each(|light| scene.add_light(light))?;
            scene.background.colour *= DIMMED;
            scene.background.backdrop = scene.background.backdrop.map(|backdrop| backdrop * DIMMED);
        }
        self.staging.set_background(&mut scene);
        scene.view.validate().map(|()| scene)
    }
}

/// All but its camera.
fn view(model: &Model, staging: &Staging) -> View {
    let integrator = staging.integrator.unwrap_or(Integrator::PathTracer);
    // Light may run a long way inside the wall of a glass, and any ray that runs out is black.
    let max_depth = Some(if model.materials.iter().any(Material::is_clear) { 96 } else { 5 });
    let tone_map = Some((ToneOperator::Neutral, 100.0));
    let view =
        View { size: SIZE, integrator, samples: 4, max_depth, tone_map, srgb: true, ..View::default() };
    if integrator == Integrator::RayTracer {
        return view;
    }
    let noise = Some(if staging.is_refined { REFINED_NOISE } else { NOISE });
    View { samples: MOST_SAMPLES, noise, clamp: Some(CLAMP), denoiser: Denoiser::Filter, ..view }
}
