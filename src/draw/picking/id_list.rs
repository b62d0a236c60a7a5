//! Lists the distinct ids in an image on the GPU. It drives shaders/picking/list.comp.

use super::ids::corners;
use crate::gpu::{
    Binding, Buffer, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Frame, Image, Readback, Use,
    built_in,
};
use crate::{Rect, Result};

/// The pixels that one workgroup reads.
const GROUP: [u32; 2] = [64, 16];
/// The table that drops repeats has no more slots than this.
const MOST_SLOTS: u64 = 1 << 19;

/// Ids on their way back to the host.
#[derive(Clone, Debug)]
pub(super) struct IdList {
    count: Readback,
    ids: Readback,
}

impl IdList {
    /// Up to this many distinct ids, the table lets no repeat through. Past it, the host must drop some.
    pub const EXACT: u64 = MOST_SLOTS / 2;

    /// Lists all that `record` scans. `most` bounds the distinct ids in that or, if it is past `EXACT`, the pixels.
    ///
    /// The list has room for them all, but lies in the host's memory, so only what is written crosses the bus.
    pub fn gather(
        frame: &mut Frame<'_>,
        most: u64,
        record: impl FnOnce(&mut Frame<'_>, Sink<'_>) -> Result<()>,
    ) -> Result<Self> {
        let slots = (2 * most).next_power_of_two().min(MOST_SLOTS);
        let seen = &Buffer::new(frame.device(), "ids seen", 4 + 4 * slots)?;
        let ids = frame.read_output("ids picked", 4 * most, |frame, list| record(frame, Sink { seen, list }))?;
        Ok(Self { count: frame.read_buffer(seen.slice(0..4))?, ids })
    }

    pub fn append_to(&self, all: &mut Vec<i32>) -> Result<()> {
        let count = self.count.values::<u32>()?[0] as usize;
        all.extend(self.ids.bytes()?.as_chunks().0.iter().take(count).map(|&bytes| i32::from_ne_bytes(bytes)));
        Ok(())
    }
}

/// An [`IdList`] that is being gathered.
#[derive(Clone, Copy)]
pub(super) struct Sink<'a> {
    seen: &'a Buffer,
    list: &'a Buffer,
}

#[derive(Debug)]
pub(super) struct Lister(ComputePipeline);

impl Lister {
    pub fn new(device: &Device) -> Result<Self> {
        let shader = &built_in!("picking/list.comp")?;
        ComputePipeline::new(device, &ComputePipelineDesc { label: "picker", shader, constants: &[GROUP[1]] }).map(Self)
    }

    /// Lists the ids in the part of `rect` that is inside the image.
    pub fn list(&self, frame: &mut Frame<'_>, ids: &Image, rect: Rect) -> Result<Vec<IdList>> {
        let rect = rect.intersect(ids.extent().rect());
        if rect.is_empty() {
            return Ok(Vec::new());
        }
        // Every pixel may have an id of its own, and a list must fit one binding.
        let rows = frame.device().limits().storage_bytes / 4 / rect.width;
        frame.scope("pick", |frame| {
            let band = |top: u32| {
                let band = Rect { y: rect.y + top as i32, height: rows.min(rect.height - top), ..rect };
                IdList::gather(frame, band.extent().area(), |frame, sink| self.scan(frame, sink, ids, band, true))
            };
            (0..rect.height).step_by(rows as usize).map(band).collect()
        })
    }

    /// Adds the ids in `rect`, which must be inside the image.
    pub fn scan(&self, frame: &mut Frame<'_>, sink: Sink<'_>, ids: &Image, rect: Rect, first: bool) -> Result<()> {
        let corners = corners(rect);
        let dispatch = Dispatch {
            bindings: &[Binding::from(sink.seen), sink.list.into(), ids.nearest()],
            push: bytemuck::bytes_of(&corners),
            ..Dispatch::groups(rect.width.div_ceil(GROUP[0]), rect.height.div_ceil(GROUP[1]), 1)
        };
        // Clearing the list would touch all of it.
        let list = if first { Use::overwrite(sink.list) } else { Use::write(sink.list) };
        let uses = &[Use::write(sink.seen), list, Use::sampled(ids)];
        frame.compute(&ComputeDesc { name: "list ids", uses }, |pass| pass.dispatch(&self.0, &dispatch))
    }
}
