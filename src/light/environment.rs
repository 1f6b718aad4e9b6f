//! The environment light: what rays that hit nothing see.

use super::environment_map::{Aim, EnvironmentMap};
use super::record::{LightRecord, LightSample};
use crate::image::{Image, Pixels};
use crate::sampling::{self, Dimension, Sampler};
use crate::scene::{Background, Curve, Integrator, Light, View};
use crate::texture::PerImage;
use glam::{DQuat, Vec3};
use octaray_core::math::{ENDLESS, RenderSpace, Vector};
use octaray_core::simd::{F32, Mask, Simd};
use std::f32::consts::FRAC_1_PI;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError};

/// The maps made so far, which the worlds of one animation share.
pub type EnvironmentMaps = Arc<Mutex<PerImage<EnvironmentMap, Curve>>>;

/// A world's background. An 8-bit map is decoded with the curve of each view that shows it.
pub struct EnvironmentSource {
    background: Background,
    space: RenderSpace,
    maps: EnvironmentMaps,
}

/// The background, as one view has it.
#[derive(Clone)]
pub struct Environment {
    colour: Vec3,
    map: Option<Arc<EnvironmentMap>>,
    /// How far the map is turned, in turns.
    turn: f32,
    /// Which way along y its top is: 1, or -1.
    pub up: f32,
    aim: Aim,
    /// Whether light from below the horizon is left to bounces, since only they see the floor and the backdrop.
    aims_upwards: bool,
    pub backdrop: Option<Vec3>,
    /// Its height, in rendering space.
    pub floor: Option<f32>,
    pub stand_ins: Arc<[LightRecord]>,
}

impl EnvironmentSource {
    pub fn new(background: &Background, space: &RenderSpace, maps: &EnvironmentMaps) -> Self {
        let source = Self { background: background.clone(), space: *space, maps: maps.clone() };
        if background.map.as_ref().is_some_and(|image| matches!(image.pixels(), Pixels::Floats(_))) {
            source.map(Curve::LINEAR);
        }
        source
    }

    /// Whether the camera sees a picture behind the shapes.
    pub fn shows_map(&self) -> bool {
        self.background.map.is_some() && self.background.backdrop.is_none()
    }

    /// Over all directions and channels, whatever the view.
    pub fn mean_radiance(&self) -> f32 {
        (self.background.colour * self.map(Curve::Srgb).map_or(Vec3::ONE, |map| map.mean)).element_sum() / 3.0
    }

    fn map(&self, curve: Curve) -> Option<Arc<EnvironmentMap>> {
        let image: &Arc<Image> = self.background.map.as_ref()?;
        let curve = if matches!(image.pixels(), Pixels::Floats(_)) { Curve::LINEAR } else { curve };
        // Only the last power is kept, since an animation may have a new one in each frame.
        let kind = if curve == Curve::Srgb { curve } else { Curve::LINEAR };
        let mut maps = self.maps.lock().unwrap_or_else(PoisonError::into_inner);
        Some(maps.get(image, kind, |map| map.curve == curve, || EnvironmentMap::new(image, curve)))
    }

    /// With `has_bounces`, those that find it count too.
    pub fn for_view(&self, view: &View, has_bounces: bool) -> Environment {
        let Background { colour, turn, follows_camera, backdrop, floor, ref stand_ins, .. } = self.background;
        let right = view.camera.axes()[0];
        let turn = (turn % 360.0).to_radians() + if follows_camera { (-right.z).atan2(right.x) } else { 0.0 };
        // From below its floor a studio is upside down, so that what the camera sees is lit.
        let is_under = floor.is_some_and(|height| view.camera.from.y < height);
        let (floor, up) = (floor.filter(|_| !is_under), if is_under && follows_camera { -1.0 } else { 1.0 });
        let stand_ins = stand_ins.iter().map(|&(towards, own)| {
            let light = Light::Directional {
                towards: DQuat::from_rotation_y(turn) * towards.with_y(towards.y * up),
                colour: own * colour,
            };
            LightRecord::new(&light, &self.space)
        });
        let aims_upwards =
            view.integrator == Integrator::PathTracer && (floor.is_some() || backdrop.is_some());
        Environment {
            colour,
            map: self.map(view.curve()),
            turn: (turn / TAU) as f32,
            up: up as f32,
            aim: match aims_upwards {
                _ if !has_bounces => Aim::Alone,
                false => Aim::BesideBounces,
                true => Aim::Upwards,
            },
            aims_upwards,
            backdrop,
            floor: floor.map(|height| ((height - self.space.origin.y) * self.space.scale) as f32),
            stand_ins: stand_ins.collect(),
        }
    }
}

