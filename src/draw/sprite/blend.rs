//! Blend modes.

use crate::gpu::Factor::{One, OneMinusSourceAlpha, Zero};
use crate::gpu::{Blend, BlendOp};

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
    /// It makes it transparent, as far as it is itself opaque. Its own colour does not count.
    #[doc(alias = "destination-out")]
    Erase,
    /// It is taken from it, and leaves its alpha alone. An 8-bit target stops at black, and a float one goes below.
    Subtract,
}

impl BlendMode {
    /// The rule of shaders/sprite/blend.glsl, for the blend unit.
    pub(crate) fn equation(self) -> Blend {
        match self {
            Self::Normal => Blend::OVER,
            Self::Add => Blend::ADD,
            Self::Multiply => Blend::MULTIPLY,
            Self::Screen => Blend::SCREEN,
            Self::Erase => Blend::sum([Zero, OneMinusSourceAlpha], [Zero, OneMinusSourceAlpha]),
            Self::Subtract => {
                Blend::sum([One, One], [Zero, One]).with_operations(BlendOp::ReverseSubtract, BlendOp::Add)
            }
        }
    }
}
