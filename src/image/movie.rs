//! Frames, encoded as they come.

use super::format::Format;
use super::pixels::{Image, without_alpha};
use super::png;
use base64::Engine;
use glam::{Vec3, vec3};
use rayon::prelude::*;
use std::io::{self, Seek, SeekFrom, Write};

/// Each of NeuQuant's passes looks at one pixel in this many.
const GIF_SAMPLING: i32 = 20;
/// Frame rates are written as this many ticks a second.
const TICKS: f64 = 1000.0;
/// In hundredths of a second. Browsers play a shorter delay as a tenth of a second.
const SHORTEST_GIF_DELAY: f64 = 2.0;

/// Writes an animation to a stream, in memory that does not grow with its length. In a format for
/// single images, they simply follow one another.
pub struct Movie<'a> {
    format: Format,
    frames: u32,
    rate: f64,
    sink: MovieEncoder<'a>,
    added: u32,
    /// The first frame's size and channels.
    shape: Option<([u32; 2], usize)>,
    /// APNG numbers its chunks.
    sequence: u32,
}

enum MovieEncoder<'a> {
    Plain(&'a mut dyn Write),
    /// With frames that wait to be given their palettes side by side.
    Gif(gif::Encoder<&'a mut dyn Write>, Vec<Image>),
    Failed,
}

impl<'a> Movie<'a> {
    /// Begins a movie that will have `frames`, at `rate` of them each second.
    pub fn new(format: Format, frames: u32, rate: f64, stream: &'a mut dyn Write) -> Self {
        Self { format, frames, rate, sink: MovieEncoder::Plain(stream), added: 0, shape: None, sequence: 0 }
    }

    /// Adds the next frame, which must be as large as the first.
    pub fn add(&mut self, image: &Image) -> io::Result<()> {
        let shape = (image.size, image.channels());
        if *self.shape.get_or_insert(shape) != shape || self.added == self.frames {
            return Err(io::Error::other("the frame differs in size from the first, or is one too many"));
        }
        let (is_first, [width, height]) = (self.added == 0, image.size);
        self.added += 1;
        if self.format == Format::Gif {
            return self.add_to_gif(image);
        }
        let MovieEncoder::Plain(stream) = &mut self.sink else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        match self.format {
            Format::Apng => {
                if is_first {
                    png::write_header(image.size, image.channels(), stream)?;
                    write_frame_count(self.frames, stream)?;
                }
                let mut number = self.sequence;
                let scale = (f64::from(u16::MAX) / self.rate).floor().min(TICKS);
                let delay = [scale as u16, (self.rate * scale).round() as u16].map(u16::to_be_bytes);
                let place = [number, width, height, 0, 0].map(u32::to_be_bytes);
                png::write_chunk(stream, b"fcTL", &[place.as_flattened(), delay.as_flattened(), &[0, 0]])?;
                png::Png::new(image).write_data(|data| {
                    if is_first {
                        return png::write_chunk(stream, b"IDAT", &[data]);
                    }
                    number += 1;
                    png::write_chunk(stream, b"fdAT", &[&number.to_be_bytes(), data])
                })?;
                self.sequence = number + 1;
                Ok(())
            }
            Format::Y4m => {
                if is_first {
                    writeln!(
                        stream,
                        "YUV4MPEG2 W{width} H{height} F{}:{TICKS} Ip A1:1 C444 XCOLORRANGE=LIMITED",
                        (self.rate * TICKS).round()
                    )?;
                }
                stream.write_all(b"FRAME\n")?;
                write_planes(image, stream)
            }
            Format::Wif | Format::WifText => {
                let size = image.size.map(u32::to_le_bytes);
                write_block(
                    self.format,
                    &[size.as_flattened(), &without_alpha(image.to_bytes(), image.channels())],
                    stream,
                )
            }
            still => image.encode(still, stream),
        }
    }

    /// Writes what ends the movie. All its frames must have been added.
    pub fn finish(self) -> io::Result<()> {
        if self.added != self.frames {
            return Err(io::Error::other("the movie is short of frames"));
        }
        self.stop()
    }

    /// Ends the movie after the frames that it has. A file then needs [`Movie::recount`].
    pub fn stop(mut self) -> io::Result<()> {
        self.flush_gif()?;
        match (self.sink, self.format) {
            (MovieEncoder::Gif(encoder, _), _) => encoder.into_inner().map(drop).map_err(io::Error::other),
            (MovieEncoder::Plain(stream), Format::Apng) => png::write_chunk(stream, b"IEND", &[]),
            (MovieEncoder::Plain(stream), Format::Wif | Format::WifText) => {
                write_block(self.format, &[&[0; 4]], stream)
            }
            _ => Ok(()),
        }
    }

    /// Corrects the number of `frames` that a stopped movie states at its start, as an APNG does.
    pub fn recount(format: Format, frames: u32, file: &mut (impl Write + Seek)) -> io::Result<()> {
        if format != Format::Apng {
            return Ok(());
        }
        file.seek(SeekFrom::Start(png::HEADER_LENGTH))?;
        write_frame_count(frames, file)
    }

    fn add_to_gif(&mut self, image: &Image) -> io::Result<()> {
        self.sink = match std::mem::replace(&mut self.sink, MovieEncoder::Failed) {
            MovieEncoder::Plain(stream) => {
                let side = |axis: usize| u16::try_from(image.size[axis]).map_err(io::Error::other);
                let mut encoder =
                    gif::Encoder::new(stream, side(0)?, side(1)?, &[]).map_err(io::Error::other)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                MovieEncoder::Gif(encoder, Vec::new())
            }
            begun => begun,
        };
        let MovieEncoder::Gif(_, waiting) = &mut self.sink else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        waiting.push(image.clone());
        if waiting.len() >= rayon::current_num_threads() { self.flush_gif() } else { Ok(()) }
    }

    fn flush_gif(&mut self) -> io::Result<()> {
        let MovieEncoder::Gif(encoder, waiting) = &mut self.sink else { return Ok(()) };
        let (first, count, rate) = (self.added - waiting.len() as u32, self.frames, self.rate);
        let frames = waiting.par_drain(..).enumerate().filter_map(|(index, image)| {
            let [start, end] = [0, 1].map(|after| gif_time(first + index as u32 + after, count, rate));
            let delay = (end > start).then_some((end - start) as u16)?;
            let pixels = image.to_bytes();
            let opaque = |pixel: &[u8]| {
                if pixel.get(3).is_some_and(|&alpha| alpha < 128) {
                    [0; 4]
                } else {
                    [pixel[0], pixel[1], pixel[2], 255]
                }
            };
            let mut pixels: Vec<u8> = pixels.chunks(image.channels()).flat_map(opaque).collect();
            let mut frame = gif::Frame::from_rgba_speed(
                image.size[0] as u16,
                image.size[1] as u16,
                &mut pixels,
                GIF_SAMPLING,
            );
            (frame.delay, frame.dispose) = (delay, gif::DisposalMethod::Background);
            frame.make_lzw_pre_encoded();
            Some(frame)
        });
        let frames: Vec<_> = frames.collect();
        frames
            .iter()
            .try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))
            .map_err(io::Error::other)
    }
}

