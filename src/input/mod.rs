//! What every reader shares: files that are read once, their lines and numbers, and messages that
//! point into them.

pub mod diagnostic;
pub mod files;
mod folders;
pub mod lines;
pub mod memory_check;
pub mod number;
pub mod source;
pub mod warnings;
