//! Picks in a rectangle. A shader lists the distinct ids, so what comes back follows the objects and not the pixels.

use std::task::Poll;

use super::id_list::{IdList, Lister};
use super::ids::ids_of;
use super::search::search;
use crate::draw::list::DrawList;
use crate::draw::raster::Rasterizer;
use crate::gpu::{Device, Frame, Image, Receipt, Target};
use crate::{Rect, Result};

/// The question of which objects are in a rectangle, on its way through the GPU. A [`Picker`] asks it.
#[derive(Clone, Debug)]
#[must_use = "a pick is of use only once it is polled"]
pub struct AreaPick {
    submission: Receipt,
    lists: Vec<IdList>,
}

impl AreaPick {
    /// The number of the frame that it was asked in.
    pub fn frame(&self) -> u64 {
        self.submission.frame()
    }

    /// The answer, once the GPU has finished the frame. It never waits. If the frame was dropped, that is an error.
    pub fn poll(&self) -> Result<Poll<Vec<i32>>> {
        if self.submission.is_complete()? { self.wait().map(Poll::Ready) } else { Ok(Poll::Pending) }
    }

    /// Waits for the answer: each id once, in rising order, without -1. The frame must have been submitted.
    pub fn wait(&self) -> Result<Vec<i32>> {
        self.submission.wait()?;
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
    lister: Lister,
}

impl Picker {
    /// A picker for targets of any size.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { lister: Lister::new(device)? })
    }

    /// Asks for the ids that have a pixel in `rect`. Outside the target there is nothing.
    ///
    /// `ids` is an R32_SINT image, or a canvas or a framebuffer that has one. Whatever drew to it can be picked.
    pub fn visible<'t>(&self, frame: &mut Frame<'_>, ids: impl Into<Target<'t>>, rect: Rect) -> Result<AreaPick> {
        let ids = ids_of("pick", frame, ids.into())?;
        Ok(AreaPick { submission: frame.receipt(), lists: self.lister.list(frame, ids, rect)? })
    }

    /// See [`all`](Self::all).
    pub(in crate::draw) fn visible_and_occluded(
        &self,
        frame: &mut Frame<'_>,
        ids: &Image,
        list: &DrawList<'_>,
        rasterizer: &mut Rasterizer,
        rect: Rect,
    ) -> Result<AreaPick> {
        let mut pick = self.visible(frame, ids, rect)?;
        pick.lists.extend(frame.scope("pick hidden", |frame| search(frame, list, &self.lister, rasterizer, rect))?);
        Ok(pick)
    }
}
