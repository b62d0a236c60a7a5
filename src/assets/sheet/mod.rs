//! Sprite sheets, from packers and from Aseprite.

mod animated;
mod builder;
mod frame_names;
mod gdx;
mod json;
mod numbering;
mod schema;
mod starling;
mod timeline;

use std::path::Path;

use image::ImageFormat;

use self::builder::Builder;
use super::kind::{Format, identify};
use crate::draw::SheetData;
use crate::{Error, Result};

/// Reads a sprite sheet with its images, by its content and whatever its name: an Aseprite file, an animated GIF,
/// TexturePacker's or Aseprite's JSON, Starling's XML or a libGDX atlas.
///
/// What it refers to that is no longer there is listed in [`SheetData::stale`]. A missing image is an error.
///
/// ```no_run
/// let sheet = ashglow::assets::sheet("hero.aseprite")?;
/// let names: Vec<_> = sheet.animations.iter().map(|animation| &animation.name).collect();
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn sheet(path: impl AsRef<Path>) -> Result<SheetData> {
    let path = path.as_ref();
    let fault = |problem| Error::file(path, problem);
    let mut builder = Builder::default();
    match identify(path).map_err(fault)? {
        Format::Aseprite => animated::read_aseprite(&mut builder, path).map_err(fault)?,
        Format::Image(ImageFormat::Gif) => animated::read_gif(&mut builder, path).map_err(fault)?,
        Format::Image(_) => {
            return Err(fault("is a plain image; name its sheet's data file, or cut it with SheetData::grid".into()));
        }
        Format::SheetJson => json::read(&mut builder, path)?,
        Format::Starling => starling::read(&mut builder, path)?,
        Format::Gdx => gdx::read(&mut builder, path)?,
        other => return Err(fault(other.mistaken_for("a sprite sheet"))),
    }
    if builder.sheet.frames.is_empty() {
        return Err(fault("has no frames; export it again".into()));
    }
    Ok(builder.sheet)
}

#[cfg(test)]
mod tests;
