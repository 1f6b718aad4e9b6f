//! What a benchmark measured. Users store this as JSON, so fields may be added but never changed.

use crate::cli::machine;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub format_version: u32,
    pub octaray_version: String,
    /// `None` unless the standard suite was run.
    pub suite_version: Option<u32>,
    pub cpu: String,
    pub system: String,
    pub results: Vec<Entry>,
}

/// One tracer on one scene.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    pub scene: String,
    pub primitives: u64,
    /// `octaray`, `baseline`, or another program's command line.
    pub tracer: String,
    pub simd: Option<String>,
    pub threads: Option<usize>,
    pub image_hash: Option<String>,
    pub peak_memory_bytes: Option<u64>,
    pub sah_cost: Option<f64>,
    pub timings: Vec<Timing>,
}

/// One phase, or one kind of ray.
#[derive(Default, Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    pub samples_ms: Vec<f64>,
    pub rays: Option<u64>,
    pub traversal: Option<Traversal>,
}

#[derive(Serialize, Deserialize)]
pub struct Traversal {
    pub nodes_per_ray: f64,
    pub primitives_per_ray: f64,
    pub lanes_in_use: f64,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let middle = |index: usize| values.get(index).copied().unwrap_or(0.0);
    middle(values.len() / 2).midpoint(middle(values.len().saturating_sub(1) / 2))
}

impl Record {
    pub fn new(suite_version: Option<u32>, results: Vec<Entry>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            octaray_version: env!("CARGO_PKG_VERSION").into(),
            suite_version,
            cpu: machine::processor(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            results,
        }
    }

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
        median(timings.filter(|timing| timing.median() > 1.0).map(Timing::spread))
    }
}

impl Entry {
    pub fn timing(&self, name: &str) -> Option<&Timing> {
        self.timings.iter().find(|timing| timing.name == name)
    }

    pub fn timing_mut(&mut self, name: &str) -> &mut Timing {
        let index = self.timings.iter().position(|timing| timing.name == name).unwrap_or_else(|| {
            self.timings.push(Timing { name: name.into(), ..Timing::default() });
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

impl Timing {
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

    pub fn million_rays_per_second(&self) -> Option<f64> {
        self.rays.filter(|&rays| rays > 0).map(|rays| rays as f64 / self.median().max(1e-9) / 1e3)
    }
}
