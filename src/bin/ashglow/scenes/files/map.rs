//! A map: as its editor exports it or, in a window, as it scrolls in the editor.

use ashglow::assets::HoldsTextures;
use ashglow::draw::{LayerContent, LayerStyle, MapData, MapHit, Painter, Scene, Texture, TextureDesc, TileMap};
use ashglow::glam::Vec2;
use ashglow::{Color, Error, Extent, Rect, Result};

use super::view::Content;
use crate::scenes::interface::Tick;

/// Where an edge falls on a pixel's centre, Tiled rounds it onward, and Vulkan back. This is the least step of a view,
/// so it moves no edge that is short of the centre.
const NUDGE: f32 = 1.0 / 1024.0;

#[derive(Clone)]
pub enum MapFile {
    Tiled(MapData),
    /// Of an LDtk project.
    Level(MapData),
}

pub struct Map(TileMap);

impl HoldsTextures for Map {
    fn held_textures(&self) -> &[Texture] {
        self.0.textures()
    }
}

impl Content for Map {
    type Data = MapFile;

    fn stale(file: &MapFile) -> &[Error] {
        let (MapFile::Tiled(data) | MapFile::Level(data)) = file;
        &data.stale
    }

    fn new(painter: &mut Painter, file: MapFile, in_window: bool) -> Result<Self> {
        let tiles_only = matches!(file, MapFile::Level(_));
        let (MapFile::Tiled(mut data) | MapFile::Level(mut data)) = file;
        if !in_window {
            for layer in &mut data.layers {
                layer.style = LayerStyle { parallax: Vec2::ONE, offset: layer.style.offset + NUDGE, ..layer.style };
                layer.style.visible &= !tiles_only || matches!(layer.content, LayerContent::Tiles(_));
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
                let class = &data.art(data.layers[layer].shown(tile))?.class;
                (layer, format!("tile {} at ({}, {})", tile.number(), cell.x, cell.y), vec![class])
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
