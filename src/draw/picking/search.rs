//! Finds the objects in a rectangle, whatever occludes them.
//!
//! Drawing them all again would shade every pixel, and need fragment stores, which Vulkan 1.3 does not promise. Instead
//! compute shaders search each sprite for one pixel that would take its id, and stop there. Each sprite has a place for
//! the answer in an image of ids, whose distinct values are then listed like any other's.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::id_list::{IdList, Lister};
use super::ids::corners;
use super::redraw::Redrawer;
use crate::draw::list::{DrawList, Item};
use crate::draw::raster::Rasterizer;
use crate::draw::sprite::{Features, ShaderView};
use crate::draw::upload::upload_visible;
use crate::gpu::{
    Buffer, BufferSlice, ComputeDesc, ComputePipelineDesc, Device, Dispatch, Format, Frame, Groups, Image, ImageDesc,
    Shader, Use, built_in,
};
use crate::{Extent, Rect, Result};

/// The most sprites in one dispatch. Each may take a workgroup, and every device has 65,535 of those along x.
const CHUNK: usize = 1 << 15;
/// The width of an image of answers, and its greatest height.
const SIDE: usize = 1024;
/// The most pixels that one invocation looks at.
const MOST_PIXELS: u32 = 1 << 15;
/// The workgroup of shaders/picking/search.glsl.
const GROUP: u32 = 64;

/// A pick is rare and compiling is slow, so only what changes how a sprite is placed or sampled tells pipelines apart.
const SAMPLING: Features = Features::MIPMAPS
    .union(Features::MIPMAPPED_FRAMES)
    .union(Features::REPEATS)
    .union(Features::SHARP_FILTER)
    .union(Features::SNAPPED_BOXES)
    .union(Features::TEXELS_ARE_LIGHT)
    .union(Features::FINISHES);
const ALWAYS: Features = Features::ROTATED
    .union(Features::TINTED)
    .union(Features::LINEAR)
    .union(Features::NEAREST)
    .union(Features::BOXES)
    .union(Features::TRIANGLES);

/// It mirrors `Search` in shaders/picking/search.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Search {
    view: ShaderView,
    /// The first pixel to look at, and one past the last.
    area: [i32; 4],
    texel_size: Vec2,
    threshold: f32,
    first_sprite: u32,
    sprite_count: u32,
    /// Where the first sprite's answer goes.
    first_answer: u32,
    /// One more than the stencil holds where the sprites' mask lets them through, or 0 if they have none.
    stencil_level: u32,
    first_finish: u32,
}

/// Lists the id of every object of `list` that has a pixel in `rect`.
pub(super) fn search(
    frame: &mut Frame<'_>,
    list: &DrawList<'_>,
    lister: &Lister,
    rasterizer: &mut Rasterizer,
    rect: Rect,
) -> Result<Vec<IdList>> {
    let left = list.items.iter().map(|item| item.range().len()).sum();
    let mut searcher = Searcher {
        list,
        redrawer: Redrawer::new(list, lister, rasterizer),
        answers: Answers { images: Vec::new(), taken: 0, left },
        lists: Vec::new(),
    };
    for item in list.items {
        searcher.search_item(frame, item, rect.intersect(item.view.clip))?;
    }
    for image in &searcher.answers.images {
        searcher.lists.extend(lister.list(frame, image, image.extent().rect())?);
    }
    Ok(searcher.lists)
}

struct Searcher<'a> {
    list: &'a DrawList<'a>,
    redrawer: Redrawer<'a>,
    answers: Answers,
    lists: Vec<IdList>,
}

