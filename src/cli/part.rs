//! The file that holds one shard's work, or a render's saved state. `docs/formats.md` describes it.

use super::destination::write_to;
use super::job::{Job, Sequence};
use anyhow::{Context, Result, bail, ensure};
use image::{DynamicImage, ImageReader, Limits};
use octaray::{Exposure, Format, Image, Pixels, Region, Share, View};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_128;

const MAGIC: &[u8] = b"octaray part\n";
const FORMAT_VERSION: u32 = 1;
const CHECKSUM: u64 = 16;
const LONGEST_LINE: u64 = 1 << 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format_version: u32,
    pub simd: String,
    /// Of the scene, its files and the settings.
    pub digest: String,
    pub shard: u32,
    pub shards: u32,
    pub sequence: Sequence,
    /// The corner and the size.
    pub crop: Option<[[u32; 2]; 2]>,
    /// How many records a still has.
    pub moments: usize,
    /// Whether an animation's frames are linear floats, not bytes.
    pub linear: bool,
    pub transparent: bool,
}

impl Header {
    pub fn new(job: &Job, share: Share, linear: bool) -> Self {
        let sequence = job.sequence();
        Self {
            format_version: FORMAT_VERSION,
            simd: job.backend.to_string(),
            digest: job.digest(),
            shard: share.index,
            shards: share.count,
            crop: job.crop.map(|crop| [crop.corner, crop.size]),
            moments: job.animation.moments(0).len(),
            linear: linear && sequence.is_animation,
            transparent: job.animation.view().transparent,
            sequence,
        }
    }

    pub fn crop(&self) -> Option<Region> {
        self.crop.map(|[corner, size]| Region { corner, size })
    }
}

/// What turning an exposure's sums into a picture needs to know.
#[derive(Serialize, Deserialize)]
pub struct Finish {
    size: [u32; 2],
    samples: u32,
    integrator: String,
    pass: String,
    cartoon: Option<u32>,
    tone_map: Option<(String, f32)>,
    gamma: f32,
}

impl Finish {
    pub fn view(&self, header: &Header) -> Result<View> {
        let Self { size, samples, cartoon, gamma, .. } = *self;
        let view = (|| {
            let tone_map = self
                .tone_map
                .as_ref()
                .map(|(operator, peak)| operator.parse().map(|operator| (operator, *peak)));
            let (integrator, pass, tone_map) =
                (self.integrator.parse()?, self.pass.parse()?, tone_map.transpose()?);
            Ok::<_, String>(View {
                size,
                samples,
                cartoon,
                gamma,
                integrator,
                pass,
                tone_map,
                transparent: header.transparent,
                ..View::default()
            })
        })();
        view.map_err(anyhow::Error::msg)
    }
}

/// The line before each record's bytes.
#[derive(Serialize, Deserialize)]
pub struct Label {
    length: u64,
    /// `None` for a finished frame.
    pub finish: Option<Finish>,
}

pub struct Records<'a> {
    stream: &'a mut dyn Write,
    checksum: XxHash3_128,
}

impl Records<'_> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.write(bytes);
        self.stream.write_all(bytes)
    }

    fn put_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.put((serde_json::to_string(value)? + "\n").as_bytes())
    }

    fn add(
        &mut self,
        finish: Option<Finish>,
        fill: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        self.put_line(&Label { length: bytes.len() as u64, finish })?;
        Ok(self.put(&bytes)?)
    }

    pub fn add_exposure(&mut self, exposure: &Exposure, view: &View) -> Result<()> {
        let View { size, samples, cartoon, gamma, .. } = *view;
        let tone_map = view.tone_map.map(|(operator, peak)| (operator.to_string(), peak));
        let finish = Finish {
            size,
            samples,
            cartoon,
            gamma,
            tone_map,
            integrator: view.integrator.to_string(),
            pass: view.pass.to_string(),
        };
        self.add(Some(finish), |bytes| exposure.write(bytes))
    }

    pub fn add_frame(&mut self, image: &Image, linear: bool) -> Result<()> {
        self.add(None, |bytes| image.encode(if linear { Format::Exr } else { Format::Png }, bytes))
    }
}

