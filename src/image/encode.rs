//! One image in one file.

use super::file::write_whole;
use super::format::Format;
use super::movie::Movie;
use super::pixels::{Image, without_alpha};
use super::png::Png;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, pnm};
use image::{ExtendedColorType as Colour, ImageEncoder};
use std::io::{self, Cursor, Write};
use std::path::Path;

const JPEG_QUALITY: u8 = 92;

impl Image {
    /// Writes the image to a stream. A format that cannot hold alpha leaves it out.
    pub fn encode(&self, format: Format, mut stream: &mut dyn Write) -> io::Result<()> {
        let ([width, height], has_alpha) = (self.size, self.channels() == 4);
        let opaque = || without_alpha(self.to_bytes(), self.channels());
        let encoded = match format {
            Format::Png => return Png::new(self).write(stream),
            Format::Pfm => return self.encode_float_map(stream),
            Format::Bmp => BmpEncoder::new(&mut stream).write_image(
                &self.to_bytes(),
                width,
                height,
                if has_alpha { Colour::Rgba8 } else { Colour::Rgb8 },
            ),
            Format::Jpeg => JpegEncoder::new_with_quality(stream, JPEG_QUALITY).write_image(
                &opaque(),
                width,
                height,
                Colour::Rgb8,
            ),
            Format::Ppm => pnm::PnmEncoder::new(stream)
                .with_subtype(pnm::PnmSubtype::Pixmap(pnm::SampleEncoding::Binary))
                .write_image(&opaque(), width, height, Colour::Rgb8),
            Format::Exr => return self.encode_exr(stream),
            Format::Gif | Format::Apng | Format::Y4m | Format::Wif | Format::WifText => {
                let mut movie = Movie::new(format, 1, 30.0, stream);
                return movie.add(self).and_then(|()| movie.finish());
            }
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

    fn encode_exr(&self, stream: &mut dyn Write) -> io::Result<()> {
        let (floats, channels) = (self.to_floats(), self.channels());
        let own = ["R", "G", "B", "A"][..channels].iter().enumerate();
        let own =
            own.map(|(first, &name)| (name, floats[first..].iter().copied().step_by(channels).collect()));
        let all = own.chain(self.layers.iter().map(|(name, values)| (name.as_str(), values.clone())));
        let all = all.map(|(name, values)| AnyChannel::new(name, FlatSamples::F32(values))).collect();
        let (size, mut file) = ((self.size[0] as usize, self.size[1] as usize), Cursor::new(Vec::new()));
        // The format needs to seek. Its blocks are written in order, so that the bytes are always the same.
        let image = exr::image::Image::from_channels(size, AnyChannels::sort(all));
        image.write().non_parallel().to_buffered(&mut file).map_err(io::Error::other)?;
        stream.write_all(file.get_ref())
    }

    fn encode_float_map(&self, stream: &mut dyn Write) -> io::Result<()> {
        let [width, height] = self.size;
        let byte_order = if cfg!(target_endian = "little") { "-1.0" } else { "1.0" };
        write!(stream, "PF\n{width} {height}\n{byte_order}\n")?;
        let floats = without_alpha(self.to_floats(), self.channels());
        floats.rchunks(3 * width as usize).try_for_each(|row| stream.write_all(bytemuck::cast_slice(row)))
    }
}
