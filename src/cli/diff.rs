//! `octaray diff`.

use super::claims::Claims;
use super::destination::Destination;
use super::failure::Usage;
use super::sink::{print, write_to};
use anyhow::{Context, Result, ensure};
use octaray::Image;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Diff {
    /// An image: PNG, JPEG, BMP, PPM, PFM, HDR or EXR
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The image to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Write a heat map of the differences
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A pixel differs when a channel is off by more than this many steps of 255
    #[arg(long, value_name = "STEPS", default_value_t = 2)]
    tolerance: u8,
    /// Exit with status 1 when more pixels than this differ: a count, or a share such as 0.1%
    #[arg(long, value_name = "PIXELS", default_value = "0", value_parser = threshold)]
    threshold: Threshold,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy)]
enum Threshold {
    Pixels(usize),
    Percent(f64),
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(share) => share.parse().ok().filter(|&share| share >= 0.0).map(Threshold::Percent),
        None => text.parse().ok().map(Threshold::Pixels),
    };
    parsed.ok_or("expected a count such as 100, or a share such as 0.1%")
}

impl Diff {
    pub fn run(&self) -> Result<()> {
        let map = self.output.as_deref().map(|path| Destination::given(path, None)).transpose()?;
        if map.as_ref().is_some_and(Destination::is_standard_output) {
            return Err(
                Usage("the figures go to standard output, so the heat map needs a file".into()).into()
            );
        }
        let mut claims = Claims::default();
        [&self.first, &self.second].into_iter().for_each(|path| claims.read(path));
        claims.write(&"-o".into(), map.as_ref().map(|map| map.path.clone()))?;
        let open =
            |path: &PathBuf| Image::open(path).with_context(|| format!("cannot read {}", path.display()));
        let (first, second) = (open(&self.first)?, open(&self.second)?);
        let ([width, height], [other_width, other_height]) = (first.size(), second.size());
        let difference = first.difference(&second, self.tolerance.into());
        let difference = difference.with_context(|| {
            format!("the sizes differ: {width}x{height} and {other_width}x{other_height}")
        })?;
        if let Some(map) = map {
            write_to(&map.path, |stream| difference.heat_map.encode(map.format, stream))?;
        }
        let (differing, pixels) = (difference.differing_pixels, width as usize * height as usize);
        let (largest, error) = (difference.largest * 255.0, difference.root_mean_square * 255.0);
        let (percent, ratio) = (100.0 * differing as f64 / pixels as f64, difference.peak_signal_to_noise());
        if self.json {
            print(serde_json::json!({
                "differing_pixels": differing, "pixels": pixels, "largest": largest, "rmse": error, "psnr_db": ratio,
            }))?;
        } else {
            print(format_args!(
                "{differing} of {pixels} pixels differ ({percent:.3}%); largest {largest:.0}, RMSE {error:.3} of 255, PSNR {ratio:.1} dB"
            ))?;
        }
        let passes = match self.threshold {
            Threshold::Pixels(most) => differing <= most,
            Threshold::Percent(most) => percent <= most,
        };
        ensure!(passes, "more pixels differ than --threshold allows");
        Ok(())
    }
}
