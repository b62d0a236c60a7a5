//! Splits kept sprites into runs wherever their texture binding or their blend mode changes.

use std::collections::BTreeMap;

use crate::Result;
use crate::draw::instance::{Features, Instance};
use crate::draw::plan::{Run, Store};
use crate::draw::scene::Batch;
use crate::draw::textures::KEY_MASK;
use crate::draw::{BlendMode, Sprite};
use crate::error::ensure;

/// The features of all the sprites so far, for each binding and blend mode that any of them has had.
#[derive(Clone, Debug, Default)]
pub(super) struct Styles(BTreeMap<u32, Features>);

/// The bits of an instance's key that hold its binding and its blend mode.
#[inline]
fn style(sprite: &Instance) -> u32 {
    sprite.key & (3 << Instance::BLEND_SHIFT | if sprite.key & Instance::OWN_BINDING != 0 { KEY_MASK } else { 0 })
}

impl Styles {
    /// The sprite's compact form. Its runs will have `extra` besides what it needs now.
    #[inline]
    pub fn pack(&mut self, sprite: Sprite, extra: Features) -> Result<Instance> {
        ensure!(
            sprite.layer == 0 && !sprite.is_depth_tested(),
            Value,
            "a sprite that stays on the GPU has no layer or depth of its own; keep a set of sprites for each layer, and \
             name the layer when you add the set to a scene"
        );
        let (mut instance, features) = sprite.pack();
        instance.key |= if sprite.binding() == 0 { 0 } else { Instance::OWN_BINDING };
        *self.0.entry(style(&instance)).or_default() |= features | extra;
        Ok(instance)
    }

    /// Runs for `sprites`, which `store` holds from its start. If there is only one style, it does not look at them.
    pub fn runs<'a>(
        &self,
        state: u32,
        sprites: impl ExactSizeIterator<Item = &'a Instance>,
        store: impl Fn(BlendMode) -> Store,
    ) -> impl Iterator<Item = Run> {
        let (count, mut sprites, mut end) = (sprites.len(), sprites.peekable(), 0);
        std::iter::from_fn(move || {
            let (first, start) = (sprites.next().filter(|_| end < count)?, end);
            end = if self.0.len() == 1 { count } else { end + 1 };
            while end < count && sprites.next_if(|next| style(next) == style(first)).is_some() {
                end += 1;
            }
            let batch = Batch { state, binding: style(first) & KEY_MASK, depth_tested: false };
            Some(Run { batch, features: *self.0.get(&style(first))?, range: start..end, store: store(first.blend()) })
        })
    }
}
