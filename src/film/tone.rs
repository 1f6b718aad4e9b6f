//! Tone mapping and gamma: from linear light to the bytes of a picture.

use super::adaptation::adaptation_luminance;
use super::layout::rounds_each_sample;
use super::tone_curves::{agx, neutral};
use crate::denoise::OpenImageDenoise;
use crate::image::{Image, Pixels, heat, to_byte};
use crate::scene::{Curve, Denoiser, Pass, ToneOperator, View};
use glam::{Vec3, vec3};
use octaray_core::InvalidScene;
use rayon::prelude::*;

const PIXELS_PER_TASK: usize = 1 << 14;
/// The display's peak luminance.
const DISPLAY: f32 = 100.0;
/// The cost that is drawn white, so that all cost images have one scale.
const HOTTEST_COST: f32 = 64.0;

impl View {
    pub(crate) fn is_metered(&self) -> bool {
        self.pass == Pass::Colour
            && matches!(self.tone_map, Some((ToneOperator::Ward | ToneOperator::Reinhard, _)))
    }

    /// Whether its picture is made from more than the sums of its own samples.
    pub(crate) fn needs_film(&self) -> bool {
        self.denoiser() != Denoiser::Off || self.noise_target().is_some() || !self.layers.is_empty()
    }

    /// Fails if its denoiser is not installed, with a message that says how to get it.
    pub fn check_denoiser(&self) -> Result<(), InvalidScene> {
        if self.denoiser() == Denoiser::OpenImageDenoise {
            OpenImageDenoise::load().map(drop)
        } else {
            Ok(())
        }
    }

    /// Whether developing would only turn each value into its byte.
    pub(crate) fn needs_no_developing(&self) -> bool {
        let has_late_cartoon = self.cartoon.is_some() && !rounds_each_sample(self);
        self.pass == Pass::Colour && self.has_plain_tone() && !self.transparent && !has_late_cartoon
    }
}

/// The byte of each value under a gamma, by a search among the values where the byte changes.
struct Gamma {
    thresholds: [f32; 256],
    /// The byte of the smallest float with each pattern of top bits.
    starts: Vec<u8>,
}

impl Gamma {
    const SHIFT: u32 = 16;

    fn new(curve: Curve) -> Self {
        let thresholds =
            std::array::from_fn(|byte| curve.decode((byte as f64 + 0.9999) / 255.0).max(1e-37) as f32);
        let start = |bits: u32| {
            thresholds[..255].partition_point(|&next| next <= f32::from_bits(bits << Self::SHIFT)) as u8
        };
        Self { starts: (0..=1f32.to_bits() >> Self::SHIFT).map(start).collect(), thresholds }
    }

    fn byte(&self, value: f32) -> u8 {
        let value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        let mut byte = self.starts[(value.to_bits() >> Self::SHIFT) as usize];
        while byte < u8::MAX && self.thresholds[usize::from(byte)] <= value {
            byte += 1;
        }
        byte
    }
}

impl Image {
    /// Notes the adaptation luminance of a render whose alpha is its coverage, and then drops that
    /// alpha unless the view is transparent.
    pub(crate) fn metered(mut self, view: &View) -> Self {
        if let Pixels::Floats(floats) = &mut self.pixels
            && view.is_metered()
        {
            self.adaptation = adaptation_luminance(floats, 4, self.size);
            if !view.transparent {
                *floats = floats
                    .as_chunks::<4>()
                    .0
                    .iter()
                    .flat_map(|&[red, green, blue, _]| [red, green, blue])
                    .collect();
            }
        }
        self
    }

    /// Turns a linear render into 8 bits, with the view's tone mapping and gamma. Passes other than
    /// the picture get colours that show them.
    pub fn develop(&self, view: &View) -> Self {
        let (floats, channels) = (self.to_floats(), self.channels());
        let shares = || {
            floats
                .par_chunks(PIXELS_PER_TASK * channels)
                .map(|share| share.chunks(channels).map(Vec3::from_slice))
        };
        let scale = match (view.pass, view.tone_map) {
            (Pass::Depth, _) => shares()
                .map(|share| share.fold(1e-30, |most, depth| depth.x.max(most)))
                .reduce(|| 0.0, f32::max)
                .recip(),
            (_, Some((operator, peak))) if view.is_metered() => {
                let average = self.adaptation.or_else(|| adaptation_luminance(&floats, channels, self.size));
                let average = average.unwrap_or(1.0) * peak;
                peak * match operator {
                    ToneOperator::Ward => {
                        ((1.219 + (DISPLAY / 2.0).powf(0.4)) / (1.219 + average.powf(0.4))).powf(2.5)
                            / DISPLAY
                    }
                    _ => 0.18 / average,
                }
            }
            _ => 1.0,
        };
        let exposure = scale * view.exposure.exp2();
        let shown = |value: Vec3| match view.pass {
            Pass::Colour => match view.tone_map {
                Some((ToneOperator::Reinhard, _)) => value * exposure / (value * exposure + 1.0),
                Some((ToneOperator::Neutral, _)) => neutral(value * exposure),
                Some((ToneOperator::Agx, _)) => agx(value * exposure),
                _ => value * exposure,
            },
            Pass::Albedo => value,
            Pass::Cost => heat(value.x / HOTTEST_COST),
            _ if value == Vec3::ZERO => Vec3::ZERO,
            Pass::Depth => 1.0 - value * scale * 0.9,
            Pass::Normal => value * 0.5 + 0.5,
            Pass::ObjectId => {
                (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5).as_dvec3() * f64::from(value.x))
                    .fract()
                    .as_vec3()
                    * 0.8
                    + 0.2
            }
        };
        let gamma = (view.curve() != Curve::LINEAR && matches!(view.pass, Pass::Colour | Pass::Albedo))
            .then(|| Gamma::new(view.curve()));
        let steps = view
            .cartoon
            .filter(|_| view.pass == Pass::Colour && !rounds_each_sample(view))
            .map(|levels| levels as f32 - 1.0);
        let byte = |value: f32| {
            let byte = gamma.as_ref().map_or_else(|| to_byte(value), |gamma| gamma.byte(value));
            steps.map_or(byte, |steps| to_byte((f32::from(byte) / 255.0 * steps).round() / steps))
        };
        let mut bytes = vec![0; floats.len()];
        bytes
            .par_chunks_mut(PIXELS_PER_TASK * channels)
            .zip(floats.par_chunks(PIXELS_PER_TASK * channels))
            .for_each(|(bytes, floats)| {
                for (bytes, floats) in bytes.chunks_exact_mut(channels).zip(floats.chunks_exact(channels)) {
                    // Linear images have alpha multiplied in, and 8-bit ones do not.
                    let alpha = floats.get(3).copied().unwrap_or(1.0);
                    let colour = shown(Vec3::from_slice(floats) / if alpha > 0.0 { alpha } else { 1.0 });
                    bytes[..3].copy_from_slice(&colour.to_array().map(byte));
                    bytes[3..].fill(to_byte(alpha));
                }
            });
        Self::of(self.size, Pixels::Bytes(bytes))
    }
}
