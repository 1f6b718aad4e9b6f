//! `octaray submit`: a Slurm job array for the shards, and a merge job that waits for it.

use super::shard::is_finished;
use crate::cli::arguments::{Common, Settings};
use crate::cli::destination::{Destination, print};
use crate::cli::failure::Usage;
use crate::cli::job::Job;
use crate::cli::load::{is_standard_stream, load};
use crate::cli::messages::mention;
use crate::cli::part::Header;
use anyhow::{Context, Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, value_parser};
use octaray::Share;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Stdio};

/// Slurm's default `MaxArraySize`, for when the cluster cannot be asked.
const USUAL_ARRAY_SIZE: u32 = 1001;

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

/// One word for `sh`, whatever is in it.
fn quote(word: impl AsRef<OsStr>) -> Result<String> {
    let word = word.as_ref();
    Ok(shlex::try_quote(word.to_str().with_context(|| format!("{} is not UTF-8", word.display()))?)?
        .into_owned())
}

fn quote_all<T: AsRef<OsStr>>(words: impl IntoIterator<Item = T>) -> Result<String> {
    Ok(words.into_iter().map(quote).collect::<Result<Vec<_>>>()?.join(" "))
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

/// Array indices must stay below this.
fn array_size() -> u32 {
    let configuration = Command::new("scontrol").args(["show", "config"]).stdin(Stdio::null()).output();
    let text =
        configuration.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let setting = text
        .lines()
        .find_map(|line| line.strip_prefix("MaxArraySize")?.split('=').nth(1)?.trim().parse().ok());
    setting.filter(|&size| size > 0).unwrap_or(USUAL_ARRAY_SIZE)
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
        let ((script, parsed), format) = (load(&self.scene, &self.settings.reading)?, self.settings.format);
        let destination = match &self.output {
            Some(path) => Destination::given(path, format)?,
            None => Destination::named_by(&self.scene, &parsed, format)?,
        };
        // Every node must use one back end, whatever else its CPU could run.
        let job = Job::new(script, parsed, &self.settings, common.simd.unwrap_or_default(), true)?;
        job.sequence().check(&destination, &job.animation.view())?;
        let (output, count) = (absolute(&destination.path)?, self.shards);
        let folder = output.with_added_extension("parts");
        let is_missing = |&index: &u32| {
            let header = Header::new(&job, Share { index, count }, destination.format.holds_floats());
            !is_finished(&folder.join(format!("{index}.part")), &header)
        };
        let missing: Vec<u32> = (0..count).filter(is_missing).collect();
        if self.dry_run {
            print(format_args!("mkdir -p {}", quote(&folder)?))?;
        } else {
            std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }

        let threads =
            common.threads.map_or("\"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\"".into(), |threads| {
                threads.to_string()
            });
        let start = format!("#!/bin/sh\ncd {} || exit 1\n", quote(&folder)?);
        let program = format!("exec {} --threads {threads}", quote(std::env::current_exe()?)?);
        let (format, size) = (destination.format.extension(), array_size());
        let render = format!(
            "{} {} --simd {} --format {format}",
            quote(absolute(&self.scene)?)?,
            forwarded(matches)?,
            job.backend
        );
        let mut arrays = Vec::new();
        for shards in missing.chunk_by(|a, b| a / size == b / size) {
            let (first, indices) =
                (shards[0] / size * size, shards.iter().map(|shard| shard % size).collect::<Vec<_>>());
            let script = format!(
                "{start}k=$((SLURM_ARRAY_TASK_ID + {first}))\n{program} {render} --shard \"$k/{count}\" -o \"$k.part\"\n"
            );
            let flags = [format!("--array={}", ranges(&indices))];
            arrays.push(self.sbatch(
                &format!("array{}", arrays.len()),
                "shard-%A_%a.log",
                &folder,
                &flags,
                &script,
            )?);
        }
        let parts = format!("k=0\nwhile [ $k -lt {count} ]; do set -- \"$@\" $k.part; k=$((k + 1)); done\n");
        let script =
            format!("{start}{parts}{program} merge \"$@\" --format {format} -o {}\n", quote(&output)?);
        // If a shard fails, the merge is cancelled rather than left waiting for ever.
        let waits =
            [format!("--dependency=afterok:{}", arrays.join(":")), "--kill-on-invalid-dep=yes".into()];
        let merge = self.sbatch(
            "merge",
            "merge-%j.log",
            &folder,
            if arrays.is_empty() { &[] } else { &waits },
            &script,
        )?;
        if !self.dry_run {
            mention(format_args!(
                "{} of {count} shards submitted; job {merge} will write {}",
                missing.len(),
                output.display()
            ));
            print(merge)?;
        }
        Ok(())
    }

    /// Returns the job's number or, in a dry run, the shell variable that will hold it.
    fn sbatch(&self, name: &str, log: &str, folder: &Path, own: &[String], script: &str) -> Result<String> {
        // Where two flags disagree the later wins, so users can change the first few but not ours.
        let usual = [
            format!("--job-name=octaray-{name}"),
            format!("--output={log}"),
            "--requeue".into(),
            "--open-mode=append".into(),
        ];
        let flags = || usual.iter().chain(&self.sbatch).map(String::as_str).chain(["--parsable"]);
        if self.dry_run {
            let (flags, folder, own) = (quote_all(flags())?, quote(folder)?, own.join(" "));
            print(format_args!(
                "{name}=$(cd {folder} && printf %s {} | sbatch {flags} {own} | cut -d';' -f1)",
                quote(script)?
            ))?;
            return Ok(format!("${name}"));
        }
        let mut command = Command::new("sbatch");
        command.args(flags()).args(own).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot run sbatch: is this a Slurm login node?")?;
        let sent = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "sbatch refused the {name} job ({})", output.status);
        sent.transpose()?;
        // The number may be followed by a cluster's name.
        Ok(String::from_utf8_lossy(&output.stdout).trim().split(';').next().unwrap_or_default().into())
    }
}
