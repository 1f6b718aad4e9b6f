//! Why a statement could not be carried out.

use crate::input::diagnostic::Diagnostic;
use crate::input::source::Source;
use octaray_core::InvalidScene;

/// What went wrong.
pub enum Fault {
    /// In the present line.
    Here(String),
    Elsewhere(Diagnostic),
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn at(self, source: &Source, offset: usize) -> Diagnostic {
        match self {
            Self::Here(message) => Diagnostic::at(source, offset, message),
            Self::Elsewhere(diagnostic) => diagnostic,
        }
    }
}

impl From<InvalidScene> for Fault {
    fn from(invalid: InvalidScene) -> Self {
        Self::Here(invalid.0)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Here(message)
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Elsewhere(diagnostic)
    }
}
