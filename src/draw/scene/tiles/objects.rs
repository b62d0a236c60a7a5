//! A map's object layers and image layers, as sprites.

use glam::{BVec2, Vec2};

use super::data::{MapLayer, MapObject, ObjectShape};
use super::map::TileMap;
use super::standing::sort_offset;
use crate::draw::scene::builder::Scene;
use crate::draw::sprite::{Look, Sprite, Texture};
use crate::{Error, Rect};

impl TileMap {
    /// `look` has the id of the first object. `drop` is added to the foot of each.
    pub(super) fn show_objects(
        &self,
        scene: &mut Scene,
        layer: &MapLayer,
        objects: &[MapObject],
        look: Look,
        drop: f32,
    ) {
        for (object, index) in objects.iter().zip(0..).filter(|(object, _)| object.visible) {
            let look = Look { tint: look.tint.with_alpha(look.tint.a * object.opacity), ..look.nth(index) };
            match &object.shape {
                &ObjectShape::Tile { tile, anchor } => {
                    let Some(fitted) = self.fit(layer.shown(tile), object.size) else { continue };
                    let corner = (Vec2::Y - anchor) * object.size;
                    let sprite = fitted.sprite(tile, self.data.grid.layout, object.position, corner, object.rotation);
                    scene.sprite_standing(look.paint(sprite), |own| {
                        let of_tile = || sort_offset(&self.data.art(layer.shown(tile))?.properties);
                        own + sort_offset(&object.properties).or_else(of_tile).unwrap_or(0.0) + drop
                    });
                }
                ObjectShape::Text(text) => {
                    let foot = object.position.y + object.size.y + sort_offset(&object.properties).unwrap_or(0.0);
                    scene.standing_at(foot + drop, |scene| self.fonts.show(scene, object, text, look));
                }
                _ => {}
            }
        }
    }
}

/// Covers as much of `view` as the image does, repeated or not.
pub(super) fn show_image(scene: &mut Scene, texture: &Texture, repeat: BVec2, [low, high]: [Vec2; 2], look: Look) {
    // One sprite shows many copies, as many as a source rectangle can count.
    let size = texture.extent().as_vec2();
    let copies = ((high - low) / size).ceil().min((65535.0 / size).floor());
    let block = size * Vec2::select(repeat, copies, Vec2::ONE);
    let first = Vec2::select(repeat, (low / size).floor() * size, Vec2::ZERO);
    let blocks = Vec2::select(repeat, ((high - first) / block).ceil(), Vec2::ONE);
    if blocks.element_product() > 1e6 {
        return scene.fail(Error::Limit("the camera shows a repeating image layer too many times; zoom in".into()));
    }
    let sprite = look.paint(Sprite::new(texture).source(Rect::new(0, 0, block.x as u32, block.y as u32)));
    for row in 0..blocks.y as u32 {
        scene
            .extend((0..blocks.x as u32).map(|column| sprite.at(first + Vec2::new(column as f32, row as f32) * block)));
    }
}
