//! Graphics pipelines. One is compiled for each set of attachment formats that it draws to, when it first does.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use super::layout::PipelineLayout;
use super::module::ShaderModule;
use super::raster_state::{Blend, Cull, DepthTest, Output, StencilTest, Topology};
use super::reflect::{Location, Stage};
use super::shader::Shader;
use super::vertex_input::{VertexInput, VertexLayout};
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Format, Numeric};
use crate::gpu::resource::attachment_set::{AttachmentFormats, AttachmentSet, RenderAttachment};
use crate::gpu::resource::image::Image;
use crate::gpu::resource::target::Target;

/// How to make a [`GraphicsPipeline`].
#[derive(Clone, Copy, Debug)]
pub struct GraphicsPipelineDesc<'a> {
    /// The name that debuggers and errors show.
    pub label: &'a str,
    /// The vertex shader.
    pub vertex: &'a Shader,
    /// The fragment shader. A pipeline that writes only depth or stencil needs none.
    pub fragment: Option<&'a Shader>,
    /// The bits of both shaders' specialization constants: index `n` is for `constant_id = n`. See also
    /// [`Shader::with_constant`].
    pub constants: &'a [u32],
    /// The vertex buffers.
    pub vertex_layouts: &'a [VertexLayout<'a>],
    /// How vertices join.
    pub topology: Topology,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// How each colour attachment is written, by index; past the end, it is replaced. One that the shader has no
    /// output for is left alone.
    pub outputs: &'a [Output],
    /// The depth test.
    pub depth: Option<DepthTest>,
    /// The stencil test.
    pub stencil: Option<StencilTest>,
}

impl<'a> GraphicsPipelineDesc<'a> {
    /// Triangles with no vertex buffers, culling, blending or tests.
    pub fn new(label: &'a str, vertex: &'a Shader, fragment: impl Into<Option<&'a Shader>>) -> Self {
        Self {
            label,
            vertex,
            fragment: fragment.into(),
            constants: &[],
            vertex_layouts: &[],
            topology: Topology::Triangles,
            cull: Cull::None,
            outputs: &[],
            depth: None,
            stencil: None,
        }
    }

    pub(super) fn fixed_state(&self) -> FixedState {
        FixedState { topology: self.topology, cull: self.cull, depth: self.depth, stencil: self.stencil }
    }
}

/// The fixed-function state that does not go by buffer or by attachment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FixedState {
    pub topology: Topology,
    pub cull: Cull,
    pub depth: Option<DepthTest>,
    pub stencil: Option<StencilTest>,
}

impl FixedState {
    fn writes_depth_or_stencil(self) -> bool {
        self.depth.is_some_and(|test| test.write) || self.stencil.is_some_and(|test| test.raw().write_mask != 0)
    }

    fn check_attachments(self, place: fmt::Arguments<'_>, formats: &AttachmentFormats) -> Result<()> {
        let fix = "add Format::DepthStencil to the target's attachments";
        ensure!(self.depth.is_none() || formats.depth.is_some(), MissingAttachment, "{place} tests depth; {fix}");
        ensure!(self.stencil.is_none() || formats.has_stencil(), MissingAttachment, "{place} tests stencil; {fix}");
        ensure!(
            !formats.read_only_depth || !self.writes_depth_or_stencil(),
            Feedback,
            "{place} writes depth or stencil, which the target has as read-only; turn the pipeline's writes off"
        );
        Ok(())
    }

    fn depth_stencil_info(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let stencil = self.stencil.map(StencilTest::raw).unwrap_or_default();
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some_and(|test| test.write))
            .depth_compare_op(self.depth.map_or(vk::CompareOp::ALWAYS, |test| test.compare.raw()))
            .stencil_test_enable(self.stencil.is_some())
            .front(stencil)
            .back(stencil)
    }
}

/// Shaders and fixed-function state, with a layout from reflection. Clones share it.
///
/// It depends on a target's formats and sample count alone, so it survives a resize.
#[derive(Clone)]
pub struct GraphicsPipeline(Arc<SharedGraphics>);

pub(in crate::gpu) struct SharedGraphics {
    layout: PipelineLayout,
    vertex: Shader,
    fragment: Option<Shader>,
    vertex_input: VertexInput,
    outputs: Vec<Output>,
    state: FixedState,
    /// `None` where the pipeline would change nothing.
    compiled: Mutex<Vec<(AttachmentFormats, Option<vk::Pipeline>)>>,
}

