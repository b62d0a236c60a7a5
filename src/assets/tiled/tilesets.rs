//! Tilesets, gathered into one table of tiles.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use glam::Vec2;
use tiled::{FillMode, TileRenderSize, Tileset};

use super::images::{Images, real};
use super::properties::properties;
use super::shapes::without_tile;
use crate::assets::map_limits::MAX_MAP_TILES;
use crate::draw::{Grid, MapData, Tile, TileArt};
use crate::{Error, Extent, Rect, Result};

/// Fills in a map's tiles.
pub(super) struct Library<'a> {
    pub images: &'a mut Images,
    /// By path, as the map has it.
    missing_tilesets: HashMap<PathBuf, Error>,
    /// The first tile number of each tileset that has a file of its own, by that file's real path.
    external: HashMap<PathBuf, u32>,
    /// For the run of tile numbers from each key to the next: why they have no picture, if that is so.
    unreadable: BTreeMap<u32, Option<Error>>,
    /// The numbers below this are kept for a tileset that could not be read.
    reserved: u32,
}

impl<'a> Library<'a> {
    pub fn new(images: &'a mut Images, missing_tilesets: HashMap<PathBuf, Error>) -> Self {
        Self { images, missing_tilesets, external: HashMap::new(), unreadable: BTreeMap::new(), reserved: 0 }
    }

    /// The first tile number of a template's tileset, which the map itself need not list.
    pub fn first_of(&mut self, map: &mut MapData, tileset: &Tileset) -> Result<u32> {
        if let Some(&first) = self.external.get(&real(&tileset.source)) {
            return Ok(first);
        }
        let first = self.reserved.max(map.tiles.len() as u32);
        self.add(map, tileset, first).map(|()| first)
    }

    /// Fails if `tile` is `shown` and its picture, or that of one of its frames, could not be read. Where it is not
    /// shown it becomes a blank tile, so that a hidden layer keeps its numbers.
    #[inline]
    pub fn check_use(&mut self, map: &mut MapData, tile: Tile, shown: bool) -> Result<()> {
        if self.unreadable.is_empty() || tile.number() == 0 {
            return Ok(());
        }
        let frames = map.art(tile).into_iter().flat_map(|art| &art.frames).map(|&(frame, _)| frame);
        match [tile].into_iter().chain(frames).find_map(|tile| self.why_unreadable(tile.number())) {
            Some(error) if shown => return Err(error.clone()),
            Some(_) if tile.number() <= MAX_MAP_TILES => self.fill_with_blank(map, tile.number() as usize),
            _ => {}
        }
        Ok(())
    }

    fn why_unreadable(&self, number: u32) -> Option<&Error> {
        self.unreadable.range(..=number).next_back()?.1.as_ref()
    }

    fn fill_with_blank(&mut self, map: &mut MapData, number: usize) {
        let image = self.images.blank(map);
        map.tiles.resize(map.tiles.len().max(number + 1), None);
        let size = map.grid.cell.as_vec2();
        map.tiles[number].get_or_insert(TileArt { size, ..TileArt::new(image, Rect::new(0, 0, 1, 1)) });
    }

    fn mark_unreadable(&mut self, map: &mut MapData, first: u32, error: Error) {
        map.stale.push(error.clone());
        self.unreadable.insert(first, Some(error));
    }

