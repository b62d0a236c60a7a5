//! A ring of resources in which each step writes one and may read the others.

use std::sync::Arc;

use super::command::frame::Frame;
use super::command::transfer::ImageCopy;
use super::device::logical::Device;
use super::format::Format;
use super::resource::attachment::Attachment;
use super::resource::buffer::{Buffer, BufferSlice};
use super::resource::framebuffer::{Framebuffer, FramebufferDesc};
use super::resource::image::Image;
use super::resource::image_desc::ImageDesc;
use super::staged::Staged;
use crate::error::{Error, Result, ensure};
use crate::geometry::{Extent, Rect};

/// Images, framebuffers or buffers that feed back into one another: double, triple or deeper.
///
/// They start cleared, and may advance many times in one frame. The depth has nothing to do with the frames in flight,
/// since barriers order the steps across frames too. If a frame is dropped, so are its steps, seeds and resizes.
///
/// ```
/// # use ashglow::gpu::{Clear, Device, DeviceDesc, Format, PingPong, Queue, QueueDesc};
/// # use ashglow::Extent;
/// # let device = Device::new(&DeviceDesc::default())?;
/// # let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// let ring = PingPong::new(&device, "ring", Extent::new(1, 1), Format::R32Uint, 3)?;
/// let mut frame = queue.begin_frame()?;
/// for value in 1..=10 {
///     let step = ring.advance(&frame);
///     frame.clear(step.target(), Clear::Uint([value; 4]))?;
/// }
/// let two_back = frame.read_image(ring.latest().past(2)?)?;
/// frame.submit()?;
/// assert_eq!(two_back.values::<u32>()?, [8]);
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
pub struct PingPong<T = Image> {
    label: String,
    latest: Staged<Step<T>>,
}

/// What a [`PingPong`] does with its pixels when its size changes. The default is [`TOP_LEFT`](Self::TOP_LEFT).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resize {
    /// Pixels keep their size and their exact values, as a simulation needs. This point of the image stays in place,
    /// from `[0.0, 0.0]` at the top left to `[1.0, 1.0]` at the bottom right. New pixels are cleared.
    Anchor([f32; 2]),
    /// The picture is stretched, with the filter of the image's own sampler. Depth and stencil are cleared.
    Scale,
    /// Everything is cleared.
    Clear,
}

impl Resize {
    /// Every pixel keeps its coordinates.
    pub const TOP_LEFT: Self = Self::Anchor([0.0; 2]);
    /// The middle stays in the middle.
    pub const CENTER: Self = Self::Anchor([0.5; 2]);

    fn carry(self, frame: &mut Frame<'_>, from: &Image, to: &Image) -> Result<()> {
        match self {
            Self::Anchor(anchor) => {
                let inside = anchor.iter().all(|share| (0.0..=1.0).contains(share));
                ensure!(inside, Value, "resizing {from:?}: the anchor is {anchor:?}; both must be from 0 to 1");
                // Each side is rounded alone, so that the picture does not creep while a window's edge is dragged.
                let pinned = |image: &Image| (image.extent().as_vec2() * glam::Vec2::from(anchor)).as_ivec2();
                let shift = pinned(to) - pinned(from);
                let kept = Rect { x: -shift.x, y: -shift.y, ..to.extent().rect() }.intersect(from.extent().rect());
                frame.copy_image(from, to, Some(ImageCopy { from: kept, to: [kept.x + shift.x, kept.y + shift.y] }))
            }
            Self::Scale if !from.format().is_depth() => {
                let (from, to) = (from.level(0)?, to.level(0)?);
                (0..from.desc().layers).try_for_each(|layer| frame.blit_image(&from.layer(layer)?, &to.layer(layer)?))
            }
            Self::Scale | Self::Clear => Ok(()),
        }
    }
}

impl Default for Resize {
    fn default() -> Self {
        Self::TOP_LEFT
    }
}

impl<T> PingPong<T> {
    /// The greatest depth.
    pub const MAX_DEPTH: u32 = 64;

    /// A ring of `depth` of whatever `make` returns. It is given a label for each.
    pub fn from_fn(label: &str, depth: u32, make: impl FnMut(&str) -> Result<T>) -> Result<Self> {
        Ok(Self { label: label.into(), latest: Staged::new(Step::first(label, depth, make)?) })
    }

    /// How many there are.
    pub fn depth(&self) -> u32 {
        self.latest().ring.len() as u32
    }

    /// Begins a step, whose target is the oldest of the ring.
    pub fn advance(&self, frame: &Frame<'_>) -> Step<T> {
        let Step { ring, target } = self.latest();
        let step = Step { target: (target + 1) % ring.len(), ring };
        self.latest.set(frame, step.clone());
        step
    }

