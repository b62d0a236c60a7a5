//! Sprites that stay on the GPU from frame to frame.

mod buffer;
mod grid;
mod layer;
mod pages;
mod styles;

use std::sync::Arc;

use parking_lot::Mutex;

pub use self::buffer::SpriteBuffer;
use self::layer::Layer;
pub use self::layer::{Retained, SpriteHandle};
use super::instance::Instance;
use super::plan::{Run, Store};
use super::scratch::Scratch;
use super::{BlendMode, Scene};
use crate::error::ensure;
use crate::gpu::{Buffer, ComputeDesc, ComputePipeline, ComputePipelineDesc, Dispatch, Frame, Use, built_in};
use crate::{Extent, Result};

/// The most sprites in one buffer. That is 96 MiB, and every device can bind 128.
const PAGE: usize = 1 << 21;

/// Sprites that a scene shows but does not hold.
#[derive(Clone, Debug)]
pub(super) enum Kept {
    Retained(Arc<Mutex<Layer>>),
    Buffer(SpriteBuffer),
}

/// Replaces each run that stands for kept sprites with runs of the sprites themselves.
#[derive(Default)]
pub(super) struct Expander {
    pub runs: Vec<Run>,
    slots: Vec<u32>,
    /// One of these for each part of a layer that is culled in a draw, and how many this draw has taken.
    copies: Vec<(Arc<Vec<Instance>>, Scratch)>,
    taken: usize,
    gather: Option<ComputePipeline>,
}

impl Expander {
    /// With `on_host`, retained sprites come from the host's own copy, since that is where they will be binned.
    pub fn expand(
        &mut self,
        frame: &mut Frame<'_>,
        scene: &Scene,
        runs: &[Run],
        target: Extent,
        on_host: bool,
    ) -> Result<()> {
        self.runs.clear();
        self.taken = 0;
        for run in runs {
            let state = &scene.states[run.batch.state as usize];
            match state.kept.map(|index| &scene.kept[index]) {
                None => self.runs.push(run.clone()),
                Some(Kept::Buffer(buffer)) => {
                    let cure = "make it on this one";
                    ensure!(
                        buffer.device() == frame.device(),
                        ForeignResource,
                        "a SpriteBuffer is another device's; {cure}"
                    );
                    self.runs.extend(buffer.runs(run.batch.state));
                }
                Some(Kept::Retained(layer)) => {
                    let layer = layer.lock();
                    match layer.cull(state.view(target).bounds, &mut self.slots) {
                        true => self.add_culled(frame, &layer, run.batch.state, on_host)?,
                        false => self.add_whole(frame, &layer, run.batch.state, on_host)?,
                    }
                }
            }
        }
        Ok(())
    }

    fn add_whole(&mut self, frame: &mut Frame<'_>, layer: &Layer, state: u32, on_host: bool) -> Result<()> {
        if on_host {
            self.runs.extend(layer.styles.runs(state, layer.sprites.iter(), |_| Store::Host(layer.sprites.clone())));
            return Ok(());
        }
        for (page, sprites) in layer.pages(frame)?.iter().zip(layer.sprites.chunks(PAGE)) {
            self.runs.extend(layer.styles.runs(state, sprites.iter(), on_device(page)));
        }
        Ok(())
    }

    /// Adds the sprites in `self.slots`.
    fn add_culled(&mut self, frame: &mut Frame<'_>, layer: &Layer, state: u32, on_host: bool) -> Result<()> {
        let sprite = |slot: &u32| &layer.sprites[*slot as usize];
        if on_host {
            let (copy, _) = take(&mut self.copies, &mut self.taken);
            let sprites = Arc::make_mut(copy);
            sprites.clear();
            sprites.extend(self.slots.iter().map(sprite));
            self.runs.extend(layer.styles.runs(state, copy.iter(), |_| Store::Host(copy.clone())));
            return Ok(());
        }
        let pipeline = match &self.gather {
            Some(pipeline) => pipeline,
            None => self.gather.insert(ComputePipeline::new(
                frame.device(),
                &ComputePipelineDesc::new("gather", &built_in!("gather.comp")?),
            )?),
        };
        let pages = layer.pages(frame)?;
        for slots in self.slots.chunk_by(|&a, &b| a as usize / PAGE == b as usize / PAGE) {
            let (page, (_, scratch)) = (&pages[slots[0] as usize / PAGE], take(&mut self.copies, &mut self.taken));
            // Rounded up to an eighth, so that a camera that moves rarely needs a new buffer.
            let room = slots.len().next_multiple_of(slots.len().next_power_of_two().div_ceil(8));
            let gathered = scratch.get(frame.device(), "sprites in view", room * size_of::<Instance>())?;
            let within = frame.upload_with(slots.len(), |room| {
                room.iter_mut().zip(slots).map(|(within, slot)| *within = slot % PAGE as u32).count()
            })?;
            let bindings = [page.into(), within.into(), (&gathered).into()];
            let dispatch = Dispatch { bindings: &bindings, ..Dispatch::groups(slots.len().div_ceil(64) as u32, 1, 1) };
            let desc = ComputeDesc { name: "gather", uses: &[Use::read(page), Use::overwrite(&gathered)] };
            frame.compute(&desc, |pass| pass.dispatch(pipeline, &dispatch))?;
            self.runs.extend(layer.styles.runs(state, slots.iter().map(sprite), on_device(&gathered)));
        }
        Ok(())
    }
}

fn on_device(buffer: &Buffer) -> impl Fn(BlendMode) -> Store {
    |blend| Store::Buffer(buffer.clone(), blend)
}

fn take<'a, T: Default>(pool: &'a mut Vec<T>, taken: &mut usize) -> &'a mut T {
    *taken += 1;
    pool.resize_with(pool.len().max(*taken), T::default);
    &mut pool[*taken - 1]
}
