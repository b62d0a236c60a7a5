//! Windows besides the main one, such as an editor's tool palettes.

use std::sync::Arc;

use winit::window::Window;

use super::input::Input;
use crate::Extent;
use crate::gpu::{Image, Overlay};

/// Names a window that [`Host::open_window`](super::Host::open_window) opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WindowKey(pub(super) u64);

/// A window besides the main one. It shares that one's device, frames, present mode and colour space.
#[non_exhaustive]
pub struct ExtraWindow {
    /// The winit window. There is none until the end of the frame in which it was asked for.
    pub window: Option<Arc<Window>>,
    /// Its size in physical pixels. While it is minimised, it is the last size that it had.
    pub extent: Extent,
    /// Its own input since the frame before.
    pub input: Input,
    /// Set it to what the window shows, in this frame and every later one. Until then the window is not drawn.
    pub picture: Option<Image>,
    /// Set it to blend an image over the picture, at the window's own resolution.
    pub overlay: Option<Overlay>,
    /// Set it to close the window after this frame. Its close button sets it too.
    pub close: bool,
    pub(super) key: WindowKey,
    pub(super) title: String,
}
