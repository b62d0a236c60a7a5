//! From a scene to a draw list: sort it, expand what it only refers to, find room for its groups, and choose a
//! path for each item.

mod check;
mod expand;
mod finishes;
mod glyph_keys;
mod loose;
mod offscreen;
mod overlap;
mod plan;
mod retained;
mod rounding;
mod route;
mod sort;
mod tree;

pub(super) use check::check_target;
pub(super) use glyph_keys::GlyphKeys;
pub use route::DrawPath;

use self::expand::Context;
use self::plan::{Planner, Setting};
use self::sort::Sorter;
use self::tree::{Input, Tree};
use super::list::{Attachments, DrawList, HostInstances};
use super::resident::{SyncedTextures, Textures};
use super::scene::Scene;
use super::sprite::Features;
use crate::Result;
use crate::gpu::{Frame, Image};

/// Keeps rounding in a filter or an interpolator from turning an alpha of 1 into a miss.
const THRESHOLD_MARGIN: f32 = 1e-5;

/// What a draw list is made for.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub attachments: Attachments<'a>,
    pub path: DrawPath,
    /// Whether retained sprites should come from the host's copy, because that is where they will be looked at.
    pub retained_on_host: bool,
    /// Whether to put every group's contents in its place, which is right for their ids alone.
    pub flattens_groups: bool,
}

/// The memory that draw lists are made in, kept from frame to frame.
#[derive(Default)]
pub(super) struct Preparer {
    sorter: Sorter,
    tree: Tree,
    planner: Planner,
}

impl Preparer {
    /// Records the uploads that `scene` needs, and returns what is left to do. `instances` are the scene's own, or a
    /// copy in which its glyphs have their keys.
    pub fn prepare<'a>(
        &'a mut self,
        frame: &mut Frame<'_>,
        textures: &'a Textures,
        synced: SyncedTextures,
        scene: &'a Scene,
        instances: HostInstances<'a>,
        request: Request<'a>,
    ) -> Result<DrawList<'a>> {
        self.release();
        self.tree.expander.finishes.reset(scene.finishes.all.len());
        let Request { attachments, path, retained_on_host, flattens_groups } = request;
        let target = attachments.target;
        let mut features = textures.features_from_updates();
        features.set(Features::TARGET_IS_LIGHT, attachments.color.is_some_and(Image::is_linear_light));
        features.set(Features::MULTISAMPLED, target.samples() > 1);
        let context =
            Context { scene, textures, atlas: &synced.atlas, target: target.extent(), features, retained_on_host };

        let (runs, sprites) =
            self.sorter.sort(scene, instances.sprites, target.extent(), &mut self.tree.expander.finishes)?;
        let instances = HostInstances { sprites, ..instances };
        let longest_side = offscreen::longest_side(frame);
        self.tree.build(frame, &Input { context: &context, runs, instances, longest_side, flattens_groups })?;
        let reads_depth_stencil = target.writable_depth().is_some_and(route::can_read);
        let quirks = *frame.device().quirks();
        let policy = route::Policy { path, quirks, target: target.extent(), reads_depth_stencil, textures, instances };
        self.planner.plan(&Setting { frame, scene, attachments, policy }, &mut self.tree)?;
        let finishes =
            self.tree.expander.finishes.upload(frame, &scene.finishes.all, &textures.lookups, attachments.color)?;
        Ok(DrawList {
            name: &scene.name,
            attachments,
            background: scene.background,
            threshold: scene.threshold - THRESHOLD_MARGIN,
            items: &self.planner.items,
            steps: &self.planner.steps,
            masks: &self.tree.masks,
            mask_shapes: &self.tree.mask_shapes,
            instances,
            finishes,
            synced,
            textures,
        })
    }

    /// Lets go of all that the last list held. Its items share a retained layer's sprites, which would have to be
    /// copied if that changed meanwhile, and they keep removed textures alive.
    pub fn release(&mut self) {
        self.tree.clear();
        self.planner.clear();
    }
}
