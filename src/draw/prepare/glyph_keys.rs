//! Gives a scene's glyphs the keys that they have in this painter.

use std::time::Instant;

use glam::Vec2;

use crate::draw::list::HostInstances;
use crate::draw::resident::{GlyphTextures, Textures};
use crate::draw::scene::{Scene, SpanList};
use crate::draw::sprite::Instance;
use crate::gpu::host_memory::try_reserve;
use crate::{Extent, Result};

/// A large glyph this many pixels outside the target still gets a texture, since a blur may bring it into view.
const MARGIN: f32 = 256.0;

/// A scene guesses each glyph's key. That is nearly always right, so it is copied only if a guess is wrong.
#[derive(Default)]
pub(in crate::draw) struct GlyphKeys {
    textures: GlyphTextures,
    /// Copies of the scene's sprites and of its mask shapes, each empty unless it had a wrong key.
    corrected: [Vec<Instance>; 2],
}

impl GlyphKeys {
    /// Gives each glyph a texture, and returns the scene's instances with the right keys. A large glyph that is far
    /// from a target of this size gets none.
    pub fn resolve<'a>(
        &'a mut self,
        textures: &mut Textures,
        scene: &'a Scene,
        target: Extent,
    ) -> Result<HostInstances<'a>> {
        let lists = [&scene.sprites, &scene.mask_shapes];
        let now = Instant::now();
        let resolved: Result<()> = lists.into_iter().zip(&mut self.corrected).try_for_each(|(list, corrected)| {
            *corrected = Vec::new();
            let mut sight = Sight { scene, list, target, span: 0, bounds: None };
            for (index, glyph) in &list.glyphs {
                // Out of sight, it does not matter which texture a glyph has guessed.
                if glyph.is_large() && !sight.reaches(*index) {
                    continue;
                }
                let key = self.textures.show(textures, glyph, now)?;
                if list.instances[*index].key & Instance::TEXTURE != key {
                    glyph.key.store(key, std::sync::atomic::Ordering::Relaxed);
                    correct(corrected, list, *index, key)?;
                }
            }
            Ok(())
        });
        self.textures.sweep(textures, now)?;
        resolved?;
        let [sprites, mask_shapes] = [0, 1].map(|which| match &self.corrected[which][..] {
            [] => &lists[which].instances[..],
            corrected => corrected,
        });
        Ok(HostInstances { sprites, mask_shapes })
    }
}

/// Finds which of a list's instances are near the target. It must be asked in their order.
struct Sight<'a> {
    scene: &'a Scene,
    list: &'a SpanList,
    target: Extent,
    span: usize,
    /// A state, and the box of the world that is near the target in it.
    bounds: Option<(u32, [Vec2; 2])>,
}

impl Sight<'_> {
    fn reaches(&mut self, instance: usize) -> bool {
        while self.list.range(self.span).end <= instance {
            self.span += 1;
        }
        let index = self.list.spans[self.span].key.state;
        let known = self.bounds.filter(|(state, _)| *state == index).map(|(_, bounds)| bounds);
        let bounds = known.unwrap_or_else(|| {
            let state = self.scene.states[index as usize];
            let [least, greatest] = state.camera.visible(state.viewport.unwrap_or(self.target.rect()));
            let margin = MARGIN / state.camera.zoom;
            [least - margin, greatest + margin]
        });
        self.bounds = Some((index, bounds));
        self.list.instances[instance].touches(bounds)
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
