//! Finds the sprites in a rectangle, whatever lies over them.
//!
//! Drawing them all again would shade every pixel, and need fragment stores, which Vulkan 1.3 does not promise. Instead
//! compute shaders search each sprite for one pixel that would take its id, and stop there. Each sprite has a place for
//! the answer in an image of ids, whose distinct values are then listed like any other's.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::id_list::{IdList, Lister};
use super::{NOTHING, corners};
use crate::draw::camera::View;
use crate::draw::instance::{Features, Instance};
use crate::draw::painter::Job;
use crate::draw::plan::{Run, Store};
use crate::draw::raster::{Raster, push_constants};
use crate::draw::scene::Batch;
use crate::draw::upload::upload_visible;
use crate::gpu::{
    Binding, Buffer, BufferSlice, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Format, Frame,
    Groups, Image, ImageDesc, Target, Use, built_in,
};
use crate::{Color, Extent, Rect, Result};

/// The most sprites in one dispatch. Each may take a workgroup, and every device has 65,535 of those along x.
const CHUNK: usize = 1 << 15;
const _: () = assert!(CHUNK as u64 <= IdList::EXACT);
/// The width of an image of answers, and its greatest height.
const SIDE: usize = 1024;

/// It mirrors `Search` in shaders/picking/search.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Search {
    corners: [i32; 4],
    start: u32,
    count: u32,
    place: u32,
    level: u32,
}

/// The pipelines for small sprites and for large ones, for each set of features that has been searched.
#[derive(Debug, Default)]
pub(super) struct Pipelines(HashMap<Features, [ComputePipeline; 2]>);

impl Pipelines {
    fn get(&mut self, device: &Device, features: Features) -> Result<[ComputePipeline; 2]> {
        // A pick is rare and compiling is slow, so only what changes how a texture is sampled tells them apart.
        let any = Features::ROTATED | Features::TINTED | Features::BOXES | Features::TRIANGLES;
        let features =
            any | Features::LINEAR | Features::NEAREST | (features & (Features::MIPMAPS | Features::REPEATS));
        if let Some(pair) = self.0.get(&features) {
            return Ok(pair.clone());
        }
        let constants = &[features.bits()];
        let compile =
            |shader| ComputePipeline::new(device, &ComputePipelineDesc { label: "pick hidden", shader, constants });
        let (small, large) = (built_in!("picking/search_small.comp")?, built_in!("picking/search_large.comp")?);
        let pair = [compile(&small)?, compile(&large)?];
        self.0.insert(features, pair.clone());
        Ok(pair)
    }
}

/// One search through a scene.
pub(super) struct Searcher<'a> {
    pipelines: &'a mut Pipelines,
    lister: &'a Lister,
    raster: &'a mut Raster,
    job: &'a Job<'a>,
    rect: Rect,
    lists: Vec<IdList>,
    /// The images of answers so far, and how many places of the last are taken.
    found: Vec<Image>,
    taken: usize,
    /// How many sprites may yet need a place.
    left: usize,
    /// Images that are made when first needed, one of each format.
    scratch: Vec<Image>,
    /// The mask that the scratch stencil holds.
    mask: Option<usize>,
}

impl<'a> Searcher<'a> {
    pub fn new(
        pipelines: &'a mut Pipelines,
        lister: &'a Lister,
        raster: &'a mut Raster,
        job: &'a Job<'a>,
        rect: Rect,
    ) -> Self {
        let (lists, found, scratch) = Default::default();
        Self { pipelines, lister, raster, job, rect, lists, found, taken: 0, left: 0, scratch, mask: None }
    }

    /// Lists the id of every sprite of `runs` that has a pixel in the rectangle.
    pub fn search(mut self, frame: &mut Frame<'_>, runs: &[Run]) -> Result<Vec<IdList>> {
        self.left = runs.iter().map(|run| run.range.len()).sum();
        runs.iter().try_for_each(|run| self.search_run(frame, run))?;
        for found in &self.found {
            self.lists.extend(self.lister.list(frame, found, found.extent().rect())?);
        }
        Ok(self.lists)
    }

