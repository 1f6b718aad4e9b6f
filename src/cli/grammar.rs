//! The command line as a whole.

use super::arguments::Common;
use super::bench::Bench;
use super::check::Check;
use super::cluster::{Merge, Submit};
use super::diff::Diff;
use super::generate::Generate;
use super::render::Render;
use super::view::Viewer;
use clap::Parser;

const AFTER_HELP: &str = "\
Examples:
  octaray scene.txt                             Render to the scene's `output`, or to scene.png
  octaray scene.txt -o big.png --size 2560x1920 --spp 16
  octaray scene.txt --integrator pathtracer --time 60
  octaray model.obj --turntable 90 -o spin.gif  Frame and light a model, and go once around it
  octaray parts/ -o thumbnails --size 256x256   A picture of every model in a folder
  octaray view scene.txt                        Fly around in a window

Exit status: 0; 1 for a bad scene, failed I/O or too little memory; 2 for bad usage.
After Ctrl-C, SIGTERM or SIGHUP it dies of that signal.";

/// A fast CPU ray tracer for the scene language of Super-Sunshine and the UCSD and Berkeley
/// graphics courses.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, arg_required_else_help = true, subcommand_negates_reqs = true)]
pub struct CommandLine {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub render: Render,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Read scenes and report their problems, without rendering
    Check(Check),
    /// Explore a scene in a window, which follows the file as you edit it
    View(Viewer),
    /// Time the standard suite, or your own scenes
    Bench(Bench),
    /// Write a benchmark scene of any size in the core language
    Generate(Generate),
    /// Compare two images
    Diff(Diff),
    /// Join the parts that --shard wrote
    Merge(Merge),
    /// Render on a cluster, through Slurm
    Submit(Submit),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}
