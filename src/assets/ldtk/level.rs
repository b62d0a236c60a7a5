//! One level, layer by layer.

use std::path::Path;

use glam::{BVec2, IVec2, Vec2};

use super::entities::{FieldReader, color};
use super::schema::{self, BackgroundPlace, Layer, LayerDef, Level, Project};
use super::stacks::{Stacker, Stamp};
use super::tilesets::Tilesets;
use crate::assets::file::{asked_for, resolve};
use crate::assets::map_limits::MAX_MAP_CELLS;
use crate::assets::picture::{self, Orient};
use crate::assets::pixels::{CLEAR, check_size};
use crate::draw::{Cells, Grid, IntGrid, LayerContent, MapData, MapLayer, MapObject, ObjectShape, Tile, TileArt};
use crate::{Bitmap, Color, Error, Extent, Rect, Result};

/// The name of the background image's layer. No identifier has brackets, so no other layer has it.
const BACKGROUND: &str = "(background)";
const DEFAULT_GRID_SIZE: u16 = 16;

pub(super) struct LevelReader<'a> {
    /// The project's file, from which all paths start.
    pub path: &'a Path,
    /// The file that the level is in.
    pub file: &'a Path,
    pub project: &'a Project,
    pub level: &'a Level,
}

impl LevelReader<'_> {
    pub fn read(&self) -> Result<MapData> {
        let level = self.level;
        let text = level.layer_instances.as_ref().map_or("[]", |layers| layers.get());
        let layers: Vec<Layer> = schema::parse(text).map_err(|error| {
            self.fault(format!("its layers are not those of LDtk 0.4 or later ({error}); save it again from LDtk"))
        })?;
        let grid = self.grid(&layers)?;
        let extent = self.extent();
        let own_cells = layers.iter().map(|layer| Extent::new(layer.columns, layer.rows).area());
        let map_cells = (extent.area() / grid.cell.area()).saturating_mul(layers.len() as u64);
        if own_cells.fold(0, u64::saturating_add).max(map_cells) > MAX_MAP_CELLS {
            return Err(self.fault(format!("it has more than the limit of {MAX_MAP_CELLS} cells; split it")));
        }

        let mut fields = FieldReader::new(&self.project.defs, &layers);
        let mut map = MapData {
            bounds: extent.rect(),
            background: level.bg_color.as_ref().or(self.project.bg_color.as_ref()).and_then(|text| color(text)),
            parallax_origin: extent.as_vec2() / 2.0,
            properties: fields.properties(&level.field_instances),
            ..MapData::new(grid)
        };
        let mut tilesets = Tilesets::new(self.path, &self.project.defs.tilesets, &mut map)?;
        let mut stacker = Stacker::default();
        let no_definition = LayerDef::default();
        for layer in layers.iter().rev() {
            let definition = self.definition(layer).unwrap_or(&no_definition);
            let mut read = MapLayer::new(&layer.identifier, LayerContent::Objects(Vec::new()));
            read.style.visible = layer.visible.unwrap_or(true);
            read.style.tint = Color::WHITE.with_alpha(layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0));
            read.style.offset = offset(layer).as_vec2();
            read.style.parallax = 1.0 - Vec2::new(definition.parallax_factor_x, definition.parallax_factor_y);
            let fault = |problem: String| self.fault(format!("layer \"{}\": {problem}", layer.identifier));
            if layer.kind == "IntGrid" {
                read.int_grid = Some(int_grid(layer, definition).map_err(fault)?);
            }
            read.content = match &*layer.kind {
                "Entities" => LayerContent::Objects(fields.objects(layer)),
                _ => {
                    let stamps = tilesets.stamps(&mut map, layer, definition, self.tileset_of(layer), fault)?;
                    let opacity = &mut read.style.tint.a;
                    LayerContent::Tiles(self.cells(&mut map, &mut stacker, layer, &stamps, opacity).map_err(fault)?)
                }
            };
            map.layers.push(read);
        }
        stacker.finish(&mut map);
        self.add_background(&mut map)?;
        Ok(map)
    }

    fn extent(&self) -> Extent {
        Extent::new(self.level.px_wid, self.level.px_hei)
    }

    fn fault(&self, problem: String) -> Error {
        Error::file(self.file, format!("level \"{}\": {problem}", self.level.identifier))
    }

    fn definition(&self, layer: &Layer) -> Option<&LayerDef> {
        self.project.defs.layers.iter().find(|definition| Some(definition.uid) == layer.layer_def_uid)
    }

    fn tileset_of(&self, layer: &Layer) -> Option<i64> {
        let default = || self.definition(layer).and_then(|found| found.tileset_def_uid.or(found.auto_tileset_def_uid));
        layer.tileset_uid.or(layer.override_tileset_uid).or_else(default)
    }

    /// Each layer has a grid of its own, and a map has one: that of most layers that can have tiles.
    fn grid(&self, layers: &[Layer]) -> Result<Grid> {
        let tiled = layers.iter().filter(|layer| self.tileset_of(layer).is_some());
        let mut sizes: Vec<u16> = tiled.map(|layer| layer.grid_size).collect();
        sizes.sort_unstable();
        let commonest = sizes.chunk_by(u16::eq).max_by_key(|run| run.len()).map(|run| run[0]);
        let size = commonest.or(layers.last().map(|layer| layer.grid_size)).or(self.project.default_grid_size);
        let size = u32::from(size.unwrap_or(DEFAULT_GRID_SIZE));
        let grid = Grid::orthogonal(Extent::new(size, size));
        grid.check().map_err(|error| self.fault(error.to_string())).map(|()| grid)
    }

    /// LDtk clips tiles to the level. These cells hold all of the level, wherever the layer's offset puts it.
    fn cells(
        &self,
        map: &mut MapData,
        stacker: &mut Stacker,
        layer: &Layer,
        stamps: &[Stamp],
        opacity: &mut f32,
    ) -> Result<Cells, String> {
        let side = map.grid.cell.as_vec2().as_dvec2();
        let corner = -offset(layer).as_dvec2();
        let first = (corner / side).floor();
        let count = ((corner + self.extent().as_vec2().as_dvec2()) / side).ceil() - first;
        let area = Rect::new(first.x as i32, first.y as i32, count.x as u32, count.y as u32);
        stacker.cells(map, area, stamps, opacity)
    }

    fn add_background(&self, map: &mut MapData) -> Result<()> {
        let Some(file) = self.level.bg_rel_path.as_ref().map(|name| resolve(self.path, name)) else { return Ok(()) };
        let image = picture::read(&file, Orient::AsStored).map_err(|problem| asked_for(&file, self.path, problem))?;
        let index = map.images.len();
        let content = match &self.level.bg_place {
            _ if self.level.bg_mode.as_deref() == Some("Repeat") => {
                check_size(self.extent()).map_err(|problem| self.fault(format!("its background: {problem}")))?;
                map.images.push(self.repeated(&image));
                LayerContent::Image { image: index, repeat: BVec2::FALSE }
            }
            Some(BackgroundPlace { top_left_px, scale, crop_rect: [x, y, width, height] }) => {
                let crop = Rect::new(x.round() as i32, y.round() as i32, width.round() as u32, height.round() as u32);
                let source = crop.intersect(image.extent().rect());
                let tile = Tile(map.tiles.len() as u32);
                map.images.push(image);
                map.tiles.push((!source.is_empty()).then(|| TileArt::new(index, source)));
                let shape = ObjectShape::Tile { tile, anchor: Vec2::ZERO };
                let size = Vec2::new(*width, *height) * Vec2::from(*scale);
                LayerContent::Objects(vec![MapObject::new(shape, Vec2::from(*top_left_px), size)])
            }
            None => {
                map.images.push(image);
                LayerContent::Image { image: index, repeat: BVec2::FALSE }
            }
        };
        map.layers.insert(0, MapLayer::new(BACKGROUND, content));
        Ok(())
    }

    /// As many copies of `image` as fill the level, with one of them at the pivot.
    fn repeated(&self, image: &Bitmap) -> Bitmap {
        let size = image.extent().as_vec2();
        let pivot = Vec2::new(self.level.bg_pivot_x, self.level.bg_pivot_y);
        let shift = (pivot * (size - self.extent().as_vec2())).rem_euclid(size).as_uvec2();
        let Extent { width, height } = image.extent();
        Bitmap::from_fn(self.extent(), |x, y| image.get((x + shift.x) % width, (y + shift.y) % height).unwrap_or(CLEAR))
    }
}

fn offset(layer: &Layer) -> IVec2 {
    IVec2::new(layer.total_offset_x.unwrap_or(layer.px_offset_x), layer.total_offset_y.unwrap_or(layer.px_offset_y))
}

fn int_grid(layer: &Layer, definition: &LayerDef) -> Result<IntGrid, String> {
    let extent = Extent::new(layer.columns, layer.rows);
    let count = extent.area() as usize;
    let mut values = vec![0; count];
    match layer.int_grid_csv.as_deref() {
        Some(stored) if stored.len() == count => values.copy_from_slice(stored),
        Some(stored @ [_, ..]) => return Err(format!("it has {} values for an area of {extent}", stored.len())),
        _ => {
            for cell in layer.int_grid.iter().flatten().filter(|cell| cell.coord_id < count) {
                values[cell.coord_id] = cell.v.saturating_add(1).try_into().unwrap_or(0);
            }
        }
    }
    let listed = definition.int_grid_values.iter().zip(1..);
    let names = listed.filter_map(|(entry, place)| Some((entry.value.unwrap_or(place), entry.identifier.clone()?)));
    Ok(IntGrid { cell_size: layer.grid_size.into(), extent, values, names: names.collect() })
}
