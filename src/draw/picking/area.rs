//! Picks in a rectangle. A shader lists the distinct ids, so what comes back follows the objects and not the pixels.

use std::task::Poll;

use super::hidden::{Pipelines, Searcher};
use super::id_list::{IdList, Lister};
use super::ids_of;
use crate::draw::{Painter, Scene};
use crate::gpu::{Device, Frame, Receipt, Target};
use crate::{Rect, Result};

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
    lister: Lister,
    searches: Pipelines,
}

impl Picker {
    /// A picker for targets of any size.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { lister: Lister::new(device)?, searches: Pipelines::default() })
    }

    /// Asks for the ids that have a pixel in `rect`. Outside the target there is nothing.
    ///
    /// `ids` is an R32_SINT image, or a canvas or a framebuffer that has one. Whatever drew to it can be picked.
    pub fn visible<'t>(&self, frame: &mut Frame<'_>, ids: impl Into<Target<'t>>, rect: Rect) -> Result<AreaPick> {
        let ids = ids_of("pick", frame, ids.into())?;
        Ok(AreaPick { receipt: frame.receipt(), lists: self.lister.list(frame, ids, rect)? })
    }

    /// Like [`visible`](Self::visible), and also asks for each sprite of `scene` that would have a pixel in `rect` if
    /// nothing lay over it or nearer than it. Masks, scissors, materials and the alpha threshold apply as in drawing.
    ///
    /// `painter` should have drawn `scene` to `target`, which is not changed. The sprites of a
    /// [`SpriteBuffer`](crate::draw::SpriteBuffer) count by their own alpha, whatever their material makes of it.
    pub fn all<'t>(
        &mut self,
        frame: &mut Frame<'_>,
        painter: &mut Painter,
        target: impl Into<Target<'t>>,
        scene: &Scene,
        rect: Rect,
    ) -> Result<AreaPick> {
        let ids = ids_of("pick", frame, target.into())?;
        let mut pick = self.visible(frame, ids, rect)?;
        let hidden = painter.with_job(frame, ids.into(), scene, true, |frame, job, runs, paths| {
            let searcher = Searcher::new(&mut self.searches, &self.lister, &mut paths.raster, job, rect);
            frame.scope("pick hidden", |frame| searcher.search(frame, runs))
        })?;
        pick.lists.extend(hidden);
        Ok(pick)
    }
}