    fn search_run(&mut self, frame: &mut Frame<'_>, run: &Run) -> Result<()> {
        let (job, mut state) = (self.job, *self.job.state(run));
        state.scissor = Some(state.scissor.map_or(self.rect, |scissor| scissor.intersect(self.rect)));
        let view = state.view(job.target.extent());
        if view.clip.is_empty() {
            return Ok(());
        }
        if let Store::Buffer(buffer, _) = &run.store {
            return run.range.clone().step_by(CHUNK).try_for_each(|start| {
                let count = CHUNK.min(run.range.end - start) as u32;
                self.search_chunk(frame, run, &view, buffer.into(), start as u32, count)
            });
        }
        job.on_host(run).chunks(CHUNK).try_for_each(|chunk| {
            if state.material.is_some() {
                return self.draw_apart(frame, run, &view, chunk);
            }
            let (sprites, count) = upload_visible(frame, chunk, &view)?;
            if count == 0 { Ok(()) } else { self.search_chunk(frame, run, &view, sprites, 0, count) }
        })
    }

    /// Only a draw can run a material. So its sprites are drawn, in sheets within which none hides another.
    fn draw_apart(&mut self, frame: &mut Frame<'_>, run: &Run, view: &View, sprites: &[Instance]) -> Result<()> {
        let sheets = sheets(sprites, view);
        if sheets.is_empty() {
            return Ok(());
        }
        let ids = [self.scratch(Format::R32Sint)?];
        let stencil = self.job.state(run).mask.map(|_| self.scratch(Format::DepthStencil)).transpose()?;
        let job = Job { target: Target::new(&ids, stencil.as_ref()), ..*self.job };
        self.mask = None;
        self.lists.push(IdList::gather(frame, sprites.len() as u64, |frame, sink| {
            sheets.into_iter().enumerate().try_for_each(|(index, sheet)| {
                let (batch, range) = (Batch { depth_tested: false, ..run.batch }, 0..sheet.len());
                let run = Run { batch, features: run.features, store: Store::Host(sheet.into()), range };
                self.raster.draw(frame, &job, &[run], Some(Color::BLACK))?;
                self.lister.scan(frame, sink, &ids[0], view.clip, index == 0)
            })
        })?);
        Ok(())
    }

