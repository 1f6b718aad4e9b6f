//! Keyframed animation.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use std::sync::Arc;

/// A transform that scales, then turns, then moves.
#[derive(Clone, Copy, Debug)]
pub struct Placing {
    pub scale: DVec3,
    /// Of any length.
    pub rotation: DQuat,
    pub translation: DVec3,
}

fn unit(rotation: DVec4) -> DQuat {
    DQuat::from_vec4(rotation.normalize_or(DVec4::W))
}

impl Placing {
    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, unit(self.rotation.into()), self.translation)
    }
}

#[derive(Debug)]
pub struct Clip {
    pub name: String,
    pub tracks: Vec<Track>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the slope into it, its own, and the slope out of it.
    CubicSpline,
}

/// How one property of one node changes.
#[derive(Debug)]
pub struct Track {
    pub node: usize,
    pub property: Property,
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
    /// The numbers in one value.
    pub width: usize,
}

impl Track {
    /// `None` unless it has keys, and values for all of them.
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: Arc<[f32]>,
        values: Arc<[f32]>,
        width: usize,
    ) -> Option<Self> {
        let each = if interpolation == Interpolation::CubicSpline { 3 * width } else { width };
        let is_whole = !times.is_empty() && values.len() / times.len() >= each;
        is_whole.then_some(Self { node, property, interpolation, times, values, width })
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// Before its first key and after its last, it holds still.
    pub fn at(&self, seconds: f64) -> Vec<f64> {
        // Keys are in single precision, where a step at 0.1 comes just after 0.1.
        let passed = self.times.partition_point(|&time| time <= seconds as f32);
        let (before, after) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let start = f64::from(self.times[before]);
        let span = f64::from(self.times[after]) - start;
        let t = if span > 0.0 { ((seconds - start) / span).clamp(0.0, 1.0) } else { 0.0 };
        let number = |value: usize, lane: usize| f64::from(self.values[value * self.width + lane]);
        let blend = |terms: &[(usize, f64)]| {
            let sum = |lane| terms.iter().map(|&(value, weight)| weight * number(value, lane)).sum();
            (0..self.width).map(sum).collect()
        };
        match self.interpolation {
            Interpolation::Step => blend(&[(before, 1.0)]),
            Interpolation::Linear if self.property == Property::Rotation => {
                let key = |key| unit(std::array::from_fn(|lane| number(key, lane)).into());
                key(before).slerp(key(after), t).to_array().into()
            }
            Interpolation::Linear => blend(&[(before, 1.0 - t), (after, t)]),
            Interpolation::CubicSpline => {
                let eased = t * t * (3.0 - 2.0 * t);
                blend(&[
                    (3 * before + 1, 1.0 - eased),
                    (3 * before + 2, span * t * (1.0 - t) * (1.0 - t)),
                    (3 * after, span * t * t * (t - 1.0)),
                    (3 * after + 1, eased),
                ])
            }
        }
    }
}
