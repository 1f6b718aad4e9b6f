//! The library's public interface, against brute force, closed forms and scenes of known radiance.

mod animation;
mod combinations;
mod determinism;
mod files;
mod film;
mod fuzz;
mod instances;
mod language;
mod limits;
mod optics;
mod oracle;
mod radiance;
mod readers;
mod shading;
mod solids;
mod specimens;
mod support;
mod tree;
mod warnings;
