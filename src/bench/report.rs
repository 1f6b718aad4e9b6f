//! A record as tables, as a chart and as CSV.

use super::bars;
use super::record::{Entry, PHASES, Record, Series};
use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};

pub const RAY_KINDS: [&str; 4] = ["camera", "shadow", "mirror", "diffuse"];

/// The first `labels` columns are text, and the rest figures.
pub fn table(header: &[&str], labels: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    table.column_iter_mut().skip(labels).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("{table}\n")
}

/// Users' text, with nothing left that a terminal or, if asked, Markdown would act on.
pub fn plain(text: &str, markdown: bool) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        shown.extend((markdown && "\\`*_[]<>|&~$!#".contains(letter)).then_some('\\'));
        shown.push(if letter.is_control() { ' ' } else { letter });
    }
    shown
}

fn optional<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn with_spread(value: f64, timing: &Series) -> String {
    format!("{value:.1} ±{:.0}%", 100.0 * timing.spread())
}

impl Record {
    /// Its figures, as tables of plain text or Markdown.
    pub fn tables(&self, markdown: bool) -> String {
        let row = |entry: &Entry, cells: Vec<String>| {
            [vec![plain(&entry.scene, markdown), plain(&entry.label(), markdown)], cells].concat()
        };
        let phases = self.results.iter().map(|entry| {
            let times = PHASES
                .map(|phase| optional(entry.timing(phase), |timing| with_spread(timing.median(), timing)));
            let facts = [
                optional(entry.timing("render").and_then(|timing| timing.rays), |rays| rays.to_string()),
                optional(entry.timing("render").and_then(Series::million_rays_per_second), |rate| {
                    format!("{rate:.1}")
                }),
                optional(entry.peak_memory_bytes, |bytes| (bytes >> 20).to_string()),
                entry.image_hash.clone().unwrap_or_default(),
            ];
            row(entry, [&times[..], &facts].concat())
        });
        let rates = self.results.iter().filter(|entry| entry.timing("camera").is_some()).map(|entry| {
            let rate = |kind| {
                entry
                    .timing(kind)
                    .and_then(|timing| Some(with_spread(timing.million_rays_per_second()?, timing)))
            };
            row(entry, RAY_KINDS.map(|kind| rate(kind).unwrap_or_default()).into())
        });
        // The tree and the rays are the same whatever the threads.
        let scenes = self.results.chunk_by(|a, b| a.scene == b.scene).map(|entries| &entries[0]);
        let trees = scenes.flat_map(|entry| {
            entry.timings.iter().filter_map(move |timing| {
                let traversal = timing.traversal.as_ref()?;
                Some(vec![
                    plain(&entry.scene, markdown),
                    timing.name.clone(),
                    entry.primitives.to_string(),
                    optional(entry.sah_cost, |cost| format!("{cost:.1}")),
                    optional(timing.rays, |rays| rays.to_string()),
                    format!("{:.1}", traversal.nodes_per_ray),
                    format!("{:.1}", traversal.primitives_per_ray),
                    format!("{:.0}%", 100.0 * traversal.lanes_in_use),
                ])
            })
        });
        let suite = optional(self.suite_version, |version| format!(", suite {version}"));
        let (names, facts) = (["scene", "tracer"], ["rays", "Mrays/s", "peak MiB", "image hash"]);
        let tree_header = [
            "scene",
            "kind",
            "primitives",
            "SAH cost",
            "rays",
            "nodes/ray",
            "primitives/ray",
            "lanes in use",
        ];
        [
            format!(
                "octaray {}{suite}, on {} ({})\n",
                self.octaray_version,
                plain(&self.cpu, markdown),
                self.system
            ),
            "Milliseconds: the median, and the spread of the runs\n".into(),
            table(&[&names[..], &PHASES, &facts].concat(), 2, phases),
            "Mrays/s, on identical rays\n".into(),
            table(&[&names[..], &RAY_KINDS].concat(), 2, rates),
            "Traversal, counted outside the timed runs\n".into(),
            table(&tree_header, 2, trees),
        ]
        .join("\n")
    }

    /// Its ray rates, as an SVG chart.
    pub fn chart(&self) -> String {
        let rows = self.results.iter().filter(|entry| entry.timing("camera").is_some()).map(|entry| {
            let rate = |kind| entry.timing(kind).and_then(Series::million_rays_per_second).unwrap_or(0.0);
            let group = entry.scene.rsplit(['/', '\\']).next().unwrap_or_default().into();
            bars::BarRow { group, series: entry.label(), values: RAY_KINDS.map(rate).into() }
        });
        bars::chart(
            &format!("Mrays/s on {}: longer is faster", self.cpu),
            &RAY_KINDS,
            &rows.collect::<Vec<_>>(),
        )
    }

    /// One row for each figure.
    pub fn csv(&self) -> Result<String> {
        // A spreadsheet would run a cell that starts like a formula.
        let text = |text: &str| {
            if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.into() }
        };
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let header = "scene primitives tracer simd threads figure runs median_ms spread rays mrays_per_s nodes_per_ray \
        primitives_per_ray lanes_in_use sah_cost peak_memory_bytes image_hash cpu version";
        writer.write_record(header.split_whitespace())?;
        for entry in &self.results {
            for timing in &entry.timings {
                let traversal = timing.traversal.as_ref();
                writer.serialize((
                    (text(&entry.scene), entry.primitives, text(&entry.tracer), &entry.simd, entry.threads),
                    (&timing.name, timing.samples_ms.len(), timing.median(), timing.spread()),
                    (timing.rays, timing.million_rays_per_second()),
                    traversal.map(|traversal| traversal.nodes_per_ray),
                    traversal.map(|traversal| traversal.primitives_per_ray),
                    traversal.map(|traversal| traversal.lanes_in_use),
                    (
                        entry.sah_cost,
                        entry.peak_memory_bytes,
                        &entry.image_hash,
                        text(&self.cpu),
                        &self.octaray_version,
                    ),
                ))?;
            }
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}
