//! A whole map, layer by layer.

use std::path::Path;

use glam::{BVec2, Vec2};
use tiled::LayerType;

use super::images::Images;
use super::layer_data::Block;
use super::objects::ObjectReader;
use super::properties::{color, properties};
use super::tilesets::{Library, drop_lost_frames};
use super::{files, geometry, tint};
use crate::assets::kind::{Format, expect};
use crate::assets::map_limits::MAX_MAP_CELLS;
use crate::draw::{BlendMode, Cells, LayerContent, LayerStyle, MapData, MapLayer, Tile};
use crate::{Bitmap, Color, Error, Rect, Result};

/// Reads a Tiled map, in XML or JSON, with its tilesets, templates and images.
///
/// What it refers to that is no longer there is listed in [`MapData::stale`], unless that is an image or a tileset that
/// the map shows, which is an error. What cannot be drawn as Tiled draws it is refused by name. So is a map past
/// [`MAX_MAP_CELLS`] or [`MAX_MAP_TILES`](crate::assets::MAX_MAP_TILES).
///
/// ```no_run
/// let map = ashglow::assets::tiled_map("levels/cave.tmx")?;
/// let start = map.objects().find(|object| object.name == "start").map(|object| object.position);
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn tiled_map(path: impl AsRef<Path>) -> Result<MapData> {
    let path = path.as_ref();
    read(path, &mut Images::default(), Vec::new()).map(|(map, _)| map)
}

/// The map, and the part of the world that its cells take. Its images follow `bitmaps`, which `images` knows of.
pub(super) fn read(path: &Path, images: &mut Images, bitmaps: Vec<Bitmap>) -> Result<(MapData, Rect)> {
    let parsed = files::parse(path);
    let files::Parsed { map, extracted } =
        parsed.map_err(|error| expect(path, Format::TiledMap, "a Tiled map").err().unwrap_or(error))?;
    let grid = geometry::grid(&map).map_err(|problem| Error::file(path, problem))?;
    images.embedded = extracted.embedded;
    let mut reader = LayerReader {
        path,
        data: MapData { images: bitmaps, stale: extracted.stale, ..MapData::new(grid) },
        library: Library::new(images, extracted.missing_tilesets),
        area: geometry::cell_bounds(&map, &extracted.layers),
        blocks: extracted.layers.into_iter(),
        first_gids: extracted.first_gids,
        offsets: Vec::new(),
        tinted: Vec::new(),
        cell_bytes: 0,
    };
    let mut tilesets: Vec<_> = reader.first_gids.iter().zip(map.tilesets()).collect();
    tilesets.sort_by_key(|(first, _)| **first);
    for (&first, tileset) in tilesets {
        reader.library.add(&mut reader.data, tileset, first)?;
    }
    map.layers().try_for_each(|layer| reader.layer(layer, LayerStyle::default(), false))?;
    drop_lost_frames(&mut reader.data);
    tint::use_pale_art(&mut reader.data, &reader.tinted);
    let data = MapData {
        bounds: geometry::export_bounds(&reader.data, reader.area, &reader.offsets),
        background: map.background_color.map(color),
        parallax_origin: Vec2::new(map.parallax_origin_x, map.parallax_origin_y),
        properties: properties(&map.properties),
        ..reader.data
    };
    Ok((data, grid.bounds(reader.area)))
}

struct LayerReader<'a> {
    path: &'a Path,
    data: MapData,
    library: Library<'a>,
    /// The cells that every tile layer spans.
    area: Rect,
    blocks: std::vec::IntoIter<Vec<Block>>,
    first_gids: Vec<u32>,
    /// The offset of every layer, even an image layer that has no image.
    offsets: Vec<Vec2>,
    /// The layers that have a tint of their own or from a group.
    tinted: Vec<usize>,
    /// The bytes that tile layers take so far.
    cell_bytes: u64,
}

