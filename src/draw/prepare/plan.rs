//! Turns a tree into steps: it gives each group a cell of an offscreen image, and has that drawn before it is shown.
//!
//! Groups are drawn ahead only as far as one image holds them, so memory follows how deep they nest and not how many
//! there are.

use std::sync::Arc;

use glam::IVec2;

use super::offscreen::{OffscreenKind, OffscreenPool, longest_side, pack};
use super::route::{Policy, Router, can_read};
use super::tree::{Child, Node, Tree};
use crate::draw::list::{Attachments, Batch, GroupPicture, Item, ItemKind, Step, Texels};
use crate::draw::scene::{GroupNode, Scene};
use crate::draw::sprite::{Camera, Features, View};
use crate::gpu::{Format, Frame, Framebuffer, Image, Wrap};
use crate::{Extent, Rect, Result};

/// Groups may always share an image of so many pixels, however small the target is.
const LEAST_BUDGET: u64 = 1 << 20;
/// The sides of an effect's picture are multiples of this, so that a group that moves needs no new images.
const EFFECT_STEP: u32 = 32;

#[derive(Default)]
pub(super) struct Planner {
    pub items: Vec<Item>,
    pub steps: Vec<Step>,
    router: Router,
    pool: OffscreenPool,
    /// The items of the current surface that have no step yet.
    pending: Vec<Item>,
    /// One for each depth of nesting that is not being planned.
    spare_contents: Vec<Contents>,
}

/// What is the same for every step of one scene.
pub(super) struct Setting<'a, 'f> {
    pub frame: &'a Frame<'f>,
    pub scene: &'a Scene,
    pub attachments: Attachments<'a>,
    pub policy: Policy<'a>,
}

/// An image that is being drawn: the list's target, or an offscreen one.
struct Surface {
    offscreen: Option<Arc<Framebuffer>>,
    has_ids: bool,
    is_untouched: bool,
}

/// All that is drawn to one surface, in its pixels.
#[derive(Default)]
struct Contents {
    items: Vec<Item>,
    /// Each with the shift from the target's pixels to the surface's.
    children: Vec<(Child, IVec2)>,
    /// Those of the children that are being drawn.
    cells: Vec<Rect>,
}

/// The images of the groups that are drawn together. Each group has the same cell in all of them.
struct Sheets {
    pictures: Arc<Framebuffer>,
    soft_masks: Option<Arc<Framebuffer>>,
    backdrops: Option<Arc<Framebuffer>>,
}

impl Planner {
    /// Takes the items of `tree`.
    pub fn plan(&mut self, setting: &Setting<'_, '_>, tree: &mut Tree) -> Result<()> {
        self.pool.trim(setting.frame);
        let mut contents = self.spare_contents.pop().unwrap_or_default();
        std::mem::swap(&mut contents.items, &mut tree.root.items);
        contents.children.extend(tree.root.children.iter().map(|&child| (child, IVec2::ZERO)));
        let has_ids = setting.attachments.id_index.is_some();
        self.draw(setting, tree, Surface { offscreen: None, has_ids, is_untouched: true }, contents)
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.steps.clear();
        self.pending.clear();
        self.router.items.clear();
    }

    fn draw(
        &mut self,
        setting: &Setting<'_, '_>,
        tree: &mut Tree,
        mut surface: Surface,
        mut contents: Contents,
    ) -> Result<()> {
        let budget = setting.policy.target.area().max(LEAST_BUDGET);
        let mut items = contents.items.drain(..);
        let mut position = 0;
        let mut rest = contents.children.as_slice();
        while !rest.is_empty() {
            self.flush_unless_empty(setting, &mut surface)?;
            contents.cells.clear();
            let sizes = rest.iter().map(|(child, _)| cell_size(setting, tree, child.group));
            let extent = pack(sizes, budget, longest_side(setting.frame), &mut contents.cells);
            let children;
            (children, rest) = rest.split_at(contents.cells.len());
            let sheets = self.draw_groups(setting, tree, &surface, children, &contents.cells, extent)?;

            for (&(child, shift), cell) in children.iter().zip(&contents.cells) {
                self.pending.extend(items.by_ref().take(child.position - position));
                position = child.position;
                let to_texel = cell.corner() - tree.groups[child.group].area.corner() - shift;
                self.show_group(setting, &surface, &sheets, child, to_texel);
            }
            // The steps that show them come before any that could take these again.
            let taken = [Some(&sheets.pictures), sheets.soft_masks.as_ref(), sheets.backdrops.as_ref()];
            taken.into_iter().flatten().for_each(|sheet| self.pool.give_back(sheet));
        }
        self.pending.extend(items);
        contents.children.clear();
        self.spare_contents.push(contents);
        self.flush(setting, &mut surface)
    }

