//! octaray beside Embree 4, on identical rays. `docs/performance.md` says how to run it.
//!
//! Arguments: scene files to add to the standard suite, and a `.svg` file for the chart.

#[path = "../../src/bench/bars.rs"]
mod bars;
mod bindings;
mod tracer;

use bindings::COHERENT;
use octaray::workload::{RaySet, Workload};
use octaray::{Scene, Source, Tracer, World};
use std::error::Error;
use std::time::Instant;
use tracer::{Device, Embree, Mode};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 9;
/// Rays that graze an edge may differ: Embree's default triangle test is not watertight.
const MOST_DISAGREEMENT: f64 = 0.002;

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept = work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The medians of two things that take turns.
fn side_by_side(mut time: impl FnMut(usize) -> f64) -> [f64; 2] {
    let runs: Vec<[f64; 2]> = (0..RUNS).map(|_| [time(0), time(1)]).collect();
    [0, 1].map(|side| {
        let mut times: Vec<f64> = runs.iter().map(|run| run[side]).collect();
        *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1
    })
}

/// octaray's and Embree's build times, then their rates for each kind of ray.
fn measure(device: &Device, scene: &Scene) -> Result<[[f64; 2]; 5], Box<dyn Error>> {
    let primitives = scene.primitives().ok_or("the comparison takes triangles and spheres only")?;
    let (world, trees) =
        (World::new(scene)?, [1, 2].map(|quality| Embree::new(device, &primitives, quality)));
    let mut modes: Vec<Box<dyn Tracer>> = Vec::new();
    for embree in &trees {
        modes.push(Box::new(Mode::<1> { embree, flags: 0 }));
        for flags in [0, COHERENT] {
            modes.push(Box::new(Mode::<8> { embree, flags }));
            modes.push(Box::new(Mode::<16> { embree, flags }));
        }
    }
    let mut figures = [[0.0; 2]; 5];
    figures[0] = side_by_side(|side| match side {
        0 => milliseconds(|| World::new(scene)),
        _ => milliseconds(|| Embree::new(device, &primitives, 0)),
    });
    for (figure, set) in figures[1..].iter_mut().zip(RaySet::all(scene, &world)) {
        let (mut hits, mut blocked) = (Vec::new(), Vec::new());
        let mut time = |tracer: &dyn Tracer| milliseconds(|| set.trace(tracer, &mut hits, &mut blocked));
        let tried = modes.iter().map(|mode| (time(&**mode).min(time(&**mode)), &**mode));
        let fastest = tried.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no mode")?.1;
        let disagreement = set.disagreement(&world, fastest);
        if disagreement > MOST_DISAGREEMENT {
            return Err(
                format!("{:.2}% of the {} rays disagree", 100.0 * disagreement, set.kind.name()).into()
            );
        }
        *figure =
            side_by_side(|side| time([&world, fastest][side])).map(|time| set.count() as f64 / time / 1e3);
    }
    Ok(figures)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (charts, files): (Vec<_>, Vec<_>) = arguments.partition(|argument| argument.ends_with(".svg"));
    let (device, kinds) = (Device::new(), ["camera", "shadow", "mirror", "diffuse"]);
    let (mut rows, mut logarithms) = (Vec::new(), [0.0; 5]);
    println!("| scene | build ms | {} |\n|---|---|---|---|---|---|", kinds.join(" | "));
    for index in 0..Workload::ALL.len() + files.len() {
        let source = match Workload::ALL.get(index) {
            Some(workload) => workload.source(workload.standard_size())?,
            None => Source::open(&files[index - Workload::ALL.len()])?,
        };
        let name = source.path().file_name().unwrap_or_default().display().to_string();
        let figures = measure(&device, &source.parse()?.scene)?;
        print!("| {name} |");
        for (column, [ours, theirs]) in figures.into_iter().enumerate() {
            let ratio = if column == 0 { theirs / ours } else { ours / theirs };
            logarithms[column] += ratio.ln();
            print!(" {ours:.1} / {theirs:.1} = {ratio:.2}x |");
        }
        println!();
        if index + 1 == Workload::ALL.len() {
            let means = logarithms.map(|sum| format!("**{:.2}x**", (sum / Workload::ALL.len() as f64).exp()));
            println!("| **geometric mean** | {} |", means.join(" | "));
        }
        for (side, series) in ["octaray", "Embree 4"].into_iter().enumerate() {
            let values = figures[1..].iter().map(|figure| figure[side]).collect();
            rows.push(bars::BarRow { group: name.clone(), series: series.into(), values });
        }
    }
    for chart in charts {
        std::fs::write(chart, bars::chart("Mrays/s on identical rays: longer is faster", &kinds, &rows))?;
    }
    Ok(())
}
