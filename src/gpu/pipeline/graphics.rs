//! Graphics pipelines. One is compiled for each set of attachment formats that it draws to, when it first does.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use super::layout::Layout;
use super::raster_state::{Blend, Cull, DepthTest, Output, StencilTest, Topology, VertexLayout};
use super::reflect::{Location, Stage};
use super::shader::{Module, Shader};
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::command::rendering::{Drawn, Formats, Plane};
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Format, Numeric};
use crate::gpu::resource::framebuffer::Target;

/// How to make a [`GraphicsPipeline`].
#[derive(Clone, Copy, Debug)]
pub struct GraphicsPipelineDesc<'a> {
    /// The name that debuggers and errors show.
    pub label: &'a str,
    /// The vertex shader.
    pub vertex: &'a Shader,
    /// The fragment shader. A pipeline that writes only depth or stencil needs none.
    pub fragment: Option<&'a Shader>,
    /// The bits of both shaders' specialization constants: index `n` is for `constant_id = n`.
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

    pub(in crate::gpu) fn fixed_state(&self) -> FixedState {
        FixedState { topology: self.topology, cull: self.cull, depth: self.depth, stencil: self.stencil }
    }
}

/// The fixed-function state that does not go by buffer or by attachment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::gpu) struct FixedState {
    pub topology: Topology,
    pub cull: Cull,
    pub depth: Option<DepthTest>,
    pub stencil: Option<StencilTest>,
}

/// Shaders and fixed-function state, with a layout from reflection. Clones share it.
///
/// It depends on a target's formats and sample count alone, so it survives a resize.
#[derive(Clone)]
pub struct GraphicsPipeline(pub(in crate::gpu) Arc<Inner>);

pub(in crate::gpu) struct Inner {
    pub layout: Layout,
    pub vertex_buffers: Vec<vk::VertexInputBindingDescription>,
    attributes: Vec<vk::VertexInputAttributeDescription>,
    shaders: Vec<Shader>,
    constants: Vec<u32>,
    topology: Topology,
    cull: Cull,
    outputs: Vec<Output>,
    depth: Option<DepthTest>,
    stencil: Option<StencilTest>,
    /// `None` where the pipeline would change nothing.
    compiled: Mutex<Vec<(Formats, Option<vk::Pipeline>)>>,
}

impl GraphicsPipeline {
    /// Checks the shaders against each other and against the vertex layouts.
    pub fn new(device: &Device, desc: &GraphicsPipelineDesc<'_>) -> Result<Self> {
        let label = desc.label;
        desc.vertex.expect_stage(Stage::Vertex, label)?;
        if let Some(fragment) = desc.fragment {
            fragment.expect_stage(Stage::Fragment, label)?;
            check_varyings(label, desc.vertex, fragment)?;
        }
        let (mut vertex_buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, layout) in (0..).zip(desc.vertex_layouts) {
            let mut offset = 0;
            for format in layout.attributes {
                let location = attributes.len() as u32;
                attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format: format.raw(),
                    offset,
                });
                offset += format.bytes();
            }
            let input_rate =
                if layout.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
            vertex_buffers.push(vk::VertexInputBindingDescription { binding, stride: offset, input_rate });
        }
        let (count, most) = (attributes.len().max(vertex_buffers.len()), device.limits().vertex_attributes);
        if count > most as usize {
            return Err(Error::Limit(format!(
                "pipeline '{label}' has {count} vertex attributes; the device allows {most}"
            )));
        }
        for Location { location, name, numeric, .. } in &desc.vertex.interface().inputs {
            let given = desc.vertex_layouts.iter().flat_map(|layout| layout.attributes).nth(*location as usize);
            ensure!(
                given.is_some_and(|format| format.numeric() == *numeric),
                VertexLayout,
                "pipeline '{label}': input {location} ('{name}') is {}, but vertex_layouts has {given:?} there",
                numeric.glsl()
            );
        }
        let shaders: Vec<&Shader> = [desc.vertex].into_iter().chain(desc.fragment).collect();
        Ok(Self(Arc::new(Inner {
            layout: Layout::new(device, label, &shaders)?,
            vertex_buffers,
            attributes,
            shaders: shaders.into_iter().map(Shader::with_new_identity).collect(),
            constants: desc.constants.to_vec(),
            topology: desc.topology,
            cull: desc.cull,
            outputs: desc.outputs.to_vec(),
            depth: desc.depth,
            stencil: desc.stencil,
            compiled: Mutex::default(),
        })))
    }

    /// A pipeline that runs `fragment` once for each pixel, and replaces it. See [`Shader::fullscreen`].
    pub fn fullscreen(device: &Device, label: &str, fragment: &Shader) -> Result<Self> {
        Self::new(device, &GraphicsPipelineDesc::new(label, &Shader::fullscreen()?, fragment))
    }

    /// Checks and compiles the pipeline for `target` now, on any thread, rather than in its first draw.
    pub fn prepare<'t>(&self, target: impl Into<Target<'t>>) -> Result<()> {
        let (target, label) = (target.into(), &self.0.layout.label);
        target.check(label, &self.0.layout.device)?;
        Plane::of(target).try_for_each(|plane| self.compiled_for(label, &plane.formats, &plane.colors).map(drop))
    }

    /// Whether what it draws to the colour attachment at `index` owes nothing to what was there.
    pub(in crate::gpu) fn replaces(&self, index: usize) -> bool {
        let written = self.0.shaders.get(1).is_some_and(|fragment| fragment.outputs().any(|at| at as usize == index));
        let untested = self.0.depth.is_none() && self.0.stencil.is_none();
        written && untested && self.0.outputs.get(index).is_none_or(|&output| output == Output::REPLACE)
    }

    /// The Vulkan pipeline for these attachments, or `None` if it would change nothing there.
    pub(in crate::gpu) fn compiled_for(
        &self,
        pass: &str,
        formats: &Formats,
        colors: &[Option<Drawn<'_>>],
    ) -> Result<Option<vk::Pipeline>> {
        let mut compiled = self.0.compiled.lock();
        if let Some(&(_, pipeline)) = compiled.iter().find(|(known, _)| known == formats) {
            return Ok(pipeline);
        }
        let outputs = self.0.outputs_for(pass, formats, colors)?;
        let writes_tests =
            self.0.depth.is_some_and(|test| test.write) || self.0.stencil.is_some_and(|s| s.raw().write_mask != 0);
        let idle = formats.is_partial() && !writes_tests && outputs.iter().all(|output| output.channels.is_empty());
        let pipeline = if idle { None } else { Some(self.0.compile(formats, &outputs)?) };
        compiled.push((formats.clone(), pipeline));
        Ok(pipeline)
    }
}

