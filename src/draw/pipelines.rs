//! The raster path's pipelines: one for each variant of a sprite shader that is actually drawn.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use parking_lot::Mutex;

use super::BlendMode;
use super::instance::Features;
use crate::error::ensure;
use crate::gpu::{
    Compare, DepthTest, Device, GraphicsPipeline, GraphicsPipelineDesc, Output, Shader, StencilOp, StencilTest,
    Topology, VertexFormat, VertexLayout, built_in,
};
use crate::{Error, Result};

/// Where shaders/include/ashglow/material.glsl declares the id.
const ID_LOCATION: u32 = 7;

/// It mirrors `View` in shaders/include/ashglow/raster.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Push {
    pub axes: [f32; 4],
    pub anchor: Vec2,
    pub offset: Vec2,
    pub clip_per_pixel: Vec2,
    pub texel_size: Vec2,
    pub zoom: f32,
    pub threshold: f32,
}

/// What one draw of sprites reads and writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub features: Features,
    /// The attachment that has the ids, whether or not this draw writes them.
    pub id_attachment: Option<u32>,
    /// How colour is blended, if it is written.
    pub color: Option<BlendMode>,
    pub writes_ids: bool,
    /// Whether a material's unblended outputs are written.
    pub replaces: bool,
    /// Whether depth is written, if it is tested.
    pub depth: Option<bool>,
    /// The bits that flip where the stencil equals the reference, if it is tested.
    pub stencil: Option<u8>,
}

impl Variant {
    /// Whether pixels below the alpha threshold must be dropped. `discard` drops every output, which is why soft
    /// sprites need one draw for colour and another for the rest.
    fn cuts_out(&self) -> bool {
        self.writes_ids || self.replaces || self.depth == Some(true) || self.stencil.is_some_and(|flips| flips != 0)
    }
}

/// A sprite fragment shader with the pipelines made from it so far.
#[derive(Debug)]
pub(super) struct Program {
    pub shader: Shader,
    outputs: Vec<Output>,
    pipelines: Mutex<(Option<Device>, HashMap<Variant, GraphicsPipeline>)>,
}

impl Program {
    pub fn new(shader: &Shader, outputs: &[Output]) -> Result<Self> {
        if shader.binding("sprite_texels").is_some_and(|at| at != 0) || !shader.outputs().any(|at| at == ID_LOCATION) {
            let cure = "#include \"ashglow/material.glsl\", and define vec4 material(vec4 color) in place of main";
            return Err(Error::Shader(format!("{} is not a material; {cure}", shader.label())));
        }
        Ok(Self { shader: shader.clone(), outputs: outputs.to_vec(), pipelines: Mutex::default() })
    }

    /// Whether it has an output of its own that is not blended.
    pub fn replaces(&self) -> bool {
        self.shader.outputs().any(|at| (1..ID_LOCATION).contains(&at) && self.output(at as usize).blend.is_none())
    }

    fn output(&self, location: usize) -> Output {
        self.outputs.get(location - 1).copied().unwrap_or(Output::REPLACE)
    }

    pub fn pipeline(&self, device: &Device, variant: Variant) -> Result<GraphicsPipeline> {
        // Only the features that shaders test tell pipelines apart.
        let unused = Features::SOFT | Features::BLENDS | Features::PICK_THROUGH;
        let variant = Variant { features: variant.features - unused, ..variant };
        let (owner, pipelines) = &mut *self.pipelines.lock();
        if owner.as_ref() != Some(device) {
            (*owner, *pipelines) = (Some(device.clone()), HashMap::new());
        }
        if let Some(pipeline) = pipelines.get(&variant) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.create(device, variant)?;
        pipelines.insert(variant, pipeline.clone());
        Ok(pipeline)
    }

    fn create(&self, device: &Device, variant: Variant) -> Result<GraphicsPipeline> {
        let label = self.shader.label();
        let taken = |location: u32| location != ID_LOCATION && self.shader.outputs().any(|at| at == location);
        // An output that nothing takes still needs a location, and one within the device's limit.
        let spare = (1..ID_LOCATION).find(|&at| !taken(at)).unwrap_or(ID_LOCATION);
        let id_location = variant.id_attachment.unwrap_or(spare);
        let shader = match id_location {
            0 => self.shader.with_outputs_swapped(0, ID_LOCATION)?.with_outputs_swapped(ID_LOCATION, spare)?,
            _ => self.shader.with_outputs_swapped(ID_LOCATION, id_location)?,
        };
        ensure!(
            id_location == 0 || !taken(id_location),
            OutputType,
            "material '{label}' has an output at location {id_location}, where the target has its ids; renumber it"
        );
        let mut outputs: [Output; ID_LOCATION as usize + 1] = std::array::from_fn(|index| {
            let output = match index {
                0 => variant.color.map(|blend| Output::blended(blend.equation())),
                _ if self.output(index).blend.is_some() => variant.color.map(|_| self.output(index)),
                _ => variant.replaces.then(|| self.output(index)),
            };
            output.unwrap_or(Output::SKIP)
        });
        if let Some(output) = outputs.get_mut(id_location as usize) {
            *output = if variant.writes_ids { Output::REPLACE } else { Output::SKIP };
        }
        let instance = [VertexFormat::Vec4, VertexFormat::Uvec4, VertexFormat::Uvec4];
        let desc = GraphicsPipelineDesc {
            label,
            vertex: &built_in!("sprite.vert")?,
            fragment: Some(&shader),
            constants: &[variant.features.bits(), variant.cuts_out().into(), variant.writes_ids.into()],
            vertex_layouts: &[VertexLayout::instances(&instance)],
            topology: Topology::TriangleStrip,
            cull: crate::gpu::Cull::None,
            outputs: &outputs,
            depth: variant.depth.map(|write| DepthTest { write, ..DepthTest::NEAREST }),
            stencil: variant
                .stencil
                .map(|write_mask| StencilTest { write_mask, ..StencilTest::new(Compare::Equal, StencilOp::Invert) }),
        };
        GraphicsPipeline::new(device, &desc)
    }
}
