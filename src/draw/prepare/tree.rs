//! Expands a scene into a tree: the items of the target itself and of each group, with the pixels that each group covers.
//!
//! Everything here is measured in the target's pixels. [`plan`](super::plan) moves each group to where it is drawn.

use super::expand::{Context, Expander, Place};
use super::sort::{Run, runs_of};
use crate::draw::list::{HostInstances, InstanceSource, Item, StencilMask};
use crate::draw::scene::{Content, FARTHEST_REACH, GroupNode, Mask, State};
use crate::gpu::Frame;
use crate::{Error, Rect, Result};

/// The contents of the target, or of one group.
#[derive(Default)]
pub(super) struct Node {
    pub items: Vec<Item>,
    /// The groups among the items, in order.
    pub children: Vec<Child>,
    /// The masks that the items use, as indices of [`Tree::masks`].
    pub masks: Vec<usize>,
    /// The pixels of the group's picture.
    pub area: Rect,
}

/// Where a group is shown.
#[derive(Clone, Copy)]
pub(super) struct Child {
    /// An index of the scene's groups, and of [`Tree::groups`].
    pub group: usize,
    /// How many of the items come before it.
    pub position: usize,
    pub mask: Option<usize>,
    /// The pixels that it may change. There is at least one.
    pub shown: Rect,
}

#[derive(Default)]
pub(super) struct Tree {
    pub root: Node,
    /// By the scene's index. Those that are not drawn offscreen stay empty.
    pub groups: Vec<Node>,
    pub masks: Vec<StencilMask>,
    pub mask_shapes: Vec<Item>,
    /// For each of the scene's masks, its index in `masks` once something has used it.
    mask_indices: Vec<Option<usize>>,
    pub expander: Expander,
}

/// What a tree is made of.
pub(super) struct Input<'a> {
    pub context: &'a Context<'a>,
    pub runs: &'a [Run],
    pub instances: HostInstances<'a>,
    /// The longest side of an offscreen image.
    pub longest_side: u32,
    /// Puts every group's contents in its place, which is right for their ids alone.
    pub flattens_groups: bool,
}

/// What applies to all the runs of one group.
#[derive(Clone, Copy)]
struct Scope {
    group: Option<usize>,
    /// The pixels that matter. For an effect's sake, they may lie outside the target.
    room: Rect,
    /// The scene's mask around the group, and the one of the tree that its contents get in place of that.
    outer_mask: [Option<usize>; 2],
}

impl Tree {
    pub fn build(&mut self, frame: &mut Frame<'_>, input: &Input<'_>) -> Result<()> {
        let scene = input.context.scene;
        self.mask_indices.resize(scene.masks.len(), None);
        self.groups.resize_with(self.groups.len().max(scene.groups.len()), Node::default);
        let scope = Scope { group: None, room: input.context.target.rect(), outer_mask: [None; 2] };
        let mut root = std::mem::take(&mut self.root);
        let result = self.fill(frame, input, scope, &mut root);
        self.root = root;
        result
    }

    pub fn clear(&mut self) {
        for node in self.groups.iter_mut().chain([&mut self.root]) {
            node.items.clear();
            node.children.clear();
            node.masks.clear();
        }
        self.masks.clear();
        self.mask_shapes.clear();
        self.mask_indices.clear();
        self.expander.reset();
    }

    fn fill(&mut self, frame: &mut Frame<'_>, input: &Input<'_>, scope: Scope, node: &mut Node) -> Result<()> {
        let scene = input.context.scene;
        for run in runs_of(input.runs, scope.group) {
            let state = &scene.states[run.key.state as usize];
            let place = Place { room: scope.room, mask: self.mask(frame, input, scope, state.mask, node)? };
            match state.content.map(|index| &scene.contents[index]) {
                Some(&Content::Group(group)) => self.add_group(frame, input, place, state, group, node)?,
                _ => self.expander.expand(frame, input.context, run, InstanceSource::Scene, place, &mut node.items)?,
            }
        }
        Ok(())
    }

