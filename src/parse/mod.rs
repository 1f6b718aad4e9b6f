//! Readers that produce a scene. Text is cut into chunks that are lexed in parallel, and the
//! resulting statements are then carried out in order.

mod command;
mod diagnostic;
mod expression;
mod files;
mod folders;
mod functions;
mod interpret;
mod lex;
mod model;
mod number;
mod program;
mod room;
mod script;
mod showcase;
mod source;
mod variables;
mod viewport;
mod warnings;

pub use command::command_reference;
pub use diagnostic::{Diagnostic, Severity};
pub use script::{Parsed, Script, Shutter, Timing};
pub use source::Source;
