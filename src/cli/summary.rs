//! What is said of a finished render.

use super::destination::Destination;
use super::job::{Job, JobStats};
use super::machine::peak_memory;
use super::messages::{counted, mention};
use super::sink::print;
use anyhow::Result;
use std::time::Duration;

pub struct Summary {
    pub stats: JobStats,
    /// Parsing, building, rendering and writing.
    pub phases: [Duration; 4],
}

fn size(job: &Job) -> [u32; 2] {
    job.crop.map_or(job.animation.view().size, |crop| crop.size)
}

impl Summary {
    pub fn print_json(&self, job: &Job, destination: &Destination) -> Result<()> {
        let [parse_ms, build_ms, render_ms, write_ms] =
            self.phases.map(|phase| phase.as_micros() as f64 / 1e3);
        let ([width, height], frames, rays) = (size(job), job.sequence().count(), self.stats.rays);
        print(serde_json::json!({
            "output": destination.path.to_string_lossy(), "width": width, "height": height, "frames": frames,
            "spp": self.stats.samples, "primitives": job.primitives,
            "threads": rayon::current_num_threads(), "simd": job.backend.name(),
            "rays": rays.total(), "camera_rays": rays.camera, "shadow_rays": rays.shadow, "bounce_rays": rays.bounce,
            "parse_ms": parse_ms, "build_ms": build_ms, "render_ms": render_ms, "write_ms": write_ms,
            "peak_memory_bytes": peak_memory(),
        }))
    }

    /// `name` is of what was written.
    pub fn mention(&self, job: &Job, name: &str) {
        if self.stats.was_finished {
            return mention(format_args!("{name} is finished already"));
        }
        let ([width, height], [_, _, rendering, _]) = (size(job), self.phases);
        let several =
            |count: u32, what: &str| if count > 1 { format!(", {count} {what}") } else { String::new() };
        mention(format_args!(
            "{name}: {width}x{height}{}{}, {}, {:.1?}, {:.1} Mrays/s ({}, {})",
            several(job.sequence().count(), "frames"),
            several(self.stats.samples, "samples"),
            counted(job.primitives, "primitive"),
            self.phases.iter().sum::<Duration>(),
            self.stats.rays.total() as f64 / rendering.as_micros().max(1) as f64,
            counted(rayon::current_num_threads() as u64, "thread"),
            job.backend,
        ));
    }
}
