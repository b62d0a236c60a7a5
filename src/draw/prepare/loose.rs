//! Takes the sprites in view out of the retained layers that are y-sorted, so that they can be sorted among the rest.

use std::ops::Range;

use super::finishes::FinishTable;
use crate::draw::scene::{Content, DrawKey, Scene, Span};
use crate::draw::sprite::Instance;
use crate::gpu::host_memory::try_reserve;
use crate::{Extent, Result};

const PURPOSE: &str = "sorting a retained layer";

#[derive(Default)]
pub(super) struct LooseSprites {
    pub instances: Vec<Instance>,
    /// One for each instance.
    pub spans: Vec<Span>,
    slots: Vec<u32>,
}

impl LooseSprites {
    pub fn clear(&mut self) {
        self.instances.clear();
        self.spans.clear();
    }

    /// If `span` stands for a y-sorted retained layer, adds that one's sprites in view, and returns their range.
    pub fn add(
        &mut self,
        scene: &Scene,
        span: &Span,
        target: Extent,
        finishes: &mut FinishTable,
    ) -> Result<Option<Range<usize>>> {
        let content = scene.states[span.key.state as usize].content.map(|index| &scene.contents[index]);
        let Some(&Content::SortedRetained { ref layer, state, overscan }) = content else { return Ok(None) };
        let first = self.instances.len();
        let own_state = &scene.states[state as usize];
        let Some(view) = own_state.view_within(target.rect().grown(overscan), target) else {
            return Ok(Some(first..first));
        };
        let layer = layer.lock();
        let overhang = scene.overhang(own_state, layer.largest_texel, view.zoom);
        let region = view.widened(overhang).bounds;

        let is_culled = layer.cull(region, &mut self.slots);
        let most = if is_culled { self.slots.len() } else { layer.sprites.len() };
        try_reserve(&mut self.instances, most, PURPOSE)?;
        try_reserve(&mut self.spans, most, PURPOSE)?;
        if is_culled {
            self.instances.extend(self.slots.iter().map(|&slot| layer.sprites[slot as usize]));
        } else {
            self.instances.extend(layer.sprites.iter().filter(|sprite| sprite.touches(region)));
        }
        let added = &mut self.instances[first..];
        for run in layer.runs(added.iter()) {
            let key = DrawKey { state, binding: run.binding, depth_tested: false };
            self.spans.extend(added[run.range].iter().map(|sprite| span.for_loose(key, run.features, sprite.foot())));
        }
        finishes.adopt(layer.finishes(), added)?;
        Ok(Some(first..self.instances.len()))
    }
}
