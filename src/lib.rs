//! An explicit Vulkan renderer for 2D games, editors and visual tools.
//!
//! Start with [`draw`], for sprites, text, maps, picking and effects. Under it is [`gpu`], the backend, for passes of your
//! own. The manual is in the repository's `docs` folder, and begins with `guide.md`.

mod bitmap;
mod color;
mod error;
mod geometry;
#[cfg(any(feature = "assets", feature = "glsl"))]
mod watch;

#[cfg(feature = "assets")]
pub mod assets;
pub mod draw;
pub mod gpu;
#[cfg(feature = "harness")]
pub mod harness;
#[cfg(feature = "window")]
pub mod window;

pub use bitmap::Bitmap;
pub use color::Color;
pub use error::{Error, Misuse, Result};
pub use geometry::{Extent, Rect};
pub use glam;

#[cfg(test)]
mod glsl_layout;
#[cfg(all(any(test, doctest), feature = "cli"))]
mod manual;
