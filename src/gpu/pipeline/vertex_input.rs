//! Vertex buffers: their layouts, and the check of those against a vertex shader.

use ash::vk;

use super::reflect::Location;
use super::shader::Shader;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::limits::Limits;
use crate::gpu::format::Numeric;
use crate::gpu::vulkan_enum::vulkan_enum;

vulkan_enum! {
    /// The type of a vertex attribute.
    VertexFormat: vk::Format {
        /// `float`.
        Float = R32_SFLOAT,
        /// `vec2`.
        Vec2 = R32G32_SFLOAT,
        /// `vec3`.
        Vec3 = R32G32B32_SFLOAT,
        /// `vec4`.
        Vec4 = R32G32B32A32_SFLOAT,
        /// Four bytes, read as a `vec4` from 0 to 1.
        Unorm8x4 = R8G8B8A8_UNORM,
        /// `int`.
        Int = R32_SINT,
        /// `uint`.
        Uint = R32_UINT,
        /// `uvec2`.
        Uvec2 = R32G32_UINT,
        /// `uvec4`.
        Uvec4 = R32G32B32A32_UINT,
    }
}

impl VertexFormat {
    fn bytes(self) -> u32 {
        match self {
            Self::Float | Self::Unorm8x4 | Self::Int | Self::Uint => 4,
            Self::Vec2 | Self::Uvec2 => 8,
            Self::Vec3 => 12,
            Self::Vec4 | Self::Uvec4 => 16,
        }
    }

    fn numeric(self) -> Numeric {
        match self {
            Self::Int => Numeric::Int,
            Self::Uint | Self::Uvec2 | Self::Uvec4 => Numeric::Uint,
            _ => Numeric::Float,
        }
    }
}

/// One vertex buffer: attributes packed end to end, as in a `#[repr(C)]` struct.
///
/// Locations count from 0 through the attributes of all a pipeline's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout<'a> {
    /// The attributes of one element.
    pub attributes: &'a [VertexFormat],
    /// Whether there is one element for each instance, rather than for each vertex.
    pub per_instance: bool,
}

impl<'a> VertexLayout<'a> {
    /// One element for each vertex.
    pub const fn vertices(attributes: &'a [VertexFormat]) -> Self {
        Self { attributes, per_instance: false }
    }

    /// One element for each instance.
    pub const fn instances(attributes: &'a [VertexFormat]) -> Self {
        Self { attributes, per_instance: true }
    }
}

/// A pipeline's vertex layouts in Vulkan's terms.
#[derive(Default)]
pub(super) struct VertexInput {
    pub buffers: Vec<vk::VertexInputBindingDescription>,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
}

impl VertexInput {
    /// Checks that `layouts` are within the limits, and feed every input of the shader of the pipeline `label`.
    pub fn new(label: &str, layouts: &[VertexLayout<'_>], shader: &Shader, limits: &Limits) -> Result<Self> {
        let mut input = Self::default();
        layouts.iter().for_each(|layout| input.add_buffer(layout));

        let count = input.attributes.len().max(input.buffers.len());
        let most = limits.vertex_attributes;
        if count > most as usize {
            return Err(Error::Limit(format!(
                "pipeline '{label}' has {count} vertex attributes; the device allows {most}"
            )));
        }
        for Location { location, name, numeric, .. } in &shader.interface().inputs {
            let given = layouts.iter().flat_map(|layout| layout.attributes).nth(*location as usize);
            ensure!(
                given.is_some_and(|format| format.numeric() == *numeric),
                VertexLayout,
                "pipeline '{label}': input {location} ('{name}') is {}, but vertex_layouts has {given:?} there",
                numeric.glsl()
            );
        }
        Ok(input)
    }

    fn add_buffer(&mut self, layout: &VertexLayout<'_>) {
        let binding = self.buffers.len() as u32;
        let mut offset = 0;
        for format in layout.attributes {
            let location = self.attributes.len() as u32;
            self.attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format: format.raw(),
                offset,
            });
            offset += format.bytes();
        }
        let input_rate = if layout.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        self.buffers.push(vk::VertexInputBindingDescription { binding, stride: offset, input_rate });
    }
}
