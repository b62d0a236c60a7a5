//! A Tiled map: as Tiled exports it or, in a window, as it scrolls in the editor.

use ashglow::draw::{LayerStyle, MapData, MapHit, Painter, Scene, TextureDesc, TileMap};
use ashglow::glam::Vec2;
use ashglow::{Color, Extent, Rect, Result};

use super::view::Content;
use crate::scenes::interface::Tick;

pub struct Map(TileMap);

impl Content for Map {
    type Data = MapData;

    fn new(painter: &mut Painter, mut data: MapData, in_window: bool) -> Result<Self> {
        if !in_window {
            for layer in &mut data.layers {
                // Where an edge falls on a pixel's centre, Tiled rounds it onward, and Vulkan back.
                layer.style =
                    LayerStyle { parallax: Vec2::ONE, offset: layer.style.offset + 1.0 / 256.0, ..layer.style };
            }
        }
        let mut map = TileMap::new(painter, data, &TextureDesc::NEAREST)?;
        map.set_first_id(0)?;
        Ok(Self(map))
    }

    fn bounds(&self) -> Rect {
        self.0.data().bounds
    }

    fn background(&self) -> Option<Color> {
        self.0.data().background
    }

    fn show(&mut self, scene: &mut Scene, target: Extent, tick: &Tick<'_>) -> Result<()> {
        self.0.animate(tick.time);
        scene.tile_map(&self.0, target);
        Ok(())
    }

    fn name(&self, id: i32) -> Option<String> {
        let data = self.0.data();
        let (layer, what, words) = match self.0.hit(id)? {
            MapHit::Tile { layer, cell, tile } => {
                (layer, format!("tile {} at ({}, {})", tile.number(), cell.x, cell.y), vec![&data.art(tile)?.class])
            }
            MapHit::Object(layer, object) => {
                (layer, format!("object {}", object.id), vec![&object.name, &object.class])
            }
            MapHit::Image(layer) => (layer, "image".into(), Vec::new()),
        };
        let words = words.into_iter().filter(|word| !word.is_empty()).fold(what, |all, word| format!("{all}, {word}"));
        Some(format!("{}: {words}", data.layers[layer].name))
    }
}
