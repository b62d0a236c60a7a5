//! Tells whether the choice of a path could be seen.
//!
//! A rasteriser rounds to the target's precision after each blend, and may be off by a level or more each time. In a
//! stack of faint sprites the errors add up, to dozens of levels. The compositor rounds once.

use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use super::overlap::{Overlap, Rectangle};
use crate::draw::list::{HostInstances, Item};
use crate::draw::resident::Textures;
use crate::draw::sprite::{BlendMode, Features, Instance, Shape};

/// The most that the paths may differ by, in half levels. tests/gpu/one_picture.rs tries the worst that stays within it.
const MOST_ERROR: u32 = 6;

/// Whether rasterising `items` could give a picture more than three levels from the compositor's.
pub(super) fn rounding_would_show<'a>(
    items: impl Iterator<Item = &'a Item> + Clone,
    instances: HostInstances<'a>,
    textures: &Textures,
    overlap: &mut Overlap,
) -> bool {
    let mixing = items.filter(|item| item.features.may_mix());
    if mixing.clone().map(|item| item.range().len()).sum::<usize>() < 3 {
        return false;
    }
    if mixing.clone().any(|item| item.on_device().is_some()) {
        return true;
    }
    let blended = mixing.flat_map(|item| {
        let drawable = instances.of(item).iter().filter(|sprite| sprite.is_drawable() && !sprite.is_triangle());
        drawable.flat_map(|sprite| {
            let parts = blended_parts(sprite, item, textures).into_iter();
            parts.map(|part| (item.view.pixels_under(part), error_of(sprite)))
        })
    });
    overlap.may_exceed(MOST_ERROR, blended)
}

/// What one blend may be off by, in half levels: one for the sprite's colour, one for the result, and one more where a
/// second factor is rounded.
fn error_of(sprite: &Instance) -> u32 {
    let rounds_alpha = sprite.tint[3] != 255 && sprite.shape() != Shape::Box;
    2 + u32::from(rounds_alpha || sprite.blend() == BlendMode::Multiply)
}

/// Boxes of the world outside which a sprite either replaces a pixel or leaves it alone.
fn blended_parts(sprite: &Instance, item: &Item, textures: &Textures) -> SmallVec<[Rectangle; 4]> {
    let is_looked_up = item.features.intersects(Features::PALETTE_SWAPS | Features::GRADIENT_FILLS);
    let may_fade = is_looked_up && sprite.finish().is_some();
    let opaque = sprite.tint[3] == 255 && sprite.blend() == BlendMode::Normal && !may_fade;
    if sprite.shape() != Shape::Box {
        let cut_out = opaque && !textures.may_mix(sprite.key & Instance::TEXTURE);
        return if cut_out { smallvec![] } else { smallvec![sprite.bounds()] };
    }
    // An anti-aliased edge reaches half a pixel each way.
    let pixel = item.view.zoom.recip();
    let [least, greatest] = sprite.bounds();
    let outer = [least - 0.5 * pixel, greatest + 0.5 * pixel];
    let [radius, stroke] = [sprite.extra, sprite.source[0]].map(f32::from_bits);
    let border = Vec2::new(pixel, pixel + radius.max(0.0));
    let inner = [outer[0] + border, outer[1] - border];
    let solid_inside = opaque && stroke == 0.0 && sprite.rotation == 0.0 && inner[0].cmplt(inner[1]).all();
    if !solid_inside {
        return smallvec![outer];
    }
    smallvec![
        [outer[0], outer[1].with_y(inner[0].y)],
        [outer[0].with_y(inner[1].y), outer[1]],
        [outer[0].with_y(inner[0].y), inner[1].with_x(inner[0].x)],
        [inner[0].with_x(inner[1].x), outer[1].with_y(inner[1].y)],
    ]
}
