//! The draw list: all that a back end needs of one scene on one target.
//!
//! Each item carries its own view, clip, mask and texture, and everything that it names is already on its way to the
//! GPU. Back ends and picking read this, and never a scene or the painter.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::resident::{LayerUniforms, Material, SyncedTextures, Textures};
use super::scene::{Effects, GroupBlend, Mask};
use super::sprite::{BlendMode, Features, Instance, ShaderView, View};
use crate::error::ensure;
use crate::gpu::{Binding, Buffer, BufferSlice, Format, Framebuffer, Image, Numeric, Sampler, Target, Wrap};
use crate::{Color, Extent, Rect, Result};

/// Enough pixels for an anti-aliased edge, and for one that is moved to a whole pixel.
const EDGE_MARGIN: u32 = 2;

#[derive(Clone)]
pub(super) struct DrawList<'a> {
    /// What its passes are called.
    pub name: &'a str,
    pub attachments: Attachments<'a>,
    /// What the target is cleared to first, if it is.
    pub background: Option<Color>,
    /// The alpha from which a pixel counts for ids, depth and masks.
    pub threshold: f32,
    /// In the order in which they are drawn: a group's contents come before the item that shows it.
    pub items: &'a [Item],
    /// They take the items in turn. At least one draws to the target.
    pub steps: &'a [Step],
    pub masks: &'a [StencilMask],
    /// The items that are the masks' shapes.
    pub mask_shapes: &'a [Item],
    pub instances: HostInstances<'a>,
    pub finishes: Finishes<'a>,
    pub synced: SyncedTextures,
    /// What the host knows of the textures.
    pub textures: &'a Textures,
}

impl DrawList<'_> {
    pub fn extent(&self) -> Extent {
        self.attachments.target.extent()
    }

    /// The same, for a pass that a later one goes on from. A target may otherwise discard its depth after each.
    pub fn storing_depth(&self) -> Self {
        let attachments = Attachments { target: self.attachments.target.storing_depth(), ..self.attachments };
        Self { attachments, ..self.clone() }
    }

    pub fn shader_view(&self, item: &Item) -> ShaderView {
        item.view.for_shader(self.extent())
    }

    /// The table of finishes. Where no sprite has one, shaders do not read it, and the textures' table stands in.
    pub fn finishes_binding(&self) -> Binding<'_> {
        self.finishes.rows.map_or((&self.synced.table).into(), Binding::from)
    }

    /// Whether the threshold is so low that even a transparent texel gives its id.
    pub fn picks_transparent(&self) -> bool {
        self.threshold < 1e-3
    }
}

/// The finishes of all of a list's sprites.
#[derive(Clone, Copy)]
pub(super) struct Finishes<'a> {
    /// What shaders read, if there are any.
    pub rows: Option<BufferSlice<'static>>,
    /// What each needs. It has `TRANSLUCENT` only if it can make an opaque pixel less so.
    pub features: &'a [Features],
}

impl Finishes<'_> {
    pub const NONE: Self = Self { rows: None, features: &[] };
}

/// A target, and which of its attachments sprites write.
#[derive(Clone, Copy)]
pub(super) struct Attachments<'a> {
    pub target: Target<'a>,
    pub color: Option<&'a Image>,
    /// The index of the attachment that takes ids.
    pub id_index: Option<u32>,
}

impl<'a> Attachments<'a> {
    /// Colour goes to the first attachment, and ids to the first R32_SINT one.
    pub fn of(target: Target<'a>) -> Result<Self> {
        let colors = target.colors();
        let id_index = colors.iter().position(|image| image.format() == Format::R32Sint).map(|index| index as u32);
        let color = colors.first().filter(|_| id_index != Some(0));
        if let Some(late) = colors.iter().find(|image| image.format().numeric() == Numeric::Float) {
            ensure!(color.is_some(), FormatMismatch, "sprites cannot draw to {late:?} after the ids; put it first");
        }
        if let Some(color) = color {
            let format = color.format();
            let blends = format.numeric() == Numeric::Float && color.device().adapter().support(format).blend;
            ensure!(blends, Blend, "sprites cannot be blended into {color:?}; use Rgba8 or Rgba16Float");
        }
        Ok(Self { target, color, id_index })
    }

