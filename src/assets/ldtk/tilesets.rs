//! A project's tilesets, in one table of tiles. A tile has the same number in every level.

use std::path::Path;

use glam::{IVec2, UVec2, Vec2};

use super::schema::{Layer, LayerDef, PlacedTile, TilesetDef};
use super::stacks::Stamp;
use crate::assets::file::{asked_for, resolve};
use crate::assets::map_limits::MAX_MAP_TILES;
use crate::assets::picture::{self, Orient};
use crate::draw::{MapData, Property, Tile, TileArt};
use crate::{Error, Rect, Result};

pub(super) struct Tilesets<'a> {
    /// The project's file.
    path: &'a Path,
    all: Vec<Tileset<'a>>,
}

struct Tileset<'a> {
    stored: &'a TilesetDef,
    /// The number of its tile 0.
    first: u32,
    /// Columns and rows. LDtk counts a tile that the image's edge cuts.
    count: UVec2,
    /// The index of its image, once a layer has asked for that.
    image: Option<Result<usize>>,
}

impl<'a> Tilesets<'a> {
    /// Keeps room in `map` for the tiles of them all.
    pub fn new(path: &'a Path, stored: &'a [TilesetDef], map: &mut MapData) -> Result<Self> {
        let mut all = Vec::new();
        let mut next: u64 = 1;
        for stored in stored {
            let mut tileset = Tileset { stored, first: next as u32, count: UVec2::ZERO, image: None };
            let inner =
                UVec2::new(stored.px_wid, stored.px_hei).saturating_sub(2 * UVec2::splat(stored.padding.into()));
            if stored.tile_grid_size > 0 {
                tileset.count = inner.map(|length| length.div_ceil(tileset.stride()));
            }
            next += tileset.count.as_u64vec2().element_product();
            if next > MAX_MAP_TILES.into() {
                let problem = format!("its tilesets have more than the limit of {MAX_MAP_TILES} tiles; use fewer");
                return Err(Error::file(path, problem));
            }
            all.push(tileset);
        }
        map.tiles.resize(next as usize, None);
        Ok(Self { path, all })
    }

    /// The tiles of a layer that can be drawn, from the back to the front. The others are listed as stale.
    pub fn stamps(
        &mut self,
        map: &mut MapData,
        layer: &Layer,
        definition: &LayerDef,
        uid: Option<i64>,
        fault: impl Fn(String) -> Error,
    ) -> Result<Vec<Stamp>> {
        let placed = || layer.auto_layer_tiles.iter().chain(&layer.grid_tiles);
        let count = placed().count();
        let tileset = self.all.iter_mut().find(|tileset| Some(tileset.stored.uid) == uid);
        // LDtk's own icons are a tileset with no file.
        let Some((name, tileset)) = tileset.and_then(|tileset| Some((tileset.stored.rel_path.as_ref()?, tileset)))
        else {
            map.stale.extend((count > 0).then(|| fault(format!("its {count} tile(s) have no tileset with an image"))));
            return Ok(Vec::new());
        };
        let image = match tileset.load(map, self.path, name) {
            Ok(image) => image,
            Err(error) if count > 0 && layer.visible != Some(false) => return Err(error),
            Err(_) => return Ok(Vec::new()),
        };

        let pivot = Vec2::new(definition.tile_pivot_x, definition.tile_pivot_y);
        let spare = f32::from(layer.grid_size) - f32::from(tileset.stored.tile_grid_size);
        let whole = map.images[image].extent().rect();
        let stamp = |placed: &PlacedTile| {
            let flip = glam::BVec2::new(placed.flips & 1 != 0, placed.flips & 2 != 0);
            // The pivot places a tile of another size in its cell, and a flip mirrors the whole cell.
            let at = Vec2::from(placed.px) + Vec2::select(flip, 1.0 - pivot, pivot) * spare;
            let source = tileset.square_at(placed.src.into());
            let stamp = Stamp {
                tile: tileset.tile_at(placed.src.into()),
                image,
                source,
                at: (at - 0.5).ceil().as_ivec2(),
                flip,
                alpha: placed.alpha.unwrap_or(1.0).clamp(0.0, 1.0),
            };
            whole.contains(Rect { width: 1, height: 1, ..source }).then_some(stamp)
        };
        let stamps: Vec<Stamp> = placed().filter_map(stamp).collect();
        if stamps.len() < count {
            let lost = count - stamps.len();
            map.stale.push(fault(format!("{lost} tile(s) are outside the {} image \"{name}\"", whole.extent())));
        }
        Ok(stamps)
    }
}

impl Tileset<'_> {
    fn stride(&self) -> u32 {
        (u32::from(self.stored.tile_grid_size) + u32::from(self.stored.spacing)).max(1)
    }

    fn square_at(&self, corner: IVec2) -> Rect {
        let side = self.stored.tile_grid_size.into();
        Rect::new(corner.x, corner.y, side, side)
    }

    /// The tile whose top left corner this is, or none.
    fn tile_at(&self, corner: IVec2) -> Tile {
        let Ok(inner) = UVec2::try_from(corner.saturating_sub(IVec2::splat(self.stored.padding.into()))) else {
            return Tile::NONE;
        };
        let place = inner / self.stride();
        match place * self.stride() == inner && place.cmplt(self.count).all() {
            true => Tile(self.first + place.y * self.count.x + place.x),
            false => Tile::NONE,
        }
    }

    fn load(&mut self, map: &mut MapData, project: &Path, name: &str) -> Result<usize> {
        if let Some(known) = &self.image {
            return known.clone();
        }
        let file = resolve(project, name);
        let image = match picture::read(&file, Orient::AsStored) {
            Ok(bitmap) => {
                map.images.push(bitmap);
                self.add_tiles(map, map.images.len() - 1);
                Ok(map.images.len() - 1)
            }
            Err(problem) => Err(asked_for(&file, project, problem)),
        };
        map.stale.extend(image.clone().err());
        self.image.insert(image).clone()
    }

    fn add_tiles(&self, map: &mut MapData, image: usize) {
        let whole = map.images[image].extent().rect();
        let tiles = &mut map.tiles[self.first as usize..][..self.count.element_product() as usize];
        for (tile, id) in tiles.iter_mut().zip(0u32..) {
            let place = UVec2::new(id % self.count.x, id / self.count.x);
            let corner = place * self.stride() + u32::from(self.stored.padding);
            let source = self.square_at(corner.as_ivec2()).intersect(whole);
            *tile = (!source.is_empty()).then(|| TileArt::new(image, source));
        }
        let flag = |name: &'_ str, id: u32| (id, name.to_owned(), Property::Bool(true));
        let tags = self.stored.enum_tags.iter();
        let tags = tags.flat_map(|tag| tag.tile_ids.iter().map(|&id| flag(&tag.enum_value_id, id)));
        let custom = self.stored.custom_data.iter();
        let custom = custom.map(|entry| (entry.tile_id, "__data".to_owned(), Property::Text(entry.data.clone())));
        for (id, name, value) in tags.chain(custom) {
            if let Some(Some(art)) = tiles.get_mut(id as usize) {
                art.properties.insert(name, value);
            }
        }
    }
}
