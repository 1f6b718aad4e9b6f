//! `octaray merge`.

use crate::cli::claims::Claims;
use crate::cli::destination::Destination;
use crate::cli::failure::{Reported, report};
use crate::cli::interrupt;
use crate::cli::messages::mention;
use crate::cli::part::{Header, Part};
use anyhow::{Context, Result, anyhow, ensure};
use octaray::{Blur, Exposure, Format, Image, Pixels, Share};
use rayon::prelude::*;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Missing shards that are listed by number.
const MOST_LISTED: usize = 32;
const UNFINISHED: &str = "unfinished: a saved state cannot be merged";

#[derive(clap::Args)]
pub struct Merge {
    /// Every part of one render, in any order
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    /// The image or movie to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The format [default: by the extension, else png]
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
}

impl Merge {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::given(&self.output, self.format)?;
        let mut parts = self.open_parts()?;
        let (header, linear) = (parts[0].header.clone(), destination.format.holds_floats());
        let sequence = &header.sequence;
        let mut claims = Claims::default();
        self.parts.iter().for_each(|part| claims.read(part));
        claims.write(&"-o".into(), sequence.paths(&destination))?;
        sequence.check(&destination, header.transparent)?;
        ensure!(
            !sequence.is_animation || header.linear == linear,
            "the parts hold {}; give the shards the same --format as the merge",
            if linear { "8-bit frames" } else { "linear frames" }
        );
        let mut size = header.crop().map(|crop| crop.size);
        sequence.write(&destination, |frame| {
            interrupt::check()?;
            if !sequence.is_animation {
                return join_tiles(&mut parts, &header, linear);
            }
            let part = &mut parts[((frame - sequence.frames.start()) % header.shards) as usize];
            part.next_record(|_, bytes| read_frame(bytes, &header, &mut size))
        })?;
        mention(format_args!("{}: merged from {} parts", sequence.name(&destination), parts.len()));
        Ok(())
    }

    /// The parts in order, if they are all there. Otherwise it names every one that is wrong.
    fn open_parts(&self) -> Result<Vec<Part>> {
        let (mut parts, mut problems) = (Vec::new(), Vec::new());
        for opened in self.parts.par_iter().map(|path| open_finished(path)).collect::<Vec<_>>() {
            opened.map_or_else(|error| problems.push(error), |part| parts.push(part));
        }
        // The odd ones out are those that differ from most.
        let kin = |part: &Part| format!("{:?}", Header { shard: 0, ..part.header.clone() });
        parts.sort_by_cached_key(|part| (kin(part), part.header.shard));
        let family = parts.chunk_by(|a, b| kin(a) == kin(b)).max_by_key(|family| family.len());
        if let Some((usual, example, header)) =
            family.map(|family| (kin(&family[0]), family[0].path.clone(), family[0].header.clone()))
        {
            for foreign in parts.extract_if(.., |part| kin(part) != usual) {
                let how = match &foreign.header {
                    other if other.simd != header.simd => {
                        format!("it was rendered with --simd {}, not {}", other.simd, header.simd)
                    }
                    other if other.shards != header.shards => {
                        format!("it is one of {} shards, not {}", other.shards, header.shards)
                    }
                    _ => "its scene, files or settings differ".into(),
                };
                problems.push(anyhow!(
                    "{} does not belong with {}: {how}",
                    foreign.path.display(),
                    example.display()
                ));
            }
            for pair in parts.windows(2).filter(|pair| pair[0].header.shard == pair[1].header.shard) {
                problems.push(anyhow!(
                    "shard {} is repeated: {} and {}",
                    pair[0].header.shard,
                    pair[0].path.display(),
                    pair[1].path.display()
                ));
            }
            let missing = (0..header.shards)
                .filter(|shard| parts.binary_search_by_key(shard, |part| part.header.shard).is_err());
            let missing: Vec<String> =
                missing.take(MOST_LISTED).map(|shard| format!("{shard}/{}", header.shards)).collect();
            let more = if missing.len() == MOST_LISTED { ", ..." } else { "" };
            problems.extend(
                (!missing.is_empty()).then(|| anyhow!("missing shards: {}{more}", missing.join(", "))),
            );
        }
        for problem in &problems {
            report(problem);
        }
        if problems.is_empty() { Ok(parts) } else { Err(Reported.into()) }
    }
}

fn open_finished(path: &Path) -> Result<Part> {
    let part = Part::open(path)?;
    let (name, wanted) = (path.display(), part.header.records());
    ensure!(part.records >= wanted, "{name} is {UNFINISHED}");
    ensure!(part.records == wanted, "{name} has more records than its header allows");
    Ok(part)
}

/// `size` is that of the other frames, once it is known.
fn read_frame(record: &mut dyn Read, header: &Header, size: &mut Option<[u32; 2]>) -> Result<Image> {
    let mut bytes = Vec::new();
    record.read_to_end(&mut bytes)?;
    let image = Image::decode(&bytes)?;
    let kind = (image.size(), image.channels() == 4, matches!(image.pixels(), Pixels::Floats(_)));
    let wanted = (*size.get_or_insert(image.size()), header.transparent, header.linear);
    ensure!(kind == wanted, "a frame is not of the same size or kind as the rest");
    Ok(image)
}

/// One moment, from the next record of every part.
fn join_moment(parts: &mut [Part], header: &Header) -> Result<Exposure> {
    let (labels, name) = (parts.iter().map(Part::next_label), parts[0].path.display().to_string());
    let labels: Vec<_> = labels.collect::<Result<_>>()?;
    let begin = || {
        let view = labels[0].finish.as_ref().context("a record holds no tiles")?.view(header)?;
        let stored: u64 = labels.iter().map(|label| label.length).sum();
        ensure!(
            stored >= Exposure::least_stored(&view, header.crop())?,
            "the parts are too small for their picture"
        );
        Ok(Exposure::new(&view, header.crop(), Share::WHOLE)?)
    };
    let mut exposure = begin().context(name.clone())?;
    for part in parts {
        part.next_record(|label, bytes| {
            ensure!(label.finish == labels[0].finish, "its picture is not that of {name}");
            Ok(exposure.read(bytes)?)
        })?;
    }
    ensure!(exposure.is_complete(), "some part is {UNFINISHED}");
    Ok(exposure)
}

fn join_tiles(parts: &mut [Part], header: &Header, linear: bool) -> Result<Image> {
    let (mut blur, mut last) = (Blur::default(), None);
    for _ in 0..header.moments {
        drop(last.take());
        let exposure = last.insert(join_moment(parts, header)?);
        ensure!(blur.add(&exposure.linear_image()), "the parts' moments differ in size");
    }
    let image = last.zip(blur.finish()).map(|(exposure, image)| exposure.finish(image, linear));
    image.context("the parts hold no picture")
}
