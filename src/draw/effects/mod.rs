//! Full-screen effects, and the [`Chain`] that applies them.
//!
//! An effect is a small struct. Most are plain data; those that remember earlier frames own their history.
//!
//! ```
//! use ashglow::draw::effects::{Bloom, Chain, ColorMatrix, Trails};
//! # use ashglow::draw::{Canvas, CanvasDesc};
//! # use ashglow::gpu::{Device, DeviceDesc, Queue, QueueDesc};
//! # let device = Device::new(&DeviceDesc::default())?;
//! # let mut queue = Queue::new(&device, &QueueDesc::default())?;
//! # let canvas = Canvas::new(&device, &CanvasDesc::new(ashglow::Extent::new(64, 64)))?;
//! # let delta = 1.0 / 60.0;
//!
//! let (mut chain, trails) = (Chain::new(), Trails::new(0.1));
//!
//! let mut frame = queue.begin_frame()?;
//! let picture = canvas.color();
//! chain.apply(&mut frame, &[&trails.after(delta), &Bloom::default(), &ColorMatrix::SEPIA], picture, picture)?;
//! frame.submit()?;
//! # Ok::<(), ashglow::Error>(())
//! ```

mod bloom;
mod blur;
mod chain;
mod color;
mod frame_blend;
mod history;
mod pool;
mod pyramid;
#[cfg(feature = "glsl")]
mod shader;
mod trails;
mod upscale;

pub use bloom::{Bloom, ToneMap};
pub use blur::Blur;
pub use chain::{Chain, Effect};
pub use color::ColorMatrix;
pub use frame_blend::FrameBlend;
pub use pool::Loan;
#[cfg(feature = "glsl")]
pub use shader::ShaderEffect;
pub use trails::{Fade, TrailMode, Trails};
pub(crate) use upscale::Enlarge;
pub use upscale::Upscale;

/// Checks one of an effect's numbers.
fn check_amount(name: &str, value: f32) -> crate::Result<()> {
    crate::error::ensure!(value.is_finite() && value >= 0.0, Value, "{name} is {value}; it must be 0 or more");
    Ok(())
}
