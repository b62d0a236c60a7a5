//! What happens to an attachment at the start and the end of a pass.

use std::fmt;

use super::sampler::Sampler;
use crate::error::{Result, misuse};
use crate::gpu::format::{Clear, Format};

/// What an attachment holds when a pass begins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "LoadOp")]
pub enum Load {
    /// Its own clear value.
    #[default]
    Clear,
    /// This value.
    ClearTo(Clear),
    /// What it held before.
    Keep,
    /// Anything: the pass must write every pixel. It is the cheapest.
    Discard,
}

impl Load {
    pub(in crate::gpu) fn check(self, place: fmt::Arguments<'_>, format: Format) -> Result<()> {
        if let Self::ClearTo(clear) = self
            && let Some(problem) = clear.mismatch(format)
        {
            return Err(misuse!(ClearType, "{place}: {problem}"));
        }
        Ok(())
    }
}

/// What an attachment holds when a pass ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "StoreOp")]
pub enum Store {
    /// What was drawn.
    #[default]
    Keep,
    /// Its clear value again, which lets a tiled GPU skip writing it. Multisampled pixels are resolved first.
    Discard,
}

/// One attachment of a [`FramebufferDesc`](crate::gpu::FramebufferDesc). A bare [`Format`] converts to one.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// The format.
    pub format: Format,
    /// The filter and wrap for [`Image::sampled`](crate::gpu::Image::sampled). `None` is clamped, and linear if the
    /// format can be filtered.
    pub sampler: Option<Sampler>,
    /// What it holds when a pass begins, unless the pass says otherwise.
    pub load: Load,
    /// What it holds when a pass ends.
    pub store: Store,
    /// Its clear value. `None` is [`Format::default_clear`].
    pub clear: Option<Clear>,
    /// See [`ImageDesc::linear_light`](crate::gpu::ImageDesc::linear_light).
    pub linear_light: bool,
}

impl From<Format> for Attachment {
    fn from(format: Format) -> Self {
        Self { format, sampler: None, load: Load::Clear, store: Store::Keep, clear: None, linear_light: false }
    }
}
