//! Begins and ends a render pass: attachments, their load and store operations, and resolves.
//!
//! Passes use dynamic rendering. A `VkRenderPass` would fix the load operations and the layouts when it is made, and
//! a `VkFramebuffer` the image views; both would need caches, and would hide barriers inside subpass dependencies. Here
//! every barrier is the frame's own, and a pipeline depends on formats alone.

use ash::vk::{self, AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::frame::Frame;
use super::recorder::Recorder;
use super::render_pass::{Draw, RenderPass};
use super::usage::{Need, Needs, Use};
use crate::error::{Result, ensure};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::framebuffer::{Load, Store, Target};
use crate::gpu::resource::image::{Image, View};
use crate::gpu::sync::access::Access;
use crate::gpu::sync::tracker::Contents;

/// A render pass: its name, its target, and all else that its draws use.
#[derive(Clone, Copy, Debug)]
pub struct PassDesc<'a> {
    /// The name that debuggers, timings and errors show.
    pub name: &'a str,
    /// What it draws to.
    pub target: Target<'a>,
    /// Every other image and buffer that it reads or writes.
    pub uses: &'a [Use<'a>],
    /// Replaces the load operation of every attachment.
    pub load: Option<Load>,
    /// Replaces the load operations of the first attachments, whatever `load` says. Depth follows the colours.
    pub loads: &'a [Load],
}

impl<'a> PassDesc<'a> {
    /// A pass that uses nothing but its target.
    pub fn new(name: &'a str, target: impl Into<Target<'a>>) -> Self {
        Self { name, target: target.into(), uses: &[], load: None, loads: &[] }
    }
}

/// All that a pipeline must know of its attachments.
#[derive(Clone, PartialEq)]
pub(in crate::gpu) struct Formats {
    /// `None` for an attachment that the other plane has.
    pub colors: SmallVec<[Option<Format>; 8]>,
    pub depth: Option<Format>,
    pub samples: u32,
}

impl Formats {
    pub fn is_partial(&self) -> bool {
        self.colors.contains(&None)
    }
}

/// An attachment as it is drawn to.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Drawn<'a> {
    pub image: &'a Image,
    /// The image that users see, if `image` is its twin.
    shown: Option<&'a Image>,
    resolve: Option<&'a Image>,
    load: Load,
    store: Store,
}

/// The attachments that one `vkCmdBeginRendering` can have. A target is one plane, unless it is multisampled and has
/// integer attachments that cannot be: those form a second plane, with a depth attachment of its own.
pub(in crate::gpu) struct Plane<'a> {
    pub colors: SmallVec<[Option<Drawn<'a>>; 8]>,
    pub depth: Option<Drawn<'a>>,
    pub formats: Formats,
}

impl<'a> Plane<'a> {
    pub fn of(target: Target<'a>) -> impl Iterator<Item = Self> {
        let has_twin = move |index: usize| target.details(index).2.is_some();
        let count = target.images().count();
        let split = (0..count).any(has_twin) && !(0..count).all(has_twin);
        (0..=usize::from(split)).map(move |plane| {
            let drawn = |index: usize, image: &'a Image| {
                let (load, store, twin) = target.details(index);
                let depth = image.format().is_depth();
                match (twin, split, plane) {
                    (Some(twin), _, 0) => {
                        let resolve = (!(split && depth)).then_some(image);
                        Some(Drawn { image: twin, shown: Some(image), resolve, load, store })
                    }
                    (None, true, 0) => None,
                    (Some(_), ..) if !depth => None,
                    // What a multisampled attachment discards is its samples, and never the picture.
                    _ => {
                        let store = if target.samples() > 1 { Store::Keep } else { store };
                        Some(Drawn { image, shown: None, resolve: None, load, store })
                    }
                }
            };
            let colors: SmallVec<_> = target.colors().iter().enumerate().map(|(i, image)| drawn(i, image)).collect();
            let depth = target.depth().and_then(|image| drawn(colors.len(), image));
            let format = |drawn: &Option<Drawn<'_>>| drawn.map(|drawn| drawn.image.format());
            let samples = colors.iter().chain([&depth]).flatten().next().map_or(1, |drawn| drawn.image.desc().samples);
            Self {
                formats: Formats { colors: colors.iter().map(format).collect(), depth: format(&depth), samples },
                colors,
                depth,
            }
        })
    }

    fn attachments(&mut self) -> impl Iterator<Item = (usize, &mut Drawn<'a>)> {
        self.colors.iter_mut().chain([&mut self.depth]).enumerate().filter_map(|(i, drawn)| Some((i, drawn.as_mut()?)))
    }
}