impl Environment {
    /// Whether it lights nothing.
    pub fn is_black(&self) -> bool {
        self.colour == Vec3::ZERO
    }

    /// Whether any ray that hits nothing may change the picture.
    pub fn shows(&self) -> bool {
        !self.is_black() || self.backdrop.is_some() || self.floor.is_some()
    }

    /// Whether it is worth aiming at. A plain colour is found best by the bounce alone.
    pub fn is_sampled(&self) -> bool {
        self.map.is_some() && !self.is_black()
    }

    pub fn brightness(&self) -> f32 {
        let own = self.colour.abs().max_element() * self.map.as_ref().map_or(1.0, |map| map.peak);
        own.max(self.backdrop.unwrap_or_default().abs().max_element())
    }

    /// The radiance from each direction and, if `weighed`, the pdf that `sample` chooses it with.
    #[inline(always)]
    pub fn eval<S: Simd>(&self, direction: Vector<S>, weighed: bool) -> (Vector<S>, F32<S>) {
        let Some(map) = &self.map else { return (self.colour.into(), F32::default()) };
        let [x, y, z] = direction.0;
        let sine = x.mul_add(x, z * z).sqrt();
        let (place, mut pdf) =
            ([x.turns_from(-z) + (0.5 + self.turn), sine.turns_from(y * self.up) * 2.0], F32::default());
        if weighed {
            let cells = map.cells(self.aim);
            pdf = cells.pdf(cells.chance(place), sine).only(self.aims_at(direction));
        }
        (map.radiance(place) * self.colour, pdf)
    }

    #[inline(always)]
    fn aims_at<S: Simd>(&self, direction: Vector<S>) -> Mask<S> {
        (direction[1] * self.up).at_least(if self.aims_upwards { 0.0 } else { -2.0 })
    }

    /// The direction of a place on the map, and the sine of its angle from y.
    #[inline(always)]
    fn direction<S: Simd>(&self, [u, v]: [F32<S>; 2]) -> (Vector<S>, F32<S>) {
        let ((east, north), (sine, height)) =
            ((u - (0.5 + self.turn)).sine_cosine(), (v * 0.5).sine_cosine());
        (Vector([east * sine, height * self.up, -north * sine]).renormalized(), sine)
    }

    /// A direction chosen in proportion to its light. A plain colour's is chosen by its cosine with
    /// `normal`, on either side where the surface `is_clear`.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        sampler: Sampler<S>,
        group: usize,
        normal: Vector<S>,
        is_clear: Mask<S>,
    ) -> LightSample<S> {
        let Some(map) = &self.map else {
            let axis = (is_clear & sampler.bits(Dimension::Choice(group))[0].less(0)).select(-normal, normal);
            let wi = sampling::cosine_hemisphere(axis, sampler.pair(Dimension::Light(group))).renormalized();
            let share = wi.dot(axis).max(1e-6) * is_clear.select(F32::splat(0.5), 1.0.into());
            let (colour, pdf) = (Vector::from(self.colour) * share.reciprocal(), share * FRAC_1_PI);
            return LightSample { wi, distance: ENDLESS.into(), colour, pdf, ..LightSample::default() };
        };
        let cells = map.cells(self.aim);
        let (place, chance) = cells.sample(sampler.bits(Dimension::Light(group)));
        let (wi, sine) = self.direction(place);
        let pdf = cells.pdf(chance, sine);
        let colour =
            map.radiance(place) * self.colour * (pdf.reciprocal() * FRAC_1_PI).only(self.aims_at(wi));
        LightSample { wi, distance: ENDLESS.into(), colour, pdf, ..LightSample::default() }
    }

    /// A direction chosen in proportion to the light that the floor gets from it.
    #[inline(always)]
    pub fn sample_for_floor<S: Simd>(&self, sampler: Sampler<S>) -> Vector<S> {
        match &self.map {
            Some(map) => self.direction(map.cells(Aim::FromFloor).sample(sampler.bits(Dimension::Floor)).0).0,
            None => {
                sampling::cosine_hemisphere(Vec3::Y.into(), sampler.pair(Dimension::Floor)).renormalized()
            }
        }
    }
}
