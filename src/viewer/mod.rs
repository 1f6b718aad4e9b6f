//! The window behind `octaray view`. It needs the `viewer` feature.

mod controls;
mod flight;
mod host;
mod loader;
mod overlay;
mod show;
mod studio;
mod surface;
mod window;

pub use host::ViewerHost;
pub use show::show;
