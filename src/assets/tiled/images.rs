//! The images of a map, or of all the maps of a world, each read once.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::assets::file::asked_for;
use crate::assets::picture::{self, Orient};
use crate::assets::pixels::blank;
use crate::draw::MapData;
use crate::{Bitmap, Extent, Result};

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Indices into [`MapData::images`].
#[derive(Default)]
pub(super) struct Images {
    /// Those inside the files of the map at hand, by the path made up for them.
    pub embedded: HashMap<PathBuf, Vec<u8>>,
    /// By real path and colour key.
    known: HashMap<(PathBuf, Option<[u8; 3]>), usize>,
    blank: Option<usize>,
}

impl Images {
    pub fn read(&mut self, map: &mut MapData, image: &tiled::Image, from: &Path) -> Result<usize> {
        let key = image.transparent_colour.map(|key| [key.red, key.green, key.blue]);
        let name = (real(&image.source), key);
        let bitmap = match (self.embedded.get(&image.source), self.known.get(&name)) {
            (Some(bytes), _) => picture::decode(Cursor::new(bytes), Orient::AsStored),
            (None, Some(&index)) => return Ok(index),
            (None, None) => picture::read(&image.source, Orient::AsStored),
        };
        let bitmap = bitmap.map_err(|problem| asked_for(&image.source, from, problem))?;
        map.images.push(key.into_iter().fold(bitmap, Bitmap::with_color_key));
        self.known.insert(name, map.images.len() - 1);
        Ok(map.images.len() - 1)
    }

    /// One transparent pixel.
    pub fn blank(&mut self, map: &mut MapData) -> usize {
        *self.blank.get_or_insert_with(|| {
            map.images.push(blank(Extent::new(1, 1)));
            map.images.len() - 1
        })
    }
}
