//! Object layers.

use std::path::Path;

use glam::Vec2;
use tiled::{DrawOrder, ObjectAlignment, TilesetLocation};

use super::shapes::without_tile;
use super::tilesets::Library;
use crate::draw::{Layout, MapData, MapObject, ObjectShape, Tile};
use crate::{Error, Result};

pub(super) struct ObjectReader<'a, 'images> {
    /// The map's file.
    pub path: &'a Path,
    /// The map so far. A template may add a tileset to it.
    pub data: &'a mut MapData,
    pub library: &'a mut Library<'images>,
    pub first_gids: &'a [u32],
    /// Whether the layer is visible.
    pub visible: bool,
}

impl ObjectReader<'_, '_> {
    pub fn objects(&mut self, layer: &tiled::ObjectLayer) -> Result<Vec<MapObject>> {
        let mut objects: Vec<_> = layer.objects().collect();
        if layer.draw_order == DrawOrder::TopDown {
            objects.sort_by(|a, b| (a.y + 0.0).total_cmp(&(b.y + 0.0)));
        }
        objects.iter().map(|object| self.object(object)).collect()
    }

    fn object(&mut self, object: &tiled::Object) -> Result<MapObject> {
        let mut read = without_tile(object, &self.data.grid);
        let Some(shown) = object.get_tile() else { return Ok(read) };
        let first = match shown.tileset_location() {
            TilesetLocation::Map(index) => self.first_gids[*index],
            TilesetLocation::Template(tileset) => self.library.first_of(self.data, tileset)?,
        };
        let flags = [(shown.flip_h, Tile::FLIP_X), (shown.flip_v, Tile::FLIP_Y), (shown.flip_d, Tile::TRANSPOSE)];
        let plain = Tile(first.saturating_add(shown.id()));
        let mut tile = flags.into_iter().filter(|(set, _)| *set).fold(plain, |tile, (_, flag)| tile | flag);
        self.library.check_use(self.data, tile, self.visible && read.visible)?;
        match self.data.art(tile) {
            Some(art) => {
                read.size = Vec2::select(read.size.cmpeq(Vec2::ZERO), art.source.extent().as_vec2(), read.size)
            }
            None => {
                let problem = format!("object {} shows tile {}, which no tileset has", read.id, tile.number());
                self.data.stale.push(Error::file(self.path, problem));
                tile = Tile::NONE;
            }
        }
        let anchor = anchor(shown.get_tileset().object_alignment, self.data.grid.layout);
        Ok(MapObject { shape: ObjectShape::Tile { tile, anchor }, ..read })
    }
}

fn anchor(alignment: ObjectAlignment, layout: Layout) -> Vec2 {
    Vec2::from(match alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::BottomRight => (1.0, 1.0),
        ObjectAlignment::Unspecified if layout == Layout::Isometric => (0.5, 1.0),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => (0.0, 1.0),
    })
}
