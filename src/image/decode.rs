//! Reads image files.

use super::pixels::{Image, Pixels};
use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use image::codecs::hdr::SIGNATURE as HDR_SIGNATURE;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageFormat, ImageReader, Limits, Rgba};
use std::io::{self, Cursor};
use std::path::Path;
use tiff::tags::Tag;

impl Image {
    /// Reads a PNG, JPEG, WebP, TIFF, TGA, BMP, PPM, PFM, HDR or EXR file, with its alpha channel if it
    /// has one.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::decode(&std::fs::read(path)?)
    }

    /// Like [`Image::open`], from a file's bytes.
    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        Self::decode_within(bytes, u16::MAX.into())
    }

    /// Refuses a picture with a longer side than this, before making room for it.
    pub(crate) fn decode_within(bytes: &[u8], side: u32) -> io::Result<Self> {
        if let [b'P', kind @ (b'F' | b'f'), rest @ ..] = bytes {
            return float_map(rest, if *kind == b'F' { 3 } else { 1 })
                .ok_or_else(|| io::Error::other("the PFM file is damaged or cut short"));
        }
        // Any program may sign an HDR file with its own name, which then stays as a comment.
        if bytes.starts_with(b"#?") && !bytes.starts_with(HDR_SIGNATURE) {
            return Self::decode_within(&[HDR_SIGNATURE, b"\n", bytes].concat(), side);
        }
        let format = format_of(bytes)?;
        if format == ImageFormat::OpenExr
            && let Some(grey) = grey_exr(bytes, side)?
        {
            return Ok(grey);
        }
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(io::Error::other)?;
        check_side([width as usize, height as usize], side)?;
        let (mut reader, mut limits) = (reader(), Limits::default());
        limits.max_alloc = Some(most_unpacked(bytes));
        reader.limits(limits);
        let mut decoded = reader.decode().map_err(io::Error::other)?;
        if format == ImageFormat::Tiff {
            heed_tiff_tags(bytes, &mut decoded).map_err(io::Error::other)?;
        }
        let greys = greys(&decoded);
        let size = [decoded.width(), decoded.height()];
        let pixels = match decoded.color() {
            _ if size.contains(&0) => return Err(io::Error::other("the image has no pixels")),
            ColorType::Rgba32F => Pixels::Floats(decoded.into_rgba32f().into_raw()),
            ColorType::Rgb32F => Pixels::Floats(decoded.into_rgb32f().into_raw()),
            colour if colour.has_alpha() => Pixels::Bytes(decoded.into_rgba8().into_raw()),
            _ => Pixels::Bytes(decoded.into_rgb8().into_raw()),
        };
        Ok(Self { greys, ..Self::of(size, pixels) })
    }
}

fn greys(image: &DynamicImage) -> Option<Vec<u16>> {
    let (values, channels) =
        (image.as_flat_samples_u16()?.samples, usize::from(image.color().channel_count()));
    let is_grey = |pixel: &[u16]| pixel.len() < 3 || pixel[1..3] == [pixel[0]; 2];
    values.chunks(channels).all(is_grey).then(|| values.iter().copied().step_by(channels).collect())
}

/// Turns the picture upright, and divides out an alpha that was multiplied into whole numbers.
fn heed_tiff_tags(bytes: &[u8], image: &mut DynamicImage) -> tiff::TiffResult<()> {
    let mut file = tiff::decoder::Decoder::new(Cursor::new(bytes))?;
    if let Some(orientation) = file.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif) {
        image.apply_orientation(orientation);
    }
    let is_multiplied =
        file.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.is_some_and(|kinds| kinds == [1]);
    if is_multiplied && image.color() != ColorType::Rgba32F {
        let mut pixels = image.to_rgba16();
        for Rgba([colour @ .., alpha]) in pixels.pixels_mut() {
            *colour = colour.map(|value| (f32::from(value) / f32::from(*alpha) * 65535.0).round() as u16);
        }
        *image = pixels.into();
    }
    Ok(())
}

fn check_side([width, height]: [usize; 2], side: u32) -> io::Result<()> {
    if width.max(height) > side as usize {
        return Err(io::Error::other(format!(
            "it is {width}x{height}, and may have at most {side} pixels on a side"
        )));
    }
    Ok(())
}

/// The bytes that a file may unpack to, so that a small one cannot claim a vast picture.
fn most_unpacked(bytes: &[u8]) -> u64 {
    (64 << 20) + 4096 * bytes.len() as u64
}

fn format_of(bytes: &[u8]) -> io::Result<ImageFormat> {
    image::guess_format(bytes).or_else(|_| match bytes {
        [b'I', b'I', b'+', 0, ..] | [b'M', b'M', 0, b'+', ..] => Ok(ImageFormat::Tiff),
        // TGA has no signature. These are its kinds of palette and of picture.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => Ok(ImageFormat::Tga),
        _ => {
            Err(io::Error::other("it is not a PNG, JPEG, WebP, TIFF, TGA, BMP, PPM, PFM, HDR or EXR picture"))
        }
    })
}

/// An EXR file with one channel besides alpha, which `image` does not read. `None` for any other.
fn grey_exr(bytes: &[u8], side: u32) -> io::Result<Option<Image>> {
    let about = MetaData::read_from_buffered(bytes, false).map_err(io::Error::other)?;
    let [header] = &about.headers[..] else { return Ok(None) };
    let channels = &header.channels.list;
    let alpha = channels.iter().position(|channel| channel.name == *"A").filter(|_| channels.len() > 1);
    if channels.len() != 1 + usize::from(alpha.is_some()) {
        return Ok(None);
    }
    let size = [header.layer_size.width(), header.layer_size.height()];
    check_side(size, side)?;
    if 16 * header.layer_size.area() as u64 > most_unpacked(bytes) {
        return Err(io::Error::other("it is too small a file for so large a picture"));
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let read = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes));
    let planes = read.map_err(io::Error::other)?.layer_data.channel_data.list;
    let plane = |index: usize| planes[index].sample_data.values_as_f32();
    let floats = match alpha {
        Some(alpha) => plane(1 - alpha).zip(plane(alpha)).flat_map(|(y, a)| [y, y, y, a]).collect(),
        None => plane(0).flat_map(|grey| [grey; 3]).collect(),
    };
    Ok(Image::new(size.map(|side| side as u32), Pixels::Floats(floats)))
}

fn float_map(mut file: &[u8], channels: usize) -> Option<Image> {
    let mut word = || {
        file = file.trim_ascii_start();
        str::from_utf8(file.split_off(..file.iter().position(u8::is_ascii_whitespace)?)?).ok()
    };
    let (size, scale): ([u32; 2], f64) =
        ([word()?.parse().ok()?, word()?.parse().ok()?], word()?.parse().ok()?);
    // The header ends with its line, or else with one blank.
    let line_end = file.iter().position(|byte| !b" \t\r".contains(byte)).filter(|&end| file[end] == b'\n');
    let file = &file[line_end.unwrap_or(0) + 1..];
    let row = (size[0] as usize * 4 * channels).max(1);
    let length = row.checked_mul(size[1] as usize)?;
    // Spare bytes are more blanks before the pixels, or something after them.
    let (spare, last) = file.split_at(file.len().checked_sub(length)?);
    let data = if spare.trim_ascii().is_empty() { last } else { &file[..length] };
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let floats = data.rchunks(row).flat_map(|row| row.as_chunks().0).map(|&bytes| read(bytes));
    let floats = if channels == 1 { floats.flat_map(|grey| [grey; 3]).collect() } else { floats.collect() };
    Image::new(size, Pixels::Floats(floats))
}
