//! Carries out statements, in order, to make a scene.

mod arguments;
mod blocks;
mod budget;
mod commands;
mod compiled;
mod fault;
mod graphics_state;
mod includes;
mod line;
mod materials;
mod models;
mod nesting;
mod run;
mod shapes;
mod state;
mod textures;
mod vertices;
mod words;

pub use run::interpret;
