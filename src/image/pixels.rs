//! An image in memory.

use super::region::Region;
use glam::{Vec3, Vec4};
use octaray_core::simd::{F32, Simd, U32};
use std::borrow::Cow;

/// Added before truncation, so that a value such as 0.2 does not lose a step to rounding.
const BYTE_BIAS: f32 = 1.0 / 8192.0;

/// The 8-bit form of a channel: 255 times the value, clamped and truncated.
pub fn to_byte(value: f32) -> u8 {
    (value * 255.0 + BYTE_BIAS) as u8
}

/// [`to_byte`] in each lane, to the last bit.
#[inline(always)]
pub fn to_bytes<S: Simd>(values: F32<S>) -> U32<S> {
    (values * 255.0 + BYTE_BIAS).clamp(0.0, 255.0).to_integer()
}

/// Red, green and blue alone.
pub fn without_alpha<T: Copy>(values: Cow<[T]>, channels: usize) -> Cow<[T]> {
    if channels == 3 {
        values
    } else {
        values.chunks(channels).flat_map(|pixel| &pixel[..3]).copied().collect()
    }
}

/// Red, green, blue and perhaps alpha for each pixel, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Clamped to 8 bits. Alpha is not multiplied in.
    Bytes(Vec<u8>),
    /// Linear and unclamped. Alpha is multiplied in.
    Floats(Vec<f32>),
}

/// A picture.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Pixels,
    /// For tone mapping, the adaptation luminance of a linear render. Only its film could tell what
    /// was background.
    pub(crate) adaptation: Option<f32>,
    /// A grey picture's pixels in 16 bits, if its file had them. Bytes would cut a height map into terraces.
    pub(crate) greys: Option<Vec<u16>>,
    /// More channels for an EXR file, each with its name and a value for each pixel.
    pub(crate) layers: Vec<(String, Vec<f32>)>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Image({}x{}, {:032x})", self.size[0], self.size[1], self.digest())
    }
}

impl Image {
    /// `None` unless there are pixels, with three or four channels for each.
    pub fn new(size: [u32; 2], pixels: Pixels) -> Option<Self> {
        let image = Self::of(size, pixels);
        let area = image.area();
        (area > 0 && [3, 4].map(|channels| area.checked_mul(channels)).contains(&Some(image.length())))
            .then_some(image)
    }

    pub(crate) fn of(size: [u32; 2], pixels: Pixels) -> Self {
        Self { size, pixels, adaptation: None, greys: None, layers: Vec::new() }
    }

    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four with alpha, and three without.
    pub fn channels(&self) -> usize {
        self.length() / self.area()
    }

    pub(crate) fn area(&self) -> usize {
        Region { corner: [0, 0], size: self.size }.area()
    }

    fn length(&self) -> usize {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.len(),
            Pixels::Floats(floats) => floats.len(),
        }
    }

    /// The pixels, as they are stored.
    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// The channels in 8 bits.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.into(),
            Pixels::Floats(floats) => floats.iter().copied().map(to_byte).collect(),
        }
    }

    /// The channels as numbers, where 1 is full brightness.
    pub fn to_floats(&self) -> Cow<'_, [f32]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
            Pixels::Floats(floats) => floats.into(),
        }
    }

    /// Each pixel's colour, where 1 is full brightness. `as_bytes` clamps and truncates it first.
    pub fn colours(&self, as_bytes: bool) -> impl Iterator<Item = Vec3> {
        self.values(as_bytes).map(Vec4::truncate)
    }

    /// The same, with alpha.
    pub(super) fn values(&self, as_bytes: bool) -> impl Iterator<Item = Vec4> {
        let channel = move |index: usize| match &self.pixels {
            Pixels::Floats(floats) if !as_bytes => floats[index],
            Pixels::Floats(floats) => f32::from(to_byte(floats[index])) / 255.0,
            Pixels::Bytes(bytes) => f32::from(bytes[index]) / 255.0,
        };
        let channels = self.channels();
        (0..self.length()).step_by(channels).map(move |first| {
            let alpha = if channels == 4 { channel(first + 3) } else { 1.0 };
            Vec3::from([first, first + 1, first + 2].map(channel)).extend(alpha)
        })
    }

    /// A hash of the pixels, to tell whether two renders are the same.
    pub fn digest(&self) -> u128 {
        twox_hash::XxHash3_128::oneshot(match &self.pixels {
            Pixels::Bytes(bytes) => bytes,
            Pixels::Floats(floats) => bytemuck::cast_slice(floats),
        })
    }

    /// A picture that does not hold all of `region` stays whole.
    pub(crate) fn cropped(self, region: Region) -> Self {
        fn cut<T: Copy>(values: &[T], width: usize, channels: usize, region: Region) -> Vec<T> {
            let rows =
                values.chunks(width * channels).take(region.end(1) as usize).skip(region.corner[1] as usize);
            rows.flat_map(|row| &row[region.corner[0] as usize * channels..region.end(0) as usize * channels])
                .copied()
                .collect()
        }
        if (0..2).any(|axis| region.end(axis) > self.size[axis]) {
            return self;
        }
        let (width, channels) = (self.size[0] as usize, self.channels());
        let pixels = match self.pixels {
            whole if region.size == self.size => whole,
            Pixels::Bytes(bytes) => Pixels::Bytes(cut(&bytes, width, channels, region)),
            Pixels::Floats(floats) => Pixels::Floats(cut(&floats, width, channels, region)),
        };
        Self { adaptation: self.adaptation, ..Self::of(region.size, pixels) }
    }
}
