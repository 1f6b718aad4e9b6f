//! Writes a part, record by record.

use super::errors::ensure;
use super::header::{Header, MAGIC};
use super::label::{Development, Label};
use super::read::Part;
use crate::film::channels::Channels;
use crate::film::sums::Film;
use crate::image::{Draft, Format, Image};
use std::fs::File;
use std::io::{self, Result, Write};
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_128;

/// Where a part is written: a file that takes its name only when it is finished.
pub trait PartFile: Write + Sized {
    /// Begins the file that is to become `path`.
    fn create(path: &Path) -> Result<Self>;
    /// Where its bytes are for now, if they can be read back.
    fn temporary_path(&self) -> Option<&Path>;
    /// Gives it its final name.
    fn finish(self) -> Result<()>;
}

impl PartFile for Draft {
    fn create(path: &Path) -> Result<Self> {
        Self::create(path)
    }

    fn temporary_path(&self) -> Option<&Path> {
        self.temporary_path()
    }

    fn finish(self) -> Result<()> {
        self.finish()
    }
}

/// Writes a part. The file appears whole on [`PartWriter::finish`], or not at all.
pub struct PartWriter<F = Draft> {
    path: PathBuf,
    header: Header,
    /// Opened late, so that a process that is killed outright seldom has a temporary file.
    stream: Option<Checked<F>>,
}

/// Counts and hashes what passes through.
struct Checked<W> {
    sink: W,
    length: u64,
    checksum: XxHash3_128,
}

impl<W> Checked<W> {
    fn new(sink: W) -> Self {
        Self { sink, length: 0, checksum: XxHash3_128::new() }
    }
}

impl<W: Write> Write for Checked<W> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let written = self.sink.write(bytes)?;
        self.checksum.write(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> Result<()> {
        self.sink.flush()
    }
}

fn write_line(value: &impl serde::Serialize, stream: &mut dyn Write) -> Result<()> {
    writeln!(stream, "{}", serde_json::to_string(value)?)
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

impl<F: PartFile> PartWriter<F> {
    /// Begins a part with no records. An impossible header is refused at the first write.
    pub fn new(path: &Path, header: &Header) -> Self {
        Self { path: path.into(), header: header.clone(), stream: None }
    }

    fn open(&mut self) -> Result<Checked<F>> {
        if let Some(stream) = self.stream.take() {
            return Ok(stream);
        }
        self.header.validate()?;
        let mut stream = Checked::new(F::create(&self.path)?);
        stream.write_all(MAGIC)?;
        write_line(&self.header, &mut stream).map(|()| stream)
    }

    fn put(&mut self, label: &Label, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let written = self.open().and_then(|stream| {
            let stream = self.stream.insert(stream);
            write_line(label, stream).and_then(|()| fill(stream))
        });
        written.map_err(cannot_write(&self.path))
    }

    /// Adds a record of any bytes. `fill` runs twice, first to learn the record's length, so that it
    /// need not be held in memory.
    pub fn add(&mut self, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.add_labelled(None, fill)
    }

    fn add_labelled(
        &mut self,
        development: Option<Development>,
        fill: impl Fn(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut trial = Checked::new(io::sink());
        fill(&mut trial)?;
        self.put(&Label { length: trial.length, development }, fill)
    }

    /// Adds one moment of a still. The film must have only the channels that its view needs.
    pub fn add_film(&mut self, film: &Film) -> Result<()> {
        let needed = Channels::default().with_those_of(&film.view);
        ensure(needed.as_ref() == Ok(&film.channels), "a part holds only the channels that its view needs")?;
        self.add_labelled(Some(Development::of(&film.view)), |stream| film.write(stream))
    }

    /// Adds an animation's next frame.
    pub fn add_frame(&mut self, image: &Image) -> Result<()> {
        ensure(image.layers.is_empty(), "an animation's part holds only one pass")?;
        let mut bytes = Vec::new();
        image.encode(if self.header.linear { Format::Exr } else { Format::Png }, &mut bytes)?;
        self.add(|stream| stream.write_all(&bytes))
    }

    /// Adds the next few of another part's records.
    pub fn add_from(&mut self, part: &mut Part, records: usize) -> Result<()> {
        (0..records).try_for_each(|_| {
            part.next_labelled(|label, bytes| self.put(label, |stream| io::copy(bytes, stream).map(drop)))
        })
    }

    /// Begins another file with all that this one has so far.
    pub fn copy_to(&mut self, path: &Path) -> Result<Self> {
        let mut copy = Self::new(path, &self.header);
        if let Some(Checked { sink, .. }) = &mut self.stream {
            let mut fill = || {
                sink.flush()?;
                let mut written = File::open(sink.temporary_path().ok_or(io::ErrorKind::Unsupported)?)?;
                io::copy(&mut written, copy.stream.insert(Checked::new(F::create(path)?)))
            };
            fill().map_err(cannot_write(path))?;
        }
        Ok(copy)
    }

    /// Adds the checksum, and gives the file its name.
    pub fn finish(mut self) -> Result<()> {
        let written = self.open().and_then(|Checked { mut sink, checksum, .. }| {
            sink.write_all(&checksum.finish_128().to_le_bytes()).and_then(|()| sink.finish())
        });
        written.map_err(cannot_write(&self.path))
    }
}