impl Searcher<'_> {
    fn search_item(&mut self, frame: &mut Frame<'_>, item: &Item, area: Rect) -> Result<()> {
        if area.is_empty() {
            return Ok(());
        }
        if let Some(tiles) = item.tiles() {
            self.lists.extend(self.redrawer.tiles(frame, item, tiles, area)?);
        }
        if let Some((buffer, _)) = item.on_device() {
            for start in item.range().step_by(CHUNK) {
                let count = CHUNK.min(item.range().end - start);
                self.search_chunk(frame, item, area, buffer.into(), start as u32..(start + count) as u32)?;
            }
        }
        for chunk in self.list.instances.of(item).chunks(CHUNK) {
            if item.material().is_some() {
                self.lists.extend(self.redrawer.sprites(frame, item, chunk, area)?);
            } else if let (sprites, count @ 1..) = upload_visible(frame, chunk, &item.view.culling_to(area))? {
                self.search_chunk(frame, item, area, sprites, 0..count)?;
            }
        }
        Ok(())
    }

    fn search_chunk(
        &mut self,
        frame: &mut Frame<'_>,
        item: &Item,
        area: Rect,
        sprites: BufferSlice<'_>,
        range: std::ops::Range<u32>,
    ) -> Result<()> {
        let sprite_count = range.end - range.start;
        let (stencil, stencil_level) = self.redrawer.stencil(frame, item.mask)?;
        let (answers, first_answer) = self.answers.take(frame.device(), sprite_count as usize)?;
        // The arguments of the second dispatch, and the sprites that the first leaves to it.
        let postponed = Buffer::new(frame.device(), "large sprites", 16 + 4 * u64::from(sprite_count))?;
        let push = Search {
            view: self.list.shader_view(item),
            area: corners(area),
            texel_size: item.texels.texel_size(),
            threshold: self.list.threshold,
            first_sprite: range.start,
            sprite_count,
            first_answer,
            stencil_level,
            first_finish: item.first_finish,
        };

        let table = &self.list.synced.table;
        let bindings = &[
            item.texels.binding(item.features),
            table.into(),
            sprites.into(),
            stencil.nearest(),
            answers.storage(),
            (&postponed).into(),
            self.list.finishes_binding(),
        ];
        let mut shared =
            vec![Use::sampled(&item.texels.image), Use::read(table), Use::sampled(&stencil), Use::write(&answers)];
        shared.extend(item.on_device().map(|(buffer, _)| Use::read(buffer)));
        let has_frames = item.features.contains(Features::MIPMAPPED_FRAMES);
        let turns_per_pixel = 1 + if has_frames { Features::UNALIGNED_FRAME_TURNS } else { 0 };
        let most_pixels = (frame.device().quirks().loop_turns / turns_per_pixel).min(MOST_PIXELS);
        let constants = &[(ALWAYS | (item.features & SAMPLING)).bits(), most_pixels];
        let mut step = |name: &str, shader: &Shader, groups: Groups<'_>, own: &[Use<'_>]| {
            let pipeline = frame.compute_pipeline(&ComputePipelineDesc { label: name, shader, constants })?;
            let dispatch = Dispatch { groups, bindings, push: bytemuck::bytes_of(&push) };
            frame.compute(&ComputeDesc { name, uses: &[&shared, own].concat() }, |pass| {
                pass.dispatch(&pipeline, &dispatch)
            })
        };
        let groups = Groups::Count([sprite_count.div_ceil(GROUP), 1, 1]);
        step("search small sprites", &built_in!("picking/search_small.comp")?, groups, &[Use::write(&postponed)])?;
        let uses = [Use::read(&postponed), Use::indirect(&postponed)];
        step(
            "search large sprites",
            &built_in!("picking/search_large.comp")?,
            Groups::Indirect((&postponed).into()),
            &uses,
        )
    }
}

/// Images with a place for each sprite's answer.
struct Answers {
    images: Vec<Image>,
    /// How many places of the last image are taken.
    taken: usize,
    /// How many sprites may yet need a place.
    left: usize,
}

impl Answers {
    /// An image, and the first of `count` free places in it.
    fn take(&mut self, device: &Device, count: usize) -> Result<(Image, u32)> {
        if self.images.last().is_none_or(|image| (self.taken + count) as u64 > image.extent().area()) {
            let extent = Extent::new(SIDE as u32, self.left.div_ceil(SIDE).min(SIDE) as u32);
            self.images.push(Image::new(device, &ImageDesc::new("sprites found", extent, Format::R32Sint))?);
            self.taken = 0;
        }
        let first = self.taken as u32;
        self.taken += count;
        self.left -= count;
        Ok((self.images[self.images.len() - 1].clone(), first))
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Search is "Search" in "picking/search_small.comp":
    view, area, texel_size, threshold, first_sprite, sprite_count, first_answer, stencil_level, first_finish
}
