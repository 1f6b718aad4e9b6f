//! Why input is refused.

/// Why a scene, or a part of one, cannot be rendered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidScene(#[doc(hidden)] pub String);

impl std::fmt::Display for InvalidScene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for InvalidScene {}

/// Returns an [`InvalidScene`] with this message unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::InvalidScene(format!($($message)*)).into());
        }
    };
}
