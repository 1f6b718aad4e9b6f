//! `submit`, against scripts that stand in for Slurm's commands.

use crate::folder::{Folder, Outcome};
use octaray::Backend;
use std::os::unix::fs::PermissionsExt;

#[test]
fn submit_leaves_out_finished_shards() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("scene.png.parts")).unwrap();
    folder.run("scene.txt --shard 3/5 -o scene.png.parts/3.part");
    let outcome = folder.run(&format!(
        "submit scene.txt --shards 5 --simd {} --dry-run -- --partition short",
        Backend::default()
    ));
    outcome.prints("--array=0-2,4").prints("--partition short").prints("--dependency=afterok:");
}

#[test]
fn submit_refuses_what_cannot_work() {
    let folder = Folder::new();
    folder.fail("submit - --shards 2 --dry-run", 2).says("standard input");
    folder.fail("submit scene.txt --shards 2 --dry-run -- --array=1-3", 2).says("array");
    folder.fail("submit scene.txt --shards 2 --dry-run -o absent/a.png", 1).says("cannot write");
    assert_eq!(folder.names(), ["scene.txt"]);
}

/// A shell function that runs a job of two tasks, or one, on the spot.
const SBATCH: &str = r#"sbatch() {
    script=$(cat)
    case "$*" in *--array=0-1*) tasks="0 1" ;; *) tasks=0 ;; esac
    for task in $tasks; do SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2; done
    echo 7
}
"#;

fn carry_out(folder: &Folder, commands: &[u8]) {
    let script = SBATCH.to_owned() + str::from_utf8(commands).unwrap();
    let mut shell = std::process::Command::new("sh");
    Outcome::expect(shell.args(["-ec", &script]).current_dir(folder.path("")).output().unwrap(), 0);
}