    /// The latest step: its target is the newest result, and its past the ones before.
    pub fn latest(&self) -> Step<T> {
        self.latest.get()
    }

    /// Replaces the ring with a new one, and lets `carry` fill each member from the old one of the same age. On an
    /// error the old ring stays.
    fn replace(
        &self,
        frame: &mut Frame<'_>,
        depth: u32,
        make: impl Fn(&Device, &str) -> Result<T>,
        carry: impl Fn(&mut Frame<'_>, &T, &T) -> Result<()>,
    ) -> Result<()> {
        let old = self.latest();
        let new = Step::first(&self.label, depth, |label| make(frame.device(), label))?;
        // What a deeper ring adds is as old as the oldest that was known.
        let oldest = old.ring.len() as u32 - 1;
        frame.scope("resize", |frame| {
            (0..depth).try_for_each(|age| carry(frame, old.past(age.min(oldest))?, new.past(age)?))
        })?;
        self.latest.set(frame, new);
        Ok(())
    }
}

impl PingPong {
    /// A ring of `depth` images.
    pub fn new(device: &Device, label: &str, extent: Extent, format: Format, depth: u32) -> Result<Self> {
        Self::images(device, &ImageDesc::new(label, extent, format), depth)
    }

    /// A ring of `depth` images with a clear value, a sampler or anything else of your choice.
    pub fn images(device: &Device, desc: &ImageDesc<'_>, depth: u32) -> Result<Self> {
        Self::from_fn(desc.label, depth, |label| Image::new(device, &ImageDesc { label, ..*desc }))
    }

    /// The size of the images.
    pub fn extent(&self) -> Extent {
        self.latest().target().extent()
    }

    /// Makes every image hold its clear value again.
    pub fn clear(&self, frame: &mut Frame<'_>) -> Result<()> {
        self.latest().ring.iter().try_for_each(|image| frame.reset(image))
    }

    /// Makes the whole past hold `picture`, stretched and converted as by [`Frame::blit_image`].
    pub fn seed(&self, frame: &mut Frame<'_>, picture: &Image) -> Result<()> {
        seed(frame, picture, self.latest().ring.iter())
    }

    /// Changes the size, and keeps the whole past, with each pixel at its coordinates. If the size is the same it
    /// does nothing, so call it on every frame. Every layer is kept, in the first mip level.
    pub fn resize(&self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.resize_with(frame, extent, Resize::default())
    }

    /// Like [`resize`](Self::resize), with a choice of what becomes of the pixels.
    pub fn resize_with(&self, frame: &mut Frame<'_>, extent: Extent, how: Resize) -> Result<()> {
        self.reshape(frame, extent, self.depth(), how)
    }

    /// Changes the depth, and keeps as much of the past as fits. New images repeat the oldest one.
    pub fn set_depth(&self, frame: &mut Frame<'_>, depth: u32) -> Result<()> {
        self.reshape(frame, self.extent(), depth, Resize::TOP_LEFT)
    }

