//! A map's text objects.

#[cfg(feature = "text")]
use glam::Vec2;

use super::data::{MapData, MapObject, MapText, ObjectShape};
#[cfg(not(feature = "text"))]
use crate::Error;
use crate::Result;
use crate::draw::scene::builder::Scene;
#[cfg(feature = "text")]
use crate::draw::scene::text::{Align, Font, Text};
use crate::draw::sprite::Look;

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

    pub fn show(&self, scene: &mut Scene, object: &MapObject, text: &MapText, look: Look) {
        // As in Tiled, a family that is not installed gives way to a plain sans.
        let font = self.find(text).unwrap_or_else(if text.bold { Font::sans_bold } else { Font::sans });
        let align = match text.align.x {
            _ if text.justify => Align::Justify,
            ..0.25 => Align::Left,
            ..0.75 => Align::Center,
            _ => Align::Right,
        };
        let shown = Text::new(&text.text).font(&font).size(text.size).align(align);
        let shown = shown.italic(text.italic).underline(text.underline).strikeout(text.strikeout).kerning(text.kerning);
        let shown = if text.wrap { shown.wrap(object.size.x) } else { shown };
        let needed = shown.measure();
        let overflows = object.size.min_element() > 0.0 && needed.cmpgt(object.size).any();
        let mut height = needed.y;
        if overflows && height > object.size.y {
            // Tiled drops the lines that would start below the box before it aligns the rest.
            let line = Text::new("x").font(&font).size(text.size).measure().y;
            height = height.min((object.size.y / line).ceil() * line);
        }
        let start = text.align * (object.size - height * Vec2::Y);
        let shown = shown.origin([text.align.x, 0.0]);
        let shown = if overflows { shown.clip([-start, object.size - start]) } else { shown };
        let at = object.position + Vec2::from_angle(object.rotation).rotate(start);
        let color = text.color.with_alpha(text.color.a * look.tint.a);
        scene.text(shown.at(at).rotation(object.rotation).tint(color).blend(look.blend).layer(look.layer).id(look.id));
    }
}

#[cfg(not(feature = "text"))]
impl Fonts {
    pub fn new(data: &MapData) -> Result<Self> {
        texts(data).next().map_or(Ok(Self()), |(object, _)| Err(Self::refuse(object)))
    }

    pub fn show(&self, scene: &mut Scene, object: &MapObject, _: &MapText, _: Look) {
        scene.fail(Self::refuse(object));
    }

    fn refuse(object: &MapObject) -> Error {
        Error::Unsupported(format!("the map's object {} is text; turn on ashglow's feature \"text\"", object.id))
    }
}
