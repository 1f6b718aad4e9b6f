//! The scene language and its viewport dialect. Text is cut into chunks that are lexed in parallel,
//! and the resulting statements are then carried out in order.

mod command;
mod expression;
mod functions;
mod interpret;
mod lex;
mod parsed;
mod program;
mod script;
mod variables;
mod viewport;

pub use command::command_reference;
pub use parsed::{Parsed, Shutter, Timing};
pub use script::Script;
