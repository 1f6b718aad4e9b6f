//! Writes a part, record by record.

use super::header::{Header, MAGIC};
use super::label::{Finish, Label};
use super::read::Part;
use crate::cli::sink::{Sink, cannot_write};
use anyhow::{Context, Result};
use octaray::{Exposure, Format, Image, View};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_128;

/// The file appears whole on [`PartWriter::finish`], or not at all.
pub struct PartWriter {
    path: PathBuf,
    header: Header,
    /// Opened late, so that a process that is killed outright seldom has a temporary file.
    stream: Option<Checked<Sink>>,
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
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.sink.write(bytes)?;
        self.checksum.write(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

fn write_line(value: &impl serde::Serialize, stream: &mut dyn Write) -> io::Result<()> {
    writeln!(stream, "{}", serde_json::to_string(value)?)
}

impl PartWriter {
    pub fn new(path: &Path, header: &Header) -> Self {
        Self { path: path.into(), header: header.clone(), stream: None }
    }

    fn open(&mut self) -> io::Result<Checked<Sink>> {
        if let Some(stream) = self.stream.take() {
            return Ok(stream);
        }
        let mut stream = Checked::new(Sink::open(&self.path)?);
        stream.write_all(MAGIC)?;
        write_line(&self.header, &mut stream).map(|()| stream)
    }

    fn put(&mut self, label: &Label, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = self.open().and_then(|stream| {
            let stream = self.stream.insert(stream);
            write_line(label, stream).and_then(|()| fill(stream))
        });
        written.with_context(|| cannot_write(&self.path))
    }

    /// Runs `fill` twice, first to learn the record's length, so that it need not be held in memory.
    pub fn add(
        &mut self,
        finish: Option<Finish>,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut trial = Checked::new(io::sink());
        fill(&mut trial)?;
        self.put(&Label { length: trial.length, finish }, fill)
    }

    pub fn add_exposure(&mut self, exposure: &Exposure, view: &View) -> Result<()> {
        self.add(Some(Finish::of(view)), |stream| exposure.write(stream))
    }

    pub fn add_frame(&mut self, image: &Image) -> Result<()> {
        let mut bytes = Vec::new();
        image.encode(if self.header.linear { Format::Exr } else { Format::Png }, &mut bytes)?;
        self.add(None, |stream| stream.write_all(&bytes))
    }

    /// Adds the next few of another part's records.
    pub fn add_from(&mut self, part: &mut Part, records: usize) -> Result<()> {
        (0..records).try_for_each(|_| {
            part.next_record(|label, bytes| self.put(label, |stream| io::copy(bytes, stream).map(drop)))
        })
    }

    /// Begins another file with all that this one has so far.
    pub fn copy_to(&mut self, path: &Path) -> Result<Self> {
        let mut copy = Self::new(path, &self.header);
        if let Some(draft) = self.stream.as_mut().and_then(|stream| stream.sink.draft()) {
            let mut fill = || {
                draft.flush()?;
                let mut written = File::open(draft.temporary_path().ok_or(io::ErrorKind::NotFound)?)?;
                io::copy(&mut written, copy.stream.insert(Checked::new(Sink::open(path)?)))
            };
            fill().with_context(|| cannot_write(path))?;
        }
        Ok(copy)
    }

    pub fn finish(mut self) -> Result<()> {
        let written = self.open().and_then(|Checked { mut sink, checksum, .. }| {
            sink.write_all(&checksum.finish_128().to_le_bytes()).and_then(|()| sink.finish())
        });
        written.with_context(|| cannot_write(&self.path))
    }
}
