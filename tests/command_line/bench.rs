//! `bench`: what it records and exports, whatever the times come to.

use crate::folder::Folder;
use serde_json::{Value, json};

#[test]
fn every_export_holds_the_measurements() {
    let folder = Folder::new();
    let exports = "--json b.json --csv b.csv --markdown b.md --chart b.svg";
    folder.run(&format!("bench scene.txt --runs 2 {exports}")).prints("Mrays/s");
    let record: Value = serde_json::from_slice(&folder.read("b.json")).unwrap();
    assert_eq!(record["format_version"], 1);
    let timings = record["results"][0]["timings"].as_array().unwrap();
    let camera = timings.iter().find(|timing| timing["name"] == "camera").unwrap();
    assert_eq!(camera["rays"], 70 * 50);
    assert_eq!(camera["samples_ms"].as_array().unwrap().len(), 2);

    let rows: Vec<_> = csv::Reader::from_path(folder.path("b.csv")).unwrap().into_records().collect();
    assert!(rows.iter().all(|row| &row.as_ref().unwrap()[0] == "scene.txt") && rows.len() >= timings.len());
    assert!(folder.text("b.md").contains("| scene.txt |"));
    let chart = folder.text("b.svg");
    assert!(chart.starts_with("<svg") && chart.contains("scene.txt") && chart.trim_end().ends_with("</svg>"));
}

#[test]
fn a_sweep_gives_the_same_image_on_any_number_of_threads() {
    let record =
        Folder::new().run("bench scene.txt --runs 1 --no-baseline --sweep-threads 1,3 --json").json();
    let [one, three] = &record["results"].as_array().unwrap()[..] else { panic!("{record}") };
    assert_eq!([&one["threads"], &three["threads"]], [1, 3]);
    assert!(one["image_hash"].is_string() && one["image_hash"] == three["image_hash"]);
}

#[test]
fn a_comparison_fails_only_on_a_regression() {
    let (folder, line) = (Folder::new(), "bench scene.txt --runs 1 --no-baseline");
    let mut record = folder.run(&format!("{line} --json")).json();
    // No machine is as slow as the first record, or as fast as the second.
    for (milliseconds, status, verdict) in [(1e9, 0, "faster"), (1e-6, 1, "slower")] {
        for timing in record["results"][0]["timings"].as_array_mut().unwrap() {
            timing["samples_ms"] = json!([milliseconds]);
        }
        folder.write("old.json", record.to_string());
        folder.fail(&format!("{line} --compare old.json --fail-above 10"), status).prints(verdict);
    }
    folder.write("old.json", r#"{"format_version": 99}"#);
    folder.fail(&format!("{line} --compare old.json"), 1).says("newer octaray");
}

#[test]
fn another_renderer_is_run_on_the_same_scene() {
    let folder = Folder::new();
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_octaray")).unwrap();
    let against = |flags: &str| {
        let command = format!("{program} {flags}");
        format!(
            "bench scene.txt --runs 1 --no-baseline --json --against {}",
            shlex::try_quote(&command).unwrap()
        )
    };
    let record = folder.run(&against("{scene} -o {output}")).json();
    assert!(record["results"][1]["tracer"].as_str().unwrap().ends_with("{scene} -o {output}"));
    assert_eq!(folder.names(), ["scene.txt"]);
    folder.fail(&against("{scene} --spp 0"), 1).says("failed");
    folder.fail(&against("--version"), 2).says("{scene}");
}