    /// Adds the steps that leave each of `children` finished in its cell.
    fn draw_groups(
        &mut self,
        setting: &Setting<'_, '_>,
        tree: &mut Tree,
        surface: &Surface,
        children: &[(Child, IVec2)],
        cells: &[Rect],
        extent: Extent,
    ) -> Result<Sheets> {
        let groups = children.iter().map(|(child, _)| child.group).zip(cells.iter().copied());
        let style_of = |group: usize| &setting.scene.groups[group].style;
        let pictures = self.draw_sheet(setting, tree, groups.clone(), extent, surface.has_ids)?;
        for (group, pixels) in groups.clone().filter(|&(group, _)| !style_of(group).effects.is_empty()) {
            let effects = style_of(group).effects.clone();
            self.steps.push(Step::Effects { image: pictures.colors()[0].clone(), pixels, effects });
        }

        let shapes = groups.clone().filter_map(|(group, cell)| Some((setting.scene.groups[group].soft_mask?.1, cell)));
        let soft_masks = match shapes.clone().next() {
            Some(_) => Some(self.draw_sheet(setting, tree, shapes, extent, false)?),
            None => None,
        };
        let reads_backdrop = groups.clone().any(|(group, _)| style_of(group).blend.reads_backdrop());
        let backdrops = surface.color(setting).filter(|_| reads_backdrop).map(|color| {
            let (format, linear_light) = (color.format(), color.desc().linear_light);
            let kind = OffscreenKind { format, linear_light, ids: false, depth_stencil: false, samples: 1 };
            self.pool.take(setting.frame, kind, extent, setting.policy.target)
        });
        Ok(Sheets { pictures, soft_masks, backdrops: backdrops.transpose()? })
    }

    /// Adds the steps that draw the contents of each group into its cell of a new image.
    fn draw_sheet(
        &mut self,
        setting: &Setting<'_, '_>,
        tree: &mut Tree,
        groups: impl Iterator<Item = (usize, Rect)>,
        extent: Extent,
        ids: bool,
    ) -> Result<Arc<Framebuffer>> {
        let mut contents = self.spare_contents.pop().unwrap_or_default();
        let mut depth_stencil = false;
        for (group, cell) in groups {
            let node = &tree.groups[group];
            depth_stencil |= !node.masks.is_empty() || node.items.iter().any(|item| item.depth_tested);
            contents.take_from(tree, group, cell.corner());
        }
        let color = setting.attachments.color;
        let linear_light = color.is_some_and(Image::is_linear_light);
        let samples = setting.attachments.target.samples();
        let kind = OffscreenKind { format: picture_format(color), linear_light, ids, depth_stencil, samples };
        let sheet = self.pool.take(setting.frame, kind, extent, setting.policy.target)?;
        let surface = Surface { offscreen: Some(sheet.clone()), has_ids: ids, is_untouched: true };
        self.draw(setting, tree, surface, contents)?;
        Ok(sheet)
    }

    /// Adds the item that lays a finished group over the surface.
    fn show_group(
        &mut self,
        setting: &Setting<'_, '_>,
        surface: &Surface,
        sheets: &Sheets,
        child: Child,
        to_texel: IVec2,
    ) {
        let GroupNode { style, soft_mask, .. } = &setting.scene.groups[child.group];
        let color_of = |sheet: &Arc<Framebuffer>| sheet.colors()[0].clone();
        let backdrop = sheets.backdrops.as_ref().filter(|_| style.blend.reads_backdrop()).map(color_of);
        let picture = GroupPicture {
            to_texel,
            opacity: style.opacity,
            blend: style.blend,
            ids: sheets.pictures.colors().get(1).cloned(),
            soft_mask: soft_mask.map(|(side, _)| side).zip(sheets.soft_masks.as_ref().map(color_of)),
            backdrop,
        };
        let view = View::new(&Camera::default(), None, Some(child.shown), surface.extent(setting));
        self.pending.extend(view.map(|view| Item {
            view,
            mask: child.mask,
            depth_tested: false,
            texels: Texels { image: color_of(&sheets.pictures), wrap: Wrap::Clamp, gathered: false },
            features: Features::TRANSLUCENT,
            first_finish: 0,
            kind: ItemKind::Group(picture),
            rasterised: true,
        }));
    }