impl<'a> Drawn<'a> {
    fn layout(&self) -> Layout {
        if self.image.format().is_depth() {
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
        } else {
            Layout::COLOR_ATTACHMENT_OPTIMAL
        }
    }

    fn needs(&self) -> impl Iterator<Item = Need<'a>> + use<'a> {
        let (keep, layout) = (self.load == Load::Keep, self.layout());
        // Every resolve, even of depth, counts as a colour attachment access.
        let color = Access::new(Stages::COLOR_ATTACHMENT_OUTPUT, Mask::COLOR_ATTACHMENT_WRITE, layout);
        let tests = Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS;
        let depth = Mask::DEPTH_STENCIL_ATTACHMENT_READ | Mask::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let access = match (self.image.format().is_depth(), self.resolve) {
            // Blending after a clear reads only what the pass itself wrote.
            (false, _) if !keep => color,
            (false, _) => Access { mask: color.mask | Mask::COLOR_ATTACHMENT_READ, ..color },
            (true, None) => Access::new(tests, depth, layout),
            (true, Some(_)) => Access::new(tests | color.stages, depth | Mask::COLOR_ATTACHMENT_READ, layout),
        };
        // A resolve replaces every pixel, but a pass that fails must not blank a picture that it was to keep.
        let resolve = self.resolve.map(|image| Need { resource: image.into(), access: color, discard: !keep });
        [Need { resource: self.image.into(), access, discard: !keep }].into_iter().chain(resolve)
    }

    fn raw(&self) -> Result<vk::RenderingAttachmentInfo<'static>> {
        let (load_op, clear) = match self.load {
            Load::Clear => (vk::AttachmentLoadOp::CLEAR, self.image.0.clear),
            Load::ClearTo(clear) => (vk::AttachmentLoadOp::CLEAR, clear),
            Load::Keep => (vk::AttachmentLoadOp::LOAD, self.image.0.clear),
            Load::Discard => (vk::AttachmentLoadOp::DONT_CARE, self.image.0.clear),
        };
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view(View::Attachment)?)
            .image_layout(self.layout())
            .load_op(load_op)
            .store_op(if self.store == Store::Keep {
                vk::AttachmentStoreOp::STORE
            } else {
                vk::AttachmentStoreOp::DONT_CARE
            })
            .clear_value(clear.raw(self.image.is_linear_light()));
        let Some(resolve) = self.resolve else { return Ok(info) };
        let averaged = resolve.format().numeric() == Numeric::Float && !resolve.format().is_depth();
        Ok(info
            .resolve_mode(if averaged { vk::ResolveModeFlags::AVERAGE } else { vk::ResolveModeFlags::SAMPLE_ZERO })
            .resolve_image_view(resolve.view(View::Attachment)?)
            .resolve_image_layout(self.layout()))
    }
}

