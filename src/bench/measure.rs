//! Takes the measurements. Contestants take turns within each round, so drift hits them alike.

use super::baseline::Baseline;
use super::record::{Entry, PHASES, Traversal};
use crate::image::Image;
use crate::scene::Scene;
use crate::workload::{Feature, RayKind, RaySet, Workload};
use crate::world::World;
use anyhow::{Context, Result, ensure};
use octaray_core::{Backend, Tracer};
use rayon::ThreadPool;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The baseline and the features take long, and would push the suite past a minute.
const MOST_SLOW_RUNS: usize = 3;

/// A scene to measure on.
pub enum Subject {
    /// A generated scene, at its standard size.
    Generated(Workload),
    /// A scene file.
    File(PathBuf),
    /// One of [`FEATURES`](crate::workload::FEATURES).
    Feature(&'static Feature),
}

/// What to measure on each subject.
pub struct Plan {
    /// The `octaray` program, whose whole process is timed.
    pub program: PathBuf,
    /// Timed runs of everything, after one to warm up.
    pub runs: usize,
    /// Each number of threads.
    pub threads: Vec<usize>,
    /// Each back end.
    pub backends: Vec<Backend>,
    /// Whether to time [`Baseline`] too.
    pub baseline: bool,
    /// The words of other programs' commands, in which `{scene}` and `{output}` are filled in.
    pub rivals: Vec<Vec<String>>,
}

/// What the benchmark needs from the program that runs it.
pub trait BenchHost {
    /// Reads a scene's first frame.
    fn load(&mut self, path: &Path) -> Result<Scene>;
    /// Starts a pool with this many threads.
    fn pool(&mut self, threads: usize) -> Result<ThreadPool>;
    /// Hears of a file or folder that is about to be made, and that goes when the measuring ends.
    fn note_temporary(&mut self, _path: &Path) {}
    /// Hears the share that is done, after every run. An error ends the measuring.
    fn progress(&mut self, _share: f64) -> Result<()> {
        Ok(())
    }
}

/// A scene, as a file for programs and as rays for tracers.
struct PreparedScene<'a> {
    program: &'a Path,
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
    /// Takes the measurements, one entry for each tracer on each subject.
    pub fn measure(&self, subjects: &[Subject], host: &mut dyn BenchHost) -> Result<Vec<Entry>> {
        ensure!(!self.backends.is_empty(), "there is no back end to measure");
        ensure!(self.rivals.iter().all(|words| !words.is_empty()), "a rival's command is empty");
        let folder = tempfile::tempdir()?;
        let [scene, texture, image] =
            ["feature.txt", "picture.png", "image.png"].map(|name| folder.path().join(name));
        [folder.path(), &scene, &texture, &image].into_iter().for_each(|path| host.note_temporary(path));
        let mut entries = Vec::new();
        for (index, subject) in subjects.iter().enumerate() {
            let (name, path) = match subject {
                Subject::File(path) => (path.display().to_string(), path.clone()),
                Subject::Feature(feature) => {
                    feature.write(&scene)?;
                    (feature.name.into(), scene.clone())
                }
                Subject::Generated(workload) => {
                    let path = folder.path().join(workload.name() + ".txt");
                    host.note_temporary(&path);
                    let mut stream = BufWriter::new(File::create(&path)?);
                    workload.write(workload.standard_size(), &mut stream).and_then(|()| stream.flush())?;
                    (workload.name(), path)
                }
            };
            log::info!("measuring {name}");
            let overall = |share: f64| (index as f64 + share) / subjects.len() as f64;
            let is_feature = matches!(subject, Subject::Feature(_));
            entries.extend(self.measure_scene(&name, &path, is_feature, &image, host, overall)?);
        }
        Ok(entries)
    }

