//! How two images differ.

use super::pixels::{Image, Pixels};
use glam::Vec3;

/// How two images of one size differ.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Pixels in which some channel differs by more than the tolerance.
    pub differing_pixels: usize,
    /// The largest difference in any channel, where 1 is full brightness.
    pub largest: f64,
    /// The root of the mean squared difference over all channels, where 1 is full brightness.
    /// Alpha counts as a channel unless both images are opaque.
    pub root_mean_square: f64,
    /// The differing pixels, coloured by how much, over a dim copy of the first image.
    pub heat_map: Image,
}

impl Difference {
    /// The peak signal-to-noise ratio in decibels, which is infinite for equal images.
    pub fn peak_signal_to_noise(&self) -> f64 {
        -20.0 * self.root_mean_square.log10()
    }
}

/// From black through blue, red and yellow to white, as `level` goes from 0 to 1.
pub fn heat(level: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] = [[0.0; 3], [0.2, 0.1, 0.65], [0.85, 0.15, 0.3], [1.0, 0.8, 0.1], [1.0; 3]];
    let place = level.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (place as usize).min(STOPS.len() - 2);
    Vec3::from(STOPS[stop]).lerp(STOPS[stop + 1].into(), place - stop as f32)
}

impl Image {
    /// Compares red, green, blue and alpha, which is 1 in an image that has none. `tolerance` is in
    /// steps of 1/255. `None` if the sizes differ.
    pub fn difference(&self, other: &Self, tolerance: f32) -> Option<Difference> {
        (self.size == other.size).then_some(())?;
        // If either is clamped to bytes, both are.
        let as_bytes = [self, other].iter().any(|image| matches!(image.pixels, Pixels::Bytes(_)));
        let (mut differing_pixels, mut largest, mut squares) = (0, 0f32, 0.0);
        let (mut map, mut is_opaque) = (Vec::new(), true);
        for (ours, theirs) in self.values(as_bytes).zip(other.values(as_bytes)) {
            is_opaque &= ours.w == 1.0 && theirs.w == 1.0;
            let apart = (ours - theirs).abs();
            let most = if apart.is_nan() { f32::INFINITY } else { apart.max_element() };
            let differs = most * 255.0 > tolerance + 1e-4;
            differing_pixels += usize::from(differs);
            largest = largest.max(most);
            squares += apart.as_dvec4().length_squared();
            let dim = Vec3::splat(ours.truncate().element_sum().min(3.0) / 15.0);
            map.extend(if differs { heat(0.25 + 0.75 * most.sqrt()) } else { dim }.to_array());
        }
        let channels = if is_opaque { 3 } else { 4 };
        let root_mean_square = (squares / (map.len() / 3 * channels) as f64).sqrt();
        let heat_map = Self::of(self.size, Pixels::Floats(map));
        Some(Difference { differing_pixels, largest: largest.into(), root_mean_square, heat_map })
    }
}
