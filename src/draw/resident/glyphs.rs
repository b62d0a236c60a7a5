//! Glyphs on their way from a font, which knows no painter, into a painter's atlas.

use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::textures::Textures;
#[cfg(feature = "text")]
use crate::draw::sprite::Features;
use crate::draw::sprite::{Texture, TextureDesc};
use crate::gpu::Filter;
use crate::{Bitmap, Error, Extent, Result};

/// A glyph of more texels than this is painted only when it comes into view, and only the atlas keeps its pixels.
const SMALL_TEXELS: u64 = 64 * 64;
/// A small glyph counts as this many texels, since it also takes one of a painter's textures.
const LEAST_COST: u64 = 1024;
/// Past this many texels, the glyphs that have not been shown for a while give up their textures.
const BUDGET: u64 = 1 << 23;
const PATIENCE: Duration = Duration::from_secs(1);
/// Past this many, all do that are not in the scene.
const CEILING: u64 = 1 << 26;

#[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only fonts make glyphs"))]
enum Pixels {
    Kept(Bitmap),
    OnDemand(Box<dyn Fn() -> Bitmap + Send + Sync>),
}

/// A glyph's pixels. It lives while its font has used it lately or a scene shows it, and its texture no longer.
#[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only fonts make glyphs"))]
pub(crate) struct Glyph {
    pixels: Pixels,
    pub extent: Extent,
    /// From the pen to its top left corner, in its texels.
    pub offset: IVec2,
    /// How much larger than was asked for its texels are.
    pub stretch: f32,
    /// An emoji keeps its own colours.
    pub colored: bool,
    pub filter: Filter,
    /// The key of its texture in the painter that drew it last.
    pub key: AtomicU32,
}

impl Glyph {
    /// A glyph that starts at the pen. If it is small, it is painted at once.
    #[cfg(feature = "text")]
    pub fn on_demand(extent: Extent, filter: Filter, paint: impl Fn() -> Bitmap + Send + Sync + 'static) -> Self {
        let is_small = extent.area() <= SMALL_TEXELS;
        let pixels = if is_small { Pixels::Kept(paint()) } else { Pixels::OnDemand(Box::new(paint)) };
        Self { pixels, extent, offset: IVec2::ZERO, stretch: 1.0, colored: false, filter, key: AtomicU32::new(0) }
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.extent.area() > SMALL_TEXELS
    }

    pub fn bitmap(&self) -> Cow<'_, Bitmap> {
        match &self.pixels {
            Pixels::Kept(bitmap) => Cow::Borrowed(bitmap),
            Pixels::OnDemand(paint) => Cow::Owned(paint()),
        }
    }

    /// Its texture, if the painter that drew it last also draws it next. Every painter checks the key.
    #[cfg(feature = "text")]
    #[inline]
    pub fn guess_texture(&self) -> Texture {
        let features = Features::TRANSLUCENT | Features::of_filter(self.filter);
        Texture::new(self.key.load(std::sync::atomic::Ordering::Relaxed), 0, false, self.extent, features)
    }
}

impl fmt::Debug for Glyph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Glyph({})", self.extent)
    }
}

struct Entry {
    glyph: Weak<Glyph>,
    texture: Texture,
    shown: Instant,
}

/// The textures that a painter has made for glyphs.
#[derive(Default)]
pub(crate) struct GlyphTextures {
    /// By the glyph's address, which the weak reference keeps from being used again.
    entries: FxHashMap<usize, Entry>,
    cost: u64,
    has_grown: bool,
    swept: Option<Instant>,
}

fn cost_of(texture: &Texture) -> u64 {
    texture.extent().area().max(LEAST_COST)
}

impl GlyphTextures {
    /// The key of the glyph's texture, which is made if it has none. `now` is the same for all of a scene.
    #[inline]
    pub fn show(&mut self, textures: &mut Textures, glyph: &Arc<Glyph>, now: Instant) -> Result<u32> {
        let Some(entry) = self.entries.get_mut(&Arc::as_ptr(glyph).addr()) else {
            return self.add(textures, glyph, now);
        };
        entry.shown = now;
        Ok(entry.texture.key())
    }

    #[cold]
    fn add(&mut self, textures: &mut Textures, glyph: &Arc<Glyph>, now: Instant) -> Result<u32> {
        self.has_grown = true;
        let texture = textures.add(&glyph.bitmap(), &TextureDesc { filter: glyph.filter, ..TextureDesc::default() })?;
        if texture.binding() != Texture::ATLAS {
            textures.remove_unshown(&texture)?;
            let extent = texture.extent();
            return Err(Error::Limit(format!(
                "the atlas has no room for a {extent} glyph; draw it smaller, or remove textures"
            )));
        }
        self.cost += cost_of(&texture);
        self.entries.insert(Arc::as_ptr(glyph).addr(), Entry { glyph: Arc::downgrade(glyph), texture, shown: now });
        Ok(texture.key())
    }

    /// Frees the textures of the glyphs that are gone, and if there are many, of those that are not being shown. Call
    /// it after each scene.
    pub fn sweep(&mut self, textures: &mut Textures, now: Instant) -> Result<()> {
        let is_due = self.cost > BUDGET && self.swept.is_none_or(|swept| now - swept > PATIENCE);
        if !(std::mem::take(&mut self.has_grown) || is_due) {
            return Ok(());
        }
        self.swept = Some(now);
        let patience = match self.cost {
            cost if cost > CEILING => Duration::ZERO,
            cost if cost > BUDGET => PATIENCE,
            _ => Duration::MAX,
        };
        let is_unused = |entry: &Entry| entry.glyph.strong_count() == 0 || now - entry.shown > patience;
        self.entries.extract_if(|_, entry| is_unused(entry)).try_for_each(|(_, entry)| {
            self.cost -= cost_of(&entry.texture);
            textures.remove_unshown(&entry.texture)
        })
    }
}

#[cfg(all(test, feature = "text"))]
mod tests {
    use super::*;
    use crate::gpu::{Device, DeviceDesc};

    #[test]
    fn a_texture_goes_with_its_glyph_or_once_there_are_many_and_it_is_not_shown() -> Result<()> {
        let mut textures = Textures::new(&Device::new(&DeviceDesc::default())?)?;
        let extent = Extent::new(1, 1);
        let dot =
            |_| Arc::new(Glyph::on_demand(extent, Filter::Nearest, move || Bitmap::from_fn(extent, |_, _| [9; 4])));
        let mut glyphs: Vec<Arc<Glyph>> = (0..BUDGET / LEAST_COST + 2).map(dot).collect();
        let mut resident = GlyphTextures::default();
        let start = Instant::now();
        let mut show = |glyphs: &[Arc<Glyph>], seconds: u64| -> Result<usize> {
            let now = start + Duration::from_secs(seconds);
            glyphs.iter().try_for_each(|glyph| resident.show(&mut textures, glyph, now).map(drop))?;
            resident.sweep(&mut textures, now)?;
            Ok(textures.slots().flatten().count())
        };
        assert_eq!(show(&glyphs[..5], 0)?, 5);
        glyphs.remove(0);
        assert_eq!(show(&glyphs[4..5], 10)?, 5);
        assert_eq!(show(&glyphs, 20)?, glyphs.len());
        assert_eq!(show(&glyphs[..3], 21)?, glyphs.len());
        assert_eq!(show(&glyphs[..3], 22)?, 3);
        Ok(())
    }
}
