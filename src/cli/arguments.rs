//! The command line's grammar.

use super::bench::Bench;
use super::diff::Diff;
use super::generate::Generate;
use clap::{ArgAction, Args, Parser, value_parser};
use octaray::{Backend, Format, Region, View, limits};
use std::path::PathBuf;

const AFTER_HELP: &str = "\
Examples:
  octaray scene.txt                        Render to the scene's `output`, or to scene.png
  octaray scene.txt -o big.png --size 2560x1920
  octaray check *.txt                      Report problems without rendering

Exit status: 0; 1 for a bad scene or failed I/O; 2 for bad usage; 130 when interrupted.";

/// A fast CPU ray tracer for the scene language of Super-Sunshine and the UCSD and Berkeley
/// graphics courses.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, arg_required_else_help = true, subcommand_negates_reqs = true)]
pub struct Arguments {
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
    /// Time the standard suite, or your own scenes
    Bench(Bench),
    /// Write a benchmark scene of any size in the core language
    Generate(Generate),
    /// Compare two images
    Diff(Diff),
}

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Common {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Instruction set: portable, avx2 or avx512 [default: the best that this CPU has]
    #[arg(long, global = true, value_name = "NAME")]
    pub simd: Option<Backend>,
    /// Print errors only
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Log each phase with a timestamp; twice for more detail
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Args)]
pub struct Render {
    /// The scene file, or - for standard input
    #[arg(required = true, value_name = "SCENE")]
    pub scene: Option<PathBuf>,
    /// The image to write, or - for standard output [default: the scene's `output`, else its name with .png]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// png, bmp, ppm or pfm [default: by the extension, else png]
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// Write only this rectangle of the image, measured from its top left corner
    #[arg(long, value_name = "X,Y,W,H", value_parser = region)]
    pub crop: Option<Region>,
    /// Print the time of each phase and the number of rays, as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args, Default)]
pub struct Reading {
    /// Treat warnings as errors
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Overriding the scene")]
pub struct Overrides {
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Bounces after the first hit; -1 is as many as still show
    #[arg(long, value_name = "N", allow_negative_numbers = true,
          value_parser = value_parser!(i32).range(-1..=i64::from(limits::DEPTH)))]
    pub maxdepth: Option<i32>,
}

impl Overrides {
    pub fn apply(&self, view: &mut View) {
        view.size = self.size.unwrap_or(view.size);
        view.max_depth = self.maxdepth.map_or(view.max_depth, |depth| depth.try_into().ok());
    }
}

#[derive(Args)]
pub struct Check {
    /// The scene files
    #[arg(required = true, value_name = "SCENE")]
    pub scenes: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

fn whole_numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = text.split(separators).map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let size = whole_numbers(text, &['x', 'X']).ok_or("expected a width and height such as 1280x960")?;
    View { size, ..View::default() }.validate().map_err(|error| error.to_string())?;
    Ok(size)
}

fn region(text: &str) -> Result<Region, String> {
    let [x, y, width, height] =
        whole_numbers(text, &[',']).ok_or("expected four numbers such as 0,0,320,240")?;
    Ok(Region { corner: [x, y], size: [width, height] })
}
