//! The fixed-function state that does not go by buffer or by attachment: its checks, and its Vulkan form.

use std::fmt;

use ash::vk;

use super::raster_state::{Cull, DepthBias, DepthTest, FrontFace, StencilTest, Topology};
use super::shader::Shader;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;
use crate::gpu::format::Numeric;
use crate::gpu::resource::attachment_set::AttachmentFormats;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FixedState {
    pub topology: Topology,
    pub primitive_restart: bool,
    pub cull: Cull,
    pub front_face: FrontFace,
    pub wireframe: bool,
    pub depth: Option<DepthTest>,
    /// The bits of the constant, the slope and the clamp, since floats have no hash.
    pub depth_bias: [u32; 3],
    pub depth_clamp: bool,
    /// For the front and the back.
    pub stencil: [Option<StencilTest>; 2],
    pub alpha_to_coverage: bool,
}

impl FixedState {
    /// Checks the state of the pipeline `label` against its device and its shaders.
    pub fn check(self, device: &Device, label: &str, vertex: &Shader, fragment: Option<&Shader>) -> Result<()> {
        let bias = self.bias();
        let is_finite = [bias.constant, bias.slope, bias.clamp].iter().all(|value| value.is_finite());
        ensure!(is_finite, Value, "pipeline '{label}': {bias:?} must be finite");
        for (is_used, field, feature) in [
            (self.wireframe, "wireframe", Feature::FillModeNonSolid),
            (self.depth_clamp, "depth_clamp", Feature::DepthClamp),
            (bias.clamp != 0.0, "the clamp of depth_bias", Feature::DepthBiasClamp),
        ] {
            if is_used {
                device.require(feature, format_args!("pipeline '{label}': {field}"))?;
            }
        }
        let is_strip = matches!(self.topology, Topology::TriangleStrip | Topology::LineStrip);
        ensure!(is_strip || !self.primitive_restart, Value, "pipeline '{label}': primitive_restart is only for strips");
        if self.topology == Topology::Points && !vertex.interface().sets_point_size {
            let shader = vertex.label();
            return Err(Error::Shader(format!("pipeline '{label}' draws points, so {shader} must set gl_PointSize")));
        }

        let mut outputs = fragment.into_iter().flat_map(|shader| &shader.interface().outputs);
        let has_alpha = outputs.any(|output| {
            let reaches_alpha = output.first_component.saturating_add(output.components) == 4;
            output.location == 0 && output.blend_source == 0 && output.numeric == Numeric::Float && reaches_alpha
        });
        ensure!(
            has_alpha || !self.alpha_to_coverage,
            OutputType,
            "pipeline '{label}': alpha_to_coverage needs a fragment shader with a vec4 output at location 0"
        );
        Ok(())
    }

    pub fn check_attachments(self, place: fmt::Arguments<'_>, formats: &AttachmentFormats) -> Result<()> {
        let fix = "add Format::DepthStencil to the target's attachments";
        ensure!(self.depth.is_none() || formats.depth.is_some(), MissingAttachment, "{place} tests depth; {fix}");
        ensure!(!self.tests_stencil() || formats.has_stencil(), MissingAttachment, "{place} tests stencil; {fix}");
        ensure!(
            !formats.read_only_depth || !self.writes_depth_or_stencil(),
            Feedback,
            "{place} writes depth or stencil, which the target has as read-only; turn the pipeline's writes off"
        );
        Ok(())
    }

    /// Whether three vertices make a triangle that leaves no sample inside it unwritten, whichever way it faces.
    pub fn writes_every_sample(self) -> bool {
        let is_filled = matches!(self.topology, Topology::Triangles | Topology::TriangleStrip) && !self.wireframe;
        is_filled && self.cull == Cull::None && self.depth.is_none() && !self.tests_stencil() && !self.alpha_to_coverage
    }

    pub fn writes_depth_or_stencil(self) -> bool {
        let writes_stencil = self.stencil.iter().flatten().any(|test| test.raw().write_mask != 0);
        self.depth.is_some_and(|test| test.write) || writes_stencil
    }

    fn tests_stencil(self) -> bool {
        self.stencil.iter().any(Option::is_some)
    }

    fn bias(self) -> DepthBias {
        let [constant, slope, clamp] = self.depth_bias.map(f32::from_bits);
        DepthBias { constant, slope, clamp }
    }

    pub fn assembly_info(self) -> vk::PipelineInputAssemblyStateCreateInfo<'static> {
        vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(self.topology.raw())
            .primitive_restart_enable(self.primitive_restart)
    }

    pub fn rasterization_info(self) -> vk::PipelineRasterizationStateCreateInfo<'static> {
        let bias = self.bias();
        vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(self.cull.raw())
            .front_face(self.front_face.raw())
            .polygon_mode(if self.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .line_width(1.0)
            .depth_clamp_enable(self.depth_clamp)
            .depth_bias_enable(bias != DepthBias::NONE)
            .depth_bias_constant_factor(bias.constant)
            .depth_bias_slope_factor(bias.slope)
            .depth_bias_clamp(bias.clamp)
    }

    pub fn multisample_info(self, samples: u32) -> vk::PipelineMultisampleStateCreateInfo<'static> {
        vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(samples))
            .alpha_to_coverage_enable(self.alpha_to_coverage)
    }

    pub fn depth_stencil_info(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let [front, back] = self.stencil.map(|test| test.unwrap_or(StencilTest::PASS).raw());
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some_and(|test| test.write))
            .depth_compare_op(self.depth.map_or(vk::CompareOp::ALWAYS, |test| test.compare.raw()))
            .stencil_test_enable(self.tests_stencil())
            .front(front)
            .back(back)
    }
}