    /// Tilesets must come in the order of their numbers: one whose image has grown yields to the next.
    pub fn add(&mut self, map: &mut MapData, tileset: &Tileset, first: u32) -> Result<()> {
        let grid_size = (tileset.tile_render_size == TileRenderSize::Grid).then_some(map.grid.cell);
        let art = |image, source: Rect| TileArt {
            size: grid_size.unwrap_or(source.extent()).as_vec2(),
            keep_aspect: tileset.fill_mode == FillMode::PreserveAspectFit,
            offset: Vec2::new(tileset.offset_x as f32, tileset.offset_y as f32),
            ..TileArt::new(image, source)
        };
        map.tiles.resize(number(tileset, first, 0)?, None);
        self.external.insert(real(&tileset.source), first);
        if !self.unreadable.is_empty() {
            self.unreadable.split_off(&first);
            self.unreadable.insert(first, None);
        }

        let missing = self.missing_tilesets.get(&tileset.source).cloned().map(Err);
        match missing.or_else(|| Some(self.images.read(map, tileset.image.as_ref()?, &tileset.source))) {
            Some(Ok(image)) => {
                let size = Extent::new(tileset.tile_width, tileset.tile_height);
                for (source, id) in map.images[image].extent().tiles(size, tileset.margin, tileset.spacing).zip(0..) {
                    number(tileset, first, id)?;
                    map.tiles.push(Some(art(image, source)));
                }
            }
            Some(Err(error)) => {
                // How many tiles it has is unknown, and a template's tileset must not take their numbers.
                const ROOM: u32 = 1 << 16;
                self.reserved = first + ROOM;
                self.mark_unreadable(map, first, error);
            }
            None => {}
        }

        let mut tiles: Vec<_> = tileset.tiles().collect();
        tiles.sort_by_key(|(id, _)| *id);
        for (id, tile) in &tiles {
            let at = number(tileset, first, *id)?;
            let (Some(image), Some(part)) = (&tile.image, tile.image_rect) else { continue };
            let image = match self.images.read(map, image, &tileset.source) {
                Ok(image) => image,
                Err(error) => {
                    self.mark_unreadable(map, at as u32, error);
                    self.unreadable.insert(at as u32 + 1, None);
                    continue;
                }
            };
            let whole = map.images[image].extent().rect();
            let or_whole = |size: i32, whole| if size > 0 { size as u32 } else { whole };
            let source =
                Rect::new(part.x, part.y, or_whole(part.width, whole.width), or_whole(part.height, whole.height));
            if !whole.contains(source) {
                map.stale.push(fault(tileset, format!("tile {id} is {source}, outside its {} image", whole.extent())));
            }
            map.tiles.resize(map.tiles.len().max(at + 1), None);
            map.tiles[at] = Some(whole.intersect(source)).filter(|left| !left.is_empty()).map(|left| art(image, left));
        }
        tiles.iter().try_for_each(|(id, tile)| self.describe(map, tileset, first, *id, tile))
    }

    /// Gives a tile its animation, class, properties and collision shapes.
    fn describe(
        &mut self,
        map: &mut MapData,
        tileset: &Tileset,
        first: u32,
        id: u32,
        tile: &tiled::Tile,
    ) -> Result<()> {
        if self.existing(map, first + id).is_none() {
            return Ok(());
        }
        let mut frames = Vec::new();
        for frame in tile.animation.iter().flatten() {
            let shown = self.existing(map, first.saturating_add(frame.tile_id));
            if shown.is_none() {
                map.stale
                    .push(fault(tileset, format!("tile {id} is animated with tile {}, which it lacks", frame.tile_id)));
            }
            frames.push((shown.unwrap_or(Tile::NONE), Duration::from_millis(frame.duration.into())));
        }
        let own_pixels = Grid::orthogonal(map.grid.cell);
        let shapes = tile.collision.iter().flat_map(|layer| layer.object_data());
        if let Some(art) = &mut map.tiles[(first + id) as usize] {
            art.frames = frames;
            art.class.clone_from(&tile.user_type);
            art.properties = properties(&tile.properties);
            art.collision = shapes.map(|shape| without_tile(shape, &own_pixels)).collect();
        }
        Ok(())
    }

    /// The tile of this number, if there is one. It is blank if its picture could not be read.
    fn existing(&mut self, map: &mut MapData, number: u32) -> Option<Tile> {
        let tile = (number <= MAX_MAP_TILES).then_some(Tile(number))?;
        if self.why_unreadable(number).is_some() {
            self.fill_with_blank(map, number as usize);
        }
        map.art(tile).map(|_| tile)
    }
}

fn fault(tileset: &Tileset, problem: String) -> Error {
    Error::file(&tileset.source, format!("tileset \"{}\": {problem}", tileset.name))
}

/// The number in the map of a tileset's tile.
fn number(tileset: &Tileset, first: u32, id: u32) -> Result<usize> {
    match first.checked_add(id) {
        Some(number @ 1..=MAX_MAP_TILES) => Ok(number as usize),
        _ => Err(fault(
            tileset,
            format!("its tile numbers must be from 1 to the limit of {MAX_MAP_TILES}; use fewer tiles"),
        )),
    }
}

/// Empties the frames whose numbers a later tileset has taken over and does not fill.
pub(super) fn drop_lost_frames(map: &mut MapData) {
    let present: Vec<bool> = map.tiles.iter().map(Option::is_some).collect();
    for (frame, _) in map.tiles.iter_mut().flatten().flat_map(|art| &mut art.frames) {
        if present.get(frame.number() as usize) != Some(&true) {
            *frame = Tile::NONE;
        }
    }
}
