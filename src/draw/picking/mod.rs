//! Which object is at a place on the screen. Every answer comes back without a wait.

mod area;
mod outline;
mod point;

pub use area::{AreaPick, Picker};
pub use outline::{Outline, OutlineStyle};
pub use point::{Hit, Pick};

use crate::Result;
use crate::error::{ensure, misuse};
use crate::gpu::{Format, Frame, Image, Target};

/// The id of a pixel that shows no object.
const NOTHING: i32 = -1;

/// The attachment that the painter writes ids to. `verb` names the caller in errors.
pub(super) fn ids_of<'t>(verb: &str, frame: &Frame<'_>, target: Target<'t>) -> Result<&'t Image> {
    let ids = target.colors().iter().find(|image| image.format() == Format::R32Sint).ok_or_else(|| {
        let has: Vec<&Image> = target.images().collect();
        let cure = "set CanvasDesc::ids, or add Format::R32Sint to the framebuffer";
        misuse!(MissingAttachment, "cannot {verb}: there are no ids in {has:?}; {cure}")
    })?;
    let same = ids.device() == frame.device();
    ensure!(same, ForeignResource, "cannot {verb}: {ids:?} is another device's; make it on this one");
    Ok(ids)
}
