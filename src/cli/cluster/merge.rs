//! `octaray merge`.

use crate::cli::claims::Claims;
use crate::cli::destination::Destination;
use crate::cli::failure::{Reported, report};
use crate::cli::interrupt;
use crate::cli::messages::mention;
use crate::cli::sequence::SequenceOutput;
use anyhow::{Result, ensure};
use octaray::part::PartSet;
use octaray::{Denoiser, Format};
use std::path::PathBuf;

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
    /// Denoise a still with Open Image Denoise, even if its shards were not told to
    #[arg(long)]
    denoise: bool,
}

impl Merge {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::given(&self.output, self.format)?;
        let mut parts = PartSet::open(&self.parts).map_err(|problems| {
            for problem in problems {
                report(&problem.into());
            }
            Reported
        })?;
        let (header, linear) = (parts.header().clone(), destination.format.holds_floats());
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
        if self.denoise {
            ensure!(
                !sequence.is_animation,
                "an animation's frames are finished; give --denoise to its shards"
            );
            parts.set_denoiser(Denoiser::OpenImageDenoise);
        }
        sequence.write(&destination, |_| {
            interrupt::check()?;
            Ok(parts.next_picture(linear)?)
        })?;
        mention(format_args!("{}: merged from {} parts", sequence.name(&destination), header.shards));
        Ok(())
    }
}
