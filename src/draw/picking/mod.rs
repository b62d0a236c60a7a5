//! Which object is at a place on the screen. Every answer comes back without a wait.

mod area;
mod hidden;
mod id_list;
mod outline;
mod point;

pub use area::{AreaPick, Picker};
pub use outline::{Outline, OutlineStyle};
pub use point::{Hit, Pick};

use crate::error::{ensure, misuse};
use crate::gpu::{Format, Frame, Image, Target};
use crate::{Rect, Result};

/// The id of a pixel that shows no object.
const NOTHING: i32 = -1;

/// The first pixel of a rectangle that lies within an image, and the one past its last.
fn corners(rect: Rect) -> [i32; 4] {
    [rect.x, rect.y, rect.right() as i32, rect.bottom() as i32]
}

/// The attachment that the painter writes ids to. `verb` names the caller in errors.
fn ids_of<'t>(verb: &str, frame: &Frame<'_>, target: Target<'t>) -> Result<&'t Image> {
    let ids = target.colors().iter().find(|image| image.format() == Format::R32Sint).ok_or_else(|| {
        let has: Vec<&Image> = target.images().collect();
        let cure = "set CanvasDesc::ids, or add Format::R32Sint to the framebuffer";
        misuse!(MissingAttachment, "cannot {verb}: there are no ids in {has:?}; {cure}")
    })?;
    let same = ids.device() == frame.device();
    ensure!(same, ForeignResource, "cannot {verb}: {ids:?} is another device's; make it on this one");
    Ok(ids)
}
