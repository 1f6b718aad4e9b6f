//! Takes the measurements. Contestants take turns within each round, so drift hits them alike.

use super::baseline::Baseline;
use super::record::{Entry, Traversal};
use crate::cli::arguments::Reading;
use crate::cli::interrupt;
use crate::cli::litter::Litter;
use crate::cli::load::{open, report_warnings};
use crate::cli::memory::start_threads;
use crate::cli::messages::Progress;
use crate::cli::sink::write_to;
use anyhow::{Context, Result, ensure};
use octaray::workload::{FEATURES, RayKind, RaySet, Workload};
use octaray::{Backend, Image, Parsed, Scene, Tracer, World};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const PHASES: [&str; 5] = ["whole", "parse", "build", "render", "write"];
/// The baseline and the features take long, and would push the suite past a minute.
const MOST_SLOW_RUNS: usize = 3;

pub enum Subject {
    Generated(Workload),
    File(PathBuf),
    /// One of the library's `FEATURES`.
    Feature(usize),
}

pub struct Plan {
    pub runs: usize,
    pub threads: Vec<usize>,
    pub backends: Vec<Backend>,
    pub baseline: bool,
    /// The words of each `--against` command.
    pub rivals: Vec<Vec<String>>,
}

/// A scene, as a file for programs and as rays for tracers.
struct Course<'a> {
    path: &'a Path,
    image: &'a Path,
    scene: Scene,
    rays: Vec<RaySet>,
}

enum Contestant<'a> {
    Octaray(&'a ThreadPool, &'a World),
    Baseline(&'a ThreadPool),
    Rival(&'a [String]),
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_nanos() as f64 / 1e6)
}

impl Plan {
    pub fn measure(&self, subjects: &[Subject]) -> Result<Vec<Entry>> {
        interrupt::deferred(|| {
            let (folder, bar) = (tempfile::tempdir()?, Progress::start());
            let [scene, texture, image] =
                ["feature.txt", "picture.png", "image.png"].map(|name| folder.path().join(name));
            let mut litter = Vec::from([folder.path(), &scene, &texture, &image].map(Litter::note));
            let mut entries = Vec::new();
            for (index, subject) in subjects.iter().enumerate() {
                let (name, path) = match subject {
                    Subject::File(path) => (path.display().to_string(), path.clone()),
                    &Subject::Feature(index) => {
                        let (feature, path) = (&FEATURES[index], scene.clone());
                        feature.write(&path)?;
                        (feature.name.into(), path)
                    }
                    Subject::Generated(workload) => {
                        let path = folder.path().join(workload.name() + ".txt");
                        litter.push(Litter::note(&path));
                        write_to(&path, |stream| workload.write(workload.standard_size(), stream))?;
                        (workload.name(), path)
                    }
                };
                log::info!("measuring {name}");
                let progress = |share: f64| bar.show((index as f64 + share) / subjects.len() as f64);
                entries.extend(self.measure_scene(
                    &name,
                    &path,
                    matches!(subject, Subject::Feature(_)),
                    &image,
                    &progress,
                )?);
            }
            Ok(entries)
        })
    }

    fn measure_scene(
        &self,
        name: &str,
        path: &Path,
        is_feature: bool,
        image: &Path,
        progress: &dyn Fn(f64),
    ) -> Result<Vec<Entry>> {
        let Parsed { scene, warnings, .. } = open(path, &Reading::default())?.at(0.0)?;
        report_warnings(&warnings, &Reading::default())?;
        let worlds = self.backends.iter().map(|&backend| World::with_backend(&scene, backend));
        let worlds: Vec<World> = worlds.collect::<Result<_, _>>()?;
        let pool = |&threads| start_threads(|| ThreadPoolBuilder::new().num_threads(threads).build());
        let pools: Vec<ThreadPool> = self.threads.iter().map(pool).collect();
        // A feature changes how a scene is rendered, not how its rays are traced.
        let rays = if is_feature { Vec::new() } else { RaySet::all(&scene, &worlds[0]).into() };
        let course = Course { path, image, rays, scene };

        let mut contestants = Vec::new();
        for pool in &pools {
            contestants.extend(worlds.iter().map(|world| Contestant::Octaray(pool, world)));
            contestants.extend(
                (self.baseline && !is_feature && course.scene.primitives().is_some())
                    .then_some(Contestant::Baseline(pool)),
            );
        }
        contestants.extend(self.rivals.iter().filter(|_| !is_feature).map(|words| Contestant::Rival(words)));

        let blank =
            || Entry { scene: name.into(), primitives: course.scene.primitive_count(), ..Entry::default() };
        let mut entries: Vec<Entry> = contestants.iter().map(|_| blank()).collect();
        for round in 0..=self.runs {
            for (contestant, entry) in contestants.iter().zip(&mut entries) {
                interrupt::check()?;
                match contestant {
                    _ if round == 0 => contestant.run(&course, &mut blank())?,
                    Contestant::Baseline(_) if round > MOST_SLOW_RUNS => {}
                    _ if is_feature && round > MOST_SLOW_RUNS => {}
                    _ => contestant.run(&course, entry)?,
                }
                if round == 1 {
                    contestant.describe(&course, entry)?;
                }
            }
            progress((round + 1) as f64 / (self.runs + 1) as f64);
        }
        Ok(entries)
    }
}

