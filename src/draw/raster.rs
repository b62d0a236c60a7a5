//! The raster path: instanced quads, drawn back to front. It can draw any run, to any target.

use std::ops::Range;

use glam::Vec2;
use smallvec::SmallVec;

use super::BlendMode;
use super::camera::View;
use super::instance::{Features, Instance};
use super::painter::Job;
use super::pipelines::{Program, Push, Variant};
use super::plan::{Run, Store};
use super::scene::{Batch, MaskNode, State};
use super::tiles::GpuLayer;
use super::upload::{upload_visible, visible};
use crate::error::ensure;
use crate::gpu::{
    Binding, Buffer, BufferSlice, Draw, Format, Frame, GraphicsPipeline, Image, Load, PassDesc, RenderPass, Sampler,
    Use, built_in,
};
use crate::{Color, Rect, Result};

/// Instances are culled and uploaded this many at a time, so that memory follows what is visible.
const CHUNK: usize = 1 << 19;

/// A draw that waits for its pass. Uploads and declarations must all come before that begins.
struct Command {
    pipeline: GraphicsPipeline,
    instances: Vertices,
    range: Range<u32>,
    push: Push,
    clip: Rect,
    stencil: u8,
    texels: (Image, Sampler),
    material: Option<(usize, BufferSlice<'static>)>,
}

#[derive(Clone)]
enum Vertices {
    Uploaded(BufferSlice<'static>),
    Kept(Buffer),
}

pub(super) struct Raster {
    plain: Program,
    commands: Vec<Command>,
    /// Where in a chunk each blend mode starts.
    blends: Vec<(u32, BlendMode)>,
    /// The innermost mask that the stencil holds.
    mask: Option<usize>,
}

/// Sprites that are drawn alike.
#[derive(Clone, Copy)]
struct Group<'a> {
    sprites: Sprites<'a>,
    state: &'a State,
    binding: u32,
    features: Features,
}

#[derive(Clone, Copy)]
enum Sprites<'a> {
    Host(&'a [Instance]),
    Device(&'a Buffer, &'a Range<usize>, BlendMode),
}

/// What a group is drawn for.
#[derive(Clone, Copy)]
enum Purpose {
    Picture {
        depth_tested: bool,
    },
    /// Changes one stencil value to another.
    Stencil {
        from: u8,
        to: u8,
    },
}

impl Raster {
    pub fn new() -> Result<Self> {
        Ok(Self {
            plain: Program::new(&built_in!("sprite.frag")?, &[])?,
            commands: Vec::new(),
            blends: Vec::new(),
            mask: None,
        })
    }

    /// Draws `runs` in one pass, after clearing the target if there is a `background`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        job: &Job<'_>,
        runs: &[Run],
        background: Option<Color>,
    ) -> Result<()> {
        self.mask = None;
        let result = runs.iter().try_for_each(|run| self.add_run(frame, job, run));
        let result = result.and_then(|()| self.record(frame, job, background));
        self.commands.clear();
        result
    }

    /// Draws nothing but `mask`: the target's stencil then holds its level wherever it lets pixels through.
    pub fn draw_mask(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, mask: usize) -> Result<()> {
        self.mask = None;
        let result = self.move_to_mask(frame, job, mask).and_then(|()| self.record(frame, job, Some(Color::BLACK)));
        self.commands.clear();
        result
    }

    fn add_run(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, run: &Run) -> Result<()> {
        let Batch { state, binding, depth_tested } = run.batch;
        let (state, depth) = (&job.scene.states[state as usize], job.target.depth().map(Image::format));
        let cure = "set CanvasDesc::depth_stencil, or add Format::DepthStencil to the framebuffer";
        ensure!(
            !depth_tested || depth.is_some(),
            MissingAttachment,
            "a sprite has a depth, but the target has none; {cure}"
        );
        if let Some(mask) = state.mask {
            ensure!(
                depth == Some(Format::DepthStencil),
                MissingAttachment,
                "a mask needs a target with a stencil; {cure}"
            );
            self.move_to_mask(frame, job, mask)?;
        }
        let sprites = match &run.store {
            Store::Buffer(buffer, blend) => Sprites::Device(buffer, &run.range, *blend),
            _ => Sprites::Host(job.on_host(run)),
        };
        let group = Group { sprites, state, binding, features: run.features };
        self.add_group(frame, job, group, Purpose::Picture { depth_tested })
    }

