//! An explicit Vulkan renderer for 2D games, editors and visual tools.

mod bitmap;
mod color;
mod error;
mod geometry;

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