impl Contestant<'_> {
    /// Adds one sample of each figure.
    fn run(&self, course: &Course, entry: &mut Entry) -> Result<()> {
        match *self {
            Self::Octaray(pool, world) => {
                let mut command = Command::new(std::env::current_exe()?);
                command.args(["--json", "--quiet", "--simd", world.backend().name(), "--threads"]);
                command
                    .arg(pool.current_num_threads().to_string())
                    .arg("-o")
                    .arg(course.image)
                    .arg("--")
                    .arg(course.path);
                let report: serde_json::Value = serde_json::from_slice(&run_program(&mut command, entry)?)?;
                for phase in &PHASES[1..] {
                    entry.timing_mut(phase).samples_ms.extend(report[format!("{phase}_ms")].as_f64());
                }
                entry.timing_mut("render").rays = report["rays"].as_u64();
                entry.peak_memory_bytes = entry.peak_memory_bytes.max(report["peak_memory_bytes"].as_u64());
                pool.install(|| time_rays(world, course, entry));
            }
            Self::Baseline(pool) => pool.install(|| {
                let (baseline, time) =
                    timed(|| Baseline::new(&course.scene.primitives().unwrap_or_default()));
                entry.timing_mut("build").samples_ms.push(time);
                time_rays(&baseline, course, entry);
            }),
            Self::Rival(words) => {
                let words: Vec<OsString> = words.iter().map(|word| fill_in(word, course)).collect();
                run_program(Command::new(&words[0]).args(&words[1..]), entry)?;
            }
        }
        Ok(())
    }

    /// Fills in what is not timed, just after a run.
    fn describe(&self, course: &Course, entry: &mut Entry) -> Result<()> {
        match *self {
            Self::Octaray(pool, world) => {
                (entry.tracer, entry.threads) = ("octaray".into(), Some(pool.current_num_threads()));
                (entry.simd, entry.sah_cost) = (Some(world.backend().to_string()), Some(world.tree_cost()));
                entry.image_hash = Some(format!("{:016x}", Image::open(course.image)?.digest() as u64));
                for set in &course.rays {
                    let (effort, rays) =
                        (world.effort(&set.rays, set.kind == RayKind::Shadow), set.count().max(1) as f64);
                    entry.timing_mut(&set.kind.name()).traversal = Some(Traversal {
                        nodes_per_ray: effort.nodes as f64 / rays,
                        primitives_per_ray: effort.primitives as f64 / rays,
                        lanes_in_use: effort.lanes_in_use,
                    });
                }
            }
            Self::Baseline(pool) => {
                (entry.tracer, entry.threads) = ("baseline".into(), Some(pool.current_num_threads()))
            }
            Self::Rival(words) => entry.tracer = words.join(" "),
        }
        Ok(())
    }
}

/// Replaces the placeholders in one word, in one pass, so that a file's name stays text.
fn fill_in(word: &str, course: &Course) -> OsString {
    let mut filled = OsString::new();
    for part in word.split_inclusive('}') {
        let places = [("{scene}", course.path), ("{output}", course.image)];
        let found = places.into_iter().find_map(|(name, path)| Some((part.strip_suffix(name)?, path)));
        let (text, path) = found.unwrap_or((part, Path::new("")));
        filled.extend([text.as_ref(), path.as_os_str()]);
    }
    filled
}

/// Times a whole process, and returns its standard output.
fn run_program(command: &mut Command, entry: &mut Entry) -> Result<Vec<u8>> {
    let (output, time) = timed(|| command.stdin(Stdio::null()).output());
    interrupt::check()?;
    let program = command.get_program().display();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({}): {}", output.status, complaint.trim());
    entry.timing_mut("whole").samples_ms.push(time);
    Ok(output.stdout)
}

fn time_rays(tracer: &dyn Tracer, course: &Course, entry: &mut Entry) {
    let most = course.rays.first().map_or(0, |set| set.rays.len());
    let (mut hits, mut blocked) = (vec![None; most], vec![true; most]);
    for set in &course.rays {
        let timing = entry.timing_mut(&set.kind.name());
        timing.samples_ms.push(timed(|| set.trace(tracer, &mut hits, &mut blocked)).1);
        timing.rays = Some(set.count() as u64);
    }
}
