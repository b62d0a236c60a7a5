//! Paints a text's shadow, outline and glyphs into one picture, so that they fade as one.
//!
//! Drawn one by one, translucent outlines would darken where they meet, and show through the letters.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec4};
use rustc_hash::FxHasher;

use super::cache::Cache;
use super::part::{Coat, Part};
use crate::draw::resident::Glyph;
use crate::gpu::Filter;
use crate::{Bitmap, Color, Extent};

/// A text whose picture would have more texels than this is not flattened.
const MOST_TEXELS: f32 = (1 << 24) as f32;
/// The picture is cut into squares of this side, which fit the atlas. Only those in view are painted.
const TILE: i32 = 512;
/// In parts.
const BUDGET: usize = 1 << 14;
const CEILING: usize = 1 << 18;
/// A picture that is kept counts as one part for so many texels.
const TEXELS_PER_PART: u64 = 64;
/// Edges this close to a texel's are on it, but for rounding.
const EDGE_TOLERANCE: f32 = 1.0 / 64.0;

struct Flat {
    parts: Arc<[Part]>,
    tiles: Arc<[Part]>,
}

/// The texts that a font has flattened lately.
pub(super) struct Flattener {
    flats: Cache<u64, Arc<Flat>>,
    /// Scratch, so that a text that is known allocates nothing.
    parts: Vec<Part>,
}

impl Flattener {
    pub fn new() -> Self {
        Self { flats: Cache::new(BUDGET, CEILING), parts: Vec::new() }
    }

    /// Parts that look as those that `list` adds do together, and do not overlap.
    pub fn flatten(&mut self, list: impl FnOnce(&mut Vec<Part>)) -> Arc<[Part]> {
        list(&mut self.parts);
        let parts = self.parts.as_slice();
        let mut hasher = FxHasher::default();
        parts.iter().for_each(|part| identity(part).hash(&mut hasher));
        let key = hasher.finish();
        let known = self.flats.get(key).filter(|flat| flat.parts.iter().map(identity).eq(parts.iter().map(identity)));
        let make = || {
            let tiles: Arc<[Part]> = tiles_of(parts).map_or_else(|| parts.into(), Arc::from);
            let kept = tiles.iter().filter_map(|tile| tile.glyph.as_ref()).filter(|glyph| !glyph.is_large());
            let cost = parts.len() + kept.map(|glyph| glyph.extent.area() / TEXELS_PER_PART).sum::<u64>() as usize;
            (Arc::new(Flat { parts: parts.into(), tiles }), cost)
        };
        let flat = known.unwrap_or_else(|| self.flats.make(key, make));
        self.parts.clear();
        self.parts.shrink_to(BUDGET);
        flat.tiles.clone()
    }
}

/// Equal for parts that look the same. A kept part keeps its glyph's address from being used again.
fn identity(part: &Part) -> (Option<*const Glyph>, [u32; 8]) {
    let Color { r, g, b, a } = part.color;
    let numbers = [part.at.x, part.at.y, part.size.x, part.size.y, r, g, b, a];
    (part.glyph.as_ref().map(Arc::as_ptr), numbers.map(f32::to_bits))
}

/// `None` if there would be too many, or no part is a glyph.
fn tiles_of(parts: &[Part]) -> Option<Vec<Part>> {
    let glyphs = || parts.iter().filter_map(|part| Some((part, part.glyph.as_ref()?)));
    let texel = glyphs().map(|(part, glyph)| part.size.x / glyph.extent.width as f32).reduce(f32::min)?;
    let is_filtered = glyphs().any(|(_, glyph)| glyph.filter == Filter::Linear);
    let filter = if is_filtered { Filter::Linear } else { Filter::Nearest };
    // Texels hold nothing brighter than white, so the rest is left to the tint.
    let peak = parts.iter().fold(1.0, |peak: f32, part| peak.max(part.color.r).max(part.color.g).max(part.color.b));

    let mut stamps: Vec<Stamp> = parts.iter().map(|part| Stamp::new(part, texel, peak)).collect();
    stamps.sort_by(|a, b| a.coat.cmp(&b.coat).then(a.color.w.total_cmp(&b.color.w)));
    let least = stamps.iter().map(|stamp| stamp.corner).reduce(Vec2::min)?.floor() - 1.0;
    let greatest = stamps.iter().map(|stamp| stamp.corner + stamp.size).reduce(Vec2::max)?.ceil() + 1.0;
    let fits = (greatest - least).element_product() <= MOST_TEXELS && least.abs().max_element() <= MOST_TEXELS;
    let [least, greatest] = fits.then(|| [least, greatest].map(|corner| corner.as_ivec2()))?;

    let count = (greatest - least + TILE - 1) / TILE;
    let tile = |index: i32| {
        let first = least + IVec2::new(index % count.x, index / count.x) * TILE;
        let end = (first + TILE).min(greatest);
        let own: Vec<Stamp> = stamps.iter().filter(|stamp| stamp.texels([first, end]).is_some()).cloned().collect();
        let extent = Extent::new((end.x - first.x) as u32, (end.y - first.y) as u32);
        (!own.is_empty()).then(|| Part {
            glyph: Some(Arc::new(Glyph::on_demand(extent, filter, move || paint(&own, first, extent)))),
            coat: Coat::Fill,
            at: first.as_vec2() * texel,
            size: extent.as_vec2() * texel,
            color: Color::rgb(peak, peak, peak),
        })
    };
    Some((0..count.x * count.y).filter_map(tile).collect())
}

