//! A target as Vulkan sees it: the images that are really drawn to, and what they resolve to.

use smallvec::{SmallVec, smallvec};

use super::attachment::{Load, Store};
use super::image::Image;
use super::target::Target;
use crate::gpu::format::Format;

/// As many colour attachments as devices commonly allow. More would only cost an allocation.
pub(in crate::gpu) const USUAL_COLORS: usize = 8;

/// All that a pipeline must know of its attachments.
#[derive(Clone, PartialEq)]
pub(in crate::gpu) struct AttachmentFormats {
    /// `None` for an attachment that the target's other set has.
    pub colors: SmallVec<[Option<Format>; USUAL_COLORS]>,
    pub depth: Option<Format>,
    pub samples: u32,
    pub read_only_depth: bool,
}

impl AttachmentFormats {
    /// Whether the target has a second set, with the attachments that this one lacks.
    pub fn is_partial(&self) -> bool {
        self.colors.contains(&None)
    }

    pub fn has_stencil(&self) -> bool {
        self.depth == Some(Format::DepthStencil)
    }
}

/// An attachment as it is drawn to.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct RenderAttachment<'a> {
    pub image: &'a Image,
    /// If `image` is an MSAA image, the single-sampled one that users see in its place.
    pub visible: Option<&'a Image>,
    /// Whether the rendering ends by resolving `image` to `visible`.
    resolves: bool,
    pub load: Load,
    pub store: Store,
    /// Whether it is only tested against. Then `load` and `store` do not apply.
    pub read_only: bool,
}

impl<'a> RenderAttachment<'a> {
    pub fn resolve_target(&self) -> Option<&'a Image> {
        self.visible.filter(|_| self.resolves)
    }

    /// The attachment at `index` of `target`, drawn to without an MSAA image.
    fn direct(target: Target<'a>, index: usize, image: &'a Image) -> Self {
        let (load, store) = target.operations(index);
        // What a multisampled target discards is its samples, and never the picture.
        let store = if target.samples() > 1 { Store::Keep } else { store };
        Self { image, visible: None, resolves: false, load, store, read_only: target.is_read_only(index) }
    }

    /// The same attachment, drawn to through its MSAA image, if it has one.
    fn multisampled(target: Target<'a>, index: usize, visible: &'a Image) -> Option<Self> {
        let (load, store) = target.operations(index);
        let read_only = target.is_read_only(index);
        let image = target.msaa_image(index)?;
        Some(Self { image, visible: Some(visible), resolves: !read_only, load, store, read_only })
    }
}

/// The attachments of one `vkCmdBeginRendering`, which all have one sample count.
pub(in crate::gpu) struct AttachmentSet<'a> {
    pub colors: SmallVec<[Option<RenderAttachment<'a>>; USUAL_COLORS]>,
    pub depth: Option<RenderAttachment<'a>>,
    pub formats: AttachmentFormats,
}

impl<'a> AttachmentSet<'a> {
    /// A target is one set, unless it is multisampled and has integer attachments that cannot be. Those form a second
    /// set, which is drawn with one sample, and has the single-sampled depth image for its tests.
    pub fn of(target: Target<'a>) -> SmallVec<[Self; 2]> {
        let count = target.images().count();
        let msaa_count = (0..count).filter_map(|index| target.msaa_image(index)).count();
        if msaa_count == 0 {
            return smallvec![Self::build(target, |index, image| Some(RenderAttachment::direct(target, index, image)))];
        }

        let mut multisampled = Self::build(target, |index, image| RenderAttachment::multisampled(target, index, image));
        if msaa_count == count {
            return smallvec![multisampled];
        }

        // The second set draws the single-sampled depth itself, and may need what that held before.
        if let Some(depth) = &mut multisampled.depth {
            depth.resolves = false;
        }
        let single_sampled = Self::build(target, |index, image| {
            let included = image.format().is_depth() || target.msaa_image(index).is_none();
            included.then(|| RenderAttachment::direct(target, index, image))
        });
        smallvec![multisampled, single_sampled]
    }

    fn build(target: Target<'a>, attach: impl Fn(usize, &'a Image) -> Option<RenderAttachment<'a>>) -> Self {
        let colors: SmallVec<_> =
            target.colors().iter().enumerate().map(|(index, image)| attach(index, image)).collect();
        let depth = target.depth().and_then(|image| attach(colors.len(), image));

        let format = |attachment: &Option<RenderAttachment<'_>>| attachment.map(|attachment| attachment.image.format());
        let first = colors.iter().chain([&depth]).flatten().next();
        let formats = AttachmentFormats {
            colors: colors.iter().map(format).collect(),
            depth: format(&depth),
            samples: first.map_or(1, |attachment| attachment.image.samples()),
            read_only_depth: depth.is_some_and(|depth| depth.read_only),
        };
        Self { colors, depth, formats }
    }

    /// The attachments that the set has, each with its index in the target.
    pub fn attachments_mut(&mut self) -> impl Iterator<Item = (usize, &mut RenderAttachment<'a>)> {
        let all = self.colors.iter_mut().chain([&mut self.depth]);
        all.enumerate().filter_map(|(index, attachment)| Some((index, attachment.as_mut()?)))
    }

    pub fn attachments(&self) -> impl Iterator<Item = &RenderAttachment<'a>> {
        self.colors.iter().chain([&self.depth]).flatten()
    }
}
