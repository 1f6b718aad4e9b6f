//! The flags that several commands share.

use super::frame_pattern::frame_pattern;
use super::stage::Stage;
use clap::{ArgAction, Args, value_parser};
use octaray::{Denoiser, Format, Integrator, Pass, Pattern, Region, Staging, View, limits};
use std::ops::RangeInclusive;
use std::path::Path;

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Common {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Instruction set: portable, avx2 or avx512 [default: the best that this CPU has]
    #[arg(long, global = true, value_name = "NAME", value_parser = instruction_set)]
    pub simd: Option<&'static str>,
    /// Print errors only
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Log each phase with a timestamp; twice for more detail
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Args, Clone, Default)]
pub struct Reading {
    /// Give a name a value, whatever the scene's `let` lines say
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    pub definitions: Vec<(String, f64)>,
    /// Treat warnings as errors
    #[arg(long)]
    pub strict: bool,
}

/// What is to be rendered of a scene.
#[derive(Args, Default)]
pub struct Settings {
    /// png, jpg, bmp, ppm, pfm, exr, gif, apng, y4m, wif or wif64 [default: by the extension, else png]
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// Write only this rectangle of the image, measured from its top left corner
    #[arg(long, value_name = "X,Y,W,H", value_parser = region)]
    pub crop: Option<Region>,
    /// Render only these frames, counting from 0, with both ends included
    #[arg(long, value_name = "A..B", value_parser = frames)]
    pub frames: Option<RangeInclusive<u32>>,
    /// Take the camera once around the scene in this many frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::FRAMES)))]
    pub turntable: Option<u32>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub stage: Stage,
}

/// What the other flags say of a job.
#[derive(Clone, Copy, Default)]
pub struct Purpose {
    pub is_movie: bool,
    pub is_timed: bool,
}

impl Settings {
    /// `output` is what `-o` names.
    pub fn purpose(&self, output: Option<&Path>, is_timed: bool) -> Purpose {
        let format = self.format.or_else(|| Format::of(output?).ok());
        let name = output
            .filter(|path| !path.is_dir())
            .and_then(Path::file_name)
            .unwrap_or_default()
            .to_string_lossy();
        let has_frames = self.frames.is_some() || self.turntable.is_some() || frame_pattern(&name).is_some();
        Purpose { is_movie: format.is_some_and(Format::is_movie) || has_frames, is_timed }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Overriding the scene")]
pub struct Overrides {
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Samples in each pixel
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::SAMPLES)))]
    pub spp: Option<u32>,
    /// center, random, stratified, jittered, halfjittered, nrooks, multijittered or sobol
    #[arg(long, value_name = "NAME")]
    pub sampler: Option<Pattern>,
    /// Chooses the random numbers [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
    /// Bounces after the first hit; -1 is as many as still show
    #[arg(long, value_name = "N", allow_negative_numbers = true,
          value_parser = value_parser!(i32).range(-1..=i64::from(limits::DEPTH)))]
    pub maxdepth: Option<i32>,
    /// raytracer, analyticdirect, direct or pathtracer
    #[arg(long, value_name = "NAME")]
    pub integrator: Option<Integrator>,
    /// What the image shows: color, depth, normal, albedo, id, or each pixel's traversal cost. An EXR file takes several
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub pass: Vec<Pass>,
    /// Leave the background out, and write an alpha channel
    #[arg(long)]
    pub transparent: bool,
    /// Brighten an 8-bit image by this many stops
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = stops)]
    pub exposure: Option<f32>,
    /// Stop sampling each tile once its error is below this share of white, such as 0.01; 0 is off
    #[arg(long, value_name = "TARGET", value_parser = noise)]
    pub noise: Option<f32>,
    /// Take the grain out with Intel's Open Image Denoise, which must be installed
    #[arg(long)]
    pub denoise: bool,
    /// Leave the grain in
    #[arg(long, conflicts_with = "denoise")]
    pub no_denoise: bool,
}

impl Overrides {
    /// What a scene must know of them before it is framed and lit.
    pub fn inform(&self, mut staging: Staging) -> Staging {
        (staging.size, staging.integrator, staging.is_refined) =
            (self.size, self.integrator, self.spp.is_some());
        staging
    }

    pub fn apply(&self, view: &mut View) {
        view.size = self.size.unwrap_or(view.size);
        view.samples = self.spp.unwrap_or(view.samples);
        view.grid = view.grid.filter(|_| self.spp.is_none());
        view.pattern = self.sampler.or(view.pattern);
        view.seed = self.seed.unwrap_or(view.seed);
        view.max_depth = self.maxdepth.map_or(view.max_depth, |depth| depth.try_into().ok());
        view.integrator = self.integrator.unwrap_or(view.integrator);
        // The others are gathered from the first one's samples.
        let mut passes = self.pass.clone();
        passes.sort_by_key(|&pass| (pass != Pass::Colour, matches!(pass, Pass::Depth | Pass::ObjectId)));
        if let Some((&first, others)) = passes.split_first() {
            (view.pass, view.layers) = (first, others.into());
        }
        view.transparent |= self.transparent;
        view.exposure = self.exposure.unwrap_or(view.exposure);
        view.noise = self.noise.or(view.noise).filter(|&noise| noise > 0.0);
        if self.denoise || self.no_denoise {
            view.denoiser = if self.denoise { Denoiser::OpenImageDenoise } else { Denoiser::Off };
        }
    }
}

pub fn whole_numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = text.split(separators).map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

/// Any of them, since `submit` asks for what the nodes have.
fn instruction_set(text: &str) -> Result<&'static str, &'static str> {
    let found = ["portable", "avx2", "avx512"].into_iter().find(|name| name.eq_ignore_ascii_case(text));
    found.ok_or("expected portable, avx2 or avx512")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let size = whole_numbers(text, &['x', 'X']).ok_or("expected a width and height such as 1280x960")?;
    View { size, ..View::default() }.validate().map_err(|error| error.to_string())?;
    Ok(size)
}

fn stops(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|stops: &f32| stops.abs() <= 64.0).ok_or("expected a number from -64 to 64")
}

fn noise(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|noise| (0.0..=1.0).contains(noise))
        .ok_or("expected a number from 0 to 1, such as 0.01")
}

fn region(text: &str) -> Result<Region, String> {
    let [x, y, width, height] =
        whole_numbers(text, &[',']).ok_or("expected four numbers such as 0,0,320,240")?;
    Ok(Region { corner: [x, y], size: [width, height] })
}

fn frames(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open: u32| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range =
        end(first, 0).zip(end(last.trim_start_matches('='), u32::MAX)).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected a frame such as 7, or a rising range such as 10..19")
}

fn definition(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().into(), value.trim().parse::<f64>().ok()?)));
    parsed
        .filter(|(_, value)| value.abs() <= limits::MAGNITUDE)
        .ok_or("expected a name and a number, such as radius=2.5")
}
