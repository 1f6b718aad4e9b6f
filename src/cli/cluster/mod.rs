//! One render on many machines: shards write parts, and a merge joins them.

mod merge;
mod script;
mod shard;
mod slurm;
mod submit;

pub use merge::Merge;
pub use shard::render_shard;
pub use submit::Submit;
