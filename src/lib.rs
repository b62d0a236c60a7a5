//! An explicit Vulkan renderer for 2D games, editors and visual tools.

mod bitmap;
mod color;
mod error;
mod geometry;

#[cfg(feature = "assets")]
pub mod assets;
#[cfg(feature = "harness")]
pub mod harness;

pub use bitmap::Bitmap;
pub use color::Color;
pub use error::{Error, Misuse, Result};
pub use geometry::{Extent, Rect};
pub use glam;