    /// Makes the stencil equal the mask's level exactly where the mask and all around it let pixels through.
    fn move_to_mask(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, wanted: usize) -> Result<()> {
        let masks = &job.scene.masks;
        let path: SmallVec<[usize; 8]> = std::iter::successors(Some(wanted), |&mask| masks[mask].outer.mask).collect();
        while let Some(held) = self.mask.filter(|held| !path.contains(held)) {
            let [outside, inside] = masks[held].values();
            self.add_shape(frame, job, &masks[held], Purpose::Stencil { from: inside, to: outside })?;
            self.mask = masks[held].outer.mask;
        }
        let missing = path.iter().position(|&mask| Some(mask) == self.mask).unwrap_or(path.len());
        for node in path[..missing].iter().rev().map(|&mask| &masks[mask]) {
            let [from, to] = node.values();
            self.add_shape(frame, job, node, Purpose::Stencil { from, to })?;
        }
        self.mask = Some(wanted);
        Ok(())
    }

    fn add_shape(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, mask: &MaskNode, purpose: Purpose) -> Result<()> {
        let shapes = &job.scene.shapes;
        mask.spans.clone().try_for_each(|index| {
            let (span, sprites) = (&shapes.spans[index], Sprites::Host(&shapes.instances[shapes.range(index)]));
            let state = &job.scene.states[span.batch.state as usize];
            let group = Group { sprites, state, binding: span.batch.binding, features: span.features };
            self.add_group(frame, job, group, purpose)
        })
    }

    fn add_group(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, group: Group<'_>, purpose: Purpose) -> Result<()> {
        let (state, features) = (group.state, group.features | job.features);
        let Some((image, sampler)) = job.textures.bound(job.resident, group.binding, features) else { return Ok(()) };
        let view = state.view(job.target.extent());
        let material = state.material.map(|index| (index, &job.scene.materials[index]));
        let uniforms = material.map(|(index, material)| Ok((index, frame.upload(material.uniforms())?))).transpose()?;
        let program = material.map_or(&self.plain, |(_, material)| &material.program);
        let level = state.mask.map(|mask| job.scene.masks[mask].level);
        let base = Variant { features, id_attachment: job.ids, ..Variant::default() };

        let chunks = if let Sprites::Host(sprites) = group.sprites { sprites.len().div_ceil(CHUNK) } else { 1 };
        for start in (0..chunks).map(|chunk| chunk * CHUNK) {
            self.blends.clear();
            let (instances, all) = match group.sprites {
                Sprites::Host(sprites) => {
                    let chunk = &sprites[start..sprites.len().min(start + CHUNK)];
                    let (slice, count) = upload_visible(frame, chunk, &view)?;
                    if features.contains(Features::BLENDS) {
                        self.blends.extend((0..).zip(visible(chunk, &view).map(Instance::blend)));
                        self.blends.dedup_by_key(|&mut (_, blend)| blend);
                    } else {
                        self.blends.push((0, BlendMode::Normal));
                    }
                    (Vertices::Uploaded(slice), 0..count)
                }
                Sprites::Device(buffer, range, blend) => {
                    self.blends.push((range.start as u32, blend));
                    (Vertices::Kept(buffer.clone()), range.start as u32..range.end as u32)
                }
            };
            if all.is_empty() {
                continue;
            }
            let mut add = |variant: Variant, range: Range<u32>, stencil: u8| -> Result<()> {
                self.commands.push(Command {
                    pipeline: program.pipeline(frame.device(), variant)?,
                    instances: instances.clone(),
                    range,
                    push: push_constants(job, &view, image),
                    clip: view.clip,
                    stencil,
                    texels: (image.clone(), sampler),
                    material: uniforms,
                });
                Ok(())
            };
            let depth_tested = match purpose {
                Purpose::Picture { depth_tested } => depth_tested,
                Purpose::Stencil { from, to } => {
                    add(Variant { stencil: Some(from ^ to), ..base }, all.clone(), from)?;
                    continue;
                }
            };
            let base = Variant { depth: depth_tested.then_some(false), stencil: level.map(|_| 0), ..base };
            let (level, has_color) = (level.unwrap_or(0), job.color.is_some());
            let (replaces, depth) = (has_color && program.replaces(), depth_tested.then_some(true));
            let marks = Variant { writes_ids: job.ids.is_some(), replaces, depth, ..base };
            if has_color && material.is_none() && features.is_cut_out() && job.scene.threshold > 1e-3 {
                add(Variant { color: Some(BlendMode::Normal), ..marks }, all.clone(), level)?;
                continue;
            }
            let ends = self.blends.iter().skip(1).map(|&(start, _)| start).chain([all.end]);
            for (&(start, blend), end) in self.blends.iter().zip(ends).filter(|_| has_color) {
                add(Variant { color: Some(blend), ..base }, start..end, level)?;
            }
            // A sprite that lets picks through still writes the rest.
            if marks.writes_ids && (depth_tested || replaces) && features.contains(Features::PICK_THROUGH) {
                add(Variant { writes_ids: true, ..base }, all.clone(), level)?;
                add(Variant { writes_ids: false, ..marks }, all.clone(), level)?;
            } else if marks != base {
                add(marks, all.clone(), level)?;
            }
        }
        Ok(())
    }

