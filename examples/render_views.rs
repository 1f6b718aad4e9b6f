//! Reads a scene, lowers it once, and renders it from four sides to `side-N.png`. It shows its
//! progress, and gives up at a deadline. Name a scene or a mesh, or it takes one of the gallery's.

use octaray::{Options, RenderError, Source, World};
use std::f64::consts::FRAC_PI_2;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);
const DEFAULT_SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/solids.txt");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parsed = Source::open(std::env::args_os().nth(1).unwrap_or(DEFAULT_SCENE.into()))?.parse()?;
    for warning in &parsed.warnings {
        eprintln!("{warning}");
    }
    let world = World::new(&parsed.scene)?;

    let start = Instant::now();
    let progress = |share: f64| {
        eprint!("{:3.0}%\r", 100.0 * share);
        if start.elapsed() < PATIENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = Options { progress: Some(&progress), ..Options::default() };
    let mut view = parsed.scene.view;
    for side in 0..4 {
        let name = format!("side-{side}.png");
        match world.render(&view, &options) {
            Err(RenderError::Cancelled) => {
                eprintln!("the time ran out during {name}");
                break;
            }
            outcome => outcome?.image.save(&name)?,
        }
        println!("{name}");
        view.camera.orbit(view.camera.at, FRAC_PI_2);
    }
    Ok(())
}