impl Frame<'_> {
    /// Records a render pass, after the barriers that its target and its uses need.
    ///
    /// `record` is called once, or twice for a multisampled [`Framebuffer`](crate::gpu::Framebuffer) with integer
    /// attachments that the device cannot multisample.
    pub fn pass(
        &mut self,
        desc: &PassDesc<'_>,
        mut record: impl FnMut(&mut RenderPass<'_>) -> Result<()>,
    ) -> Result<()> {
        let PassDesc { name, target, .. } = *desc;
        target.check(name, self.device())?;
        let (loads, most) = (desc.loads.len(), target.images().count());
        ensure!(
            loads <= most,
            TooManyAttachments,
            "pass '{name}' has {loads} loads for {most} attachment(s); drop the rest"
        );
        let mut needs = Needs::of(name, desc.uses, Stages::FRAGMENT_SHADER)?;
        let mut planes: SmallVec<[Plane<'_>; 2]> = Plane::of(target).collect();
        ensure!(
            planes.len() == 1 || needs.0.iter().all(|need| !need.access.writes()),
            SampleMismatch,
            "pass '{name}' must be drawn twice on this device, so it cannot write storage; use a target of one sample"
        );
        for (index, drawn) in planes.iter_mut().flat_map(Plane::attachments) {
            drawn.load = desc.loads.get(index).copied().or(desc.load).unwrap_or(drawn.load);
            let image = drawn.shown.unwrap_or(drawn.image);
            drawn
                .load
                .check(format_args!("pass '{name}', attachment {index} ('{}')", image.label()), image.format())?;
            if drawn.load == Load::Keep && !self.prepare_to_keep(name, target, drawn)? {
                drawn.load = Load::Clear;
            }
            drawn.needs().try_for_each(|need| needs.add(name, need))?;
        }

        let area = vk::Rect2D::from(vk::Extent2D { width: target.extent().width, height: target.extent().height });
        self.record(name, PassKind::Render, &needs, |slot| {
            for plane in &mut planes {
                let raw = |drawn: &Option<Drawn<'_>>| drawn.as_ref().map_or(Ok(Default::default()), Drawn::raw);
                let colors = plane.colors.iter().map(raw).collect::<Result<SmallVec<[_; 8]>>>()?;
                let depth = raw(&plane.depth)?;
                let mut info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
                if plane.depth.is_some() {
                    info = info.depth_attachment(&depth);
                }
                if plane.formats.depth == Some(Format::DepthStencil) {
                    info = info.stencil_attachment(&depth);
                }
                // SAFETY: the attachments agree in size and samples, and the barriers have put them in these layouts.
                unsafe { slot.device.raw().cmd_begin_rendering(slot.commands, &info) };
                let recorder = Recorder::new(slot, name, &needs.0, vk::PipelineBindPoint::GRAPHICS);
                let result = record(&mut RenderPass::new(recorder, &plane.formats, &plane.colors, target.extent()));
                // SAFETY: it ends the rendering from above.
                unsafe { slot.device.raw().cmd_end_rendering(slot.commands) };
                for (_, drawn) in plane.attachments() {
                    if drawn.store == Store::Discard {
                        slot.tracker.state(drawn.image.into()).contents = Contents::Blank;
                    }
                    if let Some(shown) = drawn.shown {
                        slot.tracker.state(shown.into()).contents = Contents::Resolved;
                    }
                }
                result?;
            }
            Ok(())
        })
    }

    /// Whether an attachment has contents to load. A twin first catches up with what was done to its image elsewhere,
    /// which the resolve would otherwise undo.
    fn prepare_to_keep(&mut self, name: &str, target: Target<'_>, drawn: &Drawn<'_>) -> Result<bool> {
        let mut contents = |image: &Image| self.slot.tracker.state(image.into()).contents.clone();
        let (Some(shown), Some(spread)) = (drawn.shown, target.spread()) else {
            return Ok(!matches!(contents(drawn.image), Contents::Blank));
        };
        match contents(shown) {
            Contents::Blank | Contents::Cleared => return Ok(false),
            Contents::Resolved => return Ok(!matches!(contents(drawn.image), Contents::Blank)),
            Contents::Staged(_) | Contents::Written => {}
        }
        ensure!(
            shown.format().numeric() == Numeric::Float && !shown.format().is_depth(),
            SampleMismatch,
            "pass '{name}' cannot keep {shown:?}, which was changed apart from its multisampled framebuffer; change it \
             in a pass on the framebuffer, or use Load::Clear"
        );
        let (uses, draw) = (&[Use::sampled(shown)], Draw { bindings: &[shown.nearest()], ..Draw::vertices(3) });
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new("spread to samples", drawn.image) };
        self.pass(&desc, |pass| pass.draw(spread, &draw))?;
        Ok(true)
    }
}
