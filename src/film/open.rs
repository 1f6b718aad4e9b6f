//! Reads image files.

use super::image::{Image, Pixels};
use image::{ColorType, ImageReader, Limits};
use std::io::{self, Cursor};
use std::path::Path;

impl Image {
    /// Reads a PNG, JPEG, BMP, PPM, PFM, HDR or EXR file.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::decode(&std::fs::read(path)?)
    }

    /// Like [`Image::open`], from a file's bytes.
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        Self::decode_within(bytes, u16::MAX.into())
    }

    /// Refuses a picture with a longer side than this, before making room for it.
    pub(crate) fn decode_within(bytes: &[u8], side: u32) -> io::Result<Self> {
        if let Some(rest) = bytes.strip_prefix(b"PF") {
            return float_map(rest).ok_or_else(|| io::Error::other("the PFM file is damaged or cut short"));
        }
        let reader = || ImageReader::new(Cursor::new(bytes)).with_guessed_format();
        let (width, height) = reader()?.into_dimensions().map_err(io::Error::other)?;
        if width.max(height) > side {
            return Err(io::Error::other(format!(
                "it is {width}x{height}, and may have at most {side} pixels on a side"
            )));
        }
        // No format that is read here packs more than this, so a small file cannot claim a vast picture.
        let (mut reader, mut limits) = (reader()?, Limits::default());
        limits.max_alloc = Some((64 << 20) + 4096 * bytes.len() as u64);
        reader.limits(limits);
        let decoded = reader.decode().map_err(io::Error::other)?;
        let size = [decoded.width(), decoded.height()];
        let pixels = match decoded.color() {
            _ if size.contains(&0) => return Err(io::Error::other("the image has no pixels")),
            ColorType::Rgb32F | ColorType::Rgba32F => Pixels::Floats(decoded.into_rgb32f().into_raw()),
            _ => Pixels::Bytes(decoded.into_rgb8().into_raw()),
        };
        Ok(Self { size, pixels })
    }
}

fn float_map(file: &[u8]) -> Option<Image> {
    let mut words = file.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let mut number = || fast_float2::parse::<f64, _>(words.next()?).ok();
    let (size, scale) = ([number()? as u32, number()? as u32], number()?);
    let row = (size[0] as usize * 12).max(1);
    let data = file.get(file.len().checked_sub(row.checked_mul(size[1] as usize)?)?..)?;
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let floats = data.rchunks(row).flat_map(|row| row.as_chunks().0).map(|&bytes| read(bytes));
    (!size.contains(&0)).then(|| Image { size, pixels: Pixels::Floats(floats.collect()) })
}
