//! How texels are stored, so that they can be blended in linear light.

use crate::image::{Image, Pixels};
use crate::scene::Curve;
use glam::Vec3;
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{Simd, U32};
use rayon::prelude::*;

/// The number in ten bits that stands for 1. Every byte's linear value is then exact.
const FULL: f32 = 4.0 * 255.0;
const TEXELS_PER_TASK: usize = 1 << 14;

/// What is taken from an image's bytes. Floats are always linear.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Decoding {
    Curve(Curve),
    /// Its alpha, as a grey.
    Alpha,
    /// Linear, with all the digits that it has.
    Height,
}

impl Decoding {
    pub const LINEAR: Self = Self::Curve(Curve::LINEAR);
}

pub enum Texels {
    /// Ten bits a channel, red lowest. Colours that came with a curve keep their square roots, which
    /// have the digits for dark ones and are quick to undo.
    Packed {
        words: Vec<u32>,
        are_roots: bool,
    },
    Floats(Vec<Vec3>),
}

impl Texels {
    /// With `room` for this many in all.
    pub fn new(image: &Image, decoding: Decoding, room: usize) -> Self {
        let channels = image.channels();
        if let Some(greys) = image.greys.as_ref().filter(|_| decoding == Decoding::Height) {
            return Self::Floats(greys.iter().map(|&grey| Vec3::splat(f32::from(grey) / 65535.0)).collect());
        }
        match image.pixels() {
            Pixels::Floats(floats) => {
                let colour = |pixel: &[f32]| match decoding {
                    Decoding::Alpha => Vec3::splat(pixel.get(3).copied().unwrap_or(1.0)),
                    _ => {
                        Vec3::from_slice(pixel)
                            / pixel.get(3).copied().filter(|&alpha| alpha > 0.0).unwrap_or(1.0)
                    }
                };
                let finite = |colour: Vec3| Vec3::select(colour.is_finite_mask(), colour, Vec3::ZERO);
                let mut texels = Vec::with_capacity(room);
                texels.par_extend(
                    floats.par_chunks(channels).with_min_len(TEXELS_PER_TASK).map(colour).map(finite),
                );
                Self::Floats(texels)
            }
            Pixels::Bytes(bytes) => {
                let curve = if let Decoding::Curve(curve) = decoding { curve } else { Curve::LINEAR };
                let are_roots = curve != Curve::LINEAR;
                // Rounded up, since a picture's bytes are rounded down: a texture then looks like its file.
                let codes: [u32; 256] = std::array::from_fn(|byte| match are_roots {
                    true => {
                        ((curve.decode(byte as f64 / 255.0) as f32).sqrt() * FULL).ceil().min(FULL) as u32
                    }
                    false => 4 * byte as u32,
                });
                let word = |pixel: &[u8]| {
                    let [red, green, blue] = match decoding {
                        Decoding::Alpha => [pixel.get(3).copied().unwrap_or(u8::MAX); 3],
                        _ => [pixel[0], pixel[1], pixel[2]],
                    };
                    codes[usize::from(red)] | codes[usize::from(green)] << 10 | codes[usize::from(blue)] << 20
                };
                let mut words = Vec::with_capacity(room);
                words.par_extend(bytes.par_chunks_exact(channels).with_min_len(TEXELS_PER_TASK).map(word));
                Self::Packed { words, are_roots }
            }
        }
    }

    /// Appends a level of the second size, made from the last, which has the first.
    pub fn halve(&mut self, sizes: [[usize; 2]; 2]) {
        match self {
            Self::Floats(texels) => halve(texels, sizes, |four| four.iter().sum::<Vec3>() / 4.0),
            &mut Self::Packed { ref mut words, are_roots } => halve(words, sizes, |four| {
                let mean = |shift: u32| {
                    let codes = four.map(|word| word >> shift & 1023);
                    let mean = match are_roots {
                        true => (codes.iter().map(|code| code * code).sum::<u32>() as f32 / 4.0).sqrt(),
                        false => codes.iter().sum::<u32>() as f32 / 4.0,
                    };
                    ((mean + 0.5) as u32) << shift
                };
                mean(0) | mean(10) | mean(20)
            }),
        }
    }

    /// Each lane's texel, times [`Texels::unit`].
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, places: U32<S>) -> Vector<S> {
        match self {
            Self::Packed { words, are_roots } => {
                let words = U32::<S>::from_fn(
                    #[inline(always)]
                    |lane| words[places[lane] as usize],
                );
                let codes = each_axis!(i => (words >> (10 * i as u32) & 1023).to_float());
                if *are_roots { codes * codes } else { codes }
            }
            Self::Floats(texels) => {
                let mut colours = Vector::default();
                for lane in 0..S::LANES {
                    colours.set_lane(lane, texels[places[lane] as usize]);
                }
                colours
            }
        }
    }

    #[inline(always)]
    pub fn unit(&self) -> f32 {
        match self {
            Self::Packed { are_roots: true, .. } => FULL * FULL,
            Self::Packed { .. } => FULL,
            Self::Floats(_) => 1.0,
        }
    }
}

fn halve<T: Copy + Default + Send + Sync>(
    texels: &mut Vec<T>,
    [[width, height], [columns, rows]]: [[usize; 2]; 2],
    mean: impl Fn([T; 4]) -> T + Sync,
) {
    let end = texels.len();
    texels.resize(end + columns * rows, T::default());
    let (above, level) = texels[end - width * height..].split_at_mut(width * height);
    level.par_chunks_mut(columns).enumerate().with_min_len(TEXELS_PER_TASK / columns + 1).for_each(
        |(row, texels)| {
            let [upper, lower] =
                [0, 1].map(|down| &above[(row * height / rows + down).min(height - 1) * width..][..width]);
            for (column, texel) in texels.iter_mut().enumerate() {
                let left = if width % 2 == 0 { 2 * column } else { column * width / columns };
                let right = (left + 1).min(width - 1);
                *texel = mean([upper[left], upper[right], lower[left], lower[right]]);
            }
        },
    );
}
