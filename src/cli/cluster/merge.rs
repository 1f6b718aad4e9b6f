//! `octaray merge`.

use crate::cli::destination::Destination;
use crate::cli::failure::{Reported, report};
use crate::cli::interrupt;
use crate::cli::job::check_alpha;
use crate::cli::messages::mention;
use crate::cli::part::{Header, Part, decode_frame};
use anyhow::{Context, Result, anyhow, ensure};
use octaray::{Blur, Exposure, Format, Image, Share};
use rayon::prelude::*;
use std::path::PathBuf;

/// Missing shards that are listed by number.
const MOST_LISTED: usize = 32;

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
        check_alpha(destination.format, header.transparent)?;
        ensure!(
            !sequence.is_animation || header.linear == linear,
            "the parts hold {}; give the shards the same --format as the merge",
            if linear { "8-bit frames" } else { "linear frames" }
        );
        sequence.write(&destination, |frame| {
            interrupt::check()?;
            if !sequence.is_animation {
                return join_tiles(&mut parts, &header, linear);
            }
            let part = &mut parts[((frame - sequence.frames.start()) % header.shards) as usize];
            decode_frame(&part.next_record()?.1).with_context(|| part.path.display().to_string())
        })?;
        mention(format_args!("{}: merged from {} parts", sequence.name(&destination), parts.len()));
        Ok(())
    }

    /// The parts in order, if they are all there. Otherwise it names every one that is wrong.
    fn open_parts(&self) -> Result<Vec<Part>> {
        let (mut parts, mut problems) = (Vec::new(), Vec::new());
        for opened in self.parts.par_iter().map(|path| Part::open(path)).collect::<Vec<_>>() {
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

fn join_tiles(parts: &mut [Part], header: &Header, linear: bool) -> Result<Image> {
    let (mut blur, mut whole) = (Blur::default(), None);
    for _ in 0..header.moments {
        whole = None;
        for part in &mut *parts {
            let ((label, bytes), name) = (part.next_record()?, || part.path.display().to_string());
            let exposure = match &mut whole {
                Some(exposure) => exposure,
                None => whole.insert(Exposure::new(
                    &label.finish.with_context(name)?.view(header)?,
                    header.crop(),
                    Share::WHOLE,
                )?),
            };
            exposure.read(&mut &bytes[..]).with_context(name)?;
        }
        let exposure = whole.as_ref().filter(|exposure| exposure.is_complete());
        blur.add(&exposure.context("the parts are unfinished: they may be saved states")?.linear_image());
    }
    whole
        .zip(blur.finish())
        .map(|(exposure, image)| exposure.finish(image, linear))
        .context("the parts hold no picture")
}
