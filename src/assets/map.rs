//! A map from any editor.

use std::path::Path;

use super::kind::{Format, identify};
use super::ldtk::ldtk_map;
use super::tiled::{tiled_map, tiled_world};
use crate::draw::MapData;
use crate::{Error, Result};

/// Reads a [Tiled map](tiled_map), a [Tiled world](tiled_world) or the first level of an [LDtk project](ldtk_map),
/// whichever the file is.
pub fn map(path: impl AsRef<Path>) -> Result<MapData> {
    let path = path.as_ref();
    match identify(path).map_err(|problem| Error::file(path, problem))? {
        Format::TiledMap => tiled_map(path),
        Format::TiledWorld => tiled_world(path),
        Format::LdtkProject => ldtk_map(path, None),
        other => Err(Error::file(path, other.mistaken_for("a map"))),
    }
}
