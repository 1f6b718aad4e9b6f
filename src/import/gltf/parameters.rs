//! Optional parameters, as materials, cameras and lights have. What is absent is null.

use glam::Vec3;
use serde_json::Value;

pub trait Parameters {
    fn real(&self) -> Option<f32>;
    fn whole(&self) -> Option<usize>;
    /// An array's first numbers.
    fn reals<const N: usize>(&self) -> Option<[f32; N]>;
    fn list(&self) -> &[Value];
    fn text(&self) -> Option<String>;

    fn share_or(&self, default: f32) -> f32 {
        self.real().unwrap_or(default).clamp(0.0, 1.0)
    }

    fn amount_or(&self, default: f32) -> f32 {
        self.real().unwrap_or(default).max(0.0)
    }

    fn colour_or(&self, grey: f32) -> Vec3 {
        self.reals().map_or(Vec3::splat(grey), Vec3::from).max(Vec3::ZERO)
    }
}

/// The product of two parameters is still finite.
const LARGEST: f64 = 1e18;

impl Parameters for Value {
    fn real(&self) -> Option<f32> {
        self.as_f64().map(|number| number.clamp(-LARGEST, LARGEST) as f32)
    }

    fn whole(&self) -> Option<usize> {
        self.as_f64().filter(|&number| number >= 0.0).map(|number| number as usize)
    }

    fn reals<const N: usize>(&self) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self[index].real()?;
        }
        Some(numbers)
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn text(&self) -> Option<String> {
        self.as_str().map(String::from)
    }
}
