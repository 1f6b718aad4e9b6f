//! Talks to Slurm, or prints what it would say as a shell script.

use crate::cli::interrupt;
use crate::cli::messages::say;
use crate::cli::sink::print;
use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// Slurm's default `MaxArraySize`, for when the cluster cannot be asked.
const USUAL_ARRAY_SIZE: u32 = 1001;

/// One word for `sh`, whatever is in it.
pub fn quote(word: impl AsRef<OsStr>) -> Result<String> {
    let word = word.as_ref();
    Ok(shlex::try_quote(word.to_str().with_context(|| format!("{} is not UTF-8", word.display()))?)?
        .into_owned())
}

pub fn quote_all<T: AsRef<OsStr>>(words: impl IntoIterator<Item = T>) -> Result<String> {
    Ok(words.into_iter().map(quote).collect::<Result<Vec<_>>>()?.join(" "))
}

/// An array's indices must stay below `MaxArraySize`, and it may have at most `max_array_tasks`.
pub fn array_size() -> u32 {
    let configuration = Command::new("scontrol").args(["show", "config"]).stdin(Stdio::null()).output();
    let text = configuration.map(|output| String::from_utf8_lossy(&output.stdout).to_lowercase());
    let setting = |name: &str| {
        let rest = text.as_ref().ok()?.split_once(name)?.1.trim_start().strip_prefix('=')?.trim_start();
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|&size| size > 0)
    };
    setting("maxarraysize").unwrap_or(USUAL_ARRAY_SIZE).min(setting("max_array_tasks").unwrap_or(u32::MAX))
}

/// Jobs that are of use only together: when one cannot be submitted, the others are cancelled.
pub struct Queue<'a> {
    folder: &'a Path,
    /// The user's own, for `sbatch`.
    flags: &'a [String],
    is_dry_run: bool,
    /// Each job's number or, in a dry run, the shell variable that will hold it.
    jobs: Vec<String>,
    /// Where they went, if `sbatch` said.
    cluster: Option<String>,
}

impl<'a> Queue<'a> {
    pub fn new(folder: &'a Path, flags: &'a [String], is_dry_run: bool) -> Self {
        Self { folder, flags, is_dry_run, jobs: Vec::new(), cluster: None }
    }

    pub fn jobs(&self) -> &[String] {
        &self.jobs
    }

    pub fn submit(&mut self, name: &str, log: &str, own: &[String], script: &str) -> Result<()> {
        let submitted = self.sbatch(name, log, own, script).and_then(|()| Ok(interrupt::check()?));
        if submitted.is_err() && !self.is_dry_run && !self.jobs.is_empty() {
            let mut command = Command::new("scancel");
            command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}"))).args(&self.jobs);
            let is_cancelled = command.stdin(Stdio::null()).status().is_ok_and(|status| status.success());
            let fate = if is_cancelled { "cancelled" } else { "warning: scancel could not cancel" };
            say(format_args!("{fate} what was queued: {}", self.jobs.join(" ")));
        }
        submitted
    }

    fn sbatch(&mut self, name: &str, log: &str, own: &[String], script: &str) -> Result<()> {
        // Where two flags disagree the later wins, so users can change the first few but not ours.
        let usual = [
            format!("--job-name=octaray-{name}"),
            format!("--output={log}"),
            "--requeue".into(),
            "--open-mode=append".into(),
        ];
        let flags = usual.iter().chain(self.flags).map(String::as_str).chain(["--parsable"]);
        if self.is_dry_run {
            let (flags, folder, own) = (quote_all(flags)?, quote(self.folder)?, own.join(" "));
            let undo = if self.jobs.is_empty() {
                String::new()
            } else {
                format!("scancel {}; ", self.jobs.join(" "))
            };
            self.jobs.push(format!("${name}"));
            return print(format_args!(
                "{name}=$(cd {folder} && printf %s {} | sbatch {flags} {own} | cut -d';' -f1)\n\
                 [ -n \"${name}\" ] || {{ {undo}exit 1; }}",
                quote(script)?
            ));
        }
        let mut command = Command::new("sbatch");
        command.args(flags).args(own).current_dir(self.folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot run sbatch: is this a Slurm login node?")?;
        let sent = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "sbatch refused the {name} job ({})", output.status);
        // The number may be followed by a cluster's name.
        let answer = String::from_utf8_lossy(&output.stdout);
        let mut fields = answer.trim().split(';').map(String::from);
        self.jobs.extend(fields.next());
        self.cluster = fields.next();
        Ok(sent.unwrap_or(Ok(()))?)
    }
}
