//! Works out the draws of one render pass, with the stencil's changes between masks, and records them.

use std::ops::Range;

use smallvec::SmallVec;

use super::backdrop::{copy_backdrops, pass_len};
use super::command::{Command, Group};
use super::pipeline::Variant;
use crate::draw::list::{Attachments, DrawList, Item, ItemKind};
use crate::draw::sprite::{BlendMode, Features, Instance};
use crate::draw::upload::{upload_visible, visible};
use crate::gpu::{BufferSlice, Frame, Image, Load, PassDesc, Use};
use crate::{Color, Rect, Result};

/// Instances are culled and uploaded this many at a time, so that memory follows what is visible.
const CHUNK: usize = 1 << 19;

/// The memory that passes are worked out in, kept from frame to frame.
#[derive(Default)]
pub(in crate::draw) struct Rasterizer {
    groups: Vec<Group>,
    commands: Vec<Command>,
    /// The first instance of the newest group that has each blend mode, in turn.
    blends: Vec<(u32, BlendMode)>,
    /// The innermost mask that the stencil holds after the commands so far.
    mask: Option<usize>,
}

/// What a pass starts from.
#[derive(Clone, Copy)]
struct Start {
    background: Option<Color>,
    /// The mask that the stencil holds.
    mask: Option<usize>,
    /// If it holds none and one is drawn, these pixels of it are cleared first.
    stencil_pixels: Rect,
}

/// What an item is drawn for.
#[derive(Clone, Copy)]
enum Purpose {
    Picture,
    /// Changes one stencil value to another.
    Stencil {
        from: u8,
        to: u8,
    },
}

