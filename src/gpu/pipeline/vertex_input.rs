//! Vertex buffers: their layouts, and the check of those against a vertex shader.

use ash::vk;

use super::reflect::Location;
use super::shader::Shader;
use super::vertex_format::VertexFormat;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::limits::Limits;

/// One vertex buffer. Unless it says otherwise, its attributes lie as the fields of a `#[repr(C)]` struct do, and
/// locations count from 0 through the attributes of all a pipeline's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout<'a> {
    /// The attributes of one element.
    pub attributes: &'a [VertexFormat],
    /// Whether there is one element for each instance, rather than for each vertex.
    pub per_instance: bool,
    /// The offset in bytes of each attribute. If it is empty, each follows the one before.
    pub offsets: &'a [u32],
    /// The location of each attribute. If it is empty, each follows the one before.
    pub locations: &'a [u32],
    /// The bytes from one element to the next. With 0, every vertex reads the first.
    pub stride: Option<u32>,
}

impl<'a> VertexLayout<'a> {
    /// One element for each vertex.
    pub const fn vertices(attributes: &'a [VertexFormat]) -> Self {
        Self { attributes, per_instance: false, offsets: &[], locations: &[], stride: None }
    }

    /// One element for each instance.
    pub const fn instances(attributes: &'a [VertexFormat]) -> Self {
        Self { per_instance: true, ..Self::vertices(attributes) }
    }
}

/// A pipeline's vertex layouts in Vulkan's terms.
#[derive(Default)]
pub(in crate::gpu) struct VertexInput {
    pub buffers: Vec<vk::VertexInputBindingDescription>,
    /// For each buffer, the bytes from the start of an element to the end of its last attribute.
    pub element_bytes: Vec<u32>,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
}

impl VertexInput {
    /// Checks that `layouts` are within the limits, and feed every input of the shader of the pipeline `label`.
    pub(super) fn new(label: &str, layouts: &[VertexLayout<'_>], shader: &Shader, limits: &Limits) -> Result<Self> {
        let formats = || layouts.iter().flat_map(|layout| layout.attributes);
        let count = formats().count().max(layouts.len());
        check_limit(label, "vertex attributes", count.try_into().unwrap_or(u32::MAX), limits.vertex_attributes)?;
        let mut input = Self::default();
        for layout in layouts {
            input.add_buffer(label, layout, limits)?;
        }

        for Location { location, name, numeric, bits, .. } in &shader.interface().inputs {
            let place = format_args!("pipeline '{label}': input {location} ('{name}')");
            ensure!(*bits <= u32::BITS, VertexLayout, "{place} has {bits} bits; pass it as pairs of uint");
            let mut given = formats().zip(&input.attributes);
            let given = given.find(|(_, attribute)| attribute.location == *location).map(|(format, _)| format);
            ensure!(
                given.is_some_and(|format| format.numeric() == *numeric),
                VertexLayout,
                "{place} is {}, but vertex_layouts has {given:?} there",
                numeric.glsl()
            );
        }
        Ok(input)
    }

    fn add_buffer(&mut self, label: &str, layout: &VertexLayout<'_>, limits: &Limits) -> Result<()> {
        let binding = self.buffers.len() as u32;
        let place = format_args!("pipeline '{label}', vertex layout {binding}");
        let count = layout.attributes.len();
        for (what, given) in [("offsets", layout.offsets.len()), ("locations", layout.locations.len())] {
            ensure!(given == 0 || given == count, VertexLayout, "{place} has {given} {what} for {count} attribute(s)");
        }

        let mut end = 0_u32;
        for (index, format) in layout.attributes.iter().enumerate() {
            let alignment = format.alignment();
            let offset = layout.offsets.get(index).copied().unwrap_or(end.next_multiple_of(alignment));
            check_limit(label, "bytes before a vertex attribute", offset, limits.vertex_attribute_offset)?;
            let is_aligned = offset.is_multiple_of(alignment);
            ensure!(
                is_aligned,
                VertexLayout,
                "{place}: the offset {offset} of a {format:?} must be a multiple of {alignment}"
            );
            end = end.max(offset.saturating_add(format.bytes()));

            let next_location = self.attributes.last().map_or(0, |last| last.location + 1);
            let location = layout.locations.get(index).copied().unwrap_or(next_location);
            check_limit(
                label,
                "vertex locations, counting from 0",
                location.saturating_add(1),
                limits.vertex_attributes,
            )?;
            let is_free = self.attributes.iter().all(|other| other.location != location);
            ensure!(is_free, VertexLayout, "{place}: location {location} already has an attribute");
            self.attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format: format.raw(),
                offset,
            });
        }

        let alignment = layout.attributes.iter().map(|format| format.alignment()).max().unwrap_or(1);
        let stride = layout.stride.or(end.checked_next_multiple_of(alignment)).unwrap_or(u32::MAX);
        check_limit(label, "bytes in a vertex stride", stride, limits.vertex_stride)?;
        ensure!(
            stride.is_multiple_of(alignment) && (stride == 0 || stride >= end),
            VertexLayout,
            "{place}: the stride {stride} must be a multiple of {alignment}, and reach the attributes' end at {end}"
        );
        let input_rate = if layout.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        self.buffers.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
        self.element_bytes.push(end);
        Ok(())
    }
}

fn check_limit(label: &str, what: &str, used: u32, most: u32) -> Result<()> {
    if used > most {
        return Err(Error::Limit(format!("pipeline '{label}' has {used} {what}; the device allows {most}")));
    }
    Ok(())
}