    fn flush_unless_empty(&mut self, setting: &Setting<'_, '_>, surface: &mut Surface) -> Result<()> {
        if self.pending.is_empty() { Ok(()) } else { self.flush(setting, surface) }
    }

    /// Routes the pending items, and adds a step for each of their batches.
    fn flush(&mut self, setting: &Setting<'_, '_>, surface: &mut Surface) -> Result<()> {
        let clears = surface.is_untouched && (surface.offscreen.is_some() || setting.scene.background.is_some());
        let reads_depth_stencil = match &surface.offscreen {
            Some(offscreen) => offscreen.depth().is_some_and(can_read),
            None => setting.policy.reads_depth_stencil,
        };
        let policy = Policy { target: surface.extent(setting), reads_depth_stencil, ..setting.policy };
        self.router.route(&mut self.pending, &policy, clears)?;
        let first = self.items.len();
        self.items.append(&mut self.router.items);
        for batch in &self.router.batches {
            let batch = Batch { items: first + batch.items.start..first + batch.items.end, ..*batch };
            let is_first = std::mem::take(&mut surface.is_untouched);
            self.steps.push(Step::Draw { batch, offscreen: surface.offscreen.clone(), is_first });
        }
        Ok(())
    }
}

impl Surface {
    fn color<'a>(&'a self, setting: &Setting<'a, '_>) -> Option<&'a Image> {
        self.offscreen.as_ref().map_or(setting.attachments.color, |sheet| sheet.colors().first())
    }

    fn extent(&self, setting: &Setting<'_, '_>) -> Extent {
        self.offscreen.as_ref().map_or(setting.policy.target, |sheet| sheet.extent())
    }
}

impl Contents {
    /// Takes the contents of a group, and moves them and their masks so that its area starts at `corner`.
    fn take_from(&mut self, tree: &mut Tree, group: usize, corner: IVec2) {
        let Node { items, children, masks, area } = &mut tree.groups[group];
        let shift = corner - area.corner();
        let pixels = area.translated(shift);
        let mut items = items.drain(..);
        let mut position = 0;
        let moved = |mut item: Item| item.translate_into(shift, pixels).then_some(item);
        for &child in children.iter() {
            self.items.extend(items.by_ref().take(child.position - position).filter_map(moved));
            position = child.position;
            let shown = child.shown.translated(shift).intersect(pixels);
            let child = Child { position: self.items.len(), shown, ..child };
            self.children.extend((!shown.is_empty()).then_some((child, shift)));
        }
        self.items.extend(items.filter_map(moved));

        for &mask in masks.iter() {
            let shape = &mut tree.masks[mask].shape;
            let mut end = shape.start;
            for index in shape.clone() {
                if tree.mask_shapes[index].translate_into(shift, pixels) {
                    tree.mask_shapes.swap(end, index);
                    end += 1;
                }
            }
            shape.end = end;
        }
    }
}

fn cell_size(setting: &Setting<'_, '_>, tree: &Tree, group: usize) -> Extent {
    let style = &setting.scene.groups[group].style;
    let area = tree.groups[group].area;
    let step = if !style.effects.is_empty() && style.takes_any_size() { EFFECT_STEP } else { 1 };
    let side = |side: u32| side.next_multiple_of(step).min(longest_side(setting.frame));
    Extent::new(side(area.width), side(area.height))
}

/// The target's own format if that is a usual one, and otherwise one with a fine alpha.
fn picture_format(color: Option<&Image>) -> Format {
    match color.map(|color| (color.format(), color.is_linear_light())) {
        None | Some((Format::Rgba8 | Format::Bgra8, false)) => Format::Rgba8,
        Some((Format::Rgba32Float, _)) => Format::Rgba32Float,
        _ => Format::Rgba16Float,
    }
}