/// A triangle that slides along x for three frames.
const SLIDING: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}],"samplers":[{"input":1,"output":2}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
        {"bufferView":0,"byteOffset":36,"componentType":5126,"count":2,"type":"SCALAR"},
        {"bufferView":0,"byteOffset":44,"componentType":5126,"count":2,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":68}],"buffers":[{"byteLength":68,"uri":"a.bin"}]}"#;

#[test]
fn a_submitted_model_plays_into_numbered_files() {
    let folder = Folder::new();
    let values = [-1f32, -1., 0., 1., -1., 0., 0., 1., 0., 0., 0.1, 0., 0., 0., 4., 0., 0.];
    folder.write("a.bin", values.map(f32::to_le_bytes).as_flattened());
    folder.write("a.gltf", SLIDING);
    let flags = format!("a.gltf --size 32x24 --simd {}", Backend::default());
    carry_out(&folder, &folder.run(&format!("submit {flags} --shards 2 -o 'far#.png' --dry-run")).output);
    folder.run(&format!("{flags} -o 'here#.png'"));
    for frame in 0..3 {
        assert!(folder.read(&format!("far{frame}.png")) == folder.read(&format!("here{frame}.png")));
    }
}

#[test]
fn odd_names_stay_text_in_the_commands_of_a_dry_run() {
    let (folder, name) =
        (Folder::with("let x 0\nsphere (x) 1 1 0.5\n"), "it's \"é\" $HOME `true` 100% \\n;*");
    folder.write(&format!("{name}.txt"), folder.read("scene.txt"));
    let scene = shlex::try_quote(&format!("{name}.txt")).unwrap().into_owned();
    let flags = "-D x=-1 --size 30x20 --maxdepth -1 --transparent";
    let commands = folder.run(&format!("submit {scene} --shards 2 {flags} --dry-run")).output;
    assert_eq!(folder.names().len(), 2, "a dry run makes nothing");

    carry_out(&folder, &commands);
    assert!(
        folder.read(&format!("{name}.png"))
            == folder
                .render(&format!("{scene} {flags} --simd {}", "avx2".parse().unwrap_or(Backend::PORTABLE)))
    );
}

/// A folder whose `sbatch` keeps job N's flags and script in `N.flags` and `N.sh`, and refuses the
/// job numbered `refused`.
fn cluster(configuration: &str, refused: u32) -> Folder {
    let folder = Folder::new();
    let sbatch = format!(
        "echo >>jobs; n=$(($(wc -l <jobs))); echo \"$*\" >$n.flags; cat >$n.sh; [ $n != {refused} ] && echo \"$n;far\""
    );
    for (name, script) in
        [("sbatch", &*sbatch), ("scontrol", "cat configuration"), ("scancel", "echo \"$*\" >cancelled")]
    {
        // Written by a child, since a file that this process has open for writing cannot be run.
        folder.write("bin/draft", format!("#!/bin/sh\ncd \"${{0%/*}}/..\"\n{script}\n"));
        std::fs::set_permissions(folder.path("bin/draft"), PermissionsExt::from_mode(0o755)).unwrap();
        Outcome::expect(folder.command_after(&format!("cp bin/draft bin/{name}"), "-V").output().unwrap(), 0);
    }
    folder.write("configuration", configuration);
    folder
}

fn submit(folder: &Folder, flags: &str, status: i32) -> Outcome {
    let mut command = folder.command_after("PATH=$PWD/bin:$PATH", &format!("submit scene.txt {flags}"));
    Outcome::expect(command.output().unwrap(), status)
}

#[test]
fn arrays_keep_within_both_of_slurms_limits() {
    for configuration in [
        "MaxArraySize = 1001\nSchedulerParameters = bf_continue,max_array_tasks=3,bf_window=9\n",
        "MaxArraySize = 3\nSchedulerParameters = (null)\n",
    ] {
        let folder = cluster(configuration, 0);
        submit(&folder, "--shards 7", 0).prints("4");
        for (job, flag) in
            [(1, "--array=0-2\n"), (2, "--array=0-2\n"), (3, "--array=0\n"), (4, "afterok:1:2:3 ")]
        {
            assert!(folder.text(&format!("{job}.flags")).contains(flag), "job {job} of {configuration}");
        }
        assert!(folder.text("3.sh").contains("SLURM_ARRAY_TASK_ID + 6") && !folder.has("cancelled"));
    }
}

#[test]
fn a_refused_job_cancels_those_before_it() {
    for (refused, cancelled) in [(2, "--clusters=far 1\n"), (3, "--clusters=far 1 2\n")] {
        let folder = cluster("MaxArraySize = 2\n", refused);
        submit(&folder, "--shards 4", 1).says("sbatch refused");
        assert_eq!(folder.text("cancelled"), cancelled);
    }
}

#[test]
fn the_nodes_may_be_asked_for_a_back_end_that_this_machine_lacks() {
    for simd in ["portable", "avx512"] {
        let folder = cluster("", 0);
        submit(&folder, &format!("--shards 2 --simd {simd}"), 0);
        assert!(
            folder.text("1.sh").contains(&format!("--simd {simd} ")) && !folder.text("1.sh").contains("avx2")
        );
    }
}

/// Runs a job's script on a node that refuses the back ends in a shell pattern.
fn run_job(folder: &Folder, job: u32, task: u32, lacking: &str) {
    let program = std::fs::canonicalize(env!("CARGO_BIN_EXE_octaray")).unwrap();
    let program = shlex::try_quote(program.to_str().unwrap()).unwrap();
    let node =
        format!("node() {{ case \"$*\" in *\"--simd \"{lacking}*) return 2 ;; esac; {program} \"$@\"; }}\n");
    let script = folder.text(&format!("{job}.sh")).replace("exec ", "").replace(&*program, "node");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &(node + &script)]).env("SLURM_ARRAY_TASK_ID", task.to_string());
    Outcome::expect(shell.output().unwrap(), 0);
}

#[test]
fn all_parts_use_avx2_or_else_what_the_oldest_node_has() {
    for (simd, second_node_lacks) in [("avx2", "avx512"), ("portable", "avx")] {
        if simd.parse::<Backend>().is_err() {
            continue;
        }
        let folder = cluster("", 0);
        submit(&folder, "--shards 3", 0);
        for (task, lacking) in (0..).zip(["nothing", second_node_lacks, "nothing"]) {
            run_job(&folder, 1, task, lacking);
        }
        run_job(&folder, 2, 0, second_node_lacks);
        assert!(folder.read("scene.png") == folder.render(&format!("scene.txt --simd {simd}")));
        let part = folder.read("scene.png.parts/0.part");
        assert!(String::from_utf8_lossy(&part).contains(&format!("\"simd\":\"{simd}\"")));
        submit(&folder, "--shards 3", 0).says("0 of 3 shards submitted");
    }
}
