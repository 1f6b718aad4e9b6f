//! Runs the program as a user would. What needs a display, Slurm or ffmpeg is in `.ci/`.
#![cfg(feature = "cli")]

mod animation;
mod bench;
mod cluster;
mod errors;
mod folder;
#[cfg(unix)]
mod interruption;
mod late;
#[cfg(target_os = "linux")]
mod memory;
mod models;
mod naming;
mod odd_files;
mod parts;
mod rendering;
#[cfg(unix)]
mod submit;
mod tools;
mod writing;