    fn record(&self, frame: &mut Frame<'_>, job: &Job<'_>, background: Option<Color>) -> Result<()> {
        let layers = job.scene.materials.iter().filter_map(|material| material.tiles.as_ref());
        let tiles: SmallVec<[_; 16]> = layers.flat_map(GpuLayer::buffers).collect();
        let mut uses: SmallVec<[Use<'_>; 24]> = tiles.iter().map(Use::read).collect();
        uses.extend((!tiles.is_empty()).then(|| Use::read(&job.resident.table)));
        uses.push(Use::read(&job.resident.table).in_vertex_shader());
        for same in self.commands.chunk_by(|a, b| a.texels.0 == b.texels.0) {
            uses.push(Use::sampled(&same[0].texels.0));
        }
        uses.extend(self.commands.iter().filter_map(|command| match &command.instances {
            Vertices::Uploaded(_) => None,
            Vertices::Kept(buffer) => Some(Use::vertices(buffer)),
        }));
        let material = |command: &Command| command.material.map(|(index, _)| index);
        for index in self.commands.chunk_by(|a, b| material(a) == material(b)).filter_map(|same| material(&same[0])) {
            uses.extend(job.scene.materials[index].textures.iter().map(Use::sampled));
        }
        let clear = background.filter(|_| job.color.is_some()).map(|color| Load::ClearTo(color.into()));
        let load = Some(if background.is_some() { Load::Clear } else { Load::Keep });
        let desc = PassDesc { uses: &uses, load, loads: clear.as_slice(), ..PassDesc::new("sprites", job.target) };
        frame.pass(&desc, |pass| {
            let zeroed = job.target.depth().is_some_and(|depth| depth.desc().clear.is_none()) && background.is_some();
            if self.mask.is_some() && !zeroed {
                pass.clear_stencil(pass.extent().rect(), 0)?;
            }
            self.commands.iter().try_for_each(|command| command.record(pass, job))
        })
    }
}

impl Command {
    fn record(&self, pass: &mut RenderPass<'_>, job: &Job<'_>) -> Result<()> {
        let tiles =
            self.material.and_then(|(index, _)| job.scene.materials[index].tiles.as_ref()).map(GpuLayer::buffers);
        let mut bindings = SmallVec::<[Binding<'_>; 8]>::new();
        bindings.extend([Binding::Sampled(&self.texels.0, self.texels.1), (&job.resident.table).into()]);
        if let Some((index, uniforms)) = self.material {
            bindings.push(uniforms.into());
            bindings.extend(tiles.iter().flatten().map(Binding::from));
            bindings.extend(job.scene.materials[index].textures.iter().map(Image::sampled));
        }
        let instances = match &self.instances {
            Vertices::Uploaded(slice) => *slice,
            Vertices::Kept(buffer) => buffer.into(),
        };
        let draw = Draw {
            instances: self.range.clone(),
            vertex_buffers: &[instances],
            bindings: &bindings,
            push: bytemuck::bytes_of(&self.push),
            scissor: Some(self.clip),
            stencil_reference: self.stencil,
            ..Draw::vertices(4)
        };
        pass.draw(&self.pipeline, &draw)
    }
}

pub(super) fn push_constants(job: &Job<'_>, view: &View, texels: &Image) -> Push {
    Push {
        axes: view.axes.to_cols_array(),
        anchor: view.anchor,
        offset: view.offset,
        clip_per_pixel: Vec2::splat(2.0) / job.target.extent().as_vec2(),
        texel_size: texels.extent().as_vec2().recip(),
        zoom: view.zoom,
        threshold: job.scene.threshold,
    }
}
