//! Tilesets and images, gathered into one table of tiles.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::Vec2;
use tiled::{FillMode, TileRenderSize, Tileset};

use super::properties::properties;
use crate::assets::file::asked_for;
use crate::assets::picture::{self, Orient};
use crate::draw::{MapData, Tile, TileArt};
use crate::{Error, Extent, Rect, Result};

/// The highest tile number in a map, over all its tilesets.
pub const MAX_MAP_TILES: u32 = 1 << 20;

/// Fills in a map's images and tiles.
#[derive(Default)]
pub(super) struct Library {
    embedded: HashMap<PathBuf, Vec<u8>>,
    /// The index of each image, by its real path and its colour key.
    images: HashMap<(PathBuf, Option<[u8; 3]>), usize>,
    /// The first tile number of each tileset that has a file of its own, by that file's real path.
    external: HashMap<PathBuf, u32>,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Library {
    pub fn new(embedded: HashMap<PathBuf, Vec<u8>>) -> Self {
        Self { embedded, ..Self::default() }
    }

    pub fn image(&mut self, map: &mut MapData, image: &tiled::Image, from: &Path) -> Result<usize> {
        let key = image.transparent_colour.map(|key| [key.red, key.green, key.blue]);
        let name = (real(&image.source), key);
        if let Some(&index) = self.images.get(&name) {
            return Ok(index);
        }
        let bitmap = match self.embedded.get(&image.source) {
            Some(bytes) => picture::decode(Cursor::new(bytes), Orient::AsStored),
            None => picture::read(&image.source, Orient::AsStored),
        };
        let bitmap = bitmap.map_err(|problem| asked_for(&image.source, from, problem))?;
        map.images.push(key.into_iter().fold(bitmap, crate::Bitmap::with_color_key));
        self.images.insert(name, map.images.len() - 1);
        Ok(map.images.len() - 1)
    }

    /// The first tile number of a template's tileset, which the map itself need not list.
    pub fn first_of(&mut self, map: &mut MapData, tileset: &Tileset) -> Result<u32> {
        if let Some(&first) = self.external.get(&real(&tileset.source)) {
            return Ok(first);
        }
        let first = map.tiles.len() as u32;
        self.add(map, tileset, first).map(|()| first)
    }

    /// Tilesets must come in the order of their numbers: one whose image has grown yields to the next.
    pub fn add(&mut self, map: &mut MapData, tileset: &Tileset, first: u32) -> Result<()> {
        let fault = |problem: String| Error::file(&tileset.source, format!("tileset \"{}\": {problem}", tileset.name));
        let number = |id: u32| match first.checked_add(id) {
            Some(number @ 1..=MAX_MAP_TILES) => Ok(number as usize),
            _ => {
                Err(fault(format!("its tile numbers must be from 1 to the limit of {MAX_MAP_TILES}; use fewer tiles")))
            }
        };
        let grid_size = (tileset.tile_render_size == TileRenderSize::Grid).then_some(map.grid.cell);
        let art = |image, source: Rect| TileArt {
            size: grid_size.unwrap_or(source.extent()).as_vec2(),
            keep_aspect: tileset.fill_mode == FillMode::PreserveAspectFit,
            offset: Vec2::new(tileset.offset_x as f32, tileset.offset_y as f32),
            ..TileArt::new(image, source)
        };
        map.tiles.resize(number(0)?, None);
        self.external.insert(real(&tileset.source), first);

        if let Some(image) = &tileset.image {
            let image = self.image(map, image, &tileset.source)?;
            let size = Extent::new(tileset.tile_width, tileset.tile_height);
            for (source, id) in map.images[image].extent().tiles(size, tileset.margin, tileset.spacing).zip(0..) {
                number(id)?;
                map.tiles.push(Some(art(image, source)));
            }
        }
        let mut tiles: Vec<_> = tileset.tiles().collect();
        tiles.sort_by_key(|(id, _)| *id);
        for (id, tile) in &tiles {
            let at = number(*id)?;
            if let (Some(image), Some(part)) = (&tile.image, tile.image_rect) {
                let image = self.image(map, image, &tileset.source)?;
                let whole = map.images[image].extent().rect();
                let or_whole = |size: i32, whole| if size > 0 { size as u32 } else { whole };
                let source =
                    Rect::new(part.x, part.y, or_whole(part.width, whole.width), or_whole(part.height, whole.height));
                if !whole.contains(source) {
                    return Err(fault(format!("tile {id} is {source}, outside its {} image", whole.extent())));
                }
                map.tiles.resize(map.tiles.len().max(at + 1), None);
                map.tiles[at] = Some(art(image, source));
            }
        }
        for (id, tile) in &tiles {
            let frame = |frame: &tiled::Frame| {
                let shown = Tile(number(frame.tile_id)? as u32);
                let missing = || fault(format!("tile {id} is animated with tile {}, which it lacks", frame.tile_id));
                map.art(shown).map(|_| (shown, Duration::from_millis(frame.duration.into()))).ok_or_else(missing)
            };
            let frames = tile.animation.iter().flatten().map(frame).collect::<Result<_>>()?;
            if let Some(Some(art)) = map.tiles.get_mut(number(*id)?) {
                art.frames = frames;
                art.class.clone_from(&tile.user_type);
                art.properties = properties(&tile.properties);
            }
        }
        Ok(())
    }
}
