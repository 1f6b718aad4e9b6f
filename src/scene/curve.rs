//! How a picture's bytes stand for light.

/// A transfer function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Curve {
    /// Light is a byte's value to the power with these bits.
    Power(u32),
    /// IEC 61966-2-1.
    Srgb,
}

impl Curve {
    pub const LINEAR: Self = Self::power(1.0);

    pub const fn power(gamma: f32) -> Self {
        Self::Power(gamma.to_bits())
    }

    /// The light that a value from 0 to 1 stands for.
    pub fn decode(self, value: f64) -> f64 {
        match self {
            Self::Power(bits) => value.powf(f32::from_bits(bits).into()),
            Self::Srgb if value <= 0.04045 => value / 12.92,
            Self::Srgb => ((value + 0.055) / 1.055).powf(2.4),
        }
    }

    pub fn decode_colour(self, colour: glam::Vec3) -> glam::Vec3 {
        colour.map(|value| self.decode(value.into()) as f32)
    }
}
