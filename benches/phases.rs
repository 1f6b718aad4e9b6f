//! Each phase of a render on its own, on generated scenes.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use octaray::workload::{RaySet, Workload};
use octaray::{Format, Integrator, Options, Scene, Shading, Source, View, World};
use std::time::Duration;

/// A mesh, spheres, and a scene that hides most of itself.
const WORKLOADS: [Workload; 3] = [Workload::Dragon, Workload::Sphereflake, Workload::Interior];

fn scene(workload: Workload) -> Scene {
    let source = workload.source(workload.standard_size()).expect("a generated scene");
    source.parse().expect("a valid scene").scene
}

fn lowered(workload: Workload) -> (Scene, World) {
    let scene = scene(workload);
    let world = World::new(&scene).expect("a valid scene");
    (scene, world)
}

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    for workload in WORKLOADS {
        let mut text = Vec::new();
        workload.write(workload.standard_size(), &mut text).expect("room in memory");
        group.throughput(Throughput::Elements(workload.standard_size() as u64));
        group.bench_function(workload.name(), |bencher| {
            bencher.iter_batched(
                || Source::new("scene.txt", text.clone()),
                Source::parse,
                BatchSize::PerIteration,
            )
        });
    }
}

fn building(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    for workload in WORKLOADS {
        let scene = scene(workload);
        group.throughput(Throughput::Elements(workload.standard_size() as u64));
        group.bench_function(workload.name(), |bencher| bencher.iter(|| World::new(&scene)));
    }
}

fn tracing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rays");
    for workload in WORKLOADS {
        let (scene, world) = lowered(workload);
        let (mut hits, mut blocked) = (Vec::new(), Vec::new());
        for set in RaySet::all(&scene, &world) {
            group.throughput(Throughput::Elements(set.count() as u64));
            group.bench_function(format!("{}/{}", workload.name(), set.kind.name()), |bencher| {
                bencher.iter(|| set.trace(&world, &mut hits, &mut blocked))
            });
        }
    }
}

/// One picture with more and more shading, so that the differences are its cost.
fn shading(criterion: &mut Criterion) {
    let (scene, world) = lowered(Workload::Dragon);
    let views = [
        ("flat", View { shading: Shading::Flat, ..scene.view.clone() }),
        ("lit", View { shading: Shading::Specular, ..scene.view.clone() }),
        ("full", scene.view.clone()),
        ("paths", View { integrator: Integrator::PathTracer, ..scene.view.clone() }),
    ];
    let mut group = criterion.benchmark_group("shade");
    for (name, view) in views {
        group.bench_function(name, |bencher| bencher.iter(|| world.render(&view, &Options::default())));
    }
}

fn encoding(criterion: &mut Criterion) {
    let (scene, world) = lowered(Workload::Dragon);
    let image = world.render(&scene.view, &Options::default()).expect("a valid view").image;
    let (mut group, mut bytes) = (criterion.benchmark_group("encode"), Vec::new());
    group.throughput(Throughput::Elements(image.size().map(u64::from).iter().product()));
    for format in [Format::Png, Format::Jpeg, Format::Bmp, Format::Exr, Format::Gif] {
        group.bench_function(format!("{format:?}"), |bencher| {
            bencher.iter(|| {
                bytes.clear();
                image.encode(format, &mut bytes).expect("room in memory")
            })
        });
    }
}

criterion_group! {
    name = phases;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = parsing, building, tracing, shading, encoding
}
criterion_main!(phases);
