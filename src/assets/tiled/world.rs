//! Tiled's worlds: maps, each with a place.

use std::path::{Path, PathBuf};

use glam::{I64Vec2, IVec2, Vec2};
use regex_lite::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::images::Images;
use super::map;
use crate::assets::file::{asked_for, depend_on, exists, read_text, resolve};
use crate::assets::kind::{Format, expect};
use crate::assets::map_limits::{MAX_MAP_CELLS, MAX_MAP_TILES};
use crate::draw::{Cells, Grid, LayerContent, MapData, MapLayer, MapObject, ObjectShape, Tile, TileArt};
use crate::{Error, Rect, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    maps: Vec<Entry>,
    patterns: Vec<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    file_name: String,
    x: f64,
    y: f64,
}

/// Places each file of the world's folder by the two numbers in its name.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    offset_x: f64,
    offset_y: f64,
}

/// The file and the place in pixels of each map of a Tiled world, for a game that loads only those nearby.
pub fn tiled_world_maps(path: impl AsRef<Path>) -> Result<Vec<(PathBuf, IVec2)>> {
    let path = path.as_ref();
    let fault = |problem: String| Error::file(path, problem);
    expect(path, Format::TiledWorld, "a Tiled world")?;
    let world: World = serde_json::from_str(&read_text(path).map_err(fault)?)
        .map_err(|error| fault(format!("is not a whole Tiled world ({error}); save it again from Tiled")))?;
    let place = |entry: &Entry| (resolve(path, &entry.file_name), IVec2::new(entry.x as i32, entry.y as i32));
    let mut maps: Vec<_> = world.maps.iter().map(place).collect();
    for pattern in &world.patterns {
        maps.extend(matching(path, pattern).map_err(fault)?.iter().map(place));
    }
    Ok(maps)
}

fn matching(world: &Path, pattern: &Pattern) -> Result<Vec<Entry>, String> {
    let wrong = |why: String| format!("the pattern \"{}\" {why}", pattern.regexp);
    let regex = Regex::new(&pattern.regexp).map_err(|error| wrong(format!("cannot be used ({error})")))?;
    if regex.captures_len() != 3 {
        return Err(wrong("must capture two numbers, x and y".into()));
    }
    let folder = resolve(world, ".");
    depend_on(&folder);
    let files = folder.read_dir().map_err(|error| format!("its folder cannot be read: {error}"))?;
    let mut names: Vec<String> = files.filter_map(|file| file.ok()?.file_name().into_string().ok()).collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    let place = |name: &String| {
        let found = regex.captures(name)?;
        let number = |index: usize| found.get(index).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0.0);
        Some(Entry {
            file_name: name.clone(),
            x: number(1) * pattern.multiplier_x.unwrap_or(1.0) + pattern.offset_x,
            y: number(2) * pattern.multiplier_y.unwrap_or(1.0) + pattern.offset_y,
        })
    };
    Ok(names.iter().filter_map(place).collect())
}

/// Reads every map of a Tiled world into one, each in its place. An image that several maps use is read once, and
/// tiles are numbered anew, so that each has one number throughout.
///
/// The layers are those of each map in turn, with the map's place added to their offsets. The grid is the first map's,
/// and the tile layers of a map with other cells become layers of objects. A map whose file is gone is listed in
/// [`MapData::stale`].
pub fn tiled_world(path: impl AsRef<Path>) -> Result<MapData> {
    let path = path.as_ref();
    let mut images = Images::default();
    let mut merger: Option<Merger> = None;
    let mut stale = Vec::new();
    for (file, place) in tiled_world_maps(path)? {
        if !exists(&file) {
            stale.push(asked_for(&file, path, "this map is not there"));
            continue;
        }
        let bitmaps = merger.as_mut().map(|merger| std::mem::take(&mut merger.world.images));
        let (mut map, bounds) = map::read(&file, &mut images, bitmaps.unwrap_or_default())?;
        stale.append(&mut map.stale);
        let merger = merger.get_or_insert_with(|| Merger::like(&map));
        merger.add(map, bounds, place).map_err(|problem| Error::file(path, problem))?;
    }
    let Some(merger) = merger else {
        return Err(stale.into_iter().next().unwrap_or_else(|| Error::file(path, "this world has no maps; add one")));
    };
    // A tileset's faults come again with each map that uses it.
    let mut seen = std::collections::HashSet::new();
    stale.retain(|error| seen.insert(error.to_string()));
    let size = merger.corners[1] - merger.corners[0];
    let corner = merger.corners[0].as_ivec2();
    let bounds = Rect::new(corner.x, corner.y, size.x as u32, size.y as u32);
    Ok(MapData { bounds, stale, ..merger.world })
}

struct Merger {
    world: MapData,
    /// The numbers of the world's tiles, by their image and their place in it.
    numbers: FxHashMap<(usize, Rect), Vec<u32>>,
    /// The least and the greatest corner of the maps so far.
    corners: [I64Vec2; 2],
    bytes: u64,
}

