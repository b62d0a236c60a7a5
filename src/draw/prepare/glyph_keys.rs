//! Gives a scene's glyphs the keys that they have in this painter.

use crate::Result;
use crate::draw::list::HostInstances;
use crate::draw::resident::{GlyphTextures, Textures};
use crate::draw::scene::{Scene, SpanList};
use crate::draw::sprite::Instance;
use crate::gpu::host_memory::try_reserve;

/// A scene guesses each glyph's key. That is nearly always right, so it is copied only if a guess is wrong.
#[derive(Default)]
pub(in crate::draw) struct GlyphKeys {
    textures: GlyphTextures,
    /// Copies of the scene's sprites and of its mask shapes, each empty unless it had a wrong key.
    corrected: [Vec<Instance>; 2],
}

impl GlyphKeys {
    /// Gives each glyph a texture, and returns the scene's instances with the right keys.
    pub fn resolve<'a>(&'a mut self, textures: &mut Textures, scene: &'a Scene) -> Result<HostInstances<'a>> {
        let lists = [&scene.sprites, &scene.mask_shapes];
        let mut swept = false;
        for (list, corrected) in lists.into_iter().zip(&mut self.corrected) {
            *corrected = Vec::new();
            for (index, glyph) in &list.glyphs {
                let key = match self.textures.key_of(glyph) {
                    Some(key) => key,
                    None => {
                        if !std::mem::replace(&mut swept, true) {
                            self.textures.sweep(textures)?;
                        }
                        self.textures.add(textures, glyph)?
                    }
                };
                if list.instances[*index].key & Instance::TEXTURE != key {
                    glyph.key.store(key, std::sync::atomic::Ordering::Relaxed);
                    correct(corrected, list, *index, key)?;
                }
            }
        }
        let [sprites, mask_shapes] = [0, 1].map(|which| match &self.corrected[which][..] {
            [] => &lists[which].instances[..],
            corrected => corrected,
        });
        Ok(HostInstances { sprites, mask_shapes })
    }
}

fn correct(corrected: &mut Vec<Instance>, list: &SpanList, index: usize, key: u32) -> Result<()> {
    if corrected.is_empty() {
        try_reserve(corrected, list.instances.len(), "a scene's sprites")?;
        corrected.extend_from_slice(&list.instances);
    }
    let instance = &mut corrected[index];
    instance.key = (instance.key & !Instance::TEXTURE) | key;
    Ok(())
}