/// What [`Records::add_frame`] stored. [`Image::decode`] would leave out the alpha channel.
pub fn decode_frame(bytes: &[u8]) -> Result<Image> {
    let mut reader = ImageReader::new(io::Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = Limits::default();
    // Deflate packs about a thousand to one at best, so a small record cannot claim a vast frame.
    limits.max_alloc = Some((64 << 20) + 4096 * bytes.len() as u64);
    reader.limits(limits);
    let decoded = reader.decode()?;
    let size = [decoded.width(), decoded.height()];
    let pixels = match decoded {
        DynamicImage::ImageRgb32F(floats) => Pixels::Floats(floats.into_raw()),
        DynamicImage::ImageRgba32F(floats) => Pixels::Floats(floats.into_raw()),
        bytes => Pixels::Bytes(bytes.into_bytes()),
    };
    Image::new(size, pixels).context("the record is not a frame")
}

/// Writes a part whole, or not at all.
pub fn write(path: &Path, header: &Header, fill: impl FnOnce(&mut Records) -> Result<()>) -> Result<()> {
    let mut failure = None;
    let written = write_to(path, |stream| {
        let mut records = Records { stream, checksum: XxHash3_128::new() };
        records.put(MAGIC)?;
        records.put_line(header)?;
        fill(&mut records).map_err(|error| failure = Some(error)).map_err(|()| io::ErrorKind::Other)?;
        records.stream.write_all(&records.checksum.finish_128().to_le_bytes())
    });
    failure.map_or(written, Err)
}

/// A part whose checksum is right. It holds no file open, since there may be thousands.
pub struct Part {
    pub path: PathBuf,
    pub header: Header,
    /// Where the next record starts.
    position: u64,
}

fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(LONGEST_LINE).read_until(b'\n', &mut line).map(|_| line)
}

impl Part {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| path.display().to_string())
    }

    fn read(path: &Path) -> Result<Self> {
        const DAMAGED: &str = "the part is cut short or damaged";
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        ensure!(read_line(&mut reader)? == MAGIC, "this is not an octaray part, or it is cut short");
        let header: serde_json::Value =
            serde_json::from_slice(&read_line(&mut reader)?).ok().context(DAMAGED)?;
        match header["format_version"].as_u64().context(DAMAGED)? {
            version if version > FORMAT_VERSION.into() => {
                bail!("format version {version} needs a newer octaray")
            }
            _ => {}
        }
        let (position, length) = (reader.stream_position()?, reader.get_ref().metadata()?.len());
        reader.rewind()?;
        let (mut contents, mut checksum, mut stored) =
            (reader.take(length.saturating_sub(CHECKSUM)), XxHash3_128::new(), [0; _]);
        while let bytes @ [_, ..] = contents.fill_buf()? {
            checksum.write(bytes);
            let used = bytes.len();
            contents.consume(used);
        }
        contents.into_inner().read_exact(&mut stored)?;
        ensure!(u128::from_le_bytes(stored) == checksum.finish_128(), DAMAGED);
        Ok(Self { path: path.into(), header: serde_json::from_value(header)?, position })
    }

    pub fn next_record(&mut self) -> Result<(Label, Vec<u8>)> {
        let mut read = || {
            let (mut reader, mut bytes) = (BufReader::new(File::open(&self.path)?), Vec::new());
            reader.seek(SeekFrom::Start(self.position))?;
            let label: Label = serde_json::from_slice(&read_line(&mut reader)?)?;
            reader.by_ref().take(label.length).read_to_end(&mut bytes)?;
            self.position = reader.stream_position()?;
            anyhow::Ok((label, bytes))
        };
        read().with_context(|| format!("cannot read {}", self.path.display()))
    }
}
