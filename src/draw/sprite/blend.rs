//! Blend modes.

use crate::gpu::Blend;

/// How a sprite's colour combines with what is under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// It covers it, as far as it is opaque.
    #[default]
    Normal,
    /// It adds to it, as light does.
    Add,
    /// It darkens it, and leaves its alpha alone.
    Multiply,
    /// It lightens it, without ever passing white.
    Screen,
}

impl BlendMode {
    /// The rule of shaders/sprite/blend.glsl, for the blend unit.
    pub(crate) fn equation(self) -> Blend {
        match self {
            Self::Normal => Blend::OVER,
            Self::Add => Blend::ADD,
            Self::Multiply => Blend::MULTIPLY,
            Self::Screen => Blend::SCREEN,
        }
    }
}
