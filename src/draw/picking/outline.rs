//! A line around the pixels that have certain ids.
//!
//! A compute pass reads the ids once, and leaves one bit for each pixel. The line is then drawn only in the tiles near
//! a set bit, where one load covers a whole row of neighbours.

use bytemuck::{Pod, Zeroable};

use super::ids::{NOTHING, ids_of};
use crate::error::ensure;
use crate::gpu::{
    Blend, Buffer, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Draw, Frame, GraphicsPipeline,
    GraphicsPipelineDesc, Load, Numeric, Output, PassDesc, Target, Topology, Use, built_in,
};
use crate::{Color, Result};

/// The side of a tile, and the pixels in a word of bits.
const TILE: u32 = 32;

/// How an [`Outline`] looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutlineStyle {
    /// The line's colour.
    pub color: Color,
    /// How far the line reaches out from the objects, in pixels, from 0 to [`MAX_WIDTH`](Self::MAX_WIDTH).
    pub width: f32,
    /// A colour to lay over the objects themselves.
    pub fill: Color,
}

impl OutlineStyle {
    /// The greatest width.
    pub const MAX_WIDTH: f32 = 15.0;
}

impl Default for OutlineStyle {
    /// An orange line two pixels wide, and no fill.
    fn default() -> Self {
        Self { color: Color::hex(0xffa028), width: 2.0, fill: Color::TRANSPARENT }
    }
}

/// It mirrors `Style` in shaders/picking/outline.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Push {
    line: [f32; 4],
    fill: [f32; 4],
    size: [u32; 2],
    width: f32,
}

/// Outlines what is visible of any number of objects, holes included. Objects that touch share one line.
#[derive(Debug)]
pub struct Outline {
    pack: ComputePipeline,
    paint: GraphicsPipeline,
    sorted: Vec<i32>,
    bits: Buffer,
    tiles: Buffer,
}

impl Outline {
    /// An effect for targets of any size and format.
    pub fn new(device: &Device) -> Result<Self> {
        let (vertex, fragment) = (built_in!("picking/outline.vert")?, built_in!("picking/outline.frag")?);
        let paint = GraphicsPipelineDesc {
            topology: Topology::TriangleStrip,
            outputs: &[Output::blended(Blend::OVER)],
            ..GraphicsPipelineDesc::new("outline", &vertex, &fragment)
        };
        let pack = built_in!("picking/outline_bits.comp")?;
        Ok(Self {
            pack: ComputePipeline::new(device, &ComputePipelineDesc::new("outline bits", &pack))?,
            paint: GraphicsPipeline::new(device, &paint)?,
            sorted: Vec::new(),
            bits: Buffer::new(device, "outline bits", 4)?,
            tiles: Buffer::new(device, "outline tiles", 4)?,
        })
    }

    /// Draws over the first attachment of `target`, around the pixels of `ids` that hold one of `selected`.
    ///
    /// Usually both are the same canvas. Otherwise they must have the same size. No id changes.
    pub fn draw<'t>(
        &mut self,
        frame: &mut Frame<'_>,
        target: impl Into<Target<'t>>,
        ids: impl Into<Target<'t>>,
        selected: impl IntoIterator<Item = i32>,
        style: &OutlineStyle,
    ) -> Result<()> {
        let target = target.into();
        let ids = ids_of("draw an outline", frame, ids.into())?;
        let extent = target.extent();
        let width = style.width;
        let most = OutlineStyle::MAX_WIDTH;
        ensure!((0.0..=most).contains(&width), Value, "an outline's width is {width}; it must be from 0 to {most}");
        ensure!(ids.extent() == extent, SizeMismatch, "cannot outline {ids:?} on a {extent} target; make them equal");
        let color = target.colors().first().filter(|color| color.format().numeric() == Numeric::Float);
        ensure!(color.is_some(), MissingAttachment, "an outline needs a colour as its target's first attachment");
        self.sorted.clear();
        self.sorted.extend(selected.into_iter().filter(|&id| id != NOTHING));
        self.sorted.sort_unstable();
        if self.sorted.is_empty() {
            return Ok(());
        }

        let (columns, rows) = (extent.width.div_ceil(TILE), extent.height.div_ceil(TILE));
        for (buffer, words) in [(&mut self.bits, columns * extent.height), (&mut self.tiles, columns * rows)] {
            if buffer.size() < u64::from(words) * 4 {
                *buffer = Buffer::new(frame.device(), buffer.label(), u64::from(words) * 4)?;
            }
        }
        let linear = color.is_some_and(|color| color.is_linear_light());
        let for_target = |color: Color| if linear { color.to_linear() } else { color }.premultiplied();
        let push = Push {
            line: for_target(style.color),
            fill: for_target(style.fill),
            size: [extent.width, extent.height],
            width,
        };
        let selected = frame.upload(&self.sorted)?;
        let Self { bits, tiles, .. } = &*self;
        let push = bytemuck::bytes_of(&push);
        frame.scope("outline", |frame| {
            frame.reset(tiles)?;
            let uses = &[Use::sampled(ids), Use::overwrite(bits), Use::write(tiles)];
            let bindings = &[ids.nearest(), selected.into(), bits.into(), tiles.into()];
            let dispatch =
                Dispatch { bindings, push, ..Dispatch::groups(columns.div_ceil(8), extent.height.div_ceil(8), 1) };
            frame.compute(&ComputeDesc { name: "outline bits", uses }, |pass| pass.dispatch(&self.pack, &dispatch))?;

            let uses = &[Use::read(bits), Use::read(tiles).in_vertex_shader()];
            let bindings = &[bits.into(), tiles.into()];
            let draw = Draw { instances: 0..columns * rows, bindings, push, ..Draw::vertices(4) };
            let desc = PassDesc { uses, load: Some(Load::Keep), ..PassDesc::new("outline tiles", target) };
            frame.pass(&desc, |pass| pass.draw(&self.paint, &draw))
        })
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Push is "Style" in "picking/outline.frag":
    line, fill, size, width
}