impl Rasterizer {
    /// Draws `items`, as a rule in one pass, after clearing the target if there is a `background`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        items: &[Item],
        background: Option<Color>,
    ) -> Result<()> {
        let start = Start { background, mask: None, stencil_pixels: list.extent().rect() };
        self.passes(frame, list, start, items)
    }

    /// Draws `items` over what the target holds. If they have a `mask`, its stencil holds that already.
    pub fn draw_within(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        items: &[Item],
        mask: Option<usize>,
    ) -> Result<()> {
        let start = Start { background: None, mask, stencil_pixels: list.extent().rect() };
        self.passes(frame, list, start, items)
    }

    /// Draws nothing but `mask`. Within `pixels`, the `stencil` then holds its level wherever it lets sprites through.
    pub fn draw_mask(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        stencil: &Image,
        mask: usize,
        pixels: Rect,
    ) -> Result<()> {
        let list = &DrawList { attachments: Attachments::of(stencil.into())?, ..list.clone() };
        let start = Start { background: None, mask: None, stencil_pixels: pixels };
        self.pass(frame, list, start, |this, frame| this.move_to_mask(frame, list, mask))
    }

    fn passes(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        mut start: Start,
        mut items: &[Item],
    ) -> Result<()> {
        loop {
            let own;
            (own, items) = items.split_at(pass_len(items, start.background.is_some()));
            copy_backdrops(frame, list, own)?;
            if items.is_empty() {
                return self.pass(frame, list, start, |this, frame| this.add_items(frame, list, own));
            }
            let list = &list.storing_depth();
            self.pass(frame, list, start, |this, frame| this.add_items(frame, list, own))?;
            start.background = None;
        }
    }

    fn pass(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        start: Start,
        add: impl FnOnce(&mut Self, &mut Frame<'_>) -> Result<()>,
    ) -> Result<()> {
        self.mask = start.mask;
        let result = add(self, frame).and_then(|()| self.record(frame, list, start));
        self.groups.clear();
        self.commands.clear();
        result
    }

    fn add_items(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>, items: &[Item]) -> Result<()> {
        let blend_of = |item: &Item| item.on_device().map(|(_, blend)| blend);
        items.chunk_by(|a, b| a.runs_into(b) && blend_of(a) == blend_of(b)).try_for_each(|items| {
            if let Some(mask) = items[0].mask {
                self.move_to_mask(frame, list, mask)?;
            }
            self.add_item(frame, list, Item::joined(items), Purpose::Picture)
        })
    }

    /// Makes the stencil equal the mask's level exactly where the mask and all around it let pixels through.
    fn move_to_mask(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>, wanted: usize) -> Result<()> {
        let outward: SmallVec<[usize; 8]> =
            std::iter::successors(Some(wanted), |&mask| list.masks[mask].parent).collect();
        while let Some(held) = self.mask.filter(|held| !outward.contains(held)) {
            let [to, from] = list.masks[held].values;
            self.add_shape(frame, list, held, Purpose::Stencil { from, to })?;
            self.mask = list.masks[held].parent;
        }
        let missing = outward.iter().position(|&mask| Some(mask) == self.mask).unwrap_or(outward.len());
        for &mask in outward[..missing].iter().rev() {
            let [from, to] = list.masks[mask].values;
            self.add_shape(frame, list, mask, Purpose::Stencil { from, to })?;
        }
        self.mask = Some(wanted);
        Ok(())
    }

    fn add_shape(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>, mask: usize, purpose: Purpose) -> Result<()> {
        let shape = &list.mask_shapes[list.masks[mask].shape.clone()];
        shape.iter().try_for_each(|item| self.add_item(frame, list, item.clone(), purpose))
    }

    fn add_item(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>, item: Item, purpose: Purpose) -> Result<()> {
        let (all, blend) = match (&item.kind, item.on_device()) {
            (ItemKind::Tiles(tiles), _) => (0..1, tiles.blend),
            (ItemKind::Group(group), _) => (0..1, group.blend_mode()),
            (ItemKind::Sprites(sprites), Some((_, blend))) => {
                (sprites.range.start as u32..sprites.range.end as u32, blend)
            }
            (ItemKind::Sprites(_), None) => return self.add_from_host(frame, list, &item, purpose),
        };
        self.blends.clear();
        self.blends.push((all.start, blend));
        self.add_group(frame, list, item, None, all, purpose)
    }

    fn add_from_host(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        item: &Item,
        purpose: Purpose,
    ) -> Result<()> {
        for chunk in list.instances.of(item).chunks(CHUNK) {
            let view = item.view.widened(item.overhang(chunk));
            let (uploaded, count) = upload_visible(frame, chunk, &view)?;
            self.blends.clear();
            if item.features.contains(Features::BLENDS) {
                self.blends.extend((0..).zip(visible(chunk, &view).map(Instance::blend)));
                self.blends.dedup_by_key(|&mut (_, blend)| blend);
            } else {
                self.blends.push((0, BlendMode::Normal));
            }
            if count > 0 {
                self.add_group(frame, list, item.clone(), Some(uploaded), 0..count, purpose)?;
            }
        }
        Ok(())
    }

    /// Adds the draws for `all` the instances that `self.blends` describes.
    fn add_group(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        item: Item,
        uploaded: Option<BufferSlice<'static>>,
        all: Range<u32>,
        purpose: Purpose,
    ) -> Result<()> {
        let uniforms = match &item.kind {
            ItemKind::Tiles(tiles) => Some(frame.upload(&[tiles.uniforms])?),
            ItemKind::Group(group) => Some(frame.upload(&[group.uniforms()])?),
            ItemKind::Sprites(_) => item.material().map(|material| frame.upload(&material.uniforms)).transpose()?,
        };
        let first = self.commands.len();
        let mut add = |variant: Variant, instances: Range<u32>, stencil_reference: u8| {
            self.commands.push(Command {
                pipeline: variant.pipeline(frame, list, &item)?,
                instances,
                stencil_reference,
            });
            Ok(())
        };
        match purpose {
            Purpose::Stencil { from, to } => {
                add(Variant { stencil: Some(from ^ to), ..Variant::default() }, all, from)?
            }
            Purpose::Picture => {
                let level = item.mask.map_or(0, |mask| list.masks[mask].level);
                picture_draws(list, &item, &self.blends, all, |variant, instances| add(variant, instances, level))?;
            }
        }
        self.groups.push(Group { item, uploaded, uniforms, commands: first..self.commands.len() });
        Ok(())
    }

    fn record(&self, frame: &mut Frame<'_>, list: &DrawList<'_>, start: Start) -> Result<()> {
        let background = start.background;
        let mut uses = SmallVec::<[Use<'_>; 24]>::new();
        uses.extend([Use::read(&list.synced.table), Use::read(&list.synced.table).in_vertex_shader()]);
        // Neighbours mostly read the same, and one declaration does for them all.
        let reads_the_same = |a: &Group, b: &Group| {
            let plain = |item: &Item| item.sprites().is_some() && item.on_device().is_none();
            let textures =
                |item: &Item| item.material().map(|material| material.textures.clone()).filter(|all| !all.is_empty());
            plain(&a.item)
                && plain(&b.item)
                && a.item.texels.image == b.item.texels.image
                && textures(&a.item) == textures(&b.item)
        };
        self.groups.chunk_by(reads_the_same).for_each(|groups| groups[0].declare(&mut uses));

        let target = list.attachments.target;
        let clear = background.filter(|_| list.attachments.color.is_some()).map(|color| Load::ClearTo(color.into()));
        let load = Some(if background.is_some() { Load::Clear } else { Load::Keep });
        let desc = PassDesc { uses: &uses, load, loads: clear.as_slice(), ..PassDesc::new(list.name, target) };
        frame.pass(&desc, |pass| {
            let zeroed = background.is_some() && target.depth().is_some_and(|depth| depth.desc().clear.is_none());
            if self.mask.is_some() && start.mask.is_none() && !zeroed {
                pass.clear_stencil(start.stencil_pixels, 0)?;
            }
            self.groups.iter().try_for_each(|group| group.record(pass, list, &self.commands))
        })
    }
}

/// Calls `add` with each draw that an item's colour, ids, depth and other outputs take.
fn picture_draws(
    list: &DrawList<'_>,
    item: &Item,
    blends: &[(u32, BlendMode)],
    all: Range<u32>,
    mut add: impl FnMut(Variant, Range<u32>) -> Result<()>,
) -> Result<()> {
    let has_color = list.attachments.color.is_some();
    let tests =
        Variant { depth: item.depth_tested.then_some(false), stencil: item.mask.map(|_| 0), ..Variant::default() };
    // All that is written only where the alpha reaches the threshold.
    let marks = Variant {
        writes_ids: list.attachments.id_index.is_some(),
        writes_unblended: has_color && item.material().is_some_and(|material| material.shader.has_unblended_output()),
        depth: item.depth_tested.then_some(true),
        ..tests
    };
    if has_color && item.material().is_none() && item.features.is_cut_out() && !list.picks_transparent() {
        return add(Variant { color: Some(BlendMode::Normal), ..marks }, all);
    }
    let ends = blends.iter().skip(1).map(|&(start, _)| start).chain([all.end]);
    for (&(start, blend), end) in blends.iter().zip(ends).filter(|_| has_color) {
        add(Variant { color: Some(blend), ..tests }, start..end)?;
    }
    // A sprite that lets picks through still writes the rest.
    let writes_more = item.depth_tested || marks.writes_unblended;
    if marks.writes_ids && writes_more && item.features.contains(Features::PICK_THROUGH) {
        add(Variant { writes_ids: true, ..tests }, all.clone())?;
        add(Variant { writes_ids: false, ..marks }, all)
    } else if marks != tests {
        add(marks, all)
    } else {
        Ok(())
    }
}
