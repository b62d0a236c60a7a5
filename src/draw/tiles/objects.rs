//! A map's object layers and image layers, as sprites.

use glam::{BVec2, Vec2};

use super::{MapData, MapLayer, MapObject, MapText, ObjectShape, TileMap};
use crate::draw::look::Look;
#[cfg(feature = "text")]
use crate::draw::{Align, Font, Text};
use crate::draw::{Scene, Sprite, Texture};
use crate::{Error, Rect, Result};

impl TileMap {
    /// `look` has the id of the first object.
    pub(super) fn show_objects(&self, scene: &mut Scene, layer: &MapLayer, objects: &[MapObject], look: Look) {
        for (object, index) in objects.iter().zip(0..).filter(|(object, _)| object.visible) {
            let look = Look { tint: look.tint.with_alpha(look.tint.a * object.opacity), ..look.nth(index) };
            match &object.shape {
                &ObjectShape::Tile { tile, anchor } => {
                    let Some(fitted) = self.fit(layer.shown(tile), object.size) else { continue };
                    let corner = (Vec2::Y - anchor) * object.size;
                    let sprite = fitted.sprite(tile, self.data.grid.layout, object.position, corner, object.rotation);
                    scene.sprite(look.paint(sprite));
                }
                ObjectShape::Text(text) => self.fonts.show(scene, object, text, look),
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

/// The font for each family, regular or bold, that a map's text names.
#[derive(Debug, Default)]
pub(super) struct Fonts(#[cfg(feature = "text")] Vec<(String, bool, Font)>);

fn texts(data: &MapData) -> impl Iterator<Item = (&MapObject, &MapText)> {
    data.objects().filter_map(|object| match &object.shape {
        ObjectShape::Text(text) => Some((object, text)),
        _ => None,
    })
}

#[cfg(feature = "text")]
impl Fonts {
    pub fn new(data: &MapData) -> Result<Self> {
        let mut fonts = Self::default();
        for (_, text) in texts(data).filter(|(_, text)| text.family != "sans-serif") {
            if fonts.find(text).is_none() {
                fonts.0.extend(
                    Font::installed(&text.family, text.bold).map(|font| (text.family.clone(), text.bold, font)),
                );
            }
        }
        Ok(fonts)
    }

    fn find(&self, text: &MapText) -> Option<Font> {
        self.0
            .iter()
            .find(|(family, bold, _)| *family == text.family && *bold == text.bold)
            .map(|(.., font)| font.clone())
    }

    fn show(&self, scene: &mut Scene, object: &MapObject, text: &MapText, look: Look) {
        // As in Tiled, a family that is not installed gives way to a plain sans.
        let font = self.find(text).unwrap_or_else(if text.bold { Font::sans_bold } else { Font::sans });
        let align = match text.align.x {
            _ if text.justify => Align::Justify,
            ..0.25 => Align::Left,
            ..0.75 => Align::Center,
            _ => Align::Right,
        };
        let shown = Text::new(&text.text).font(&font).size(text.size).align(align).origin(text.align);
        let shown = shown.italic(text.italic).underline(text.underline).strikeout(text.strikeout).kerning(text.kerning);
        let shown = if text.wrap { shown.wrap(object.size.x) } else { shown };
        let at = object.position + Vec2::from_angle(object.rotation).rotate(text.align * object.size);
        let color = text.color.with_alpha(text.color.a * look.tint.a);
        scene.text(shown.at(at).rotation(object.rotation).tint(color).blend(look.blend).layer(look.layer).id(look.id));
    }
}

#[cfg(not(feature = "text"))]
impl Fonts {
    pub fn new(data: &MapData) -> Result<Self> {
        texts(data).next().map_or(Ok(Self()), |(object, _)| Err(Self::refuse(object)))
    }

    fn show(&self, scene: &mut Scene, object: &MapObject, _: &MapText, _: Look) {
        scene.fail(Self::refuse(object));
    }

    fn refuse(object: &MapObject) -> Error {
        Error::Unsupported(format!("the map's object {} is text; turn on ashglow's feature \"text\"", object.id))
    }
}
