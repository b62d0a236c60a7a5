//! How one batch is shaded, and the pipeline for that.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::gpu::{
    Blend, Frame, GraphicsPipeline, GraphicsPipelineDesc, Image, Numeric, Output, VertexFormat, VertexLayout, built_in,
};

/// egui's `Vertex`: a point, texture coordinates and a colour.
const VERTEX: VertexLayout<'static> =
    VertexLayout::vertices(&[VertexFormat::Vec2, VertexFormat::Vec2, VertexFormat::Unorm8x4]);

/// The push constants of `gui/mesh.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GuiPush {
    pub points_to_clip: [f32; 2],
    /// The values that are shown as black and as white.
    pub levels: [f32; 2],
}

/// What chooses a pipeline, besides the target.
#[derive(Clone, Copy)]
pub(super) struct Shading {
    pub numeric: Numeric,
    pub source_is_linear: bool,
    pub one_channel: bool,
    /// Whether its unsigned integers are the bytes of a colour.
    pub color_bytes: bool,
    /// Samples along each side of a pixel.
    pub taps: u32,
    pub blends: bool,
}

impl Shading {
    /// For egui's own text and shapes.
    pub const MESH: Self = Self {
        numeric: Numeric::Float,
        source_is_linear: false,
        one_channel: false,
        color_bytes: false,
        taps: 1,
        blends: true,
    };

    pub fn pipeline(self, frame: &mut Frame<'_>, target: &Image) -> Result<GraphicsPipeline> {
        let vertex = built_in!("gui/mesh.vert")?;
        let fragment = match self.numeric {
            Numeric::Float => built_in!("gui/color.frag")?,
            Numeric::Int => built_in!("gui/signed.frag")?,
            Numeric::Uint => built_in!("gui/unsigned.frag")?,
        };
        frame.graphics_pipeline(&GraphicsPipelineDesc {
            // In the order of `gui/fragment.glsl`.
            constants: &[
                target.is_linear_light().into(),
                self.source_is_linear.into(),
                self.one_channel.into(),
                self.taps,
                self.color_bytes.into(),
            ],
            vertex_layouts: &[VERTEX],
            outputs: &[if self.blends { Output::blended(Blend::OVER) } else { Output::REPLACE }],
            ..GraphicsPipelineDesc::new("egui", &vertex, &fragment)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;
    use crate::gpu::Shader;

    fn push_offsets(shader: &Shader) -> Vec<(&str, usize)> {
        shader.push_constants().1.iter().map(|field| (&*field.name, field.offset as usize)).collect()
    }

    #[test]
    fn the_push_constants_are_the_shaders() {
        let levels = offset_of!(GuiPush, levels);
        let vertex = built_in!("gui/mesh.vert").unwrap();
        assert_eq!(
            push_offsets(&vertex),
            [("points_to_clip", offset_of!(GuiPush, points_to_clip)), ("levels", levels)]
        );
        assert_eq!(vertex.push_constants().0 as usize, size_of::<GuiPush>());
        let fragment = built_in!("gui/color.frag").unwrap();
        assert_eq!(push_offsets(&fragment), [("black", levels), ("white", levels + size_of::<f32>())]);
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    GuiPush is "Push" in "gui/mesh.vert":
    points_to_clip, levels
}
