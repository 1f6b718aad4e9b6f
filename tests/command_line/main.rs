//! Runs the program as a user would. What needs a display, Slurm or ffmpeg is in `.ci/`.
#![cfg(feature = "cli")]

mod animation;
mod bench;
mod cluster;
mod errors;
mod folder;
#[cfg(unix)]
mod interruption;
mod odd_files;
mod rendering;
mod tools;
mod writing;
