//! The formats of image and movie files.

use std::path::Path;
use std::str::FromStr;

/// A format for images or movies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Portable Network Graphics.
    Png,
    /// JPEG, at quality 92.
    Jpeg,
    /// Windows bitmap.
    Bmp,
    /// Binary portable pixmap.
    Ppm,
    /// Portable float map: linear and unclamped.
    Pfm,
    /// OpenEXR: linear and unclamped.
    Exr,
    /// An animated GIF that loops.
    Gif,
    /// An animated PNG that loops.
    Apng,
    /// YUV4MPEG2, which video encoders read.
    Y4m,
    /// Raw frames, each after its size.
    Wif,
    /// The same in base64.
    WifText,
}

const EXTENSIONS: &[(&str, Format)] = &[
    ("png", Format::Png),
    ("jpg", Format::Jpeg),
    ("jpeg", Format::Jpeg),
    ("bmp", Format::Bmp),
    ("ppm", Format::Ppm),
    ("pfm", Format::Pfm),
    ("exr", Format::Exr),
    ("gif", Format::Gif),
    ("apng", Format::Apng),
    ("y4m", Format::Y4m),
    ("wif", Format::Wif),
    ("wif64", Format::WifText),
];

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
        matches!(self, Self::Pfm | Self::Exr)
    }

    /// Whether it can have a transparent background.
    pub fn holds_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Exr | Self::Bmp | Self::Apng | Self::Gif)
    }

    /// Whether one file holds many frames.
    pub fn is_movie(self) -> bool {
        matches!(self, Self::Gif | Self::Apng | Self::Y4m | Self::Wif | Self::WifText)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(extension: &str) -> Result<Self, String> {
        let found = EXTENSIONS.iter().find(|known| known.0.eq_ignore_ascii_case(extension));
        found.map(|known| known.1).ok_or_else(|| {
            if ["mp4", "mov", "mkv", "webm", "avi", "m4v"].iter().any(|video| video.eq_ignore_ascii_case(extension)) {
                return format!(
                    "octaray does not encode {extension} itself; pipe it to ffmpeg, by ending the command with\n  \
                     -o - --format y4m | ffmpeg -i - -pix_fmt yuv420p movie.{extension}"
                );
            }
            let known: Vec<_> = EXTENSIONS.iter().map(|known| known.0).collect();
            format!("`{extension}` is not an image format; expected one of {}", known.join(", "))
        })
    }
}
