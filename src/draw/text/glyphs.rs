//! Glyphs on their way from a font, which knows no painter, into a painter's atlas.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use glam::IVec2;

use crate::draw::textures::{KEY_MASK, Textures};
use crate::draw::{Scene, Texture, TextureDesc};
use crate::gpu::Filter;
use crate::{Bitmap, Error, Result};

/// A glyph's pixels. It lives while its font has used it lately or a scene shows it, and its texture as long.
#[derive(Debug)]
pub(in crate::draw) struct Picture {
    pub bitmap: Bitmap,
    /// From the pen to its top left corner.
    pub offset: IVec2,
    /// An emoji keeps its own colours.
    pub colored: bool,
    pub filter: Filter,
    /// The key of its texture in the painter that drew it last. A scene guesses that the same one will draw it next.
    pub key: AtomicU32,
}

impl Picture {
    pub fn texture(&self) -> Texture {
        Texture::guessed(self.key.load(Ordering::Relaxed), self.bitmap.extent(), self.filter)
    }
}

/// The textures that a painter has made for glyphs.
#[derive(Default)]
pub(in crate::draw) struct Glyphs {
    /// By the picture's address, which the weak reference keeps from being used again.
    textures: HashMap<usize, (Weak<Picture>, Texture)>,
    corrected: Option<Scene>,
}

impl Glyphs {
    /// Gives each of the scene's glyphs a texture. If the scene guessed any key wrongly, returns a corrected copy.
    pub fn resolve<'a>(&'a mut self, textures: &mut Textures, scene: &'a Scene) -> Result<&'a Scene> {
        self.corrected = None;
        let mut swept = false;
        for (in_shape, list) in [(false, &scene.sprites), (true, &scene.shapes)] {
            for (index, picture) in &list.glyphs {
                let key = match self.textures.get(&Arc::as_ptr(picture).addr()) {
                    Some((_, texture)) => texture.key(),
                    None => {
                        if !std::mem::replace(&mut swept, true) {
                            self.sweep(textures)?;
                        }
                        self.add(textures, picture)?
                    }
                };
                if list.instances[*index].key & KEY_MASK != key {
                    picture.key.store(key, Ordering::Relaxed);
                    let copy = self.corrected.get_or_insert_with(|| scene.clone());
                    let instance = &mut if in_shape { &mut copy.shapes } else { &mut copy.sprites }.instances[*index];
                    instance.key = instance.key & !KEY_MASK | key;
                }
            }
        }
        Ok(self.corrected.as_ref().unwrap_or(scene))
    }

    fn sweep(&mut self, textures: &mut Textures) -> Result<()> {
        let mut unused = self.textures.extract_if(|_, (picture, _)| picture.strong_count() == 0);
        unused.try_for_each(|(_, (_, texture))| textures.remove(&texture))
    }

    fn add(&mut self, textures: &mut Textures, picture: &Arc<Picture>) -> Result<u32> {
        let texture =
            textures.add(&picture.bitmap, &TextureDesc { filter: picture.filter, ..TextureDesc::default() })?;
        if texture.binding() != 0 {
            textures.remove(&texture)?;
            let extent = texture.extent();
            return Err(Error::Limit(format!(
                "the atlas has no room for a {extent} glyph; draw it smaller, or remove textures"
            )));
        }
        self.textures.insert(Arc::as_ptr(picture).addr(), (Arc::downgrade(picture), texture));
        Ok(texture.key())
    }
}
