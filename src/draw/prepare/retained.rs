//! Finds the part of a retained layer that is in view, and puts it where its path will read it.

use std::sync::Arc;

use glam::Vec2;

use super::finishes::FinishTable;
use crate::Result;
use crate::draw::list::InstanceSource;
use crate::draw::resident::{PAGE_LEN, RetainedLayer, StyleRun};
use crate::draw::scratch::Scratch;
use crate::draw::sprite::Instance;
use crate::gpu::{Buffer, ComputeDesc, ComputePipelineDesc, Dispatch, Frame, Use, built_in};

/// The workgroup of shaders/prepare/copy_visible.comp.
const GROUP: usize = 64;

/// What is wanted of a layer.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// A box of the world.
    pub region: [Vec2; 2],
    /// Whether the host will look at the sprites.
    pub on_host: bool,
}

#[derive(Default)]
pub(super) struct RetainedCuller {
    /// The slots of the sprites in view.
    slots: Vec<u32>,
    /// A scene takes one of these for each layer that it culls on the host, and for each page on the device.
    host_copies: Copies<Arc<Vec<Instance>>>,
    device_copies: Copies<Scratch>,
}

impl RetainedCuller {
    /// Makes it ready for another scene.
    pub fn reset(&mut self) {
        self.host_copies.taken = 0;
        self.device_copies.taken = 0;
    }

    /// Calls `add` with each run of the sprites that may touch the region, with where its instances are, and with what
    /// must be added to the numbers of their finishes.
    pub fn runs(
        &mut self,
        frame: &mut Frame<'_>,
        layer: &mut RetainedLayer,
        Visit { region, on_host }: Visit,
        finishes: &mut FinishTable,
        mut add: impl FnMut(StyleRun, InstanceSource, u32) -> Result<()>,
    ) -> Result<()> {
        let culled = layer.cull(region, &mut self.slots);
        // Culled or not, the runs in view must have the same neighbours, or their path could change with the camera.
        let in_view = |sprites: &[Instance], run: &StyleRun| {
            run.range.len() == sprites.len() || sprites[run.range.clone()].iter().any(|sprite| sprite.touches(region))
        };
        // A frame costs what is in view, even where every sprite has a finish of its own.
        let picks_finishes = culled && layer.finishes().len() > self.slots.len();
        let first_finish = if picks_finishes { 0 } else { finishes.append(layer.finishes())? };
        let mut add = |run: StyleRun, source: InstanceSource| add(run, source, first_finish);
        if on_host || picks_finishes {
            let sprites = if culled {
                let copy = copy_on_host(self.host_copies.take(), layer, &self.slots);
                if picks_finishes {
                    finishes.adopt(layer.finishes(), &mut Arc::make_mut(copy)[..])?;
                }
                &*copy
            } else {
                &layer.sprites
            };
            let mut runs = layer.runs(sprites.iter()).filter(|run| in_view(sprites, run));
            return runs.try_for_each(|run| add(run, InstanceSource::Shared(sprites.clone())));
        }

        let pages = layer.pages(frame)?;
        let mut add_from = |buffer: &Buffer, run: StyleRun| {
            let source = InstanceSource::Device { buffer: buffer.clone(), blend: run.blend, median_area: 0.0 };
            add(run, source)
        };
        if !culled {
            for (page, sprites) in pages.iter().zip(layer.sprites.chunks(PAGE_LEN)) {
                layer
                    .runs(sprites.iter())
                    .filter(|run| in_view(sprites, run))
                    .try_for_each(|run| add_from(page, run))?;
            }
            return Ok(());
        }
        for slots in self.slots.chunk_by(|&a, &b| a as usize / PAGE_LEN == b as usize / PAGE_LEN) {
            let visible =
                copy_on_device(frame, self.device_copies.take(), &pages[slots[0] as usize / PAGE_LEN], slots)?;
            let sprites = slots.iter().map(|&slot| &layer.sprites[slot as usize]);
            layer.runs(sprites).try_for_each(|run| add_from(&visible, run))?;
        }
        Ok(())
    }
}

fn copy_on_host<'a>(
    copy: &'a mut Arc<Vec<Instance>>,
    layer: &RetainedLayer,
    slots: &[u32],
) -> &'a mut Arc<Vec<Instance>> {
    let sprites = Arc::make_mut(copy);
    sprites.clear();
    sprites.extend(slots.iter().map(|&slot| layer.sprites[slot as usize]));
    copy
}

/// Uploads only the `slots`, which are all in this page.
fn copy_on_device(frame: &mut Frame<'_>, scratch: &mut Scratch, page: &Buffer, slots: &[u32]) -> Result<Buffer> {
    // Rounded up to an eighth, so that a camera that moves rarely needs a new buffer.
    let room = slots.len().next_multiple_of(slots.len().next_power_of_two().div_ceil(8));
    let visible = scratch.get(frame.device(), "sprites in view", room * size_of::<Instance>())?;
    let in_page = frame.upload_with(slots.len(), |room| {
        room.iter_mut().zip(slots).map(|(in_page, slot)| *in_page = slot % PAGE_LEN as u32).count()
    })?;
    let shader = built_in!("prepare/copy_visible.comp")?;
    let pipeline = frame.compute_pipeline(&ComputePipelineDesc::new("copy visible", &shader))?;
    let bindings = [page.into(), in_page.into(), (&visible).into()];
    let dispatch = Dispatch { bindings: &bindings, ..Dispatch::groups(slots.len().div_ceil(GROUP) as u32, 1, 1) };
    let desc = ComputeDesc { name: "copy visible", uses: &[Use::read(page), Use::overwrite(&visible)] };
    frame.compute(&desc, |pass| pass.dispatch(&pipeline, &dispatch))?;
    Ok(visible)
}

#[derive(Default)]
struct Copies<T> {
    all: Vec<T>,
    taken: usize,
}

impl<T: Default> Copies<T> {
    fn take(&mut self) -> &mut T {
        self.taken += 1;
        self.all.resize_with(self.all.len().max(self.taken), T::default);
        &mut self.all[self.taken - 1]
    }
}
