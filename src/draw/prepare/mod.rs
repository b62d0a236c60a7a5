//! From a scene to a draw list: sort it, expand what it only refers to, and choose a path for each item.

mod expand;
mod glyph_keys;
mod overlap;
mod retained;
mod rounding;
mod route;
mod sort;

pub(super) use glyph_keys::GlyphKeys;
pub use route::DrawPath;

use self::expand::{Context, Expander};
use self::route::Router;
use self::sort::Sorter;
use super::list::{Attachments, DrawList, HostInstances, InstanceSource, Item, StencilMask};
use super::resident::{SyncedTextures, Textures};
use super::scene::Scene;
use super::sprite::Features;
use crate::Result;
use crate::error::ensure;
use crate::gpu::{Format, Frame, Image, Target};

/// Keeps rounding in a filter or an interpolator from turning an alpha of 1 into a miss.
const THRESHOLD_MARGIN: f32 = 1e-5;

/// What a draw list is made for.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub attachments: Attachments<'a>,
    pub path: DrawPath,
    /// Whether retained sprites should come from the host's copy, because that is where they will be looked at.
    pub retained_on_host: bool,
}

/// The memory that draw lists are made in, kept from frame to frame.
#[derive(Default)]
pub(super) struct Preparer {
    sorter: Sorter,
    expander: Expander,
    /// The items before they are routed.
    expanded: Vec<Item>,
    router: Router,
    masks: Vec<StencilMask>,
    mask_shapes: Vec<Item>,
}

impl Preparer {
    /// Records the uploads that `scene` needs, and returns what is left to do. `instances` are the scene's own, or a
    /// copy in which its glyphs have their keys.
    pub fn prepare<'a>(
        &'a mut self,
        frame: &mut Frame<'_>,
        textures: &'a Textures,
        synced: SyncedTextures,
        scene: &Scene,
        instances: HostInstances<'a>,
        request: Request<'a>,
    ) -> Result<DrawList<'a>> {
        self.release();
        let Request { attachments, path, retained_on_host } = request;
        let target = attachments.target;
        let mut features = textures.features_from_updates();
        features.set(Features::TARGET_IS_LIGHT, attachments.color.is_some_and(Image::is_linear_light));
        features.set(Features::MULTISAMPLED, target.samples() > 1);
        let context =
            Context { scene, textures, atlas: &synced.atlas, target: target.extent(), features, retained_on_host };

        let (runs, sprites) = self.sorter.sort(&scene.sprites, &scene.states, instances.sprites)?;
        for run in runs {
            self.expander.expand(frame, &context, run, InstanceSource::Scene, &mut self.expanded)?;
        }
        for mask in &scene.masks {
            let first = self.mask_shapes.len();
            for run in mask.spans.clone().map(|index| sort::Run::of_span(&scene.mask_shapes, index)) {
                self.expander.expand(frame, &context, &run, InstanceSource::MaskShapes, &mut self.mask_shapes)?;
            }
            let shape = first..self.mask_shapes.len();
            self.masks.push(StencilMask { parent: mask.parent, level: mask.level, values: mask.values(), shape });
        }

        let instances = HostInstances { sprites, ..instances };
        let policy = route::Policy { path, quirks: *frame.device().quirks(), target: target.extent(), textures };
        self.router.route(&mut self.expanded, instances, &policy, scene.background.is_some())?;
        Ok(DrawList {
            attachments,
            background: scene.background,
            threshold: scene.threshold - THRESHOLD_MARGIN,
            items: &self.router.items,
            batches: &self.router.batches,
            masks: &self.masks,
            mask_shapes: &self.mask_shapes,
            instances,
            synced,
            textures,
        })
    }

    /// Lets go of all that the last list held. Its items share a retained layer's sprites, which would have to be
    /// copied if that changed meanwhile, and they keep removed textures alive.
    pub fn release(&mut self) {
        self.expanded.clear();
        self.router.items.clear();
        self.masks.clear();
        self.mask_shapes.clear();
        self.expander.reset();
    }
}

/// Fails if `scene` needs a depth or a stencil that `target` lacks, whether or not those sprites are in view.
pub(super) fn check_depth_stencil(scene: &Scene, target: Target<'_>) -> Result<()> {
    let format = target.depth().map(Image::format);
    let mut keys = scene.sprites.spans.iter().map(|span| span.key);
    let fix = "set CanvasDesc::depth_stencil, or add Format::DepthStencil to the framebuffer";
    if format.is_none() {
        let tested = keys.clone().any(|key| key.depth_tested);
        ensure!(!tested, MissingAttachment, "a sprite has a depth, but the target has none; {fix}");
    }
    if format != Some(Format::DepthStencil) && !scene.masks.is_empty() {
        let masked = keys.any(|key| scene.states[key.state as usize].mask.is_some());
        ensure!(!masked, MissingAttachment, "a mask needs a target with a stencil; {fix}");
    }
    Ok(())
}
