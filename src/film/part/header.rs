//! The start of a part, which says what render it is of.

use super::errors::{DAMAGED, ensure, invalid};
use crate::film::sums::Share;
use crate::image::Region;
use crate::scene::limits;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Result};
use std::ops::RangeInclusive;
use std::path::Path;

pub const MAGIC: &[u8] = b"octaray part\n";
const LONGEST_LINE: u64 = 1 << 16;

pub fn read_line(reader: &mut impl BufRead) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(LONGEST_LINE).read_until(b'\n', &mut line).map(|_| line)
}

/// The frames that a render makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    /// Their numbers.
    pub frames: RangeInclusive<u32>,
    /// Frames each second.
    pub rate: f64,
    /// Whether they come from an animation, however few are wanted.
    pub is_animation: bool,
}

impl Sequence {
    /// One picture.
    pub const STILL: Self = Self { frames: 0..=0, rate: 1.0, is_animation: false };

    /// How many frames there are.
    pub fn count(&self) -> u32 {
        self.frames.end().saturating_sub(*self.frames.start()).saturating_add(1)
    }
}

/// What render a part is of. Parts belong together if they differ only in `shard`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// [`Header::FORMAT_VERSION`], for a new part.
    pub format_version: u32,
    /// The name of the [`Backend`](crate::Backend).
    pub simd: String,
    /// Stands for everything that the samples depend on: the scene and its files, the settings and
    /// [`SAMPLE_REVISION`](crate::SAMPLE_REVISION).
    pub digest: String,
    /// Which share of the work this is, from 0.
    pub shard: u32,
    /// Of how many.
    pub shards: u32,
    /// The frames of the whole render. An animation is shared out by frames, and a still by tiles.
    pub sequence: Sequence,
    /// The corner and the size.
    pub crop: Option<[[u32; 2]; 2]>,
    /// How many records a still has.
    pub moments: usize,
    /// Whether an animation's frames are linear floats, not bytes.
    pub linear: bool,
    /// Whether the pictures have alpha.
    pub transparent: bool,
}

impl Header {
    /// The newest that can be read, and the one that is written.
    pub const FORMAT_VERSION: u32 = 2;

    /// A file's header, with no look at the rest.
    pub fn of(path: &Path) -> Result<Self> {
        Self::read(&mut BufReader::new(File::open(path)?))
    }

    pub(super) fn read(reader: &mut impl BufRead) -> Result<Self> {
        ensure(read_line(reader)? == MAGIC, "this is not an octaray part, or it is cut short")?;
        let header: serde_json::Value =
            serde_json::from_slice(&read_line(reader)?).map_err(|_| invalid(DAMAGED))?;
        let version = header["format_version"].as_u64().ok_or_else(|| invalid(DAMAGED))?;
        ensure(
            version <= Self::FORMAT_VERSION.into(),
            format_args!("format version {version} needs a newer octaray"),
        )?;
        serde_json::from_value(header).map_err(|error| invalid(format_args!("{DAMAGED}: {error}")))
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
            ensure(is_valid, format_args!("the part's header has an impossible `{name}`"))
        })
    }

    /// `shard` of `shards`.
    pub fn share(&self) -> Share {
        Share { index: self.shard, count: self.shards }
    }

    /// The frames of an animation that fall to this shard.
    pub fn own_frames(&self) -> impl Iterator<Item = u32> + use<> {
        self.sequence.frames.clone().skip(self.shard as usize).step_by(self.shards.max(1) as usize)
    }

    /// How many records the finished part has.
    pub fn records(&self) -> usize {
        if self.sequence.is_animation { self.own_frames().count() } else { self.moments }
    }

    pub(super) fn region(&self) -> Option<Region> {
        self.crop.map(|[corner, size]| Region { corner, size })
    }
}