    pub fn ids(&self) -> Option<&'a Image> {
        self.id_index.map(|index| &self.target.colors()[index as usize])
    }
}

/// One piece of a list's work.
#[derive(Clone)]
pub(super) enum Step {
    Draw {
        batch: Batch,
        /// Where it draws, if that is not the list's target.
        offscreen: Option<Arc<Framebuffer>>,
        /// Whether it is the first to draw there. The list's target then gets its background, and any other is cleared.
        is_first: bool,
    },
    /// Passes the pixels of one group through its effects, in place.
    Effects { image: Image, pixels: Rect, effects: Effects },
}

/// Neighbouring items that one path draws in one go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Batch {
    pub composited: bool,
    pub items: Range<usize>,
}

/// A mask, as the stencil values that stand for it.
#[derive(Clone, Debug)]
pub(super) struct StencilMask {
    /// The mask around it.
    pub parent: Option<usize>,
    /// How many masks enclose its contents, itself included.
    pub depth: u8,
    /// The stencil's value wherever it and all around it let pixels through.
    pub level: u8,
    /// Its shape changes the first of these stencil values to the second. Changing it back undoes the mask.
    pub values: [u8; 2],
    /// A range of [`DrawList::mask_shapes`].
    pub shape: Range<usize>,
}

impl StencilMask {
    /// A mask within the one at `parent` among `masks`. `None` if that is too deep for a stencil.
    ///
    /// An inside mask raises its shape to the next level. An outside mask parks its shape at a value of its own, counted
    /// down from 255. So neither touches any pixel but its shape's, and drawing the shape again undoes either.
    pub fn new(side: Mask, parent: Option<usize>, masks: &[Self], shape: Range<usize>) -> Option<Self> {
        let outer = parent.map(|parent| &masks[parent]);
        let depth = outer.map_or(0, |outer| outer.depth).checked_add(1)?;
        let level = outer.map_or(0, |outer| outer.level) + u8::from(side == Mask::Inside);
        let values = match side {
            Mask::Inside => [level - 1, level],
            Mask::Outside => [level, u8::MAX - (depth - level - 1)],
        };
        Some(Self { parent, depth, level, values, shape })
    }

    pub fn shows_inside(&self) -> bool {
        self.values[0] != self.level
    }
}

/// Something to draw with one view, one mask and one texture binding.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub view: View,
    /// An index of [`DrawList::masks`].
    pub mask: Option<usize>,
    pub depth_tested: bool,
    pub texels: Texels,
    /// All that its shaders need, for the camera and the target too.
    pub features: Features,
    /// Added to the number of each of its sprites' finishes, to find that among the list's.
    pub first_finish: u32,
    pub kind: ItemKind,
    /// Whether it is rasterised even in a composited batch. So are the triangles of any item.
    pub rasterised: bool,
}

#[derive(Clone, Debug)]
pub(super) enum ItemKind {
    Sprites(Sprites),
    Tiles(Tiles),
    Group(GroupPicture),
}

#[derive(Clone, Debug)]
pub(super) struct Sprites {
    pub source: InstanceSource,
    /// Which of the source's instances. There is at least one.
    pub range: Range<usize>,
    pub material: Option<Material>,
}

/// Where an item's instances are.
#[derive(Clone, Debug)]
pub(super) enum InstanceSource {
    /// In [`HostInstances::sprites`].
    Scene,
    /// In [`HostInstances::mask_shapes`].
    MaskShapes,
    /// In a retained layer, or a copy of the part that is in view.
    Shared(Arc<Vec<Instance>>),
    /// On the device. The host cannot look at them, so they all have this blend mode.
    Device { buffer: Buffer, blend: BlendMode, median_area: f32 },
}

