//! The raster path's pipelines: one for each variant of a shader that is actually drawn.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use smallvec::{SmallVec, smallvec};

use crate::Result;
use crate::draw::list::{DrawList, Item, ItemKind};
use crate::draw::resident::SpriteShader;
use crate::draw::sprite::{BlendMode, Features, ShaderView};
use crate::gpu::{
    Compare, DepthTest, Frame, GraphicsPipeline, GraphicsPipelineDesc, Output, Shader, StencilOp, StencilTest,
    Topology, VertexFormat, VertexLayout, built_in,
};

static PLAIN: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/sprite.frag+UNFINISHED")?, &[]));
static FINISHED: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/sprite.frag")?, &[]));
static TILE_LAYER: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/tile_layer.frag+UNFINISHED")?, &[]));
static FINISHED_TILE_LAYER: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/tile_layer.frag")?, &[]));

/// An instance, as shaders/raster/sprite.vert takes it.
const INSTANCE: [VertexFormat; 3] = [VertexFormat::Vec4, VertexFormat::Uvec4, VertexFormat::Uvec4];

/// It mirrors `SpriteDraw` in shaders/include/ashglow/raster.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Push {
    view: ShaderView,
    ndc_per_pixel: Vec2,
    texel_size: Vec2,
    threshold: f32,
    /// That of the material.
    margin: f32,
    first_finish: u32,
}

impl Push {
    pub fn new(list: &DrawList<'_>, item: &Item) -> Self {
        Self {
            view: list.shader_view(item),
            ndc_per_pixel: 2.0 / list.extent().as_vec2(),
            texel_size: item.texels.texel_size(),
            threshold: list.threshold,
            margin: item.material().map_or(0.0, |material| material.margin),
            first_finish: item.first_finish,
        }
    }
}

/// What one draw of an item tests and writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Variant {
    /// How colour is blended, if it is written. A material's blended outputs go with it.
    pub color: Option<BlendMode>,
    pub writes_ids: bool,
    /// Whether a material's unblended outputs are written.
    pub writes_unblended: bool,
    /// Whether depth is written, if it is tested.
    pub depth: Option<bool>,
    /// The bits that flip where the stencil equals the reference, if it is tested.
    pub stencil: Option<u8>,
}

impl Variant {
    /// Whether pixels below the alpha threshold must be dropped. `discard` drops every output, which is why translucent
    /// sprites need one draw for colour and another for the rest.
    fn cuts_out(&self) -> bool {
        let writes_stencil = self.stencil.is_some_and(|flips| flips != 0);
        self.writes_ids || self.writes_unblended || self.depth == Some(true) || writes_stencil
    }

    /// How each location is written.
    fn outputs(&self, shader: &SpriteShader, id_location: u32) -> [Output; SpriteShader::ID_LOCATION as usize + 1] {
        std::array::from_fn(|location| {
            let output = match location as u32 {
                location if location == id_location => self.writes_ids.then_some(Output::REPLACE),
                0 => self.color.map(|blend| Output::blended(blend.equation())),
                location => {
                    let own = shader.output(location);
                    let written = if own.blend.is_some() { self.color.is_some() } else { self.writes_unblended };
                    written.then_some(own)
                }
            };
            output.unwrap_or(Output::SKIP)
        })
    }

    pub fn pipeline(self, frame: &mut Frame<'_>, list: &DrawList<'_>, item: &Item) -> Result<GraphicsPipeline> {
        let built_in = |shader: &'static Result<SpriteShader>| shader.as_ref().map_err(Clone::clone);
        let [of_sprites, of_tiles] = match item.features.contains(Features::FINISHED_SPRITES) {
            true => [&FINISHED, &FINISHED_TILE_LAYER],
            false => [&PLAIN, &TILE_LAYER],
        };
        let (vertex, vertex_layouts, shader): (Shader, &[VertexLayout<'_>], &SpriteShader) = match &item.kind {
            ItemKind::Tiles(_) => (Shader::fullscreen()?, &[], built_in(of_tiles)?),
            ItemKind::Group(group) => (Shader::fullscreen()?, &[], built_in(group.shader())?),
            ItemKind::Sprites(sprites) => {
                let shader = sprites.material.as_ref().map_or(built_in(of_sprites), |material| Ok(&material.shader))?;
                (built_in!("raster/sprite.vert")?, &[VertexLayout::instances(&INSTANCE)], shader)
            }
        };
        let unattached = list.attachments.target.colors().len() as u32..frame.device().limits().color_attachments;
        let (fragment, id_location) = shader.with_ids_at(list.attachments.id_index, unattached)?;
        // The blend unit does what the compositor's shaders do for these.
        let of_blending = Features::BLENDS | Features::ERASES_OR_SUBTRACTS | Features::UNBOUNDED;
        let mut features = item.features - Features::HOST_ONLY - of_blending;
        features.set(Features::FEEDS_MATERIAL, item.material().is_some());
        features.set(Features::WIDENED_QUADS, item.material().is_some_and(|material| material.margin > 0.0));
        let mut constants: SmallVec<[u32; 8]> =
            smallvec![features.bits(), self.cuts_out().into(), self.writes_ids.into()];
        if let ItemKind::Group(group) = &item.kind {
            constants.extend(group.constants());
        }
        let invert = StencilTest::new(Compare::Equal, StencilOp::Invert);
        frame.graphics_pipeline(&GraphicsPipelineDesc {
            constants: &constants,
            vertex_layouts,
            topology: Topology::TriangleStrip,
            outputs: &self.outputs(shader, id_location),
            depth: self.depth.map(|write| DepthTest { write, ..DepthTest::NEAREST }),
            stencil: self.stencil.map(|write_mask| StencilTest { write_mask, ..invert }),
            ..GraphicsPipelineDesc::new(fragment.label(), &vertex, &fragment)
        })
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Push is "SpriteDraw" in "raster/sprite.vert":
    view, ndc_per_pixel, texel_size, threshold, margin, first_finish
}