    fn search_chunk(
        &mut self,
        frame: &mut Frame<'_>,
        run: &Run,
        view: &View,
        sprites: BufferSlice<'_>,
        start: u32,
        count: u32,
    ) -> Result<()> {
        let (job, features) = (self.job, run.features | self.job.features);
        let Some((texels, sampler)) = job.textures.bound(job.resident, run.batch.binding, features) else {
            return Ok(());
        };
        let [small, large] = self.pipelines.get(frame.device(), features)?;
        let (stencil, level) = self.stencil_for(frame, job.state(run).mask)?;
        let (found, place) = self.take_places(frame.device(), count as usize)?;
        let search = frame.upload(&[Search { corners: corners(view.clip), start, count, place, level }])?;
        let postponed = Buffer::new(frame.device(), "large sprites", 16 + 4 * u64::from(count))?;

        let (table, push) = (&job.resident.table, push_constants(job, view, texels));
        let bindings = &[
            Binding::Sampled(texels, sampler),
            table.into(),
            sprites.into(),
            search.into(),
            stencil.nearest(),
            found.storage(),
            (&postponed).into(),
        ];
        let mut shared = vec![Use::sampled(texels), Use::read(table), Use::sampled(&stencil), Use::write(&found)];
        if let Store::Buffer(buffer, _) = &run.store {
            shared.push(Use::read(buffer));
        }
        let mut step = |name: &str, pipeline: &ComputePipeline, groups: Groups<'_>, own: &[Use<'_>]| {
            let (uses, dispatch) =
                (&[&shared, own].concat(), Dispatch { groups, bindings, push: bytemuck::bytes_of(&push) });
            frame.compute(&ComputeDesc { name, uses }, |pass| pass.dispatch(pipeline, &dispatch))
        };
        step("search small sprites", &small, Groups::Count([count.div_ceil(64), 1, 1]), &[Use::write(&postponed)])?;
        let uses = [Use::read(&postponed), Use::indirect(&postponed)];
        step("search large sprites", &large, Groups::Indirect((&postponed).into()), &uses)
    }

    /// An image that holds one less than the number returned wherever `mask` lets sprites through.
    fn stencil_for(&mut self, frame: &mut Frame<'_>, mask: Option<usize>) -> Result<(Image, u32)> {
        let Some(mask) = mask else { return Ok((self.scratch(Format::R8Uint)?, 0)) };
        let stencil = self.scratch(Format::DepthStencil)?;
        if self.mask.replace(mask) != Some(mask) {
            self.raster.draw_mask(frame, &Job { target: (&stencil).into(), ids: None, ..*self.job }, mask)?;
        }
        Ok((stencil, u32::from(self.job.scene.masks[mask].level) + 1))
    }

    fn scratch(&mut self, format: Format) -> Result<Image> {
        if let Some(image) = self.scratch.iter().find(|image| image.format() == format) {
            return Ok(image.clone());
        }
        // That one only stands in for a stencil, and is never read.
        let extent = if format == Format::R8Uint { Extent::new(1, 1) } else { self.job.target.extent() };
        let image = Image::new(self.job.resident.atlas.device(), &ImageDesc::new("pick scratch", extent, format))?;
        self.scratch.push(image.clone());
        Ok(image)
    }

    /// An image of answers, and the first of `count` free places in it.
    fn take_places(&mut self, device: &Device, count: usize) -> Result<(Image, u32)> {
        if self.found.last().is_none_or(|image| (self.taken + count) as u64 > image.extent().area()) {
            let extent = Extent::new(SIDE as u32, self.left.div_ceil(SIDE).min(SIDE) as u32);
            self.found.push(Image::new(device, &ImageDesc::new("sprites found", extent, Format::R32Sint))?);
            self.taken = 0;
        }
        (self.taken, self.left) = (self.taken + count, self.left - count);
        Ok((self.found[self.found.len() - 1].clone(), (self.taken - count) as u32))
    }
}

/// Deals the sprites that can be picked in `view` onto sheets, so that no two on a sheet share a cell of a grid.
fn sheets(sprites: &[Instance], view: &View) -> Vec<Vec<Instance>> {
    const CELLS: usize = 128;
    let ([least, greatest], margin) = (view.bounds, 1.0 / view.zoom);
    let cell = |at: Vec2| ((at - least) / (greatest - least) * CELLS as f32).as_usizevec2().min([CELLS - 1; 2].into());
    let pickable = |sprite: &&Instance| sprite.id != NOTHING && sprite.key & Instance::PICK_THROUGH == 0;
    // For each cell, the first sheet from which on it is free.
    let (mut sheets, mut free) = (Vec::<Vec<Instance>>::new(), vec![[0; CELLS]; CELLS]);
    for sprite in sprites.iter().filter(pickable).filter(|sprite| sprite.touches(view.bounds)) {
        let [low, high] = sprite.bounds();
        let (first, last) = (cell(low - margin), cell(high + margin));
        let rows = &mut free[first.y..=last.y];
        let sheet = rows.iter().flat_map(|row| &row[first.x..=last.x]).fold(0, |most, &sheet| sheet.max(most));
        rows.iter_mut().for_each(|row| row[first.x..=last.x].fill(sheet + 1));
        sheets.resize_with(sheets.len().max(sheet + 1), Vec::new);
        sheets[sheet].push(*sprite);
    }
    sheets
}
