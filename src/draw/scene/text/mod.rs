//! Text. Each glyph is a sprite, rasterised for the size that it has on screen.

// A glyph's pixels.
mod bitmap;
mod cache;
mod color;
mod picture;
mod vector;

// Where glyphs come from, and where they go.
mod chain;
mod face;
mod installed;
mod layout;
mod shaping;

// From a text to sprites.
mod builder;
mod flatten;
mod font;
mod part;
mod place;
mod resolution;

use glam::Vec2;

#[cfg(feature = "assets")]
pub(crate) use self::bitmap::{BitmapFont, BitmapGlyph};
pub use self::builder::{Text, TextSpan};
pub use self::font::Font;
pub use self::layout::Align;
use self::layout::Shaped;
use self::part::Part;
use self::place::Placer;
use super::builder::Scene;
use crate::draw::sprite::{Look, Sprite, foot_below_origin};

impl Scene {
    /// Adds text, rasterised for the current camera's zoom. Unless it is turned or scaled, each line starts on a whole
    /// pixel.
    pub fn text(&mut self, text: Text<'_>) {
        let Some(shaped) = text.shaped().filter(|_| self.camera().is_valid()) else { return };
        // By its box and not its ink, so that no descender, shadow or fade changes who is in front.
        let height = shaped.size.y * text.unit() * text.scale.unwrap_or(1.0);
        let foot = text.look.position.y + foot_below_origin(text.origin.y, height);
        self.standing_at(foot, |scene| scene.add_text(&text, &shaped));
    }

    fn add_text(&mut self, text: &Text<'_>, shaped: &Shaped) {
        let camera = self.camera();
        let look = text.scale.map_or(text.look, |scale| text.look.scaled(scale));
        let is_upright = look.rotation == 0.0 && camera.rotation == 0.0;
        let placer = Placer::new(text, shaped, camera.zoom, is_upright);
        let scale = text.scale.unwrap_or(1.0);
        let axis = Vec2::from_angle(look.rotation) * scale;
        let to_anchor = axis.rotate(placer.anchor());
        let is_on_pixels = is_upright && (text.scale.is_none() || text.own_font().0.chain.is_pixel_art());
        let anchor = match (is_on_pixels, self.current().snapping) {
            (false, _) => look.position + to_anchor,
            (true, false) => self.nearest_pixel(look.position + to_anchor),
            // Rounded apart, it keeps its distance from a sprite that has the same position.
            (true, true) => camera.snap(look.position) + camera.snap(to_anchor),
        };

        let clip = text.clip.map(|corners| {
            let start = Vec2::from_angle(-look.rotation).rotate(anchor - look.position) / scale;
            corners.map(|corner| corner - start)
        });

        let mut add = |mut part: Part| {
            let source = clip.and_then(|corners| part.clip(corners));
            if clip.is_some() && part.size.min_element() <= 0.0 {
                return;
            }
            let sprite = match &part.glyph {
                Some(glyph) => Sprite::new(&glyph.guess_texture()).size(part.size * scale),
                None => Sprite::rectangle(part.size * scale),
            };
            let sprite = source.map_or(sprite, |source| sprite.source(source));
            let tint = part.color.with_alpha(part.color.a * look.tint.a);
            self.sprite(Look { tint, ..look }.apply(sprite).at(anchor + axis.rotate(part.at)));
            if let Some(glyph) = part.glyph {
                self.sprites.mark_last_as_glyph(glyph);
            }
        };
        if placer.needs_flattening {
            let list = |parts: &mut Vec<Part>| placer.for_each_part(|part| parts.push(part));
            let tiles = text.own_font().0.flattener.lock().flatten(list);
            tiles.iter().cloned().for_each(&mut add);
        } else {
            placer.for_each_part(add);
        }
    }

    /// The point of the world nearest to this one that the current camera, unturned, shows at the corner of a pixel.
    fn nearest_pixel(&self, point: Vec2) -> Vec2 {
        let camera = self.camera();
        // The pivot of a target whose size is not known yet may fall halfway across a pixel. A quarter is then as far as
        // can be from both places where nearest sampling would have a tie.
        let pivot = match self.viewport() {
            Some(viewport) => -(camera.pivot * viewport.extent().as_vec2()),
            None => Vec2::select(camera.pivot.fract().cmpeq(Vec2::ZERO), Vec2::ZERO, Vec2::splat(0.25)),
        };
        camera.position + (((point - camera.position) * camera.zoom - pivot).round() + pivot) / camera.zoom
    }
}

#[cfg(test)]
mod tests;
