//! The one error type of the crate.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message is complete on its own: it names the cause and, where there is one, the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, driver or layer, or no device that meets the baseline.
    #[error("{0}")]
    NoDevice(String),
    /// The device, or ashglow, cannot do what was asked.
    #[error("{0}")]
    Unsupported(String),
    /// A size or a count is past a stated limit.
    #[error("{0}")]
    Limit(String),
    /// A call broke one of the API's rules. Nothing was recorded for it.
    #[error("{message}")]
    Misuse {
        /// Which rule, for code and tests to match on.
        kind: Misuse,
        /// The object at fault, the fault and the fix.
        message: String,
    },
    /// A shader did not compile, or is not usable SPIR-V.
    #[error("{0}")]
    Shader(String),
    /// A file could not be read, understood or written.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// Host or device memory ran out. The device is still usable.
    #[error("out of memory in {0}; free some resources, or ask for a smaller size or count")]
    OutOfMemory(String),
    /// The device is gone for good. Drop everything that was made from it, and open a new one.
    #[error("the Vulkan device was lost; drop its resources and open a new device")]
    DeviceLost,
    /// The window's surface is gone, and could not be made again.
    #[error("the window's Vulkan surface was lost; create a new surface")]
    SurfaceLost,
    /// Any other failure of a Vulkan call.
    #[error("{call} failed with {result:?}")]
    Vulkan {
        /// The Vulkan command.
        call: &'static str,
        /// What it returned.
        result: ash::vk::Result,
    },
    /// The validation layer reported these messages.
    #[error("the Vulkan validation layer reported:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// The window system failed.
    #[error("{0}")]
    Window(String),
}

/// The rules that [`Error::Misuse`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misuse {
    /// A size or a count is zero where something must exist.
    Empty,
    /// A number is outside its range, or is not finite.
    Value,
    /// An offset, a rectangle or an index reaches outside its resource.
    OutOfBounds,
    /// Two sizes that must agree do not.
    SizeMismatch,
    /// Two sample counts that must agree do not, or a multisampled image was used as a plain one.
    SampleMismatch,
    /// A format does not fit its use.
    FormatMismatch,
    /// A resource was made without the usage that a command needs.
    MissingUsage,
    /// A resource belongs to another device.
    ForeignResource,
    /// A framebuffer has more colour attachments than the device allows, or two depth attachments.
    TooManyAttachments,
    /// A target lacks the id, depth or stencil attachment that a call needs.
    MissingAttachment,
    /// Blending was asked for on a format that cannot blend.
    Blend,
    /// A clear value's type is not the attachment's.
    ClearType,
    /// A fragment shader's output does not fit its attachment.
    OutputType,
    /// A pass reads a resource that it also writes.
    Feedback,
    /// A command uses a resource that its pass did not declare.
    Undeclared,
    /// The resources given do not match the shader's bindings.
    Binding,
    /// The bytes given do not match the shader's push constants.
    PushConstants,
    /// A vertex layout does not match the shader's inputs or the buffers given.
    VertexLayout,
    /// A handle names something that was removed, or a frame that was never submitted.
    Stale,
    /// Calls came in an order that makes no sense, such as a pop without a push.
    Order,
}

impl Error {
    /// An [`Error::File`] for `path`.
    pub fn file(path: impl AsRef<Path>, problem: impl Display) -> Self {
        Self::File { path: path.as_ref().to_owned(), problem: problem.to_string() }
    }

    /// The rule that was broken, if this is an [`Error::Misuse`].
    pub fn misuse(&self) -> Option<Misuse> {
        match self {
            Self::Misuse { kind, .. } => Some(*kind),
            _ => None,
        }
    }
}

/// Builds an [`Error::Misuse`] of the named kind from a format string.
macro_rules! misuse {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::Misuse { kind: $crate::Misuse::$kind, message: format!($($message)+) }
    };
}

/// Returns an [`Error::Misuse`] unless the condition holds. The message is built only on failure.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::misuse!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, misuse};
