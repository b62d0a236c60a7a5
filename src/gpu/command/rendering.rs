//! Begins and ends a render pass: attachments, their load and store operations, and resolves.
//!
//! Passes use dynamic rendering. A `VkRenderPass` would fix the load operations and the layouts when it is made, and
//! a `VkFramebuffer` the image views; both would need caches, and would hide barriers inside subpass dependencies. Here
//! every barrier is the frame's own, and a pipeline depends on formats alone.

use ash::vk::{self, AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::encoder::Encoder;
use super::frame::Frame;
use super::recorder::PassRecorder;
use super::render_pass::{Draw, RenderPass, rect_2d};
use super::usage::{PassUses, READ_ONLY_DEPTH_LAYOUT, ResolvedUse, Use};
use crate::error::{Result, ensure};
use crate::geometry::Extent;
use crate::gpu::pipeline::graphics::GraphicsPipelineDesc;
use crate::gpu::pipeline::shader::{Shader, built_in};
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::attachment::{Load, Store};
use crate::gpu::resource::attachment_set::{AttachmentSet, RenderAttachment, USUAL_COLORS};
use crate::gpu::resource::image::Image;
use crate::gpu::resource::target::Target;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::state::Contents;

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
        let loads = desc.loads.len();
        let most = target.images().count();
        ensure!(
            loads <= most,
            TooManyAttachments,
            "pass '{name}' has {loads} loads for {most} attachment(s); drop the rest"
        );

        let mut uses = PassUses::resolve(name, desc.uses, Stages::FRAGMENT_SHADER)?;
        let mut sets = AttachmentSet::of(target);
        ensure!(
            sets.len() == 1 || uses.as_slice().iter().all(|resolved| !resolved.access.writes()),
            SampleMismatch,
            "pass '{name}' must be drawn twice on this device, so it cannot write storage; use a target of one sample"
        );
        for (index, attachment) in sets.iter_mut().flat_map(AttachmentSet::attachments_mut) {
            attachment.load = self.choose_load(desc, index, attachment)?;
            if attachment.read_only {
                uses.sample_as_read_only_depth(attachment.image);
            }
            attachment_uses(attachment).try_for_each(|resolved| uses.add(name, resolved))?;
        }

        self.record_pass(name, PassKind::Render, &uses, |encoder| {
            for set in &sets {
                begin_rendering(encoder, set, target.extent())?;
                let recorder = PassRecorder::new(encoder, name, uses.declarations(), vk::PipelineBindPoint::GRAPHICS);
                let result = record(&mut RenderPass::new(recorder, &set.formats, &set.colors, target.extent()));
                end_rendering(encoder, set);
                result?;
            }
            Ok(())
        })
    }

    /// The load operation that the pass asks for, or a clear if it would keep contents that do not exist.
    fn choose_load(&mut self, desc: &PassDesc<'_>, index: usize, attachment: &RenderAttachment<'_>) -> Result<Load> {
        let name = desc.name;
        if attachment.read_only {
            self.prepare_to_test(desc, index, attachment)?;
            return Ok(Load::Keep);
        }
        let load = desc.loads.get(index).copied().or(desc.load).unwrap_or(attachment.load);
        let image = attachment.visible.unwrap_or(attachment.image);
        load.check(format_args!("pass '{name}', attachment {index} ('{}')", image.label()), image.format())?;
        if load == Load::Keep && !self.prepare_to_keep(name, attachment)? {
            return Ok(Load::Clear);
        }
        Ok(load)
    }

    /// Gets a read-only attachment ready. No load operation can clear it, so if it is blank, a pass before this does.
    fn prepare_to_test(&mut self, desc: &PassDesc<'_>, index: usize, attachment: &RenderAttachment<'_>) -> Result<()> {
        let name = desc.name;
        let load = desc.loads.get(index).copied().unwrap_or(Load::Keep);
        ensure!(load == Load::Keep, Value, "pass '{name}': read-only depth cannot have Load::{load:?}; use Load::Keep");
        if !self.prepare_to_keep(name, attachment)? {
            // An MSAA image may still hold what was drawn before its visible image was reset.
            self.reset(attachment.image)?;
        }
        Ok(())
    }

    /// Whether an attachment has contents to load. An MSAA image first catches up with what was done elsewhere to the
    /// image that it resolves to, which the resolve would otherwise undo.
    fn prepare_to_keep(&mut self, pass: &str, attachment: &RenderAttachment<'_>) -> Result<bool> {
        if let Some(visible) = attachment.visible {
            match self.contents(visible) {
                Contents::Blank | Contents::Cleared => return Ok(false),
                Contents::AwaitingUpload | Contents::Written => self.unresolve(pass, visible, attachment.image)?,
                Contents::Resolved => {}
            }
        }
        Ok(self.contents(attachment.image) != Contents::Blank)
    }

    /// Copies each pixel of `visible` to every sample of `msaa_image`. Vulkan has no command for that, so it is a draw.
    fn unresolve(&mut self, pass: &str, visible: &Image, msaa_image: &Image) -> Result<()> {
        ensure!(
            visible.format().is_float_color(),
            SampleMismatch,
            "pass '{pass}' cannot keep {visible:?}, which was changed apart from its multisampled framebuffer; change \
             it in a pass on the framebuffer, or use Load::Clear"
        );
        let vertex = Shader::fullscreen()?;
        let fragment = built_in!("unresolve.frag")?;
        let pipeline = self.graphics_pipeline(&GraphicsPipelineDesc::new("unresolve", &vertex, &fragment))?;
        let uses = &[Use::sampled(visible)];
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new("unresolve", msaa_image) };
        self.pass(&desc, |pass| pass.draw(&pipeline, &Draw { bindings: &[visible.nearest()], ..Draw::vertices(3) }))
    }
}

