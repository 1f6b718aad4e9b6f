//! Reads a part, record by record.

use super::errors::{DAMAGED, ensure, in_file, invalid};
use super::header::{Header, read_line};
use super::label::Label;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Result, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_128;

const CHECKSUM: u64 = 16;

/// A part whose checksum is right. It holds no file open, since there may be thousands.
pub struct Part {
    /// Its file.
    pub path: PathBuf,
    /// What render it is of.
    pub header: Header,
    /// How many records it has.
    pub records: usize,
    /// Where the next record starts.
    position: u64,
}

fn read_label(reader: &mut impl BufRead) -> Result<Label> {
    serde_json::from_slice(&read_line(reader)?)
        .map_err(|error| invalid(format_args!("a record's label is not valid: {error}")))
}

impl Part {
    /// Checks a file, and stands at its first record.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).map_err(in_file(path))
    }

    fn read(path: &Path) -> Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
        let header = Header::read(&mut reader)?;
        let (position, end) =
            (reader.stream_position()?, reader.get_ref().metadata()?.len().saturating_sub(CHECKSUM));
        reader.rewind()?;
        let (mut contents, mut checksum, mut stored) =
            (reader.by_ref().take(end), XxHash3_128::new(), [0; _]);
        while let bytes @ [_, ..] = contents.fill_buf()? {
            checksum.write(bytes);
            let used = bytes.len();
            contents.consume(used);
        }
        reader.read_exact(&mut stored)?;
        ensure(u128::from_le_bytes(stored) == checksum.finish_128(), DAMAGED)?;
        header.validate()?;

        let (mut records, mut next) = (0, position);
        while next < end {
            reader.seek(SeekFrom::Start(next))?;
            let length = read_label(&mut reader)?.length;
            (records, next) = (records + 1, reader.stream_position()?.saturating_add(length));
        }
        ensure(next == end, "a record runs past the end of the part")?;
        Ok(Self { path: path.into(), header, records, position })
    }

    /// The next record's label, and a reader that stands at its bytes.
    fn at_next(&self) -> Result<(Label, BufReader<File>)> {
        let mut reader = BufReader::with_capacity(1 << 16, File::open(&self.path)?);
        reader.seek(SeekFrom::Start(self.position))?;
        Ok((read_label(&mut reader)?, reader))
    }

    pub(super) fn next_label(&self) -> Result<Label> {
        Ok(self.at_next().map_err(in_file(&self.path))?.0)
    }

    /// Hands over the next record, all of whose bytes `read` must use.
    pub fn next_record<T>(&mut self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        self.next_labelled(|_, bytes| read(bytes))
    }

    pub(super) fn next_labelled<T>(
        &mut self,
        read: impl FnOnce(&Label, &mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let result = self.at_next().and_then(|(label, reader)| {
            let mut bytes = reader.take(label.length);
            let result = read(&label, &mut bytes)?;
            ensure(bytes.limit() == 0, "a record is longer than what it holds")?;
            self.position = bytes.into_inner().stream_position()?;
            Ok(result)
        });
        result.map_err(in_file(&self.path))
    }
}
