//! Picks in a rectangle. A shader lists the distinct ids, so what comes back follows the objects and not the pixels.

use std::task::Poll;

use super::ids_of;
use crate::gpu::{
    Binding, Buffer, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Frame, Image, Readback,
    Receipt, Target, Use, built_in,
};
use crate::{Rect, Result};

/// The pixels that one workgroup of shaders/picking/visible.comp reads.
const GROUP: [u32; 2] = [64, 16];
/// The table that drops repeats has no more slots than this. With more ids it lets some through, for the host to drop.
const MOST_SLOTS: u64 = 1 << 19;

/// Ids on their way back from a shader that includes shaders/picking/id_list.glsl.
#[derive(Clone, Debug)]
struct IdList {
    count: Readback,
    ids: Readback,
}

impl IdList {
    /// `record` gets the shader's first two bindings, and must collect no more than `most` times.
    ///
    /// The list has room for all of that, but lies in the host's memory, so only what is written crosses the bus.
    fn gather(
        frame: &mut Frame<'_>,
        most: u64,
        record: impl FnOnce(&mut Frame<'_>, &Buffer, &Buffer) -> Result<()>,
    ) -> Result<Self> {
        let slots = (2 * most).next_power_of_two().min(MOST_SLOTS);
        let seen = Buffer::new(frame.device(), "ids seen", 4 + 4 * slots)?;
        let ids = frame.read_output("ids picked", 4 * most, |frame, list| record(frame, &seen, list))?;
        Ok(Self { count: frame.read_buffer(seen.slice(0..4))?, ids })
    }

    fn append_to(&self, all: &mut Vec<i32>) -> Result<()> {
        let count = self.count.values::<u32>()?[0] as usize;
        all.extend(self.ids.bytes()?.as_chunks().0.iter().take(count).map(|&bytes| i32::from_ne_bytes(bytes)));
        Ok(())
    }
}

/// The question of which objects are in a rectangle, on its way through the GPU. A [`Picker`] asks it.
#[derive(Clone, Debug)]
#[must_use = "a pick is of use only once it is polled"]
pub struct AreaPick {
    receipt: Receipt,
    lists: Vec<IdList>,
}

impl AreaPick {
    /// The number of the frame that it was asked in.
    pub fn frame(&self) -> u64 {
        self.receipt.frame()
    }

    /// The answer, once the GPU has finished the frame. It never waits. If the frame was dropped, that is an error.
    pub fn poll(&self) -> Result<Poll<Vec<i32>>> {
        if self.receipt.is_complete()? { self.wait().map(Poll::Ready) } else { Ok(Poll::Pending) }
    }

    /// Waits for the answer: each id once, in rising order, without -1. The frame must have been submitted.
    pub fn wait(&self) -> Result<Vec<i32>> {
        self.receipt.wait()?;
        let mut ids = Vec::new();
        self.lists.iter().try_for_each(|list| list.append_to(&mut ids))?;
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }
}

/// Picks every object in a rectangle, however many there are. It holds the pipelines for that, so keep it.
///
/// ```
/// use ashglow::draw::Picker;
/// use ashglow::gpu::{Device, DeviceDesc, Format, Image, ImageDesc, Queue, QueueDesc};
/// use ashglow::{Extent, Rect};
///
/// let device = Device::new(&DeviceDesc::default())?;
/// let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// let desc = ImageDesc::new("ids", Extent::new(5, 1), Format::R32Sint);
/// let ids = Image::with_data(&device, &desc, &[8, -1, 3, 8, 5])?;
///
/// let mut frame = queue.begin_frame()?;
/// let pick = Picker::new(&device)?.visible(&mut frame, &ids, Rect::new(0, 0, 4, 1))?;
/// frame.submit()?;
/// assert_eq!(pick.wait()?, [3, 8]);
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
pub struct Picker {
    visible: ComputePipeline,
}

impl Picker {
    /// A picker for targets of any size.
    pub fn new(device: &Device) -> Result<Self> {
        let shader = built_in!("picking/visible.comp")?;
        let desc = ComputePipelineDesc { label: "pick visible", shader: &shader, constants: &[GROUP[1]] };
        Ok(Self { visible: ComputePipeline::new(device, &desc)? })
    }

    /// Asks for the ids that have a pixel in `rect`. Outside the target there is nothing.
    ///
    /// `ids` is an R32_SINT image, or a canvas or a framebuffer that has one. Whatever drew to it can be picked.
    pub fn visible<'t>(&self, frame: &mut Frame<'_>, ids: impl Into<Target<'t>>, rect: Rect) -> Result<AreaPick> {
        let ids = ids_of("pick", frame, ids.into())?;
        let rect = rect.intersect(ids.extent().rect());
        let mut pick = AreaPick { receipt: frame.receipt(), lists: Vec::new() };
        if rect.is_empty() {
            return Ok(pick);
        }
        // Every pixel may have an id of its own, and a list must fit one binding.
        let rows = frame.device().limits().storage_bytes / 4 / rect.width;
        frame.scope("pick", |frame| {
            for top in (0..rect.height).step_by(rows as usize) {
                let band = Rect { y: rect.y + top as i32, height: rows.min(rect.height - top), ..rect };
                pick.lists.push(self.list_visible(frame, ids, band)?);
            }
            Ok(pick)
        })
    }

    fn list_visible(&self, frame: &mut Frame<'_>, ids: &Image, rect: Rect) -> Result<IdList> {
        IdList::gather(frame, rect.extent().area(), |frame, seen, list| {
            let corners = [rect.x, rect.y, rect.right() as i32, rect.bottom() as i32];
            let dispatch = Dispatch {
                bindings: &[Binding::from(seen), list.into(), ids.nearest()],
                push: bytemuck::bytes_of(&corners),
                ..Dispatch::groups(rect.width.div_ceil(GROUP[0]), rect.height.div_ceil(GROUP[1]), 1)
            };
            let uses = &[Use::write(seen), Use::overwrite(list), Use::sampled(ids)];
            frame.compute(&ComputeDesc { name: "pick visible", uses }, |pass| pass.dispatch(&self.visible, &dispatch))
        })
    }
}
