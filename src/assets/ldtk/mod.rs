//! Projects from the LDtk editor.

mod entities;
mod level;
mod project;
mod schema;
mod stacks;
mod tilesets;

pub use self::project::{LdtkLevel, LdtkProject, ldtk_map};

#[cfg(test)]
mod tests;
