//! The scenes that the commands show, render and time.

mod art;
mod bloom;
mod catalog;
mod fade;
mod files;
mod interface;
mod life;
mod mrt;
mod picking;
mod ripples;
mod screen;
mod sprites;
mod swarm;
mod tiles;
mod trails;
mod user_shader;
mod world;

pub use self::art::HUES;
pub use self::catalog::{DEFAULT, Knobs, Recipe, find, help, knobs, names};
pub use self::interface::{Demo, Outputs, Tick};
