//! `octaray generate`.

use super::sink::write_to;
use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use octaray::workload::{SIZES, Workload};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Generate {
    /// dragon, sphereflake, tetrahedron, grid, hairball, terrain or interior
    #[arg(value_name = "KIND")]
    workload: Workload,
    /// About how many primitives, from 10 to 10000000 [default: as in the benchmark suite]
    #[arg(short = 'n', long, value_name = "N",
          value_parser = RangedU64ValueParser::<usize>::new().range(*SIZES.start() as u64..=*SIZES.end() as u64))]
    primitives: Option<usize>,
    /// The scene file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Generate {
    pub fn run(&self) -> Result<()> {
        let primitives = self.primitives.unwrap_or(self.workload.standard_size());
        write_to(&self.output, |stream| self.workload.write(primitives, stream))
    }
}