impl GraphicsPipeline {
    /// Checks the shaders against each other and against the vertex layouts.
    pub fn new(device: &Device, desc: &GraphicsPipelineDesc<'_>) -> Result<Self> {
        let label = desc.label;
        desc.vertex.expect_stage(Stage::Vertex, label)?;
        let vertex = desc.vertex.for_pipeline(desc.constants)?;
        let fragment = desc.fragment.map(|shader| shader.for_pipeline(desc.constants)).transpose()?;
        if let Some(fragment) = &fragment {
            fragment.expect_stage(Stage::Fragment, label)?;
            check_varyings(label, &vertex, fragment)?;
        }
        let vertex_input = VertexInput::new(label, desc.vertex_layouts, &vertex, device.limits())?;
        let shaders: Vec<&Shader> = [&vertex].into_iter().chain(&fragment).collect();
        Ok(Self(Arc::new(SharedGraphics {
            layout: PipelineLayout::new(device, label, &shaders)?,
            vertex,
            fragment,
            vertex_input,
            outputs: desc.outputs.to_vec(),
            state: desc.fixed_state(),
            compiled: Mutex::default(),
        })))
    }

    /// A pipeline that runs `fragment` once for each pixel, and replaces it. See [`Shader::fullscreen`].
    pub fn fullscreen(device: &Device, label: &str, fragment: &Shader) -> Result<Self> {
        Self::new(device, &GraphicsPipelineDesc::new(label, &Shader::fullscreen()?, fragment))
    }

    /// Checks and compiles the pipeline for `target` now, on any thread, rather than in its first draw.
    pub fn prepare<'t>(&self, target: impl Into<Target<'t>>) -> Result<()> {
        let target = target.into();
        let PipelineLayout { label, device, .. } = self.layout();
        target.check(label, device)?;
        for set in AttachmentSet::of(target) {
            self.compiled_for(label, &set.formats, &set.colors)?;
        }
        Ok(())
    }

    pub(in crate::gpu) fn layout(&self) -> &PipelineLayout {
        &self.0.layout
    }

    pub(in crate::gpu) fn vertex_buffers(&self) -> &[vk::VertexInputBindingDescription] {
        &self.0.vertex_input.buffers
    }

    /// What a frame holds in order to keep the pipeline alive.
    pub(in crate::gpu) fn shared(&self) -> &Arc<SharedGraphics> {
        &self.0
    }

    /// Whether what it draws to the colour attachment at `index` owes nothing to what was there.
    pub(in crate::gpu) fn replaces(&self, index: usize) -> bool {
        let untested = self.0.state.depth.is_none() && self.0.state.stencil.is_none();
        untested && self.0.shader_output(index).is_some() && self.0.requested_output(index) == Output::REPLACE
    }

    /// The Vulkan pipeline for these attachments, or `None` if it would change nothing there.
    pub(in crate::gpu) fn compiled_for(
        &self,
        pass: &str,
        formats: &AttachmentFormats,
        colors: &[Option<RenderAttachment<'_>>],
    ) -> Result<Option<vk::Pipeline>> {
        let mut compiled = self.0.compiled.lock();
        if let Some(&(_, pipeline)) = compiled.iter().find(|(known, _)| known == formats) {
            return Ok(pipeline);
        }
        let place = format_args!("pass '{pass}', pipeline '{}'", self.0.layout.label);
        self.0.state.check_attachments(place, formats)?;
        let mut outputs = Vec::new();
        for (index, attachment) in colors.iter().enumerate() {
            outputs.push(match attachment {
                Some(attachment) => self.0.checked_output(place, index, attachment.image)?,
                None => Output::SKIP,
            });
        }

        // What it writes may all be in the target's other set of attachments.
        let writes_color = outputs.iter().any(|output| !output.channels.is_empty());
        let changes_nothing = formats.is_partial() && !writes_color && !self.0.state.writes_depth_or_stencil();
        let pipeline = if changes_nothing { None } else { Some(self.0.compile(formats, &outputs)?) };
        compiled.push((formats.clone(), pipeline));
        Ok(pipeline)
    }
}

