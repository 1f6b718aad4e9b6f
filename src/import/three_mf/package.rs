//! The zip archive that holds a 3MF file's parts.

use crate::input::diagnostic::quote;
use flate2::bufread::DeflateDecoder;
use percent_encoding::percent_decode;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use std::collections::HashMap;
use std::io::Read;

/// A package may unpack to this many bytes, and this many times its size. Meshes pack about tenfold.
const FREE_BYTES: u64 = 64 << 20;
const MOST_PACKED: u64 = 100;

pub struct Package<'a> {
    archive: ZipSliceArchive<&'a [u8]>,
    parts: HashMap<String, (CompressionMethod, ZipArchiveEntryWayfinder)>,
    /// The bytes that may still be unpacked.
    room: u64,
}

/// The same for every way to write a part's name.
pub fn part_key(name: &[u8]) -> String {
    percent_decode(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let damaged =
            |error| format!("a 3MF file is a zip archive, and this is none or is cut short: {error}");
        let (archive, mut parts) = (ZipArchive::from_slice(bytes).map_err(damaged)?, HashMap::new());
        for entry in archive.entries() {
            let entry = entry.map_err(damaged)?;
            parts.insert(
                part_key(entry.file_path().as_ref()),
                (entry.compression_method(), entry.wayfinder()),
            );
        }
        Ok(Self { archive, parts, room: FREE_BYTES + MOST_PACKED * bytes.len() as u64 })
    }

    pub fn has(&self, key: &str) -> bool {
        self.parts.contains_key(key)
    }

    pub fn unpack(&mut self, key: &str) -> Result<Vec<u8>, String> {
        let name = quote(key.as_bytes());
        let &(method, place) = self.parts.get(key).ok_or_else(|| format!("it has no part `{name}`"))?;
        let damaged =
            |error: &dyn std::fmt::Display| format!("its part `{name}` cannot be unpacked: {error}");
        let entry = self.archive.get_entry(place).map_err(|error| damaged(&error))?;
        let reader: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
            _ => return Err(damaged(&"3MF allows only Deflate")),
        };
        let mut bytes = Vec::new();
        let read = entry.verifying_reader(reader).take(self.room + 1).read_to_end(&mut bytes);
        // What fails counts too, or a damaged part could be unpacked again and again.
        let fits = bytes.len() as u64 <= self.room;
        self.room = self.room.saturating_sub(bytes.len() as u64);
        read.map_err(|error| damaged(&error))?;
        fits.then_some(bytes).ok_or_else(|| {
            format!("it unpacks to more than {} MiB and {MOST_PACKED} times its size", FREE_BYTES >> 20)
        })
    }
}
