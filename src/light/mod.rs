//! Lights, and how they are sampled, a packet at a time.

mod clusters;
mod environment;
mod environment_map;
mod record;
mod sampler;

pub use environment::{Environment, EnvironmentMaps, EnvironmentSource};
pub use record::{LightParams, LightRecord, LightSample};
pub use sampler::{Grouping, Hits, LightSampler};
