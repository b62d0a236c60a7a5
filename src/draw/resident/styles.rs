//! Splits resident sprites into runs, wherever a draw or a path might have to change.

use std::collections::BTreeMap;
use std::ops::Range;

use super::finish_set::FinishSet;
use crate::Result;
use crate::draw::sprite::{BlendMode, Features, Instance, Sprite, Texture};
use crate::error::ensure;

/// The most sprites in one buffer. That is 96 MiB, and every device can bind 128.
pub(crate) const PAGE_LEN: usize = 1 << 21;

/// Neighbours that have one texture binding and one blend mode, and are all triangles or none.
#[derive(Clone, Debug)]
pub(crate) struct StyleRun {
    pub range: Range<usize>,
    pub binding: u32,
    pub blend: BlendMode,
    pub features: Features,
}

/// The features of all the sprites so far, for each style that any of them has had.
#[derive(Clone, Debug, Default)]
pub(super) struct Styles(BTreeMap<u32, Features>);

/// The bits of an instance's key that all of a run have in common.
#[inline]
fn style_of(sprite: &Instance) -> u32 {
    let binding = if sprite.has(Instance::STANDALONE) { Instance::TEXTURE } else { 0 };
    sprite.key & (Instance::BLEND | Instance::TRIANGLE | binding)
}

impl Styles {
    /// The sprite's compact form, whose finish goes into `finishes`. `widen` adds to its features what it may come to need.
    #[inline(always)]
    pub fn pack(
        &mut self,
        sprite: Sprite,
        finishes: &mut FinishSet,
        widen: impl FnOnce(Features) -> Features,
    ) -> Result<Instance> {
        ensure!(
            sprite.layer == 0 && !sprite.is_depth_tested(),
            Value,
            "a sprite that stays on the GPU has no layer or depth of its own; keep a set of sprites for each layer, and \
             name the layer when you add the set to a scene"
        );
        let (mut instance, mut features) = sprite.pack();
        if let Some(finish) = sprite.packed_finish(&instance) {
            features |= finish.features();
            instance = instance.with_finish(finishes.acquire(finish)?);
        }
        if sprite.binding() != Texture::ATLAS {
            instance.key |= Instance::STANDALONE;
        }
        *self.0.entry(style_of(&instance)).or_default() |= widen(features);
        Ok(instance)
    }

    /// The runs of `sprites`, which were packed here. If there is only one style, it looks at only the first.
    pub fn runs<'a>(&self, sprites: impl ExactSizeIterator<Item = &'a Instance>) -> impl Iterator<Item = StyleRun> {
        let count = sprites.len();
        let mut sprites = sprites.peekable();
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = end;
            let first = sprites.next().filter(|_| start < count)?;
            let style = style_of(first);
            end = if self.0.len() == 1 { count } else { start + 1 };
            while end < count && sprites.next_if(|next| style_of(next) == style).is_some() {
                end += 1;
            }
            let features = *self.0.get(&style)?;
            Some(StyleRun { range: start..end, binding: style & Instance::TEXTURE, blend: first.blend(), features })
        })
    }
}
