//! Object layers.

use std::path::Path;

use glam::Vec2;
use tiled::{DrawOrder, HorizontalAlignment, ObjectAlignment, TilesetLocation, VerticalAlignment};

use super::geometry::project;
use super::properties::{color, properties};
use super::tilesets::Library;
use crate::draw::{Layout, MapData, MapObject, MapText, ObjectShape, Tile};
use crate::{Error, Result};

pub(super) struct ObjectReader<'a> {
    /// The map's file.
    pub path: &'a Path,
    /// The map so far. A template may add a tileset to it.
    pub data: &'a mut MapData,
    pub library: &'a mut Library,
    pub first_gids: &'a [u32],
}

impl ObjectReader<'_> {
    pub fn objects(&mut self, layer: &tiled::ObjectLayer) -> Result<Vec<MapObject>> {
        let mut objects: Vec<_> = layer.objects().collect();
        if layer.draw_order == DrawOrder::TopDown {
            objects.sort_by(|a, b| (a.y + 0.0).total_cmp(&(b.y + 0.0)));
        }
        objects.iter().map(|object| self.object(object)).collect()
    }

    fn object(&mut self, object: &tiled::Object) -> Result<MapObject> {
        let grid = self.data.grid;
        let outline = |points: &[(f32, f32)]| {
            points.iter().map(|&point| project(&grid, point.into()) - project(&grid, Vec2::ZERO)).collect()
        };
        let (mut shape, mut size) = match &object.shape {
            &tiled::ObjectShape::Rect { width, height } => (ObjectShape::Rectangle, Vec2::new(width, height)),
            &tiled::ObjectShape::Ellipse { width, height } => (ObjectShape::Ellipse, Vec2::new(width, height)),
            &tiled::ObjectShape::Capsule { width, height } => (ObjectShape::Capsule, Vec2::new(width, height)),
            tiled::ObjectShape::Point(..) => (ObjectShape::Point, Vec2::ZERO),
            tiled::ObjectShape::Polygon { points } => (ObjectShape::Polygon(outline(points)), Vec2::ZERO),
            tiled::ObjectShape::Polyline { points } => (ObjectShape::Polyline(outline(points)), Vec2::ZERO),
            &tiled::ObjectShape::Text {
                ref font_family,
                pixel_size,
                wrap,
                color: text_color,
                bold,
                italic,
                underline,
                strikeout,
                kerning,
                halign,
                valign,
                ref text,
                width,
                height,
            } => {
                let across = match halign {
                    HorizontalAlignment::Left | HorizontalAlignment::Justify => 0.0,
                    HorizontalAlignment::Center => 0.5,
                    HorizontalAlignment::Right => 1.0,
                };
                let down = match valign {
                    VerticalAlignment::Top => 0.0,
                    VerticalAlignment::Center => 0.5,
                    VerticalAlignment::Bottom => 1.0,
                };
                let text = MapText {
                    text: text.clone(),
                    family: font_family.clone(),
                    size: pixel_size as f32,
                    color: color(text_color),
                    align: Vec2::new(across, down),
                    justify: halign == HorizontalAlignment::Justify,
                    wrap,
                    bold,
                    italic,
                    underline,
                    strikeout,
                    kerning,
                };
                (ObjectShape::Text(text), Vec2::new(width, height))
            }
        };
        if let Some(shown) = object.get_tile() {
            let first = match shown.tileset_location() {
                TilesetLocation::Map(index) => self.first_gids[*index],
                TilesetLocation::Template(tileset) => self.library.first_of(self.data, tileset)?,
            };
            let flags = [(shown.flip_h, Tile::FLIP_X), (shown.flip_v, Tile::FLIP_Y), (shown.flip_d, Tile::TRANSPOSE)];
            let plain = Tile(first.saturating_add(shown.id()));
            let tile = flags.into_iter().filter(|(set, _)| *set).fold(plain, |tile, (_, flag)| tile | flag);
            let missing = || format!("object {} shows tile {}, which no tileset has", object.id(), tile.number());
            let own = self.data.art(tile).ok_or_else(|| Error::file(self.path, missing()))?.source.extent().as_vec2();
            size = Vec2::select(size.cmpeq(Vec2::ZERO), own, size);
            shape = ObjectShape::Tile { tile, anchor: anchor(shown.get_tileset().object_alignment, grid.layout) };
        }
        Ok(MapObject {
            id: object.id(),
            name: object.name.clone(),
            class: object.user_type.clone(),
            position: project(&grid, Vec2::new(object.x, object.y)),
            size,
            rotation: object.rotation.to_radians(),
            visible: object.visible,
            opacity: object.opacity.clamp(0.0, 1.0),
            shape,
            properties: properties(&object.properties),
        })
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
