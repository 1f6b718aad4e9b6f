//! What a benchmark measured. Users store this as JSON, so fields may be added but never changed.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

const FORMAT_VERSION: u32 = 1;
pub const PHASES: [&str; 5] = ["whole", "parse", "build", "render", "write"];

/// One run of the benchmark.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The version of its JSON.
    pub format_version: u32,
    /// The version that was measured.
    pub octaray_version: String,
    /// `None` unless the standard suite was run.
    pub suite_version: Option<u32>,
    /// The processor's name.
    pub cpu: String,
    /// The operating system and architecture.
    pub system: String,
    /// Each tracer on each scene.
    pub results: Vec<Entry>,
}

/// One tracer on one scene.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    /// The scene's name.
    pub scene: String,
    /// Its primitives, counting those of every instance.
    pub primitives: u64,
    /// `octaray`, `baseline`, or another program's command line.
    pub tracer: String,
    /// The back end's name.
    pub simd: Option<String>,
    /// The threads that it ran on.
    pub threads: Option<usize>,
    /// A hash of the picture.
    pub image_hash: Option<String>,
    /// The most that the process held.
    pub peak_memory_bytes: Option<u64>,
    /// The BVH's cost under the surface area heuristic.
    pub sah_cost: Option<f64>,
    /// What was timed.
    pub timings: Vec<Series>,
}

/// One phase, or one kind of ray.
#[derive(Default, Serialize, Deserialize)]
pub struct Series {
    /// `whole`, `parse`, `build`, `render`, `write`, or a kind of ray.
    pub name: String,
    /// Each run's time.
    pub samples_ms: Vec<f64>,
    /// The rays in a run.
    pub rays: Option<u64>,
    /// The work that they took.
    pub traversal: Option<Traversal>,
}

/// The mean work of tracing a set of rays.
#[derive(Serialize, Deserialize)]
pub struct Traversal {
    /// BVH nodes visited.
    pub nodes_per_ray: f64,
    /// Primitives tested.
    pub primitives_per_ray: f64,
    /// The share of SIMD lanes that did useful work.
    pub lanes_in_use: f64,
}

fn processor() -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    system.cpus().first().map_or("unknown", |processor| processor.brand().trim()).to_owned()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let middle = |index: usize| values.get(index).copied().unwrap_or(0.0);
    middle(values.len() / 2).midpoint(middle(values.len().saturating_sub(1) / 2))
}

impl Record {
    /// A record of this version on this machine.
    pub fn new(suite_version: Option<u32>, results: Vec<Entry>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            octaray_version: env!("CARGO_PKG_VERSION").into(),
            suite_version,
            cpu: processor(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            results,
        }
    }

    /// Reads the JSON of this version or an earlier one.
    pub fn read(path: &Path) -> Result<Self> {
        let json: serde_json::Value =
            serde_json::from_str(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?;
        let version = json["format_version"].as_u64().unwrap_or(0);
        ensure!(version > 0, "this is not a record from `octaray bench --json`");
        ensure!(version <= FORMAT_VERSION.into(), "format version {version} needs a newer octaray");
        Ok(serde_json::from_value(json)?)
    }

    /// The typical spread of the figures that are long enough to time well.
    pub fn noise(&self) -> f64 {
        let timings = self.results.iter().flat_map(|entry| &entry.timings);
        median(timings.filter(|timing| timing.median() > 1.0).map(Series::spread))
    }
}

impl Entry {
    /// The series with this name.
    pub fn timing(&self, name: &str) -> Option<&Series> {
        self.timings.iter().find(|timing| timing.name == name)
    }

    pub(super) fn timing_mut(&mut self, name: &str) -> &mut Series {
        let index = self.timings.iter().position(|timing| timing.name == name).unwrap_or_else(|| {
            self.timings.push(Series { name: name.into(), ..Series::default() });
            self.timings.len() - 1
        });
        &mut self.timings[index]
    }

    /// The tracer and how it ran.
    pub fn label(&self) -> String {
        let parts =
            [Some(self.tracer.clone()), self.simd.clone(), self.threads.map(|count| format!("x{count}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Series {
    /// In milliseconds.
    pub fn median(&self) -> f64 {
        median(self.samples_ms.iter().copied())
    }

    /// A robust standard deviation, from the median absolute deviation, as a share of the median.
    pub fn spread(&self) -> f64 {
        let middle = self.median();
        1.4826 * median(self.samples_ms.iter().map(|sample| (sample - middle).abs())) / middle.max(1e-9)
    }

    /// The median's standard error, as a share of it.
    pub fn uncertainty(&self) -> f64 {
        1.2533 * self.spread() / (self.samples_ms.len().max(1) as f64).sqrt()
    }

    /// `None` if no rays were counted.
    pub fn million_rays_per_second(&self) -> Option<f64> {
        self.rays.filter(|&rays| rays > 0).map(|rays| rays as f64 / self.median().max(1e-9) / 1e3)
    }
}