/// A part, in texels of the picture.
#[derive(Clone)]
struct Stamp {
    glyph: Option<Arc<Glyph>>,
    coat: Coat,
    corner: Vec2,
    size: Vec2,
    /// Premultiplied.
    color: Vec4,
}

impl Stamp {
    fn new(part: &Part, texel: f32, peak: f32) -> Self {
        let whole = |v: Vec2| Vec2::select((v - v.round()).abs().cmplt(Vec2::splat(EDGE_TOLERANCE)), v.round(), v);
        let Color { r, g, b, a } = part.color;
        let color = Color::rgba(r / peak, g / peak, b / peak, a.clamp(0.0, 1.0)).premultiplied().into();
        Self {
            glyph: part.glyph.clone(),
            coat: part.coat,
            corner: whole(part.at / texel),
            size: whole(part.size / texel),
            color,
        }
    }

    /// The first and the end of the texels whose centres it covers within these, if any.
    fn texels(&self, [first, end]: [IVec2; 2]) -> Option<[IVec2; 2]> {
        let first = self.corner.round().as_ivec2().max(first);
        let end = (self.corner + self.size).round().as_ivec2().min(end);
        first.cmplt(end).all().then_some([first, end])
    }
}

/// Each stamp replaces what it covers, however translucent its colour: the stamps are a knockout group.
fn paint(stamps: &[Stamp], origin: IVec2, extent: Extent) -> Bitmap {
    let mut texels = vec![Vec4::ZERO; extent.area() as usize];
    for stamp in stamps {
        let Some([first, end]) = stamp.texels([origin, origin + extent.as_vec2().as_ivec2()]) else { continue };
        let source =
            stamp.glyph.as_ref().map(|glyph| (glyph.bitmap(), glyph.filter, glyph.extent.as_vec2() / stamp.size));
        for y in first.y..end.y {
            let row = &mut texels[((y - origin.y) as u32 * extent.width) as usize..];
            for x in first.x..end.x {
                let from_corner = IVec2::new(x, y).as_vec2() + 0.5 - stamp.corner;
                let own = source
                    .as_ref()
                    .map_or(Vec4::ONE, |(bitmap, filter, scale)| sample(bitmap, from_corner * *scale, *filter));
                let texel = &mut row[(x - origin.x) as usize];
                *texel = own * stamp.color + *texel * (1.0 - own.w);
            }
        }
    }
    let straight = |texel: Vec4| (texel.truncate() / texel.w.max(f32::MIN_POSITIVE)).extend(texel.w);
    Bitmap::from_fn(extent, |x, y| {
        (straight(texels[(y * extent.width + x) as usize]) * 255.0 + 0.5).to_array().map(|level| level as u8)
    })
}

/// Premultiplied.
fn sample(bitmap: &Bitmap, point: Vec2, filter: Filter) -> Vec4 {
    let texel = |at: IVec2| {
        let texel = bitmap.get(at.x.cast_unsigned(), at.y.cast_unsigned()).unwrap_or_default();
        Vec4::from(Color::from_bytes(texel).premultiplied())
    };
    let first = (point - 0.5).floor();
    let share = point - 0.5 - first;
    if filter == Filter::Nearest || share == Vec2::ZERO {
        return texel(point.as_ivec2());
    }
    let row = |at: IVec2| texel(at).lerp(texel(at + IVec2::X), share.x);
    row(first.as_ivec2()).lerp(row(first.as_ivec2() + IVec2::Y), share.y)
}
