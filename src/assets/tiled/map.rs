//! A whole map, layer by layer.

use std::path::Path;

use glam::{BVec2, Vec2};
use tiled::LayerType;

use super::layer_data::{Block, MAX_MAP_CELLS};
use super::objects::ObjectReader;
use super::properties::{color, properties};
use super::tilesets::Library;
use super::{files, geometry, tint};
use crate::assets::file::read_text;
use crate::draw::{BlendMode, Cells, LayerContent, LayerStyle, MapData, MapLayer, Tile};
use crate::{Color, Error, Rect, Result};

/// Reads a Tiled map, in XML or JSON, with its tilesets, templates and images.
///
/// What cannot be drawn as Tiled draws it is refused by name. So is a map past [`MAX_MAP_CELLS`] or
/// [`MAX_MAP_TILES`](super::MAX_MAP_TILES).
///
/// ```no_run
/// let map = ashglow::assets::tiled_map("levels/cave.tmx")?;
/// let start = map.objects().find(|object| object.name == "start").map(|object| object.position);
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn tiled_map(path: impl AsRef<Path>) -> Result<MapData> {
    let path = path.as_ref();
    let files::Parsed { map, extracted } = files::parse(path)?;
    let mut reader = LayerReader {
        path,
        data: MapData::new(geometry::grid(&map).map_err(|problem| Error::file(path, problem))?),
        library: Library::new(extracted.embedded),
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
    tint::use_pale_art(&mut reader.data, &reader.tinted);
    Ok(MapData {
        bounds: geometry::export_bounds(&reader.data, reader.area, &reader.offsets),
        background: map.background_color.map(color),
        parallax_origin: Vec2::new(map.parallax_origin_x, map.parallax_origin_y),
        properties: properties(&map.properties),
        ..reader.data
    })
}

/// Whether a JSON file is a Tiled map. A map and a sprite sheet may both end in `.json`.
pub fn is_tiled_json(path: impl AsRef<Path>) -> bool {
    #[derive(serde::Deserialize)]
    struct Map {
        #[serde(rename = "tilewidth")]
        _tile_width: serde::de::IgnoredAny,
    }
    read_text(path.as_ref()).is_ok_and(|text| serde_json::from_str::<Map>(&text).is_ok())
}

struct LayerReader<'a> {
    path: &'a Path,
    data: MapData,
    library: Library,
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
            LayerType::Tiles(_) => Some(LayerContent::Tiles(self.cells().map_err(fault)?)),
            LayerType::Objects(objects) => {
                let Self { data, library, first_gids, .. } = self;
                Some(LayerContent::Objects(ObjectReader { path, data, library, first_gids }.objects(&objects)?))
            }
            LayerType::Image(picture) => {
                let repeat = BVec2::new(picture.repeat_x, picture.repeat_y);
                let image = picture.image.as_ref().map(|image| self.library.image(&mut self.data, image, path));
                image.transpose()?.map(|image| LayerContent::Image { image, repeat })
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

    fn cells(&mut self) -> Result<Cells, String> {
        let mut cells = Cells::new(self.area).map_err(|error| error.to_string())?;
        for (cell, gid) in self.blocks.next().iter().flatten().flat_map(Block::cells) {
            let tile = Tile(gid);
            if tile.number() != 0 && self.data.art(tile).is_none() {
                return Err(format!(
                    "cell ({}, {}) holds tile {}, which no tileset has; has a tileset or its image shrunk?",
                    cell.x,
                    cell.y,
                    tile.number()
                ));
            }
            cells.set(cell, tile).map_err(|error| format!("{error}; resize the map in Tiled"))?;
            self.check_memory(&cells)?;
        }
        self.check_memory(&cells)?;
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
