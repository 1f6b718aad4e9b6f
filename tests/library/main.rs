//! The library's public interface, against brute force, closed forms and scenes of known radiance.

mod animation;
mod combinations;
mod determinism;
mod film;
mod fuzz;
mod instances;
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