    fn reshape(&self, frame: &mut Frame<'_>, extent: Extent, depth: u32, how: Resize) -> Result<()> {
        if extent == self.extent() && depth == self.depth() {
            return Ok(());
        }
        let old = self.latest();
        let make =
            |device: &Device, label: &str| Image::new(device, &ImageDesc { label, extent, ..old.target().desc() });
        self.replace(frame, depth, make, |frame, from, to| how.carry(frame, from, to))
    }
}

impl PingPong<Framebuffer> {
    /// A ring of `depth` framebuffers, for a state that takes several attachments.
    pub fn framebuffers<A>(device: &Device, desc: &FramebufferDesc<'_, A>, depth: u32) -> Result<Self>
    where
        A: Copy + Into<Attachment>,
    {
        Self::from_fn(desc.label, depth, |label| Framebuffer::new(device, &FramebufferDesc { label, ..*desc }))
    }

    /// The size of the attachments.
    pub fn extent(&self) -> Extent {
        self.latest().target().extent()
    }

    /// Makes every attachment hold its clear value again.
    pub fn clear(&self, frame: &mut Frame<'_>) -> Result<()> {
        for framebuffer in self.latest().ring.iter() {
            let msaa_images = framebuffer.msaa_images().iter().flatten();
            framebuffer.images().iter().chain(msaa_images).try_for_each(|image| frame.reset(image))?;
        }
        Ok(())
    }

    /// Makes the whole past of one colour attachment hold `picture`, as by [`Frame::blit_image`].
    pub fn seed(&self, frame: &mut Frame<'_>, attachment: usize, picture: &Image) -> Result<()> {
        let latest = self.latest();
        let label = &self.label;
        let count = latest.target().colors().len();
        ensure!(attachment < count, OutOfBounds, "'{label}' has {count} colour attachment(s), so none is {attachment}");
        seed(frame, picture, latest.ring.iter().map(|framebuffer| &framebuffer.colors()[attachment]))
    }

    /// Changes the size, and keeps the whole past, with each pixel at its coordinates. With multisampling it keeps the
    /// resolved images, which are what shaders read.
    pub fn resize(&self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.resize_with(frame, extent, Resize::default())
    }

    /// Like `resize`, with a choice of what becomes of the pixels.
    pub fn resize_with(&self, frame: &mut Frame<'_>, extent: Extent, how: Resize) -> Result<()> {
        if extent == self.extent() {
            return Ok(());
        }
        let old = self.latest();
        self.replace(
            frame,
            self.depth(),
            |device, label| Framebuffer::new(device, &FramebufferDesc { label, extent, ..old.target().desc() }),
            |frame, from, to| from.images().iter().zip(to.images()).try_for_each(|(a, b)| how.carry(frame, a, b)),
        )
    }
}

impl PingPong<Buffer> {
    /// A ring of `depth` storage buffers of `size` bytes, which start as zeros.
    pub fn buffers(device: &Device, label: &str, size: u64, depth: u32) -> Result<Self> {
        Self::from_fn(label, depth, |label| Buffer::new(device, label, size))
    }

    /// Makes every buffer hold zeros again.
    pub fn clear(&self, frame: &mut Frame<'_>) -> Result<()> {
        self.latest().ring.iter().try_for_each(|buffer| frame.reset(buffer))
    }

    /// Makes every buffer start with `data`: another buffer, or what [`Frame::upload`] returned.
    pub fn seed<'s>(&self, frame: &mut Frame<'_>, data: impl Into<BufferSlice<'s>>) -> Result<()> {
        let data = data.into();
        self.latest().ring.iter().try_for_each(|buffer| frame.copy_buffer(data, buffer, 0))
    }

    /// Changes the size in bytes, and keeps the start of each buffer. New bytes are zeros.
    pub fn resize(&self, frame: &mut Frame<'_>, size: u64) -> Result<()> {
        if size == self.latest().target().size() {
            return Ok(());
        }
        self.replace(
            frame,
            self.depth(),
            |device, label| Buffer::new(device, label, size),
            |frame, from, to| frame.copy_buffer(from.slice(0..size.min(from.size())), to, 0),
        )
    }
}

fn seed<'a>(frame: &mut Frame<'_>, picture: &Image, images: impl Iterator<Item = &'a Image>) -> Result<()> {
    // The picture may be one of the ring's own.
    images.filter(|&image| image != picture).try_for_each(|image| frame.blit_image(picture, image))
}

/// One step of a [`PingPong`].
#[derive(Debug)]
pub struct Step<T = Image> {
    ring: Arc<[T]>,
    target: usize,
}

impl<T> Clone for Step<T> {
    fn clone(&self) -> Self {
        Self { ring: self.ring.clone(), target: self.target }
    }
}

impl<T> Step<T> {
    fn first(label: &str, depth: u32, mut make: impl FnMut(&str) -> Result<T>) -> Result<Self> {
        ensure!(depth >= 2, Value, "ping-pong '{label}' has depth {depth}; it needs 2 or more");
        let most = PingPong::<T>::MAX_DEPTH;
        if depth > most {
            return Err(Error::Limit(format!("ping-pong '{label}' has depth {depth}; the most is {most}")));
        }
        let ring = (0..depth).map(|index| make(&format!("{label}[{index}]"))).collect::<Result<_>>()?;
        Ok(Self { ring, target: depth as usize - 1 })
    }

    /// What this step writes.
    pub fn target(&self) -> &T {
        &self.ring[self.target]
    }

    /// What the step before wrote.
    pub fn previous(&self) -> &T {
        &self.ring[(self.target + self.ring.len() - 1) % self.ring.len()]
    }

    /// What was written `steps` before this one, from 0 to one less than the depth.
    pub fn past(&self, steps: u32) -> Result<&T> {
        let depth = self.ring.len();
        ensure!(
            (steps as usize) < depth,
            OutOfBounds,
            "a ping-pong of depth {depth} cannot look {steps} steps back; make it deeper"
        );
        Ok(&self.ring[(self.target + depth - steps as usize) % depth])
    }
}
