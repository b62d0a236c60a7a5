//! Graphics pipelines. One is compiled for each set of attachment formats that it draws to, when it first does.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use super::fixed_state::FixedState;
use super::layout::PipelineLayout;
use super::module::ShaderModule;
use super::raster_state::{Blend, Cull, DepthBias, DepthTest, FrontFace, Output, StencilTest, Topology};
use super::reflect::{Location, Stage};
use super::shader::Shader;
use super::vertex_input::{VertexInput, VertexLayout};
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::device::features::Feature;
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
    /// Whether the greatest index, such as `u16::MAX`, starts a new strip.
    pub primitive_restart: bool,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// Which side of a triangle is its front.
    pub front_face: FrontFace,
    /// Whether only the edges of triangles are drawn. It needs [`Feature::FillModeNonSolid`].
    #[doc(alias = "polygon_mode")]
    pub wireframe: bool,
    /// How each colour attachment is written, by index; past the end, it is replaced. One that the shader has no
    /// output for is left alone.
    pub outputs: &'a [Output],
    /// The depth test.
    pub depth: Option<DepthTest>,
    /// The offset to the depth of triangles. A clamp needs [`Feature::DepthBiasClamp`].
    pub depth_bias: DepthBias,
    /// Whether what lies beyond the near or far plane is drawn at that plane, and not clipped. It needs
    /// [`Feature::DepthClamp`].
    pub depth_clamp: bool,
    /// The stencil test.
    pub stencil: Option<StencilTest>,
    /// The stencil test of back faces, if it is not `stencil`.
    pub back_stencil: Option<StencilTest>,
    /// Whether the alpha of output 0 says what share of a pixel's samples a fragment covers.
    pub alpha_to_coverage: bool,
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
            primitive_restart: false,
            cull: Cull::None,
            front_face: FrontFace::CounterClockwise,
            wireframe: false,
            outputs: &[],
            depth: None,
            depth_bias: DepthBias::NONE,
            depth_clamp: false,
            stencil: None,
            back_stencil: None,
            alpha_to_coverage: false,
        }
    }

    pub(super) fn fixed_state(&self) -> FixedState {
        let DepthBias { constant, slope, clamp } = self.depth_bias;
        FixedState {
            topology: self.topology,
            primitive_restart: self.primitive_restart,
            cull: self.cull,
            front_face: self.front_face,
            wireframe: self.wireframe,
            depth: self.depth,
            depth_bias: [constant, slope, clamp].map(f32::to_bits),
            depth_clamp: self.depth_clamp,
            stencil: [self.stencil, self.back_stencil.or(self.stencil)],
            alpha_to_coverage: self.alpha_to_coverage,
        }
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
    reads_blend_constant: bool,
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
        let state = desc.fixed_state();
        state.check(device, label, &vertex, fragment.as_ref())?;
        check_dual_source(device, label, desc.outputs, fragment.as_ref())?;
        let vertex_input = VertexInput::new(label, desc.vertex_layouts, &vertex, device.limits())?;
        let shaders: Vec<&Shader> = [&vertex].into_iter().chain(&fragment).collect();
        Ok(Self(Arc::new(SharedGraphics {
            layout: PipelineLayout::new(device, label, &shaders)?,
            vertex,
            fragment,
            vertex_input,
            outputs: desc.outputs.to_vec(),
            reads_blend_constant: desc.outputs.iter().any(|output| output.blend.is_some_and(Blend::reads_constant)),
            state,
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

    pub(in crate::gpu) fn vertex_input(&self) -> &VertexInput {
        &self.0.vertex_input
    }

    /// Whether each draw must set the blend constant, which other pipelines do not leave dynamic.
    pub(in crate::gpu) fn reads_blend_constant(&self) -> bool {
        self.0.reads_blend_constant
    }

    /// What a frame holds in order to keep the pipeline alive.
    pub(in crate::gpu) fn shared(&self) -> &Arc<SharedGraphics> {
        &self.0
    }

    /// Whether what it draws to the colour attachment at `index` owes nothing to what was there.
    pub(in crate::gpu) fn replaces(&self, index: usize) -> bool {
        self.0.state.writes_every_sample()
            && self.0.shader_output(index).is_some()
            && self.0.requested_output(index) == Output::REPLACE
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

fn check_dual_source(device: &Device, label: &str, outputs: &[Output], fragment: Option<&Shader>) -> Result<()> {
    let is_dual = |output: &Output| output.blend.is_some_and(Blend::reads_second_source);
    let Some(last_dual) = outputs.iter().rposition(is_dual) else { return Ok(()) };
    let place = format_args!("pipeline '{label}': dual-source blending");
    device.require(Feature::DualSrcBlend, place)?;
    let from_shader = fragment.map_or(&[][..], |shader| &shader.interface().outputs);
    // No more is guaranteed, and hardly a device has more.
    let has_one_attachment = last_dual == 0 && from_shader.iter().all(|output| output.location == 0);
    ensure!(has_one_attachment, Blend, "{place} can write attachment 0 alone; draw the others with another pipeline");
    let has_second = from_shader.iter().any(|output| output.blend_source == 1 && output.components == 4);
    ensure!(has_second, OutputType, "{place} needs the output `layout(location = 0, index = 1) out vec4`");
    Ok(())
}

impl SharedGraphics {
    fn requested_output(&self, index: usize) -> Output {
        self.outputs.get(index).copied().unwrap_or(Output::REPLACE)
    }

    fn shader_output(&self, index: usize) -> Option<&Location> {
        let outputs = &self.fragment.as_ref()?.interface().outputs;
        outputs.iter().find(|output| output.location as usize == index && output.blend_source == 0)
    }

    /// How many components the shader writes there, from the first on. Several outputs may share the location.
    fn output_components(&self, index: usize) -> u32 {
        let outputs = self.fragment.iter().flat_map(|shader| &shader.interface().outputs);
        let outputs = outputs.filter(|output| output.location as usize == index && output.blend_source == 0);
        let is_written = |component: &u32| {
            outputs.clone().any(|output| component.wrapping_sub(output.first_component) < output.components)
        };
        (0..4).take_while(is_written).count() as u32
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
            from_shader.numeric == format.numeric() && self.output_components(index) >= needed,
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
        let modules = shaders.map(|shader| ShaderModule::new(&self.layout, shader));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = modules.iter().map(ShaderModule::specialization).collect();
        let stages: Vec<_> =
            modules.iter().zip(&constants).map(|(module, constants)| module.stage(constants)).collect();

        let raw_format =
            |format: Option<Format>| format.map_or(vk::Format::UNDEFINED, |f| device.adapter().support(f).raw);
        let mut colors: Vec<vk::Format> = formats.colors.iter().copied().map(raw_format).collect();
        if colors.is_empty() && device.quirks().needs_color_slot {
            colors.push(vk::Format::UNDEFINED);
        }
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(raw_format(formats.depth))
            .stencil_attachment_format(raw_format(formats.depth.filter(|_| formats.has_stencil())));
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.vertex_input.buffers)
            .vertex_attribute_descriptions(&self.vertex_input.attributes);
        let assembly = self.state.assembly_info();
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = self.state.rasterization_info();
        let multisample = self.state.multisample_info(formats.samples);
        let tests = self.state.depth_stencil_info();
        let mut outputs: Vec<_> = outputs.iter().map(|output| output.raw()).collect();
        outputs.resize(colors.len(), Output::SKIP.raw());
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&outputs);
        let mut states =
            vec![vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::STENCIL_REFERENCE];
        states.extend(self.reads_blend_constant.then_some(vk::DynamicState::BLEND_CONSTANTS));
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
