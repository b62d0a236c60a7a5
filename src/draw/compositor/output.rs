//! What both compositing shaders share: the target, the texture, and what lies behind the sprites.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use half::f16;
use smallvec::SmallVec;

use crate::draw::instance::Features;
use crate::draw::painter::Job;
use crate::gpu::{
    Binding, Clear, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Format, Frame, Image, Sampler,
    Shader, Use,
};
use crate::{Color, Result};

/// It mirrors `Pass` in shaders/compositor/pixels.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Push {
    background: [f32; 4],
    extent: [u32; 2],
    texel_size: Vec2,
    background_id: i32,
    threshold: f32,
    slack: f32,
    range: [u32; 3],
}

/// Compute pipelines, made as they are first needed.
#[derive(Default)]
pub(super) struct Kernels(Vec<(Shader, Vec<u32>, ComputePipeline)>);

impl Kernels {
    pub fn get<const N: usize>(
        &mut self,
        device: &Device,
        shader: Shader,
        constants: [u32; N],
    ) -> Result<ComputePipeline> {
        if let Some((.., pipeline)) = self.0.iter().find(|made| made.1 == constants && made.0.label() == shader.label())
        {
            return Ok(pipeline.clone());
        }
        let desc = ComputePipelineDesc { constants: &constants, ..ComputePipelineDesc::new(shader.label(), &shader) };
        let pipeline = ComputePipeline::new(device, &desc)?;
        self.0.push((shader, constants.to_vec(), pipeline.clone()));
        Ok(pipeline)
    }
}

pub(super) struct Output<'a> {
    pub job: &'a Job<'a>,
    /// Those of all the sprites.
    pub features: Features,
    color: &'a Image,
    ids: Option<&'a Image>,
    texels: (&'a Image, Sampler),
    /// The colour behind the sprites, until that is the target's own pixels.
    background: Option<[f32; 4]>,
}

impl<'a> Output<'a> {
    pub fn new(job: &'a Job<'a>, features: Features, texels: (&'a Image, Sampler), background: Option<Color>) -> Self {
        let (color, ids) = (&job.target.colors()[0], job.ids.map(|index| &job.target.colors()[index as usize]));
        // Rounded here, so that a tile that is cleared and a tile that is stored cannot round differently.
        let round = |value: f32| match color.format() {
            Format::Rgba16Float => f16::from_f32(value).to_f32(),
            _ => (value.clamp(0.0, 1.0) * 255.0).round() / 255.0,
        };
        let background = background.map(|back| if color.is_linear_light() { back.to_linear() } else { back });
        Self { job, features, color, ids, texels, background: background.map(|back| back.premultiplied().map(round)) }
    }

    /// Whether the target has half floats, and whether it has ids. Each pair has a shader of its own.
    pub fn variant(&self) -> (bool, bool) {
        (self.color.format() == Format::Rgba16Float, self.ids.is_some())
    }

    /// Whether sprites go over the target's own pixels.
    pub fn loads(&self) -> bool {
        self.background.is_none()
    }

    /// From now on they do.
    pub fn cover_background(&mut self) {
        self.background = None;
    }

    /// If there is a background, clears the attachments. With `all_stored`, it skips those that shaders store to.
    pub fn clear(&self, frame: &mut Frame<'_>, all_stored: bool) -> Result<()> {
        let Some(background) = self.background else { return Ok(()) };
        if !all_stored {
            frame.clear(self.color, Clear::Float(background))?;
        }
        let others = self.job.target.images().skip(1).filter(|&image| !all_stored || Some(image) != self.ids);
        others.into_iter().try_for_each(|image| frame.reset(image))
    }

    /// Records one pass. `bindings` are those from number 3 on, and `range` is the last three push constants.
    pub fn dispatch(
        &self,
        frame: &mut Frame<'_>,
        pipeline: &ComputePipeline,
        [x, y]: [u32; 2],
        range: [u32; 3],
        bindings: &[Binding<'_>],
        uses: &[Use<'_>],
    ) -> Result<()> {
        let (extent, (texels, sampler)) = (self.color.extent(), self.texels);
        let push = Push {
            background: self.background.unwrap_or_default(),
            extent: [extent.width, extent.height],
            texel_size: texels.extent().as_vec2().recip(),
            background_id: match self.ids.and_then(|ids| ids.desc().clear) {
                Some(Clear::Int([id, ..])) => id,
                _ => -1,
            },
            // The margin keeps rounding in a filter from turning an alpha of 1 into a miss.
            threshold: self.job.scene.threshold - 1e-5,
            // A few times the rounding error in a position on this target.
            slack: extent.as_vec2().max_element().max(512.0) * 4.0 * f32::EPSILON,
            range,
        };
        let own =
            [self.color.storage(), self.ids.map_or(Binding::None, Image::storage), Binding::Sampled(texels, sampler)];
        let bindings: SmallVec<[_; 12]> = own.iter().chain(bindings).copied().collect();
        let own = [Use::write(self.color), Use::sampled(texels)].into_iter().chain(self.ids.map(Use::write));
        let uses: SmallVec<[_; 8]> = own.chain(uses.iter().copied()).collect();
        let dispatch = Dispatch { bindings: &bindings, push: bytemuck::bytes_of(&push), ..Dispatch::groups(x, y, 1) };
        frame.compute(&ComputeDesc { name: "composite", uses: &uses }, |pass| pass.dispatch(pipeline, &dispatch))
    }
}