fn check_varyings(label: &str, vertex: &Shader, fragment: &Shader) -> Result<()> {
    let feeds = |output: &Location, input: &Location| {
        (output.location, output.numeric) == (input.location, input.numeric) && output.components >= input.components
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

impl Inner {
    /// How each attachment is written, once that is checked to be possible.
    fn outputs_for(&self, pass: &str, formats: &Formats, colors: &[Option<Drawn<'_>>]) -> Result<Vec<Output>> {
        let place = format_args!("pass '{pass}', pipeline '{}'", self.layout.label);
        let depth = formats.depth;
        let cure = "add Format::DepthStencil to the target's attachments";
        ensure!(self.depth.is_none() || depth.is_some(), MissingAttachment, "{place} tests depth; {cure}");
        let has_stencil = depth == Some(Format::DepthStencil);
        ensure!(self.stencil.is_none() || has_stencil, MissingAttachment, "{place} tests stencil; {cure}");

        let written = self.shaders.get(1).map_or(&[][..], |fragment| &fragment.interface().outputs);
        let output_for = |(index, attachment): (usize, &Option<Drawn<'_>>)| {
            let output = self.outputs.get(index).copied().unwrap_or(Output::REPLACE);
            let from_shader = written.iter().find(|output| output.location as usize == index);
            // Vulkan before 1.4.348 leaves an attachment undefined if the shader has no output for it.
            let (Some(drawn), Some(from_shader), false) = (attachment, from_shader, output.channels.is_empty()) else {
                return Ok(Output::SKIP);
            };
            let (image, format) = (drawn.image, drawn.image.format());
            if output.blend.is_some() && !image.support().blend {
                let why = if format.numeric() == Numeric::Float { "this device" } else { "Vulkan" };
                let cure = format!("set outputs[{index}] to Output::REPLACE");
                return Err(misuse!(Blend, "{place}: {why} cannot blend attachment {index}, {image:?}; {cure}"));
            }
            let needed = (32 - output.channels.bits().leading_zeros()).min(format.channels());
            let needed = if output.blend.is_some_and(Blend::reads_source_alpha) { 4 } else { needed };
            ensure!(
                from_shader.numeric == format.numeric() && from_shader.components >= needed,
                OutputType,
                "{place}: output '{}' is {}, which does not fit attachment {index}, {image:?}; declare it as {}",
                from_shader.name,
                from_shader.numeric.glsl_vector(from_shader.components),
                format.numeric().glsl_vector(needed)
            );
            Ok(output)
        };
        colors.iter().enumerate().map(output_for).collect()
    }

    fn compile(&self, formats: &Formats, outputs: &[Output]) -> Result<vk::Pipeline> {
        let device = &self.layout.device;
        let modules = self.shaders.iter().map(|shader| Module::new(device, shader, &self.constants));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let constants = modules[0].specialization();
        let stages: Vec<_> = modules.iter().map(|module| module.stage(&constants)).collect();

        let raw_format =
            |format: Option<Format>| format.map_or(vk::Format::UNDEFINED, |f| device.adapter().support(f).raw);
        let colors: Vec<vk::Format> = formats.colors.iter().copied().map(raw_format).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(raw_format(formats.depth))
            .stencil_attachment_format(raw_format(formats.depth.filter(|&depth| depth == Format::DepthStencil)));
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&self.vertex_buffers)
            .vertex_attribute_descriptions(&self.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(self.topology.raw());
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().cull_mode(self.cull.raw()).line_width(1.0);
        let samples = vk::SampleCountFlags::from_raw(formats.samples);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let stencil = self.stencil.map(StencilTest::raw).unwrap_or_default();
        let tests = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some_and(|test| test.write))
            .depth_compare_op(self.depth.map_or(vk::CompareOp::ALWAYS, |test| test.compare.raw()))
            .stencil_test_enable(self.stencil.is_some())
            .front(stencil)
            .back(stencil);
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

impl Drop for Inner {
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
