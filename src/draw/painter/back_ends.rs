//! Takes a draw list's steps in turn, and hands each to the back end that does it.

use crate::draw::compositor::Compositor;
use crate::draw::effects::{Chain, Effect};
use crate::draw::list::{Attachments, Batch, DrawList, Step};
use crate::draw::raster::Rasterizer;
use crate::draw::scene::Effects;
use crate::gpu::idle::{IdleClock, Patience};
use crate::gpu::{Frame, Image, ImageCopy};
use crate::{Color, Rect, Result};

#[derive(Default)]
pub(super) struct BackEnds {
    pub rasterizer: Rasterizer,
    pub compositor: Compositor,
    /// For the effects of groups.
    chain: Chain,
    idle_chain: IdleClock,
}

impl BackEnds {
    pub fn draw(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>) -> Result<()> {
        let has_effects = list.steps.iter().any(|step| matches!(step, Step::Effects { .. }));
        if self.idle_chain.has_run_out(has_effects, frame.now(), Patience::SHORT) {
            self.chain = Chain::new();
        }
        let last_tested = list.items.iter().rposition(|item| item.depth_tested);
        list.steps.iter().try_for_each(|step| match step {
            Step::Draw { batch, offscreen: None, is_first } => {
                let is_tested_later = last_tested.is_some_and(|last| last >= batch.items.end);
                let own = if is_tested_later { list.storing_depth() } else { list.clone() };
                self.draw_batch(frame, &DrawList { background: list.background.filter(|_| *is_first), ..own }, batch)
            }
            Step::Draw { batch, offscreen: Some(offscreen), is_first } => {
                let attachments = Attachments::of((&**offscreen).into())?;
                let background = is_first.then_some(Color::TRANSPARENT);
                let groups = DrawList { name: "groups", attachments, background, ..list.clone() };
                frame.scope(list.name, |frame| self.draw_batch(frame, &groups, batch))
            }
            Step::Effects { image, pixels, effects } => {
                frame.scope(list.name, |frame| self.apply(frame, effects, image, *pixels))
            }
        })
    }

    fn draw_batch(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>, batch: &Batch) -> Result<()> {
        let items = &list.items[batch.items.clone()];
        if batch.composited {
            frame.scope(list.name, |frame| self.compositor.draw(frame, list, items, &mut self.rasterizer))
        } else {
            self.rasterizer.draw(frame, list, items, list.background)
        }
    }

    /// Effects take whole images, so the pixels are copied out and back.
    fn apply(&mut self, frame: &mut Frame<'_>, effects: &Effects, image: &Image, pixels: Rect) -> Result<()> {
        let mut lend = || self.chain.lend(frame, pixels.extent(), image.format(), image.desc().linear_light);
        let source = lend()?;
        let result = lend()?;
        let effects: smallvec::SmallVec<[&dyn Effect; 8]> = effects.iter().map(|effect| &**effect as _).collect();
        frame.copy_image(image, &source, Some(ImageCopy { from: pixels, to: [0, 0] }))?;
        self.chain.apply(frame, &effects, &source, &result)?;
        frame.copy_image(&result, image, Some(ImageCopy { from: pixels.extent().rect(), to: [pixels.x, pixels.y] }))
    }
}
