//! All the parts of one render, and the pictures that they make.

use super::errors::{ensure, in_file, invalid};
use super::header::Header;
use super::read::Part;
use crate::film::blur::Blur;
use crate::film::channels::Channels;
use crate::film::sums::{Film, Share};
use crate::image::{Image, Pixels};
use crate::scene::{Denoiser, Pass};
use rayon::prelude::*;
use std::io::{Error, Read, Result};
use std::path::{Path, PathBuf};

/// Missing shards that are listed by number.
const MOST_LISTED: usize = 32;
const UNFINISHED: &str = "unfinished: a saved state cannot be merged";

/// Every finished part of one render.
pub struct PartSet {
    /// In the order of their shards. There is at least one.
    parts: Vec<Part>,
    pictures_read: usize,
    /// That of an animation's frames, once it is known.
    size: Option<[u32; 2]>,
    denoiser: Option<Denoiser>,
}

impl PartSet {
    /// Opens the parts, in any order. Otherwise it names every one that is wrong or missing.
    pub fn open(paths: &[PathBuf]) -> std::result::Result<Self, Vec<Error>> {
        let (mut parts, mut problems) = (Vec::new(), Vec::new());
        for opened in paths.par_iter().map(|path| open_finished(path)).collect::<Vec<_>>() {
            opened.map_or_else(|error| problems.push(error), |part| parts.push(part));
        }
        problems.extend(sort_out(&mut parts).into_iter().map(invalid));
        problems.extend(paths.is_empty().then(|| invalid("there are no parts")));
        match parts.first().filter(|_| problems.is_empty()) {
            Some(first) => Ok(Self {
                size: first.header.region().map(|crop| crop.size),
                parts,
                pictures_read: 0,
                denoiser: None,
            }),
            None => Err(problems),
        }
    }

    /// The first shard's header.
    pub fn header(&self) -> &Header {
        &self.parts[0].header
    }

    /// Denoises a still with this, and not as its render said. It has albedo and normals to go by only if that
    /// asked for some denoiser.
    pub fn set_denoiser(&mut self, denoiser: Denoiser) {
        self.denoiser = Some(denoiser);
    }

    /// A still, in bytes or as `linear` floats, or an animation's next frame as it was stored.
    pub fn next_picture(&mut self, linear: bool) -> Result<Image> {
        let header = self.header().clone();
        ensure(self.pictures_read < header.sequence.count() as usize, "there are no more pictures")?;
        let shard = self.pictures_read % self.parts.len();
        self.pictures_read += 1;
        if header.sequence.is_animation {
            return self.parts[shard].next_record(|bytes| read_frame(bytes, &header, &mut self.size));
        }
        let (mut blur, mut last) = (Blur::default(), None);
        for _ in 0..header.moments {
            drop(last.take());
            let film = last.insert(self.next_moment(&header)?);
            let denoiser =
                self.denoiser.filter(|_| film.view.pass == Pass::Colour).unwrap_or(film.view.denoiser());
            ensure(
                blur.add(&film.uncropped(denoiser).map_err(invalid)?),
                "the parts' moments differ in size",
            )?;
        }
        let image = last.zip(blur.finish()).map(|(film, image)| film.finish(image, linear));
        image.ok_or_else(|| invalid("the parts hold no picture"))
    }

    /// From the next record of every part.
    fn next_moment(&mut self, header: &Header) -> Result<Film> {
        let labels: Vec<_> = self.parts.iter().map(Part::next_label).collect::<Result<_>>()?;
        let first = self.parts[0].path.clone();
        let begin = || {
            let view = labels[0]
                .development
                .as_ref()
                .ok_or_else(|| invalid("a record holds no tiles"))?
                .view(header)?;
            let stored: u64 = labels.iter().map(|label| label.length).sum();
            let least = Film::least_stored(&view, header.region()).map_err(invalid)?;
            ensure(stored >= least, "the parts are too small for their picture")?;
            Film::new(&view, header.region(), Share::WHOLE, &Channels::default()).map_err(invalid)
        };
        let mut film = begin().map_err(in_file(&first))?;
        for part in &mut self.parts {
            part.next_labelled(|label, bytes| {
                ensure(
                    label.development == labels[0].development,
                    format_args!("its picture is not that of {}", first.display()),
                )?;
                film.read(bytes)
            })?;
        }
        ensure(film.samples() >= film.view.samples_taken(), format_args!("some part is {UNFINISHED}"))?;
        Ok(film)
    }
}

fn open_finished(path: &Path) -> Result<Part> {
    let part = Part::open(path)?;
    let (name, wanted) = (path.display(), part.header.records());
    ensure(part.records >= wanted, format_args!("{name} is {UNFINISHED}"))?;
    ensure(part.records == wanted, format_args!("{name} has more records than its header allows"))?;
    Ok(part)
}

/// Sorts the parts, and says which are foreign, repeated or missing. The foreign ones are those that
/// differ from most.
fn sort_out(parts: &mut Vec<Part>) -> Vec<String> {
    let kin = |part: &Part| format!("{:?}", Header { shard: 0, ..part.header.clone() });
    parts.sort_by_cached_key(|part| (kin(part), part.header.shard));
    let Some([example, ..]) = parts.chunk_by(|a, b| kin(a) == kin(b)).max_by_key(|family| family.len())
    else {
        return Vec::new();
    };
    let (usual, header, example) = (kin(example), example.header.clone(), example.path.clone());
    let foreign =
        parts.extract_if(.., |part| kin(part) != usual).map(|Part { path, header: other, .. }| {
            let how = if other.simd != header.simd {
                format!("it was rendered with --simd {}, not {}", other.simd, header.simd)
            } else if other.shards != header.shards {
                format!("it is one of {} shards, not {}", other.shards, header.shards)
            } else {
                "its scene, files or settings differ".into()
            };
            format!("{} does not belong with {}: {how}", path.display(), example.display())
        });
    let mut problems: Vec<String> = foreign.collect();
    for pair in parts.windows(2).filter(|pair| pair[0].header.shard == pair[1].header.shard) {
        let [first, second] = [0, 1].map(|index| pair[index].path.display());
        problems.push(format!("shard {} is repeated: {first} and {second}", pair[0].header.shard));
    }
    let missing = (0..header.shards)
        .filter(|shard| parts.binary_search_by_key(shard, |part| part.header.shard).is_err());
    let missing: Vec<String> =
        missing.take(MOST_LISTED).map(|shard| format!("{shard}/{}", header.shards)).collect();
    let more = if missing.len() == MOST_LISTED { ", ..." } else { "" };
    problems.extend((!missing.is_empty()).then(|| format!("missing shards: {}{more}", missing.join(", "))));
    problems
}

fn read_frame(record: &mut dyn Read, header: &Header, size: &mut Option<[u32; 2]>) -> Result<Image> {
    let mut bytes = Vec::new();
    record.read_to_end(&mut bytes)?;
    let image = Image::decode(&bytes)?;
    let kind = (image.size(), image.channels() == 4, matches!(image.pixels(), Pixels::Floats(_)));
    let wanted = (*size.get_or_insert(image.size()), header.transparent, header.linear);
    ensure(kind == wanted, "a frame is not of the same size or kind as the rest").map(|()| image)
}