    fn measure_scene(
        &self,
        name: &str,
        path: &Path,
        is_feature: bool,
        image: &Path,
        host: &mut dyn BenchHost,
        overall: impl Fn(f64) -> f64,
    ) -> Result<Vec<Entry>> {
        let scene = host.load(path)?;
        let worlds = self.backends.iter().map(|&backend| World::with_backend(&scene, backend));
        let worlds: Vec<World> = worlds.collect::<Result<_, _>>()?;
        let pools = self.threads.iter().map(|&threads| host.pool(threads)).collect::<Result<Vec<_>>>()?;
        // A feature changes how a scene is rendered, not how its rays are traced.
        let rays = if is_feature { Vec::new() } else { RaySet::all(&scene, &worlds[0]).into() };
        let prepared = PreparedScene { program: &self.program, path, image, rays, scene };

        let mut contestants = Vec::new();
        for pool in &pools {
            contestants.extend(worlds.iter().map(|world| Contestant::Octaray(pool, world)));
            contestants.extend(
                (self.baseline && !is_feature && prepared.scene.primitives().is_some())
                    .then_some(Contestant::Baseline(pool)),
            );
        }
        contestants.extend(self.rivals.iter().filter(|_| !is_feature).map(|words| Contestant::Rival(words)));

        let blank =
            || Entry { scene: name.into(), primitives: prepared.scene.primitive_count(), ..Entry::default() };
        let mut entries: Vec<Entry> = contestants.iter().map(|_| blank()).collect();
        for round in 0..=self.runs {
            for (contestant, entry) in contestants.iter().zip(&mut entries) {
                let outcome = match contestant {
                    _ if round == 0 => contestant.run(&prepared, &mut blank()),
                    Contestant::Baseline(_) if round > MOST_SLOW_RUNS => Ok(()),
                    _ if is_feature && round > MOST_SLOW_RUNS => Ok(()),
                    _ => contestant.run(&prepared, entry),
                };
                // A signal that stops the host has stopped the child too, and is the real cause.
                host.progress(overall(round as f64 / (self.runs + 1) as f64)).and(outcome)?;
                if round == 1 {
                    contestant.describe(&prepared, entry)?;
                }
            }
        }
        Ok(entries)
    }
}

impl Contestant<'_> {
    /// Adds one sample of each figure.
    fn run(&self, prepared: &PreparedScene, entry: &mut Entry) -> Result<()> {
        match *self {
            Self::Octaray(pool, world) => {
                let mut command = Command::new(prepared.program);
                // A model by itself would otherwise be path traced and filtered.
                command.args(["--integrator", &prepared.scene.view.integrator.to_string()]);
                command.args(["--json", "--quiet", "--simd", world.backend().name(), "--threads"]);
                command
                    .arg(pool.current_num_threads().to_string())
                    .arg("-o")
                    .arg(prepared.image)
                    .arg("--")
                    .arg(prepared.path);
                let report: serde_json::Value = serde_json::from_slice(&run_program(&mut command, entry)?)?;
                for phase in &PHASES[1..] {
                    entry.timing_mut(phase).samples_ms.extend(report[format!("{phase}_ms")].as_f64());
                }
                entry.timing_mut("render").rays = report["rays"].as_u64();
                entry.peak_memory_bytes = entry.peak_memory_bytes.max(report["peak_memory_bytes"].as_u64());
                pool.install(|| time_rays(world, prepared, entry));
            }
            Self::Baseline(pool) => pool.install(|| {
                let (baseline, time) =
                    timed(|| Baseline::new(&prepared.scene.primitives().unwrap_or_default()));
                entry.timing_mut("build").samples_ms.push(time);
                time_rays(&baseline, prepared, entry);
            }),
            Self::Rival(words) => {
                let words: Vec<OsString> = words.iter().map(|word| fill_in(word, prepared)).collect();
                run_program(Command::new(&words[0]).args(&words[1..]), entry)?;
            }
        }
        Ok(())
    }

    /// Fills in what is not timed, just after a run.
    fn describe(&self, prepared: &PreparedScene, entry: &mut Entry) -> Result<()> {
        match *self {
            Self::Octaray(pool, world) => {
                (entry.tracer, entry.threads) = ("octaray".into(), Some(pool.current_num_threads()));
                (entry.simd, entry.sah_cost) = (Some(world.backend().to_string()), Some(world.tree_cost()));
                entry.image_hash = Some(format!("{:016x}", Image::open(prepared.image)?.digest() as u64));
                for set in &prepared.rays {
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
fn fill_in(word: &str, prepared: &PreparedScene) -> OsString {
    let mut filled = OsString::new();
    for part in word.split_inclusive('}') {
        let places = [("{scene}", prepared.path), ("{output}", prepared.image)];
        let found = places.into_iter().find_map(|(name, path)| Some((part.strip_suffix(name)?, path)));
        let (text, path) = found.unwrap_or((part, Path::new("")));
        filled.extend([text.as_ref(), path.as_os_str()]);
    }
    filled
}

/// Times a whole process, and returns its standard output.
fn run_program(command: &mut Command, entry: &mut Entry) -> Result<Vec<u8>> {
    let (output, time) = timed(|| command.stdin(Stdio::null()).output());
    let program = command.get_program().display();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({}): {}", output.status, complaint.trim());
    entry.timing_mut("whole").samples_ms.push(time);
    Ok(output.stdout)
}

fn time_rays(tracer: &dyn Tracer, prepared: &PreparedScene, entry: &mut Entry) {
    let most = prepared.rays.first().map_or(0, |set| set.rays.len());
    let (mut hits, mut blocked) = (vec![None; most], vec![true; most]);
    for set in &prepared.rays {
        let timing = entry.timing_mut(&set.kind.name());
        timing.samples_ms.push(timed(|| set.trace(tracer, &mut hits, &mut blocked)).1);
        timing.rays = Some(set.count() as u64);
    }
}