/// Some of the tiles of a layer whose cells are on the GPU. The item's view measures points as the layer does.
#[derive(Clone, Debug)]
pub(super) struct Tiles {
    pub cells: Buffer,
    pub rows: Buffer,
    pub uniforms: LayerUniforms,
    pub blend: BlendMode,
    /// The pixels that its tiles may cover, within the clip. There is at least one.
    pub area: Rect,
    /// No more cells than this are in view.
    pub cells_in_view: u64,
}

/// A group that has been drawn offscreen, to the item's texels. It covers the clip of the item's view.
#[derive(Clone, Debug)]
pub(super) struct GroupPicture {
    /// From a pixel of the target to its texel, in each of the images.
    pub to_texel: IVec2,
    pub opacity: f32,
    pub blend: GroupBlend,
    /// They are [`NO_ID_WRITTEN`](Self::NO_ID_WRITTEN) wherever the ids under the group stay.
    pub ids: Option<Image>,
    pub soft_mask: Option<(Mask, Image)>,
    /// Where what is under it is copied to, if its blend mode reads that.
    pub backdrop: Option<Image>,
}

impl GroupPicture {
    /// shaders/raster/group.frag has the same.
    pub const NO_ID_WRITTEN: i32 = i32::MIN + 0x1d;
}

/// The image that an item samples.
#[derive(Clone, Debug)]
pub(super) struct Texels {
    pub image: Image,
    pub wrap: Wrap,
    /// Whether the software compositor can mix it with other images, since it has them all in gather atlases.
    pub gathered: bool,
}

impl Texels {
    /// The image with the sampler for a draw that has these features.
    pub fn binding(&self, features: Features) -> Binding<'_> {
        Binding::Sampled(&self.image, Sampler { filter: features.filter(), wrap: self.wrap })
    }

    pub fn texel_size(&self) -> glam::Vec2 {
        self.image.extent().as_vec2().recip()
    }
}

/// The instances that a draw list borrows from its scene, or from a sorted copy of that.
#[derive(Clone, Copy)]
pub(super) struct HostInstances<'a> {
    pub sprites: &'a [Instance],
    pub mask_shapes: &'a [Instance],
}

impl<'a> HostInstances<'a> {
    /// The item's instances, or none if it has none that the host can see.
    pub fn of(&self, item: &'a Item) -> &'a [Instance] {
        let Some(Sprites { source, range, .. }) = item.sprites() else { return &[] };
        match source {
            InstanceSource::Scene => &self.sprites[range.clone()],
            InstanceSource::MaskShapes => &self.mask_shapes[range.clone()],
            InstanceSource::Shared(instances) => &instances[range.clone()],
            InstanceSource::Device { .. } => &[],
        }
    }

    /// Pixels that hold all that `items` may change.
    pub fn pixels_of(&self, items: &'a [Item]) -> Rect {
        items.iter().map(|item| self.pixels_of_one(item)).fold(Rect::default(), Rect::union)
    }

    fn pixels_of_one(&self, item: &'a Item) -> Rect {
        if let ItemKind::Tiles(tiles) = &item.kind {
            return tiles.area;
        }
        if item.sprites().is_none() || item.on_device().is_some() {
            return item.view.clip;
        }
        let sprites = self.of(item);
        let overhang = item.overhang(sprites);
        let region = item.view.widened(overhang).bounds;
        let visible = sprites.iter().filter(|sprite| sprite.is_drawable() && sprite.touches(region));
        let widen = |[low, high]: [Vec2; 2], [least, greatest]: [Vec2; 2]| [low.min(least), high.max(greatest)];
        let Some([least, greatest]) = visible.map(|sprite| sprite.bounds()).reduce(widen) else {
            return Rect::default();
        };
        Rect::touching(item.view.pixels_under([least - overhang, greatest + overhang]))
            .grown(EDGE_MARGIN)
            .intersect(item.view.clip)
    }
}

impl Item {
    pub fn sprites(&self) -> Option<&Sprites> {
        match &self.kind {
            ItemKind::Sprites(sprites) => Some(sprites),
            _ => None,
        }
    }

