//! `octaray bench`.

mod bars;
mod baseline;
mod compare;
mod measure;
mod record;
mod report;

use super::arguments::Common;
use super::destination::{check_destination, print, write_to};
use super::failure::Usage;
use super::load::is_standard_stream;
use super::messages::mention;
use anyhow::{Context, Result, ensure};
use clap::value_parser;
use measure::{Plan, Subject};
use octaray::Backend;
use octaray::workload::{FEATURES, SUITE_VERSION, Workload};
use record::Record;
use std::path::PathBuf;

/// A typical spread above this share of the median draws a warning.
const NOISY: f64 = 0.05;

#[derive(clap::Args)]
pub struct Bench {
    /// Scene files, or names from the standard suite [default: the standard suite]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Timed runs of everything, after one to warm up
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// Measure with each of these numbers of threads
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = value_parser!(u16).range(1..=4096))]
    sweep_threads: Vec<u16>,
    /// Measure with each of these back ends [default with no list: all that this CPU has]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    sweep_simd: Option<Vec<Backend>>,
    /// Leave out the conventional one-ray-at-a-time tracer
    #[arg(long)]
    no_baseline: bool,
    /// Also time this command on each scene. {scene} and {output} are filled in; no shell is used
    #[arg(long, value_name = "COMMAND")]
    against: Vec<String>,
    /// Show what has changed since this JSON record
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Exit with status 1 if something is surely this many percent slower than in that record
    #[arg(long, value_name = "PERCENT", requires = "compare")]
    fail_above: Option<u16>,
    /// Write every sample as JSON; - is standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = "Export")]
    json: Option<PathBuf>,
    /// Write one row for each figure as CSV
    #[arg(long, value_name = "FILE", help_heading = "Export")]
    csv: Option<PathBuf>,
    /// Write the tables as Markdown
    #[arg(long, value_name = "FILE", help_heading = "Export")]
    markdown: Option<PathBuf>,
    /// Draw the ray rates as an SVG chart
    #[arg(long, value_name = "FILE", help_heading = "Export")]
    chart: Option<PathBuf>,
}

type Export = fn(&Record) -> Result<String>;

impl Bench {
    pub fn run(&self, common: &Common) -> Result<()> {
        let exports: [(_, Export); 4] = [
            (&self.json, |record| Ok(serde_json::to_string_pretty(record)? + "\n")),
            (&self.csv, report::csv),
            (&self.markdown, |record| Ok(report::tables(record, true))),
            (&self.chart, |record| Ok(report::chart(record))),
        ];
        let exports: Vec<_> =
            exports.into_iter().filter_map(|(path, export)| Some((path.as_ref()?, export))).collect();
        exports.iter().try_for_each(|(path, _)| check_destination(path))?;
        let read =
            |path: &PathBuf| Record::read(path).with_context(|| format!("cannot read {}", path.display()));
        let old = self.compare.as_ref().map(read).transpose()?;

        let record = self.measure(common)?;
        let mut shown = report::tables(&record, false);
        let comparison = old.map(|old| compare::Comparison::new(&old, &record));
        shown.extend(comparison.iter().map(|comparison| format!("\n{}", comparison.table())));
        if exports.iter().any(|(path, _)| is_standard_stream(path)) {
            mention(format_args!("{shown}"));
        } else {
            print(shown.trim_end())?;
        }
        if record.noise() > NOISY {
            mention(format_args!(
                "warning: the machine is noisy: runs typically differ by {:.0}%. Close other programs, or raise --runs",
                100.0 * record.noise()
            ));
        }
        for (path, export) in exports {
            let text = export(&record)?;
            write_to(path, |stream| stream.write_all(text.as_bytes()))?;
        }
        if let (Some(comparison), Some(percent)) = (comparison, self.fail_above) {
            ensure!(!comparison.is_empty(), "the two records have no measurement in common");
            let count = comparison.regressions(f64::from(percent) / 100.0);
            ensure!(count == 0, "{count} figures are more than {percent}% slower");
        }
        Ok(())
    }

    fn measure(&self, common: &Common) -> Result<Record> {
        let rivals = self.against.iter().map(|command| {
            let words =
                shlex::split(command).filter(|words| words.iter().any(|word| word.contains("{scene}")));
            words.ok_or_else(|| {
                Usage(format!("--against needs a command with {{scene}} in it, and closed quotes: {command}"))
            })
        });
        let plan = Plan {
            runs: self.runs.into(),
            threads: match self.sweep_threads.as_slice() {
                [] => vec![rayon::current_num_threads()],
                counts => counts.iter().map(|&count| count.into()).collect(),
            },
            backends: match self.sweep_simd.as_deref() {
                None => vec![common.simd.unwrap_or_default()],
                Some([]) => Backend::available(),
                Some(backends) => backends.to_vec(),
            },
            baseline: !self.no_baseline,
            rivals: rivals.collect::<Result<_, _>>()?,
        };
        let named = |path: &PathBuf| match path.to_string_lossy().parse() {
            Ok(workload) if !path.is_file() => Subject::Generated(workload),
            _ => FEATURES
                .iter()
                .position(|feature| path == feature.name)
                .map_or(Subject::File(path.clone()), Subject::Feature),
        };
        let subjects: Vec<_> = match self.scenes.as_slice() {
            [] => Workload::ALL
                .map(Subject::Generated)
                .into_iter()
                .chain((0..FEATURES.len()).map(Subject::Feature))
                .collect(),
            paths => paths.iter().map(named).collect(),
        };
        Ok(Record::new(self.scenes.is_empty().then_some(SUITE_VERSION), plan.measure(&subjects)?))
    }
}
