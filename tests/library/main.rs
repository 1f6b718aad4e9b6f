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
mod precision;
mod radiance;
mod readers;
mod revision;
mod shading;
mod smooth;
mod solids;
mod specimens;
mod support;
mod tone;
mod touching;
mod tree;
mod warnings;
