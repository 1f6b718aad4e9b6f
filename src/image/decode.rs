//! Reads image files.

use super::pixels::{Image, Pixels};
use image::{ColorType, ImageReader, Limits};
use std::io::{self, Cursor};
use std::path::Path;

impl Image {
    /// Reads a PNG, JPEG, BMP, PPM, PFM, HDR or EXR file, with its alpha channel if it has one.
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
            ColorType::Rgba32F => Pixels::Floats(decoded.into_rgba32f().into_raw()),
            ColorType::Rgb32F => Pixels::Floats(decoded.into_rgb32f().into_raw()),
            colour if colour.has_alpha() => Pixels::Bytes(decoded.into_rgba8().into_raw()),
            _ => Pixels::Bytes(decoded.into_rgb8().into_raw()),
        };
        Ok(Self { size, pixels, adaptation: None })
    }
}

fn float_map(mut file: &[u8]) -> Option<Image> {
    let mut word = || {
        file = file.trim_ascii_start();
        str::from_utf8(file.split_off(..file.iter().position(u8::is_ascii_whitespace)?)?).ok()
    };
    let (size, scale): ([u32; 2], f64) =
        ([word()?.parse().ok()?, word()?.parse().ok()?], word()?.parse().ok()?);
    // The header ends with its line, or else with one blank.
    let line_end = file.iter().position(|byte| !b" \t\r".contains(byte)).filter(|&end| file[end] == b'\n');
    let file = &file[line_end.unwrap_or(0) + 1..];
    let row = (size[0] as usize * 12).max(1);
    let length = row.checked_mul(size[1] as usize)?;
    // Spare bytes are more blanks before the pixels, or something after them.
    let (spare, last) = file.split_at(file.len().checked_sub(length)?);
    let data = if spare.trim_ascii().is_empty() { last } else { &file[..length] };
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let floats = data.rchunks(row).flat_map(|row| row.as_chunks().0).map(|&bytes| read(bytes));
    (!size.contains(&0)).then(|| Image { size, pixels: Pixels::Floats(floats.collect()), adaptation: None })
}
