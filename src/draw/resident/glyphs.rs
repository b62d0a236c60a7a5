//! Glyphs on their way from a font, which knows no painter, into a painter's atlas.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Weak};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::textures::Textures;
#[cfg(feature = "text")]
use crate::draw::sprite::Features;
use crate::draw::sprite::{Texture, TextureDesc};
use crate::gpu::Filter;
use crate::{Bitmap, Error, Result};

/// A glyph's pixels. It lives while its font has used it lately or a scene shows it, and its texture as long.
#[derive(Debug)]
#[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only fonts make glyphs"))]
pub(crate) struct Glyph {
    pub bitmap: Bitmap,
    /// From the pen to its top left corner.
    pub offset: IVec2,
    /// An emoji keeps its own colours.
    pub colored: bool,
    pub filter: Filter,
    /// The key of its texture in the painter that drew it last.
    pub key: AtomicU32,
}

impl Glyph {
    /// Its texture, if the painter that drew it last also draws it next. Every painter checks the key.
    #[cfg(feature = "text")]
    pub fn guess_texture(&self) -> Texture {
        let features = Features::TRANSLUCENT | Features::of_filter(self.filter);
        Texture::new(self.key.load(std::sync::atomic::Ordering::Relaxed), 0, false, self.bitmap.extent(), features)
    }
}

/// The textures that a painter has made for glyphs.
#[derive(Default)]
pub(crate) struct GlyphTextures {
    /// By the glyph's address, which the weak reference keeps from being used again.
    textures: FxHashMap<usize, (Weak<Glyph>, Texture)>,
}

impl GlyphTextures {
    /// The key of the glyph's texture, if it has one.
    #[inline]
    pub fn key_of(&self, glyph: &Arc<Glyph>) -> Option<u32> {
        self.textures.get(&Arc::as_ptr(glyph).addr()).map(|(_, texture)| texture.key())
    }

    /// Gives a glyph a texture, and returns its key.
    pub fn add(&mut self, textures: &mut Textures, glyph: &Arc<Glyph>) -> Result<u32> {
        let texture = textures.add(&glyph.bitmap, &TextureDesc { filter: glyph.filter, ..TextureDesc::default() })?;
        if texture.binding() != Texture::ATLAS {
            textures.remove_unshown(&texture)?;
            let extent = texture.extent();
            return Err(Error::Limit(format!(
                "the atlas has no room for a {extent} glyph; draw it smaller, or remove textures"
            )));
        }
        self.textures.insert(Arc::as_ptr(glyph).addr(), (Arc::downgrade(glyph), texture));
        Ok(texture.key())
    }

    /// Frees the textures of the glyphs that are gone.
    pub fn sweep(&mut self, textures: &mut Textures) -> Result<()> {
        let mut unused = self.textures.extract_if(|_, (glyph, _)| glyph.strong_count() == 0);
        unused.try_for_each(|(_, (_, texture))| textures.remove_unshown(&texture))
    }
}
