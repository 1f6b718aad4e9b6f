//! An image in memory.

use glam::Vec3;

/// Added before truncation, so that a value such as 0.2 does not lose a step to rounding.
pub const BYTE_BIAS: f32 = 1.0 / 8192.0;

/// The 8-bit form of a channel: 255 times the value, clamped and truncated.
pub fn to_byte(value: f32) -> u8 {
    (value * 255.0 + BYTE_BIAS) as u8
}

/// A rectangle of pixels, measured from the top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The first column and row.
    pub corner: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

impl Region {
    /// The part that lies in both, which may have no pixels.
    pub(crate) fn overlap(self, other: Self) -> Self {
        let corner = [0, 1].map(|axis| self.corner[axis].max(other.corner[axis]));
        let size = [0, 1].map(|axis| self.end(axis).min(other.end(axis)).saturating_sub(corner[axis]));
        Self { corner, size }
    }

    pub(crate) fn end(self, axis: usize) -> u32 {
        self.corner[axis].saturating_add(self.size[axis])
    }

    pub(crate) fn area(self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }
}

/// Red, green and blue for each pixel, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Clamped to 8 bits.
    Bytes(Vec<u8>),
    /// Linear and unclamped.
    Floats(Vec<f32>),
}

/// A picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Pixels,
}

impl Image {
    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels, as they are stored.
    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// The pixels in 8 bits.
    pub fn to_bytes(&self) -> std::borrow::Cow<'_, [u8]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.into(),
            Pixels::Floats(floats) => floats.iter().copied().map(to_byte).collect(),
        }
    }

    /// Each pixel's colour, where 1 is full brightness. `as_bytes` clamps and truncates it first.
    pub fn colours(&self, as_bytes: bool) -> impl Iterator<Item = Vec3> {
        let channel = move |index: usize| match &self.pixels {
            Pixels::Floats(floats) if !as_bytes => floats[index],
            Pixels::Floats(floats) => f32::from(to_byte(floats[index])) / 255.0,
            Pixels::Bytes(bytes) => f32::from(bytes[index]) / 255.0,
        };
        let pixels = 0..self.size[0] as usize * self.size[1] as usize;
        pixels.map(move |pixel| Vec3::from([0, 1, 2].map(|offset| channel(3 * pixel + offset))))
    }

    /// A hash of the pixels, to tell whether two renders are the same.
    pub fn digest(&self) -> u128 {
        twox_hash::XxHash3_128::oneshot(match &self.pixels {
            Pixels::Bytes(bytes) => bytes,
            Pixels::Floats(floats) => bytemuck::cast_slice(floats),
        })
    }

    /// The pixels as numbers, where 1 is full brightness.
    pub fn to_floats(&self) -> std::borrow::Cow<'_, [f32]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
            Pixels::Floats(floats) => floats.into(),
        }
    }
}