    pub fn tiles(&self) -> Option<&Tiles> {
        match &self.kind {
            ItemKind::Tiles(tiles) => Some(tiles),
            _ => None,
        }
    }

    pub fn material(&self) -> Option<&Material> {
        self.sprites()?.material.as_ref()
    }

    /// How far in the world its material's margin reaches past the bounds of any of `sprites`.
    pub fn overhang(&self, sprites: &[Instance]) -> f32 {
        let Some(material) = self.material().filter(|material| material.margin > 0.0) else { return 0.0 };
        material.overhang(sprites.iter().map(Instance::texel_side).fold(0.0, f32::max), self.view.zoom)
    }

    /// Whether it has a material under which its sprites are opaque just where they would be without.
    pub fn occludes_through_material(&self) -> bool {
        self.material().is_some_and(Material::keeps_alpha)
    }

    /// Whether a mask or the target's depth decides which of its pixels show.
    pub fn is_gated(&self) -> bool {
        self.mask.is_some() || self.depth_tested
    }

    /// How many things a binner deals out for it: its sprites, or itself as a whole if it has none.
    pub fn parts(&self) -> usize {
        self.range().len().max(1)
    }

    /// The range of its instances within their source. That of any other kind is empty.
    pub fn range(&self) -> Range<usize> {
        self.sprites().map_or(0..0, |sprites| sprites.range.clone())
    }

    /// The buffer that its instances are in and their blend mode, if only the device has them.
    pub fn on_device(&self) -> Option<(&Buffer, BlendMode)> {
        match &self.sprites()?.source {
            InstanceSource::Device { buffer, blend, .. } => Some((buffer, *blend)),
            _ => None,
        }
    }

    /// Moves it to a target in which everything lies so many pixels further on, and clips it to `pixels` of that. It
    /// returns whether any are left.
    pub fn translate_into(&mut self, by: IVec2, pixels: Rect) -> bool {
        let view = self.view.translated(by);
        self.view = View { clip: view.clip.intersect(pixels), ..view };
        match &mut self.kind {
            ItemKind::Tiles(tiles) => {
                tiles.area = tiles.area.translated(by).intersect(pixels);
                !tiles.area.is_empty()
            }
            _ => !self.view.clip.is_empty(),
        }
    }

    /// The same, with these instances of its source in place of its own.
    pub fn with_range(&self, range: Range<usize>, features: Features) -> Self {
        let mut item = Self { features, ..self.clone() };
        if let ItemKind::Sprites(sprites) = &mut item.kind {
            sprites.range = range;
        }
        item
    }

    /// Whether `next` has the instances that follow its own in one resident source, and differs in no more than their
    /// features and their blend mode. A path to which that makes no difference may draw both at once.
    pub fn runs_into(&self, next: &Self) -> bool {
        let (Some(own), Some(others)) = (self.sprites(), next.sprites()) else { return false };
        let same_source = match (&own.source, &others.source) {
            (InstanceSource::Shared(a), InstanceSource::Shared(b)) => Arc::ptr_eq(a, b),
            (InstanceSource::Device { buffer: a, .. }, InstanceSource::Device { buffer: b, .. }) => a.raw() == b.raw(),
            _ => false,
        };
        same_source
            && !(self.depth_tested || next.depth_tested)
            && own.range.end == others.range.start
            && own.material == others.material
            && (self.view, self.mask, self.first_finish) == (next.view, next.mask, next.first_finish)
            && self.texels.image == next.texels.image
            && self.texels.wrap == next.texels.wrap
    }

    /// One item for `items`, each of which [runs into](Self::runs_into) the next.
    pub fn joined(items: &[Self]) -> Self {
        let range = items[0].range().start..items[items.len() - 1].range().end;
        items[0].with_range(range, items.iter().map(|item| item.features).collect())
    }
}
