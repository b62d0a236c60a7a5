//! Runs effects one after another, and lends them the images that they work in.

use std::sync::Arc;

use smallvec::SmallVec;

use super::pool::{Loan, Pool};
use crate::gpu::{
    Binding, Draw, Format, Frame, GraphicsPipelineDesc, Image, ImageDesc, Load, Numeric, PassDesc, Shader, Target, Use,
    built_in,
};
use crate::{Extent, Rect, Result};

/// The sampled images that every device allows in one shader.
const MOST_INPUTS: usize = 16;

/// Something that turns one picture into another. A [`Chain`] applies it.
pub trait Effect {
    /// Records passes that read `source` and write all of `target`, which is another image. Both hold premultiplied
    /// alpha; they may differ in size, in format and in whether they hold linear light.
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()>;

    /// The size of its result in the middle of a chain, given those of its source and of the chain's target.
    fn extent(&self, source: Extent, _last: Extent) -> Extent {
        source
    }

    /// How many pixels away a pixel of the source can change the result. A [`Group`](crate::draw::Group) gives it that
    /// much room around its contents. `None`, the default, is for an effect that reaches anywhere, has a history, or
    /// depends on the picture's size.
    fn reach(&self) -> Option<f32> {
        None
    }
}

impl<E: Effect + ?Sized> Effect for Arc<E> {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        E::record(self, frame, chain, source, target)
    }

    fn extent(&self, source: Extent, last: Extent) -> Extent {
        E::extent(self, source, last)
    }

    fn reach(&self) -> Option<f32> {
        E::reach(self)
    }
}

/// Applies effects. It pools the images between and within them, so keep one for as long as its device. A steady frame
/// allocates nothing.
#[derive(Debug, Default)]
pub struct Chain {
    pool: Pool,
}

/// One full-screen pass of a built-in effect.
pub(super) struct Pass<'a> {
    pub name: &'a str,
    pub shader: Shader,
    /// Specialization constant 2. The others describe the first input and the first target.
    pub variant: u32,
    pub inputs: &'a [Binding<'a>],
    pub push: &'a [f32],
    pub load: Load,
    pub viewport: Option<Rect>,
}

impl<'a> Pass<'a> {
    pub fn new(name: &'a str, shader: Shader, inputs: &'a [Binding<'a>]) -> Self {
        Self { name, shader, variant: 0, inputs, push: &[], load: Load::Discard, viewport: None }
    }
}

impl Chain {
    /// A chain that has no images yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes `source` through `effects`, in order, into `target`, which may be the same image.
    ///
    /// The result is stretched if the sizes differ, and converted if only one holds linear light. With no effects,
    /// that is all that happens. Pictures between two effects are half floats, so nothing clips on the way.
    pub fn apply(
        &mut self,
        frame: &mut Frame<'_>,
        effects: &[&dyn Effect],
        source: &Image,
        target: &Image,
    ) -> Result<()> {
        self.pool.trim(frame);
        let Some((last, earlier)) = effects.split_last() else {
            return if source == target { Ok(()) } else { self.copy(frame, source, target) };
        };
        let format = source.format();
        let mut between: Option<Loan> = None;
        if format.numeric() == Numeric::Float && !frame.device().adapter().support(format).filter {
            let filterable = self.lend_like(frame, source, source.extent())?;
            self.copy(frame, source, &filterable)?;
            between = Some(filterable);
        } else if source == target && earlier.is_empty() {
            let original = self.lend(frame, source.extent(), format, source.desc().linear_light)?;
            frame.copy_image(source, &original, None)?;
            between = Some(original);
        }
        for effect in earlier {
            let input = between.as_deref().unwrap_or(source);
            let output = self.lend_like(frame, source, effect.extent(input.extent(), target.extent()))?;
            effect.record(frame, self, input, &output)?;
            between = Some(output);
        }
        last.record(frame, self, between.as_deref().unwrap_or(source), target)
    }

    /// Lends an image, for an [`Effect`] of your own. It holds whatever its last borrower left.
    pub fn lend(&mut self, frame: &Frame<'_>, extent: Extent, format: Format, linear_light: bool) -> Result<Loan> {
        self.pool.lend(frame, &ImageDesc { linear_light, ..ImageDesc::new("pooled", extent, format) })
    }

    /// Lends an image of half floats, which holds linear light if `model` does.
    pub(super) fn lend_like(&mut self, frame: &Frame<'_>, model: &Image, extent: Extent) -> Result<Loan> {
        self.lend(frame, extent, Format::Rgba16Float, model.is_linear_light())
    }

    pub(super) fn copy(&mut self, frame: &mut Frame<'_>, source: &Image, target: &Image) -> Result<()> {
        self.draw(frame, &Pass::new("copy", built_in!("effects/copy.frag")?, &[fitted(source, target)]), target)
    }

    pub(super) fn draw<'t>(
        &mut self,
        frame: &mut Frame<'_>,
        pass: &Pass<'_>,
        target: impl Into<Target<'t>>,
    ) -> Result<()> {
        let target = target.into();
        let images = pass.inputs.iter().filter_map(|input| match *input {
            Binding::Sampled(image, _) => Some(image),
            _ => None,
        });
        let source = images.clone().next();
        let destination = target.colors().first();
        // In the order of `effect.glsl`. They are not uniforms, because a software driver runs both sides of a branch.
        let constants = &[
            source.is_some_and(Image::is_linear_light).into(),
            destination.is_some_and(Image::is_linear_light).into(),
            pass.variant,
            source.is_some_and(has_byte_channels).into(),
            destination.is_some_and(has_byte_channels).into(),
        ];
        // The label is the shader's, so that passes of different names share a pipeline.
        let vertex = Shader::fullscreen()?;
        let desc = GraphicsPipelineDesc::new(pass.shader.label(), &vertex, &pass.shader);
        let pipeline = frame.graphics_pipeline(&GraphicsPipelineDesc { constants, ..desc })?;

        let uses: SmallVec<[Use<'_>; MOST_INPUTS]> = images.map(Use::sampled).collect();
        let push = bytemuck::cast_slice(pass.push);
        let draw = Draw { bindings: pass.inputs, push, viewport: pass.viewport, ..Draw::vertices(3) };
        let desc = PassDesc { uses: &uses, load: Some(pass.load), ..PassDesc::new(pass.name, target) };
        frame.pass(&desc, |render_pass| render_pass.draw(&pipeline, &draw))
    }
}

fn has_byte_channels(image: &Image) -> bool {
    image.format().bytes() == image.format().channels()
}

/// Binds `source` to be stretched over `target`. At the same size, the nearest texel is exact and cheaper.
pub(super) fn fitted<'a>(source: &'a Image, target: &Image) -> Binding<'a> {
    if source.extent() == target.extent() { source.nearest() } else { source.sampled() }
}
