//! The attachment that every kind of pick reads.

use crate::error::{ensure, misuse};
use crate::gpu::{Format, Frame, Image, Target};
use crate::{Rect, Result};

/// The id of a pixel that shows no object.
pub(super) const NOTHING: i32 = -1;

/// The first pixel of a rectangle that lies within an image, and the one past its last.
pub(super) fn corners(rect: Rect) -> [i32; 4] {
    [rect.x, rect.y, rect.right() as i32, rect.bottom() as i32]
}

/// The attachment that the painter writes ids to. `verb` names the caller in errors.
pub(in crate::draw) fn ids_of<'t>(verb: &str, frame: &Frame<'_>, target: Target<'t>) -> Result<&'t Image> {
    let ids = target.colors().iter().find(|image| image.format() == Format::R32Sint).ok_or_else(|| {
        let has: Vec<&Image> = target.images().collect();
        let fix = "set CanvasDesc::ids, or add Format::R32Sint to the framebuffer";
        misuse!(MissingAttachment, "cannot {verb}: there are no ids in {has:?}; {fix}")
    })?;
    let same = ids.device() == frame.device();
    ensure!(same, ForeignResource, "cannot {verb}: {ids:?} is another device's; make it on this one");
    Ok(ids)
}