/// When a frame of a GIF appears, in hundredths of a second. Rounding the times, not the delays,
/// keeps the whole length right. Frames that come too fast share a time, and only the last shows.
fn gif_time(frame: u32, frames: u32, rate: f64) -> f64 {
    let exact = |frame: u32| f64::from(frame) * 100.0 / rate;
    if exact(1) >= SHORTEST_GIF_DELAY {
        return exact(frame).round();
    }
    let end = exact(frames).round().max(SHORTEST_GIF_DELAY);
    let time = (exact(frame) / SHORTEST_GIF_DELAY).ceil() * SHORTEST_GIF_DELAY;
    if time + SHORTEST_GIF_DELAY > end { end } else { time }
}

fn write_frame_count(frames: u32, stream: &mut dyn Write) -> io::Result<()> {
    png::write_chunk(stream, b"acTL", &[&frames.to_be_bytes(), &[0; 4]])
}

/// Y, Cb and Cr in BT.601's limited range.
fn write_planes(image: &Image, stream: &mut dyn Write) -> io::Result<()> {
    let planes = [
        (vec3(65.481, 128.553, 24.966), 16.5),
        (vec3(-37.797, -74.203, 112.0), 128.5),
        (vec3(112.0, -93.786, -18.214), 128.5),
    ];
    let pixels = image.to_bytes();
    planes.into_iter().try_for_each(|(weights, offset): (Vec3, f32)| {
        let value = |pixel: &[u8]| {
            (vec3(pixel[0].into(), pixel[1].into(), pixel[2].into()).dot(weights / 255.0) + offset) as u8
        };
        stream.write_all(
            &pixels.par_chunks(image.channels()).with_min_len(1 << 15).map(value).collect::<Vec<u8>>(),
        )
    })
}

fn write_block(format: Format, parts: &[&[u8]], stream: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Wif => parts.iter().try_for_each(|part| stream.write_all(part)),
        _ => writeln!(stream, "<<<\n{}\n>>>", base64::prelude::BASE64_STANDARD.encode(parts.concat())),
    }
}