/// The layout of an attachment, and of the image that it resolves to.
fn attachment_layout(attachment: &RenderAttachment<'_>) -> ImageLayout {
    if attachment.read_only {
        READ_ONLY_DEPTH_LAYOUT
    } else if attachment.image.format().is_depth() {
        ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
    } else {
        ImageLayout::COLOR_ATTACHMENT_OPTIMAL
    }
}

/// What a pass does to an attachment, and to the image that it resolves to.
fn attachment_uses<'a>(attachment: &RenderAttachment<'a>) -> impl Iterator<Item = ResolvedUse<'a>> + use<'a> {
    let layout = attachment_layout(attachment);
    let keeps = attachment.load == Load::Keep;
    // Every resolve, even of depth, reads and writes as a colour attachment does.
    let color_write = Access::new(Stages::COLOR_ATTACHMENT_OUTPUT, AccessMask::COLOR_ATTACHMENT_WRITE, layout);

    let mut access = color_write;
    if attachment.image.format().is_depth() {
        access.stages = Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS;
        access.mask = AccessMask::DEPTH_STENCIL_ATTACHMENT_READ;
        if !attachment.read_only {
            access.mask |= AccessMask::DEPTH_STENCIL_ATTACHMENT_WRITE;
        }
        if attachment.resolve_target().is_some() {
            access.stages |= Stages::COLOR_ATTACHMENT_OUTPUT;
            access.mask |= AccessMask::COLOR_ATTACHMENT_READ;
        }
    } else if keeps {
        // Without a load, blending reads only what the pass itself wrote.
        access.mask |= AccessMask::COLOR_ATTACHMENT_READ;
    }

    let drawn = ResolvedUse { resource: attachment.image.into(), access, discard: !keeps };
    // A resolve replaces every pixel, but a pass that fails must not blank a picture that it was to keep.
    let resolve = |image: &'a Image| ResolvedUse { resource: image.into(), access: color_write, discard: !keeps };
    std::iter::once(drawn).chain(attachment.resolve_target().map(resolve))
}

/// An attachment that the set lacks has a null view.
fn attachment_info(attachment: &Option<RenderAttachment<'_>>) -> Result<vk::RenderingAttachmentInfo<'static>> {
    let Some(attachment) = attachment else { return Ok(vk::RenderingAttachmentInfo::default()) };
    let image = attachment.image;
    let (load_op, clear) = match attachment.load {
        Load::Clear => (vk::AttachmentLoadOp::CLEAR, image.clear_value()),
        Load::ClearTo(clear) => (vk::AttachmentLoadOp::CLEAR, clear),
        Load::Keep => (vk::AttachmentLoadOp::LOAD, image.clear_value()),
        Load::Discard => (vk::AttachmentLoadOp::DONT_CARE, image.clear_value()),
    };
    let store_op = match attachment.store {
        // Both of the others count as writes, which would race with the shaders that sample it.
        _ if attachment.read_only => vk::AttachmentStoreOp::NONE,
        Store::Keep => vk::AttachmentStoreOp::STORE,
        Store::Discard => vk::AttachmentStoreOp::DONT_CARE,
    };
    let info = vk::RenderingAttachmentInfo::default()
        .image_view(image.attachment_view()?)
        .image_layout(attachment_layout(attachment))
        .load_op(load_op)
        .store_op(store_op)
        .clear_value(clear.raw(image.is_linear_light()));

    let Some(resolved) = attachment.resolve_target() else { return Ok(info) };
    let averages = resolved.format().is_float_color();
    Ok(info
        .resolve_mode(if averages { vk::ResolveModeFlags::AVERAGE } else { vk::ResolveModeFlags::SAMPLE_ZERO })
        .resolve_image_view(resolved.attachment_view()?)
        .resolve_image_layout(attachment_layout(attachment)))
}

/// The barriers for `attachment_uses` must have been recorded.
fn begin_rendering(encoder: &Encoder, set: &AttachmentSet<'_>, extent: Extent) -> Result<()> {
    let mut colors = set.colors.iter().map(attachment_info).collect::<Result<SmallVec<[_; USUAL_COLORS]>>>()?;
    if colors.is_empty() && encoder.device().quirks().needs_color_slot {
        colors.push(attachment_info(&None)?);
    }
    let depth = attachment_info(&set.depth)?;
    let mut info =
        vk::RenderingInfo::default().render_area(rect_2d(extent.rect())).layer_count(1).color_attachments(&colors);
    if set.depth.is_some() {
        info = info.depth_attachment(&depth);
    }
    if set.formats.has_stencil() {
        info = info.stencil_attachment(&depth);
    }
    // SAFETY: the attachments agree in size and samples, and the barriers have put them in these layouts.
    unsafe { encoder.device().raw().cmd_begin_rendering(encoder.commands(), &info) };
    Ok(())
}

/// Ends the rendering, and notes what its store operations and resolves leave in each image.
fn end_rendering(encoder: &mut Encoder, set: &AttachmentSet<'_>) {
    // SAFETY: it follows `begin_rendering`.
    unsafe { encoder.device().raw().cmd_end_rendering(encoder.commands()) };
    for attachment in set.attachments().filter(|attachment| !attachment.read_only) {
        if attachment.store == Store::Discard {
            encoder.set_contents(attachment.image.into(), Contents::Blank);
        }
        if let Some(visible) = attachment.visible {
            encoder.set_contents(visible.into(), Contents::Resolved);
        }
    }
}