impl Merger {
    fn like(first: &MapData) -> Self {
        let world = MapData { background: first.background, ..MapData::new(first.grid) };
        Self { world, numbers: FxHashMap::default(), corners: [I64Vec2::MAX, I64Vec2::MIN], bytes: 0 }
    }

    fn add(&mut self, mut map: MapData, bounds: Rect, place: IVec2) -> Result<(), String> {
        let corner = place.as_i64vec2() + I64Vec2::new(bounds.x.into(), bounds.y.into());
        let size = I64Vec2::new(bounds.width.into(), bounds.height.into());
        self.corners = [self.corners[0].min(corner), self.corners[1].max(corner + size)];
        self.world.images = std::mem::take(&mut map.images);
        let numbers = self.add_tiles(&map.tiles)?;
        let same_cells = Grid { origin: self.world.grid.origin, ..map.grid } == self.world.grid;
        for mut layer in std::mem::take(&mut map.layers) {
            layer.style.offset += place.as_vec2();
            layer.parallax_origin = map.parallax_origin + place.as_vec2();
            match &layer.content {
                LayerContent::Tiles(cells) if same_cells => {
                    self.take_memory(cells.bytes())?;
                    layer.style.offset += map.grid.origin - self.world.grid.origin;
                }
                LayerContent::Tiles(cells) => {
                    self.take_memory(cells.area().extent().area() * size_of::<MapObject>() as u64)?;
                    layer.content = LayerContent::Objects(as_objects(&map, &layer, cells));
                }
                _ => {}
            }
            renumber(&mut layer, &numbers);
            self.world.layers.push(layer);
        }
        Ok(())
    }

    fn take_memory(&mut self, bytes: u64) -> Result<(), String> {
        const MOST_BYTES_PER_CELL: u64 = 8;
        self.bytes += bytes;
        if self.bytes > MOST_BYTES_PER_CELL * MAX_MAP_CELLS {
            return Err(format!("its maps have more than the limit of {MAX_MAP_CELLS} cells; load them one by one"));
        }
        Ok(())
    }

    /// Returns the world's number for each of a map's tiles.
    fn add_tiles(&mut self, tiles: &[Option<TileArt>]) -> Result<Vec<u32>, String> {
        let mut still = |art: &TileArt| self.number_of(TileArt { frames: Vec::new(), ..art.clone() });
        let stills: Vec<u32> = tiles.iter().map(|art| art.as_ref().map_or(0, &mut still)).collect();
        let mut numbers = stills.clone();
        for (number, art) in numbers.iter_mut().zip(tiles) {
            let Some(art) = art.as_ref().filter(|art| !art.frames.is_empty()) else { continue };
            let frames = art.frames.iter().map(|&(frame, time)| (Tile(stills[frame.number() as usize]), time));
            *number = self.number_of(TileArt { frames: frames.collect(), ..art.clone() });
        }
        if self.world.tiles.len() > MAX_MAP_TILES as usize {
            return Err(format!("its maps have more than the limit of {MAX_MAP_TILES} tiles; load them one by one"));
        }
        Ok(numbers)
    }

    fn number_of(&mut self, art: TileArt) -> u32 {
        let tiles = &mut self.world.tiles;
        let alike = self.numbers.entry((art.image, art.source)).or_default();
        alike.iter().copied().find(|&number| tiles[number as usize].as_ref() == Some(&art)).unwrap_or_else(|| {
            alike.push(tiles.len() as u32);
            tiles.push(Some(art));
            tiles.len() as u32 - 1
        })
    }
}

/// Gives a layer's tiles the numbers that they have in the world.
fn renumber(layer: &mut MapLayer, numbers: &[u32]) {
    let first = std::mem::take(&mut layer.first_tile);
    let renumbered = |tile: Tile| {
        let flags = Tile(tile.0 - tile.number());
        numbers.get((first + tile.number()) as usize).map_or(Tile::NONE, |&number| Tile(number) | flags)
    };
    match &mut layer.content {
        LayerContent::Tiles(cells) => cells.replace_tiles(renumbered),
        LayerContent::Objects(objects) => {
            for object in objects {
                if let ObjectShape::Tile { tile, .. } = &mut object.shape {
                    *tile = renumbered(*tile);
                }
            }
        }
        LayerContent::Image { .. } => {}
    }
}

/// Each tile of a layer as an object that stands where its cell is, from the back to the front.
fn as_objects(map: &MapData, layer: &MapLayer, cells: &Cells) -> Vec<MapObject> {
    let area = cells.area();
    let to_bottom_left = map.grid.cell.as_vec2() * Vec2::new(-0.5, 0.5);
    let object = |cell: IVec2| {
        let tile = Some(cells.get(cell)).filter(|&tile| tile != Tile::NONE)?;
        let size = map.art(layer.shown(tile))?.size;
        Some(MapObject::new(ObjectShape::Tile { tile, anchor: Vec2::Y }, map.grid.center(cell) + to_bottom_left, size))
    };
    let row = |y: i32| (area.x..area.right() as i32).map(move |x| IVec2::new(x, y));
    let mut objects: Vec<_> = (area.y..area.bottom() as i32).flat_map(row).filter_map(object).collect();
    objects.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
    objects
}
