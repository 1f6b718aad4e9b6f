//! `octaray submit`: a Slurm job array for the shards, and a merge job that waits for it.

use super::script::{Scripts, usual_simd};
use super::shard::is_finished;
use super::slurm::{Queue, array_size, quote, quote_all};
use crate::cli::arguments::{Common, Settings};
use crate::cli::claims::Claims;
use crate::cli::destination::{Destination, Origin};
use crate::cli::failure::Usage;
use crate::cli::interrupt;
use crate::cli::job::Job;
use crate::cli::load::is_standard_stream;
use crate::cli::messages::mention;
use crate::cli::naming::OutputRequest;
use crate::cli::sequence::SequenceOutput;
use crate::cli::sink::print;
use anyhow::{Context, Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, value_parser};
use octaray::{Backend, Share};
use std::path::{Path, PathBuf, absolute};

#[derive(clap::Args)]
pub struct Submit {
    /// The scene file, which the nodes must see at the same path
    #[arg(value_name = "SCENE")]
    scene: PathBuf,
    /// How many shares to render it in
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    shards: u32,
    /// The image or movie to write. Parts and logs go in FILE.parts [default: as for a render]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the commands, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Flags for sbatch, such as --partition or --cpus-per-task
    #[arg(last = true, value_name = "SBATCH FLAGS")]
    sbatch: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

/// The render's own flags, as they were typed.
fn forwarded(matches: &ArgMatches) -> Result<String> {
    let (mut words, settings) = (Vec::new(), Settings::augment_args(clap::Command::new("")));
    for flag in settings
        .get_arguments()
        .filter(|flag| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine))
    {
        let name = flag.get_long().unwrap_or_default();
        for value in
            matches.get_raw(flag.get_id().as_str()).into_iter().flatten().filter(|_| name != "format")
        {
            words.push(if flag.get_action().takes_values() {
                format!("--{name}={}", value.display())
            } else {
                format!("--{name}")
            });
        }
    }
    quote_all(words)
}

/// Rising numbers as Slurm writes them: `0-3,7`.
fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

impl Submit {
    pub fn run(&self, common: &Common, matches: &ArgMatches) -> Result<()> {
        if [Some(&self.scene), self.output.as_ref()]
            .into_iter()
            .flatten()
            .any(|path| is_standard_stream(path))
        {
            return Err(Usage("the nodes need files, not standard input or output".into()).into());
        }
        if self
            .sbatch
            .iter()
            .any(|flag| flag.starts_with("--array") || flag.starts_with("-a") || flag.starts_with("--wrap"))
        {
            return Err(Usage("octaray chooses the array and the script itself".into()).into());
        }
        let (job, destination, folder) = self.prepare()?;
        let (output, count) = (absolute(&destination.path)?, self.shards);
        let simd = common.simd.unwrap_or_else(|| usual_simd(&folder));
        let is_missing = |&index: &u32| {
            let header = job.header(simd, Share { index, count }, destination.format.holds_floats());
            !is_finished(&part_path(&folder, index), &header)
        };
        let missing: Vec<u32> = (0..count).filter(is_missing).collect();
        if self.dry_run {
            print(format_args!("mkdir -p {}", quote(&folder)?))?;
        } else {
            std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        // A model plays because of its output's name, which the shards do not see.
        let frames =
            if job.sequence().is_animation && self.settings.frames.is_none() { " --frames=0.." } else { "" };
        let scripts = Scripts {
            folder: &folder,
            threads: common.threads,
            simd: common.simd,
            render: format!("{} {}{frames}", quote(absolute(&self.scene)?)?, forwarded(matches)?),
            format: destination.format.extension(),
            shards: count,
        };
        let (size, mut queue) = (array_size(), Queue::new(&folder, &self.sbatch, self.dry_run));
        let merge = scripts.merge(&output)?;
        interrupt::deferred(|| {
            for (number, shards) in missing.chunk_by(|a, b| a / size == b / size).enumerate() {
                let indices: Vec<_> = shards.iter().map(|shard| shard % size).collect();
                let (flags, task) =
                    ([format!("--array={}", ranges(&indices))], scripts.task(shards[0] / size * size)?);
                queue.submit(&format!("array{number}"), "shard-%A_%a.log", &flags, &task)?;
            }
            // If a shard fails, the merge is cancelled rather than left waiting for ever.
            let waits = [
                format!("--dependency=afterok:{}", queue.jobs().join(":")),
                "--kill-on-invalid-dep=yes".into(),
            ];
            queue.submit("merge", "merge-%j.log", if missing.is_empty() { &[] } else { &waits }, &merge)
        })?;
        if let Some(merge) = queue.jobs().last().filter(|_| !self.dry_run) {
            mention(format_args!(
                "{} of {count} shards submitted; job {merge} will write {}",
                missing.len(),
                output.display()
            ));
            print(merge)?;
        }
        Ok(())
    }

    /// Finds what would fail on the nodes, and settles the output and the folder of parts.
    fn prepare(&self) -> Result<(Job, Destination, PathBuf)> {
        let (mut claims, format) = (Claims::default(), self.settings.format);
        let purpose = self.settings.purpose(self.output.as_deref(), false);
        let mut job = Job::open(&self.scene, (&self.settings, purpose), Backend::default(), &mut claims)?;
        let destination = match &self.output {
            Some(path) => Destination::given(path, format)?,
            None => Destination::named_by(&self.scene, job.output.as_ref(), format)?,
        };
        job.vet(&mut claims)?;
        job.check_format(destination.format, job.sequence().is_animation)?;
        let (request, owner) =
            (OutputRequest { destination, sequence: job.sequence() }, self.scene.display().to_string());
        let destination = request.grant(&mut job, &owner.into(), &mut claims)?;
        request.sequence.check(&destination, job.animation.view().transparent)?;
        let folder = absolute(&destination.path)?.with_added_extension("parts");
        let parts = || (0..self.shards).map(|index| part_path(&folder, index));
        let is_linked = || folder.is_symlink() || parts().any(|part| part.is_symlink());
        ensure!(
            !matches!(destination.origin, Origin::Scene(_)) || !is_linked(),
            "{} leads elsewhere, and a scene may write only inside the working directory; -o FILE writes anywhere",
            folder.display()
        );
        claims.write(&"the shards".into(), parts())?;
        Ok((job, destination, folder))
    }
}

fn part_path(folder: &Path, shard: u32) -> PathBuf {
    folder.join(format!("{shard}.part"))
}