impl LayerReader<'_> {
    fn layer(&mut self, layer: tiled::Layer, group: LayerStyle, in_tinted_group: bool) -> Result<()> {
        let path = self.path;
        let fault = |problem: String| Error::file(path, format!("layer \"{}\": {problem}", layer.name));
        let tint = layer.tint_color.map_or(Color::WHITE, color);
        let tinted = in_tinted_group || tint != Color::WHITE;
        let style = LayerStyle {
            visible: group.visible && layer.visible,
            tint: Color::rgba(
                group.tint.r * tint.r,
                group.tint.g * tint.g,
                group.tint.b * tint.b,
                group.tint.a * tint.a * layer.opacity.clamp(0.0, 1.0),
            ),
            layer: 0,
            offset: group.offset + Vec2::new(layer.offset_x, layer.offset_y),
            parallax: group.parallax * Vec2::new(layer.parallax_x, layer.parallax_y),
            blend: match &*layer.blend_mode {
                "normal" => group.blend,
                "add" => BlendMode::Add,
                "multiply" => BlendMode::Multiply,
                "screen" => BlendMode::Screen,
                other => {
                    let fix = "use normal, add, multiply or screen";
                    return Err(fault(format!("the blend mode \"{other}\" is not supported; {fix}")));
                }
            },
        };
        let content = match layer.layer_type() {
            LayerType::Group(group) => return group.layers().try_for_each(|layer| self.layer(layer, style, tinted)),
            LayerType::Tiles(_) => Some(LayerContent::Tiles(self.cells(style.visible, fault)?)),
            LayerType::Objects(objects) => {
                let Self { data, library, first_gids, .. } = self;
                let mut reader = ObjectReader { path, data, library, first_gids, visible: style.visible };
                Some(LayerContent::Objects(reader.objects(&objects)?))
            }
            LayerType::Image(picture) => {
                let repeat = BVec2::new(picture.repeat_x, picture.repeat_y);
                match picture.image.as_ref().map(|image| self.library.images.read(&mut self.data, image, path)) {
                    Some(Err(error)) if !style.visible => {
                        self.data.stale.push(error);
                        None
                    }
                    image => image.transpose()?.map(|image| LayerContent::Image { image, repeat }),
                }
            }
        };
        self.offsets.push(style.offset);
        if let Some(content) = content {
            self.tinted.extend(tinted.then_some(self.data.layers.len()));
            let properties = properties(&layer.properties);
            self.data.layers.push(MapLayer { style, properties, ..MapLayer::new(&layer.name, content) });
        }
        Ok(())
    }

    fn cells(&mut self, visible: bool, fault: impl Fn(String) -> Error) -> Result<Cells> {
        let mut cells = Cells::new(self.area).map_err(|error| fault(error.to_string()))?;
        let mut first_stale = None;
        let mut stale_count = 0;
        for (cell, gid) in self.blocks.next().iter().flatten().flat_map(Block::cells) {
            let tile = Tile(gid);
            self.library.check_use(&mut self.data, tile, visible)?;
            if tile.number() != 0 && self.data.art(tile).is_none() {
                first_stale.get_or_insert((cell, tile.number()));
                stale_count += 1;
                continue;
            }
            cells.set(cell, tile).map_err(|error| fault(format!("{error}; resize the map in Tiled")))?;
            self.check_memory(&cells).map_err(&fault)?;
        }
        if let Some((cell, number)) = first_stale {
            self.data.stale.push(fault(format!(
                "cell ({}, {}) holds tile {number}, which no tileset has; {stale_count} such cell(s) are left empty",
                cell.x, cell.y
            )));
        }
        self.check_memory(&cells).map_err(&fault)?;
        self.cell_bytes += cells.bytes();
        Ok(cells)
    }

    /// Scattered cells take a whole chunk each, so a small file can still ask for much.
    fn check_memory(&self, cells: &Cells) -> Result<(), String> {
        const MOST_BYTES_PER_CELL: u64 = 8;
        if self.cell_bytes + cells.bytes() > MOST_BYTES_PER_CELL * MAX_MAP_CELLS {
            return Err(format!("the map spreads over more than the limit of {MAX_MAP_CELLS} cells; split it"));
        }
        Ok(())
    }
}
