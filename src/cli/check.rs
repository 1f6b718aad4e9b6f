//! `octaray check`.

use super::arguments::Check;
use super::destination::Destination;
use super::failure::{self, Reported};
use super::load::load;
use super::messages::mention;
use anyhow::Result;

pub fn run(check: &Check) -> Result<()> {
    let mut all_good = true;
    for path in &check.scenes {
        let checked = load(path, &check.reading).and_then(|parsed| {
            Destination::named_by(path, &parsed, None)?;
            Ok(parsed.scene)
        });
        match checked {
            Ok(scene) => {
                let (primitives, lights) = (scene.primitive_count(), scene.lights.len());
                mention(format_args!("{}: ok, {primitives} primitives, {lights} lights", path.display()));
            }
            Err(error) => {
                failure::report(&error);
                all_good = false;
            }
        }
    }
    if all_good { Ok(()) } else { Err(Reported.into()) }
}
