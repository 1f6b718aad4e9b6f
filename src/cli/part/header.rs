//! The start of a part, which says what render it is of.

use crate::cli::job::Job;
use crate::cli::sequence::Sequence;
use anyhow::{Context, Result, ensure};
use octaray::{Region, Share, limits};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

pub const MAGIC: &[u8] = b"octaray part\n";
pub const DAMAGED: &str = "the part is cut short or damaged";
const FORMAT_VERSION: u32 = 1;
const LONGEST_LINE: u64 = 1 << 16;

pub fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(LONGEST_LINE).read_until(b'\n', &mut line).map(|_| line)
}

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
        Self::on(job.backend.name(), job, share, linear)
    }

    /// For a back end that this machine need not have.
    pub fn on(simd: &str, job: &Job, share: Share, linear: bool) -> Self {
        let sequence = job.sequence();
        Self {
            format_version: FORMAT_VERSION,
            simd: simd.into(),
            digest: job.digest(simd),
            shard: share.index,
            shards: share.count,
            crop: job.crop.map(|crop| [crop.corner, crop.size]),
            moments: job.animation.moments(0).len(),
            linear: linear && sequence.is_animation,
            transparent: job.animation.view().transparent,
            sequence,
        }
    }

    /// Marks a render that `--time` may end, or that only it can.
    pub fn with_time(mut self, time: Option<Duration>, is_open_ended: bool) -> Self {
        self.digest.extend(is_open_ended.then_some("-open"));
        self.digest.extend(time.map(|time| format!("+{}", time.as_secs_f64())));
        self
    }

    /// Whether the two renders draw the same samples, though perhaps for different times.
    pub fn has_samples_of(&self, other: &Self) -> bool {
        let timeless =
            |header: &Self| Self { digest: header.digest.split('+').take(1).collect(), ..header.clone() };
        timeless(self) == timeless(other)
    }

    /// A file's header, with no look at the rest.
    pub fn of(path: &Path) -> Result<Self> {
        Self::read(&mut BufReader::new(File::open(path)?))
    }

    pub(super) fn read(reader: &mut impl BufRead) -> Result<Self> {
        ensure!(read_line(reader)? == MAGIC, "this is not an octaray part, or it is cut short");
        let header: serde_json::Value = serde_json::from_slice(&read_line(reader)?).ok().context(DAMAGED)?;
        let version = header["format_version"].as_u64().context(DAMAGED)?;
        ensure!(version <= FORMAT_VERSION.into(), "format version {version} needs a newer octaray");
        serde_json::from_value(header).context(DAMAGED)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Sequence { frames, rate, is_animation } = &self.sequence;
        let most_frames = if *is_animation { limits::FRAMES } else { 1 };
        let fields = [
            ("format_version", self.format_version > 0),
            ("shard", self.shard < self.shards),
            ("frames", !frames.is_empty() && *frames.end() < most_frames),
            ("rate", (0.01..=1000.0).contains(rate)),
            ("moments", (1..=limits::SHUTTER_STEPS as usize).contains(&self.moments)),
        ];
        fields.into_iter().try_for_each(|(name, is_valid)| {
            ensure!(is_valid, "the part's header has an impossible `{name}`");
            Ok(())
        })
    }

    pub fn share(&self) -> Share {
        Share { index: self.shard, count: self.shards }
    }

    /// The frames of an animation that fall to this shard.
    pub fn own_frames(&self) -> impl Iterator<Item = u32> + use<> {
        self.sequence.frames.clone().skip(self.shard as usize).step_by(self.shards as usize)
    }

    /// How many records the finished part has.
    pub fn records(&self) -> usize {
        if self.sequence.is_animation { self.own_frames().count() } else { self.moments }
    }

    pub fn crop(&self) -> Option<Region> {
        self.crop.map(|[corner, size]| Region { corner, size })
    }
}