fn check_varyings(label: &str, vertex: &Shader, fragment: &Shader) -> Result<()> {
    let feeds = |output: &Location, input: &Location| {
        let key = |of: &Location| (of.location, of.first_component, of.numeric, of.bits);
        key(output) == key(input) && output.components >= input.components
    };
    let outputs = &vertex.interface().outputs;
    match fragment.interface().inputs.iter().find(|input| !outputs.iter().any(|output| feeds(output, input))) {
        None => Ok(()),
        Some(Location { location, name, .. }) => Err(Error::Shader(format!(
            "pipeline '{label}': {} reads input {location} ('{name}'), but {} has no output of that type there",
            fragment.label(),
            vertex.label()
        ))),
    }
}

impl SharedGraphics {
    fn requested_output(&self, index: usize) -> Output {
        self.outputs.get(index).copied().unwrap_or(Output::REPLACE)
    }

    fn shader_output(&self, index: usize) -> Option<&Location> {
        self.fragment.as_ref()?.interface().outputs.iter().find(|output| output.location as usize == index)
    }

    /// How `image` is written as the colour attachment at `index`, once that is checked to be possible.
    fn checked_output(&self, place: fmt::Arguments<'_>, index: usize, image: &Image) -> Result<Output> {
        let output = self.requested_output(index);
        // Vulkan before 1.4.348 leaves an attachment undefined if the shader has no output for it, unless it is masked.
        let Some(from_shader) = self.shader_output(index).filter(|_| !output.channels.is_empty()) else {
            return Ok(Output::SKIP);
        };
        let format = image.format();
        if output.blend.is_some() && !image.support().blend {
            let who = if format.numeric() == Numeric::Float { "this device" } else { "Vulkan" };
            let fix = format!("set outputs[{index}] to Output::REPLACE");
            return Err(misuse!(Blend, "{place}: {who} cannot blend attachment {index}, {image:?}; {fix}"));
        }
        let up_to_last_written = output.channels.bits().ilog2() + 1;
        let needs_alpha = output.blend.is_some_and(Blend::reads_source_alpha);
        let needed = if needs_alpha { 4 } else { up_to_last_written.min(format.channels()) };
        ensure!(
            from_shader.numeric == format.numeric() && from_shader.components >= needed,
            OutputType,
            "{place}: output '{}' is {}, which does not fit attachment {index}, {image:?}; declare it as {}",
            from_shader.name,
            from_shader.numeric.glsl_vector(from_shader.components),
            format.numeric().glsl_vector(needed)
        );
        Ok(output)
    }

    fn compile(&self, formats: &AttachmentFormats, outputs: &[Output]) -> Result<vk::Pipeline> {
        let device = &self.layout.device;
        let shaders = [&self.vertex].into_iter().chain(&self.fragment);
        let modules = shaders.map(|shader| ShaderModule::new(device, shader));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = modules.iter().map(ShaderModule::specialization).collect();
        let stages: Vec<_> =
            modules.iter().zip(&constants).map(|(module, constants)| module.stage(constants)).collect();

        let raw_format =
            |format: Option<Format>| format.map_or(vk::Format::UNDEFINED, |f| device.adapter().support(f).raw);
        let colors: Vec<vk::Format> = formats.colors.iter().copied().map(raw_format).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(raw_format(formats.depth))
            .stencil_attachment_format(raw_format(formats.depth.filter(|_| formats.has_stencil())));
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.vertex_input.buffers)
            .vertex_attribute_descriptions(&self.vertex_input.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(self.state.topology.raw());
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().cull_mode(self.state.cull.raw()).line_width(1.0);
        let samples = vk::SampleCountFlags::from_raw(formats.samples);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let tests = self.state.depth_stencil_info();
        let outputs: Vec<_> = outputs.iter().map(|output| output.raw()).collect();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&outputs);
        let states = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::STENCIL_REFERENCE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&tests)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout.raw)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from these shaders, and their inputs and outputs have been checked.
        device.compile("vkCreateGraphicsPipelines", &self.layout.label, |raw, cache| unsafe {
            raw.create_graphics_pipelines(cache, &[info], None)
        })
    }
}

impl Drop for SharedGraphics {
    fn drop(&mut self) {
        for pipeline in self.compiled.get_mut().iter().filter_map(|&(_, pipeline)| pipeline) {
            // SAFETY: a frame that uses the pipeline holds it until the GPU has finished.
            unsafe { self.layout.device.raw().destroy_pipeline(pipeline, None) };
        }
    }
}

impl fmt::Debug for GraphicsPipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GraphicsPipeline('{}')", self.0.layout.label)
    }
}
