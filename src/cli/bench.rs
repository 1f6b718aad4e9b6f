//! `octaray bench`.

use super::arguments::{Reading, Settings};
use super::claims::Claims;
use super::failure::Usage;
use super::interrupt;
use super::job::Job;
use super::load::{is_standard_stream, open, report_warnings};
use super::memory::start_threads;
use super::messages::{ProgressBar, mention};
use super::sink::{check_destination, print, write_to};
use super::temporary::TemporaryPath;
use anyhow::{Context, Result, ensure};
use clap::value_parser;
use octaray::bench::{BenchHost, Comparison, Plan, Record, Subject};
use octaray::workload::{FEATURES, SUITE_VERSION, Workload};
use octaray::{Backend, Scene};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::path::{Path, PathBuf};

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

struct Terminal {
    bar: ProgressBar,
    temporary_paths: Vec<TemporaryPath>,
}

impl BenchHost for Terminal {
    fn load(&mut self, path: &Path) -> Result<Scene> {
        let mut staging = octaray::Staging::default();
        staging.integrator = Some(octaray::Integrator::RayTracer);
        let parsed = open(path, &Reading::default(), staging)?.at(0.0)?;
        report_warnings(&parsed.warnings, &Reading::default()).map(|()| parsed.scene)
    }

    fn pool(&mut self, threads: usize) -> Result<ThreadPool> {
        Ok(start_threads(|| ThreadPoolBuilder::new().num_threads(threads).build()))
    }

    fn note_temporary(&mut self, path: &Path) {
        self.temporary_paths.push(TemporaryPath::note(path));
    }

    fn progress(&mut self, share: f64) -> Result<()> {
        self.bar.show(share);
        Ok(interrupt::check()?)
    }
}

impl Bench {
    pub fn run(&self, backend: Backend) -> Result<()> {
        let exports: [(_, _, Export); 4] = [
            ("--json", &self.json, |record| Ok(serde_json::to_string_pretty(record)? + "\n")),
            ("--csv", &self.csv, Record::csv),
            ("--markdown", &self.markdown, |record| Ok(record.tables(true))),
            ("--chart", &self.chart, |record| Ok(record.chart())),
        ];
        let exports: Vec<_> = exports
            .into_iter()
            .filter_map(|(flag, path, export)| Some((flag, path.as_ref()?, export)))
            .collect();
        let (plan, subjects) = (self.plan(backend)?, self.subjects());
        if !exports.is_empty() {
            let mut claims = self.inputs(&plan, &subjects)?;
            for &(flag, path, _) in &exports {
                claims.write(&flag.into(), [path.clone()])?;
                check_destination(path)?;
            }
        }
        let read =
            |path: &PathBuf| Record::read(path).with_context(|| format!("cannot read {}", path.display()));
        let old = self.compare.as_ref().map(read).transpose()?;

        let measure = || {
            plan.measure(&subjects, &mut Terminal { bar: ProgressBar::start(), temporary_paths: Vec::new() })
        };
        let record =
            Record::new(self.scenes.is_empty().then_some(SUITE_VERSION), interrupt::deferred(measure)?);
        let mut shown = record.tables(false);
        let comparison = old.map(|old| Comparison::new(&old, &record));
        shown.extend(comparison.iter().map(|comparison| format!("\n{}", comparison.table())));
        if exports.iter().any(|(_, path, _)| is_standard_stream(path)) {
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
        for (_, path, export) in exports {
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

    /// The old record, the scenes and their files, and whatever the rivals' commands name.
    fn inputs(&self, plan: &Plan, subjects: &[Subject]) -> Result<Claims> {
        let mut claims = Claims::default();
        let named = plan.rivals.iter().flatten().map(Path::new).filter(|word| word.is_file());
        self.compare.as_deref().into_iter().chain(named).for_each(|path| claims.read(path));
        for subject in subjects {
            if let Subject::File(path) = subject {
                Job::open(path, (&Settings::default(), Default::default()), Backend::default(), &mut claims)?
                    .survey(&mut claims);
            }
        }
        Ok(claims)
    }

    fn plan(&self, backend: Backend) -> Result<Plan> {
        let rivals = self.against.iter().map(|command| {
            let words =
                shlex::split(command).filter(|words| words.iter().any(|word| word.contains("{scene}")));
            words.ok_or_else(|| {
                Usage(format!("--against needs a command with {{scene}} in it, and closed quotes: {command}"))
            })
        });
        Ok(Plan {
            program: std::env::current_exe()?,
            runs: self.runs.into(),
            threads: match self.sweep_threads.as_slice() {
                [] => vec![rayon::current_num_threads()],
                counts => counts.iter().map(|&count| count.into()).collect(),
            },
            backends: match self.sweep_simd.as_deref() {
                None => vec![backend],
                Some([]) => Backend::available(),
                Some(backends) => backends.to_vec(),
            },
            baseline: !self.no_baseline,
            rivals: rivals.collect::<Result<_, _>>()?,
        })
    }

    fn subjects(&self) -> Vec<Subject> {
        let named = |path: &PathBuf| match path.to_string_lossy().parse() {
            Ok(workload) if !path.is_file() => Subject::Generated(workload),
            _ => FEATURES
                .iter()
                .find(|feature| path == feature.name)
                .map_or(Subject::File(path.clone()), Subject::Feature),
        };
        match self.scenes.as_slice() {
            [] => Workload::ALL
                .map(Subject::Generated)
                .into_iter()
                .chain(FEATURES.iter().map(Subject::Feature))
                .collect(),
            paths => paths.iter().map(named).collect(),
        }
    }
}