    fn add_group(
        &mut self,
        frame: &mut Frame<'_>,
        input: &Input<'_>,
        place: Place,
        state: &State,
        group: usize,
        parent: &mut Node,
    ) -> Result<()> {
        let GroupNode { style, soft_mask, .. } = &input.context.scene.groups[group];
        let clip = state.scissor.map_or(place.room, |scissor| scissor.intersect(place.room));
        if clip.is_empty() || style.opacity == 0.0 {
            return Ok(());
        }
        if input.flattens_groups {
            let scope = Scope { group: Some(group), room: clip, outer_mask: [state.mask, place.mask] };
            return self.add_in_place(frame, input, scope, *soft_mask, parent);
        }

        let reach = style.reach();
        let room = clip.grown(reach.unwrap_or(0)).intersect(input.farthest_pixels());
        let scope = Scope { group: Some(group), room, outer_mask: [state.mask, None] };
        let contents = self.fill_group(frame, input, scope, group)?;
        let mut area = match reach {
            None => room,
            Some(_) if contents.is_empty() => return Ok(()),
            Some(reach) => contents.grown(reach).intersect(room),
        };
        if let Some((side, shape)) = *soft_mask {
            let covered = self.fill_group(frame, input, Scope { group: Some(shape), room: area, ..scope }, shape)?;
            area = if side == Mask::Inside { area.intersect(covered) } else { area };
            self.groups[shape].area = area;
        }
        self.groups[group].area = area;
        let child = Child { group, position: parent.items.len(), mask: place.mask, shown: area.intersect(clip) };
        parent.children.extend((!child.shown.is_empty()).then_some(child));
        Ok(())
    }

    /// Fills a group's own node, and returns the pixels that its contents may change.
    fn fill_group(&mut self, frame: &mut Frame<'_>, input: &Input<'_>, scope: Scope, group: usize) -> Result<Rect> {
        let mut node = std::mem::take(&mut self.groups[group]);
        let result = self.fill(frame, input, scope, &mut node);
        let of_items = input.instances.pixels_of(&node.items);
        let pixels = node.children.iter().map(|child| child.shown).fold(of_items, Rect::union);
        self.groups[group] = node;
        result.map(|()| pixels)
    }

    /// Adds a group's contents to its parent's. A soft mask becomes a hard one, which lets the same ids through.
    fn add_in_place(
        &mut self,
        frame: &mut Frame<'_>,
        input: &Input<'_>,
        mut scope: Scope,
        soft_mask: Option<(Mask, usize)>,
        parent: &mut Node,
    ) -> Result<()> {
        if let Some((side, group)) = soft_mask {
            let mut shape = Node::default();
            self.fill(frame, input, Scope { group: Some(group), ..scope }, &mut shape)?;
            let first = self.mask_shapes.len();
            self.mask_shapes.append(&mut shape.items);
            scope.outer_mask[1] = Some(self.add_mask(side, scope.outer_mask[1], first)?);
        }
        self.fill(frame, input, scope, parent)
    }

    /// The index in `self.masks` for one of the scene's masks.
    fn mask(
        &mut self,
        frame: &mut Frame<'_>,
        input: &Input<'_>,
        scope: Scope,
        mask: Option<usize>,
        user: &mut Node,
    ) -> Result<Option<usize>> {
        let [outer, in_its_place] = scope.outer_mask;
        let Some(mask) = mask.filter(|_| mask != outer) else { return Ok(in_its_place) };
        if self.mask_indices[mask].is_none() {
            let scene = input.context.scene;
            let parent = self.mask(frame, input, scope, scene.masks[mask].parent, user)?;
            let first = self.mask_shapes.len();
            let place = Place { room: scope.room, mask: None };
            for run in scene.masks[mask].spans.clone().map(|index| Run::of_span(&scene.mask_shapes, index)) {
                let source = InstanceSource::MaskShapes;
                self.expander.expand(frame, input.context, &run, source, place, &mut self.mask_shapes)?;
            }
            let index = self.add_mask(scene.masks[mask].side, parent, first)?;
            self.mask_indices[mask] = Some(index);
            user.masks.push(index);
        }
        Ok(self.mask_indices[mask])
    }

    /// Adds the mask whose shape is the mask shapes from `first` on.
    fn add_mask(&mut self, side: Mask, parent: Option<usize>, first: usize) -> Result<usize> {
        let mask = StencilMask::new(side, parent, &self.masks, first..self.mask_shapes.len());
        self.masks.push(mask.ok_or_else(|| Error::Limit("hard and soft masks are nested more than 255 deep".into()))?);
        Ok(self.masks.len() - 1)
    }
}

impl Input<'_> {
    /// The target, and as much around it as effects may read.
    fn farthest_pixels(&self) -> Rect {
        let target = self.context.target;
        let spare = self.longest_side.saturating_sub(target.width.max(target.height));
        target.rect().grown((spare / 2).min(FARTHEST_REACH))
    }
}
