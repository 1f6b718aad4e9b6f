//! What reading a scene gives.

use crate::input::diagnostic::Diagnostic;
use crate::scene::Scene;
use std::path::PathBuf;

/// How long a frame's picture is exposed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shutter {
    /// The share of the frame's time, from its start.
    pub open: f64,
    /// The moments that are blended.
    pub steps: u32,
}

/// The length and pace of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// One for a still.
    pub frames: u32,
    /// Frames each second.
    pub rate: f64,
    /// `None` freezes motion.
    pub shutter: Option<Shutter>,
}

impl Default for Timing {
    fn default() -> Self {
        Self { frames: 1, rate: 30.0, shutter: None }
    }
}

/// A `camera auto` line, and its azimuth and elevation if it has them.
#[derive(Clone, Copy)]
pub struct AutoCamera(pub Option<[f64; 2]>);

/// A scene at one moment, and what else reading it found.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The scene.
    pub scene: Scene,
    /// Things that were probably not meant, in the order of their lines.
    pub warnings: Vec<Diagnostic>,
    /// The image that the `output` line names, and an error at that line for the caller to word,
    /// should it refuse to write there.
    pub output: Option<(PathBuf, Diagnostic)>,
    /// What `frames` and `shutter` say.
    pub timing: Timing,
    /// Whether anything depends on the time.
    pub moves: bool,
    /// If the camera was framed, the middle of what it sees, which a turntable goes around.
    pub pivot: Option<glam::DVec3>,
}
