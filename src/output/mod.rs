//! Image files.

mod file;
mod png;

pub use file::{check_writable, write_whole};

use crate::film::Image;
use image::codecs::{bmp::BmpEncoder, pnm};
use image::{ExtendedColorType, ImageEncoder};
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

/// A format for still images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Portable Network Graphics.
    Png,
    /// Windows bitmap.
    Bmp,
    /// Binary portable pixmap.
    Ppm,
    /// Portable float map: linear and unclamped.
    Pfm,
}

const EXTENSIONS: &[(&str, Format)] =
    &[("png", Format::Png), ("bmp", Format::Bmp), ("ppm", Format::Ppm), ("pfm", Format::Pfm)];

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self, String> {
        path.extension().unwrap_or_default().to_string_lossy().parse()
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|known| known.1 == self).map_or("", |known| known.0)
    }

    /// Whether the format holds linear, unclamped values.
    pub fn holds_floats(self) -> bool {
        matches!(self, Self::Pfm)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(extension: &str) -> Result<Self, String> {
        let found = EXTENSIONS.iter().find(|known| known.0.eq_ignore_ascii_case(extension));
        found.map(|known| known.1).ok_or_else(|| {
            let known: Vec<_> = EXTENSIONS.iter().map(|known| known.0).collect();
            format!("`{extension}` is not an image format; expected one of {}", known.join(", "))
        })
    }
}

impl Image {
    /// Writes the image to a stream.
    pub fn encode(&self, format: Format, mut stream: &mut dyn Write) -> io::Result<()> {
        let [width, height] = self.size;
        let encoded = match format {
            Format::Png => return png::encode(self.size, &self.to_bytes(), stream),
            Format::Pfm => return self.encode_float_map(stream),
            Format::Bmp => BmpEncoder::new(&mut stream).write_image(
                &self.to_bytes(),
                width,
                height,
                ExtendedColorType::Rgb8,
            ),
            Format::Ppm => pnm::PnmEncoder::new(stream)
                .with_subtype(pnm::PnmSubtype::Pixmap(pnm::SampleEncoding::Binary))
                .write_image(&self.to_bytes(), width, height, ExtendedColorType::Rgb8),
        };
        encoded.map_err(|error| match error {
            image::ImageError::IoError(error) => error,
            other => io::Error::other(other),
        })
    }

    /// Writes the image in the format that the extension names. An existing file is replaced whole,
    /// or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let format = Format::of(path.as_ref()).map_err(io::Error::other)?;
        write_whole(path.as_ref(), |stream| self.encode(format, stream))
    }

    fn encode_float_map(&self, stream: &mut dyn Write) -> io::Result<()> {
        let [width, height] = self.size;
        let byte_order = if cfg!(target_endian = "little") { "-1.0" } else { "1.0" };
        write!(stream, "PF\n{width} {height}\n{byte_order}\n")?;
        let floats = self.to_floats();
        floats.rchunks(3 * width as usize).try_for_each(|row| stream.write_all(bytemuck::cast_slice(row)))
    }
}
