//! Decides which items the compositor draws, and which are rasterised.

use std::ops::Range;

use super::overlap::Overlap;
use super::rounding::rounding_would_show;
use crate::draw::list::{Batch, HostInstances, InstanceSource, Item, ItemKind};
use crate::draw::resident::{LayerFlags, Textures};
use crate::draw::sprite::{BlendMode, Features, Instance};
use crate::gpu::host_memory::try_reserve;
use crate::gpu::{Image, ImageUsage, Quirks};
use crate::{Extent, Result};

/// How a [`Painter`](crate::draw::Painter) turns sprites into pixels. Both ways cover the same pixels with the same
/// texels. A rasteriser rounds to the target's precision after each sprite, and the compositor only once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawPath {
    /// Whichever is likely to be faster, wherever both give the same picture within three levels. Neighbours in drawing
    /// order that the compositor can draw together, and that blend too deep for that, are composited at any cost. So
    /// the picture does not jump as a scene grows or moves.
    #[default]
    Auto,
    /// Instanced quads, each shaded whole, from back to front.
    Raster,
    /// A compute shader that takes each tile's sprites from front to back, and stops once the tile is opaque.
    ///
    /// What it cannot do is still rasterised, in order: triangles, materials, the pictures of groups, and targets that
    /// are multisampled or not [`Rgba8`](crate::gpu::Format::Rgba8), [`Rgba8Srgb`](crate::gpu::Format::Rgba8Srgb) or
    /// [`Rgba16Float`](crate::gpu::Format::Rgba16Float).
    Compute,
}

/// All that the choice depends on, besides the items.
#[derive(Clone, Copy)]
pub(super) struct Policy<'a> {
    /// It is `Raster` if the compositor cannot write the target.
    pub path: DrawPath,
    pub quirks: Quirks,
    pub target: Extent,
    /// Whether shaders can read the target's depth and stencil, and passes may change them.
    pub reads_depth_stencil: bool,
    pub textures: &'a Textures,
    pub instances: HostInstances<'a>,
}

/// Whether shaders can read a depth-stencil image, which Vulkan does not promise of any format that has both.
pub(super) fn can_read(depth: &Image) -> bool {
    depth.usage().contains(ImageUsage::SAMPLED)
}

#[derive(Default)]
pub(super) struct Router {
    pub items: Vec<Item>,
    pub batches: Vec<Batch>,
    overlap: Overlap,
}

/// How the compositor would draw an item.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Sprites,
    /// A software driver is slow at binning for itself, so these are kept from the sprites that the host can bin.
    SpritesOnDevice,
    TileLayer,
}

impl Router {
    /// Takes all of `items`, and groups them in batches. `clears` says that the scene has a background.
    ///
    /// A stretch that needs something of its own bound, such as a mask or an image, is a batch if it is worth one. All
    /// that lies between two such batches is another, but for a sprite buffer.
    pub fn route(&mut self, items: &mut Vec<Item>, policy: &Policy<'_>, clears: bool) -> Result<()> {
        self.items.clear();
        self.batches.clear();
        try_reserve(&mut self.items, items.len(), "a scene's draws")?;
        let splits = policy.path != DrawPath::Raster && !policy.mixes();
        for mut item in items.drain(..) {
            item.rasterised = policy.method(&item).is_none();
            match splits && item.features.contains(Features::TRIANGLES) {
                true => self.split_off_quads(item, policy),
                false => self.items.push(item),
            }
        }

        let all = self.items.len();
        let mut batched = 0;
        let mut start = 0;
        while start < all {
            let first = &self.items[start];
            if first.rasterised || policy.is_ordinary(first) {
                start += 1;
                continue;
            }
            let stretch = start..start + policy.stretch_len(&self.items[start..]);
            start = stretch.end;
            if policy.composites(&self.items[stretch.clone()], clears && stretch.len() == all, &mut self.overlap) {
                self.add_between(batched..stretch.start, policy, false);
                batched = stretch.end;
                self.batches.push(Batch { composited: true, items: stretch });
            } else {
                self.items[stretch].iter_mut().for_each(|item| item.rasterised = true);
            }
        }
        self.add_between(batched..all, policy, clears && batched == 0);
        if self.batches.is_empty() {
            self.batches.push(Batch { composited: false, items: 0..0 });
        }
        Ok(())
    }

    /// Adds the batches for items that are each ordinary or rasterised.
    fn add_between(&mut self, between: Range<usize>, policy: &Policy<'_>, replaces_clear: bool) {
        let mut end = between.start;
        for alike in self.items[between.clone()].chunk_by(|a, b| can_be_binned(a) == can_be_binned(b)) {
            let items = end..end + alike.len();
            end = items.end;
            let replaces_clear = replaces_clear && items == between;
            let mixes = policy.mixes() && can_be_binned(&alike[0]);
            let composited = mixes && policy.composites(alike, replaces_clear, &mut self.overlap);
            match self.batches.last_mut() {
                Some(last) if !last.composited && !composited => last.items.end = end,
                _ => self.batches.push(Batch { composited, items }),
            }
        }
    }

    /// Adds `item`, with each stretch that has no triangles as an item of its own if that will be composited.
    fn split_off_quads(&mut self, item: Item, policy: &Policy<'_>) {
        let whole = item.range();
        let without_triangles = item.with_range(whole.clone(), item.features - Features::TRIANGLES);
        let mut quads = [Item { rasterised: false, ..without_triangles }];
        if policy.method(&quads[0]).is_none() || item.on_device().is_some() {
            return self.items.push(item);
        }
        let mut added = whole.start;
        let mut end = whole.start;
        for alike in policy.instances.of(&item).chunk_by(|a, b| a.is_triangle() == b.is_triangle()) {
            let range = end..end + alike.len();
            end = range.end;
            set_range(&mut quads[0], range.clone());
            if !alike[0].is_triangle() && policy.composites(&quads, false, &mut self.overlap) {
                self.items.extend((added < range.start).then(|| item.with_range(added..range.start, item.features)));
                self.items.push(quads[0].clone());
                added = end;
            }
        }
        self.items.extend((added < end).then(|| item.with_range(added..end, item.features)));
    }
}

/// Whether the host's binner should find a rasterised item's turn. It cannot tell where sprites on the device lie, so
/// all of them would be drawn again for each band of the target.
fn can_be_binned(item: &Item) -> bool {
    item.on_device().is_none()
}

fn set_range(item: &mut Item, range: Range<usize>) {
    if let ItemKind::Sprites(sprites) = &mut item.kind {
        sprites.range = range;
    }
}

/// Whether one sampler serves both. The user's image may be two textures, and a format may have no linear filter.
fn share_sampler(a: &Item, b: &Item) -> bool {
    let same_filter = !a.features.contains(Features::UNBOUNDED) || a.features.filter() == b.features.filter();
    a.texels.image == b.texels.image && a.texels.wrap == b.texels.wrap && same_filter
}

impl Policy<'_> {
    /// Whether a composited batch may hold what is rasterised. The host's binner then culls that, and finds its turn.
    fn mixes(&self) -> bool {
        self.quirks.bins_on_host && self.path != DrawPath::Raster
    }

    /// Whether any such items can be composited together, whatever lies between them.
    fn is_ordinary(&self, item: &Item) -> bool {
        self.mixes() && item.texels.gathered && !item.is_gated() && self.method(item) == Some(Method::Sprites)
    }

    /// `None` if the item must be rasterised.
    fn method(&self, item: &Item) -> Option<Method> {
        if self.path == DrawPath::Raster || (item.is_gated() && !self.reads_depth_stencil) {
            return None;
        }
        let has = |features: Features| item.features.contains(features);
        match &item.kind {
            ItemKind::Tiles(tiles) => {
                let plain = tiles.blend == BlendMode::Normal && tiles.uniforms.has(LayerFlags::FILLS_CELLS);
                (plain && !item.is_gated() && self.quirks.compute_tile_layers).then_some(Method::TileLayer)
            }
            ItemKind::Group(_) => None,
            ItemKind::Sprites(sprites) if sprites.material.is_some() => None,
            // A record has one word for a depth or a scroll.
            ItemKind::Sprites(_) if has(Features::REPEATS) && item.depth_tested => None,
            ItemKind::Sprites(_) if !self.quirks.bins_on_host => (!has(Features::TRIANGLES)).then_some(Method::Sprites),
            ItemKind::Sprites(sprites) => match sprites.source {
                // The host cannot tell how deep these lie. So the choice goes by the buffer alone, and never changes.
                InstanceSource::Device { median_area, .. } => {
                    let pays = median_area >= self.quirks.compute_costs.least_area_binned_on_device;
                    let is_wanted = pays || self.path == DrawPath::Compute;
                    (is_wanted && !has(Features::TRIANGLES)).then_some(Method::SpritesOnDevice)
                }
                _ => (item.texels.gathered || !has(Features::REPEATS)).then_some(Method::Sprites),
            },
        }
    }

    /// How many of `items` can be one batch with the first, which can be composited.
    fn stretch_len(&self, items: &[Item]) -> usize {
        let first = &items[0];
        let method = self.method(first);
        let gathers = self.mixes() && method == Some(Method::Sprites) && first.texels.gathered;
        let joins = |pair: &&[Item]| {
            let next = &pair[1];
            let same_gate = (next.mask, next.depth_tested) == (first.mask, first.depth_tested);
            let same_texels = if gathers { next.texels.gathered } else { share_sampler(first, next) };
            let fits = match next.rasterised {
                true => gathers && can_be_binned(next),
                false => self.method(next) == method && same_texels,
            };
            same_gate && fits && (!first.depth_tested || self.is_no_farther(next, &pair[0]))
        };
        1 + items.windows(2).take_while(joins).count()
    }

    /// Depth-tested neighbours are sorted, unless something that is out of view lay between them.
    fn is_no_farther(&self, item: &Item, before: &Item) -> bool {
        let depth = |sprite: Option<&Instance>| sprite.map(|sprite| sprite.depth);
        depth(self.instances.of(item).first()) <= depth(self.instances.of(before).last())
    }

    /// Whether to give the compositor items that it can take together. With `replaces_clear`, that would save clearing
    /// the target.
    fn composites(&self, items: &[Item], replaces_clear: bool, overlap: &mut Overlap) -> bool {
        let own = items.iter().filter(|item| !item.rasterised);
        match own.clone().next().and_then(|item| self.method(item)) {
            Some(Method::TileLayer | Method::SpritesOnDevice) => true,
            Some(Method::Sprites) if self.path == DrawPath::Compute => true,
            _ => {
                self.is_faster_composited(items, replaces_clear)
                    || rounding_would_show(own, self.instances, self.textures, overlap)
            }
        }
    }

    /// Every cost is in the pixels that a rasteriser could shade in that time.
    fn is_faster_composited(&self, items: &[Item], replaces_clear: bool) -> bool {
        let costs = &self.quirks.compute_costs;
        let target = self.target.area() as f32;
        let sweeps = if replaces_clear { costs.target_sweeps_in_place_of_clear } else { costs.target_sweeps };
        let mut cost = costs.start + costs.each_view * items.len() as f32 + sweeps * target;
        // A material that occludes is still rasterised, but spares what is behind it.
        let gaining = items.iter().filter(|item| !item.rasterised || item.occludes_through_material());
        let Some(first) = gaining.clone().next() else { return false };
        let mixes = items.iter().any(|item| item.rasterised || item.features.contains(Features::TRIANGLES));
        cost += if mixes { costs.extra_passes } else { 0.0 };
        if !first.rasterised {
            cost += if first.mask.is_some() { costs.extra_passes } else { 0.0 };
            cost += if first.depth_tested { costs.extra_passes + target } else { 0.0 };
        }
        for item in gaining.clone().filter(|item| !item.features.contains(Features::TRIANGLES)) {
            cost -= costs.saved_on_each_sprite * item.range().len() as f32;
        }
        let quads = |item| self.instances.of(item).iter().filter(|sprite| !sprite.is_triangle());
        let mut sprites = gaining.flat_map(|item| quads(item).map(|sprite| (sprite, item.view.zoom)));
        cost <= 0.0
            || sprites.any(|(sprite, zoom)| {
                cost -= (sprite.area() * zoom * zoom).min(target);
                cost <= 0.0
            })
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::Color;
    use crate::draw::list::{Sprites, Texels};
    use crate::draw::sprite::{Camera, Instance, Sprite, Texture, View};
    use crate::gpu::{Adapter, AdapterKind, Device, DeviceDesc, Format, Image, ImageDesc, Wrap};

    const TARGET: Extent = Extent::new(640, 360);
    /// The textures do not have it, so it counts as one with no translucent texel.
    const HARD: Texture = Texture::new(1, 1, false, Extent::new(8, 8), Features::NEAREST);

    /// Routes one item for each list of sprites on a discrete GPU, and gives each batch's path and number of sprites.
    fn route(path: DrawPath, lists: &[Vec<Sprite>]) -> Vec<(bool, usize)> {
        let device = Device::new(&DeviceDesc::default()).unwrap();
        let image = Image::new(&device, &ImageDesc::new("atlas", Extent::new(1, 1), Format::Rgba8)).unwrap();
        let mut instances: Vec<Instance> = Vec::new();
        let item_of = |sprites: &Vec<Sprite>| {
            let range = instances.len()..instances.len() + sprites.len();
            instances.extend(sprites.iter().map(|sprite| sprite.pack().0));
            Item {
                view: View::new(&Camera::default(), None, None, TARGET).unwrap(),
                mask: None,
                depth_tested: sprites[0].is_depth_tested(),
                texels: Texels { image: image.clone(), wrap: Wrap::Clamp, gathered: true },
                rasterised: false,
                features: sprites.iter().map(|sprite| sprite.pack().1).collect(),
                first_finish: 0,
                kind: ItemKind::Sprites(Sprites { source: InstanceSource::Scene, range, material: None }),
            }
        };
        let mut items = lists.iter().map(item_of).collect();
        let mut adapter: Adapter = device.adapter().clone();
        adapter.kind = AdapterKind::Discrete;
        let policy = Policy {
            path,
            quirks: Quirks::of(&adapter),
            target: TARGET,
            reads_depth_stencil: true,
            textures: &Textures::new(&device).unwrap(),
            instances: HostInstances { sprites: &instances, mask_shapes: &[] },
        };
        let mut router = Router::default();
        router.route(&mut items, &policy, false).unwrap();
        let sprites = |batch: &Batch| router.items[batch.items.clone()].iter().map(|item| item.range().len()).sum();
        router.batches.iter().map(|batch| (batch.composited, sprites(batch))).collect()
    }

    fn triangle() -> Sprite {
        Sprite::triangle([Vec2::ZERO, Vec2::X, Vec2::Y], [Color::WHITE; 3])
    }

    #[test]
    fn few_sprites_are_rasterised_unless_they_blend_deeply() {
        let veil = Sprite::new(&HARD).tint([9, 9, 9, 9]);
        let row = (0..50).map(|index| veil.at([index as f32 * 4.0, 0.0])).collect();
        assert_eq!(route(DrawPath::Auto, &[vec![Sprite::new(&HARD); 50]]), [(false, 50)]);
        assert_eq!(route(DrawPath::Auto, &[vec![Sprite::new(&HARD); 5000]]), [(true, 5000)]);
        assert_eq!(route(DrawPath::Auto, &[row]), [(false, 50)]);
        assert_eq!(route(DrawPath::Auto, &[vec![veil; 2]]), [(false, 2)]);
        assert_eq!(route(DrawPath::Auto, &[vec![veil; 2], vec![veil]]), [(true, 3)]);
        assert_eq!(route(DrawPath::Raster, &[vec![veil; 5000]]), [(false, 5000)]);
    }

    #[test]
    fn opaque_boxes_blend_only_at_their_edges() {
        let nested = |step: f32| (0..5).map(move |index| index as f32 * step);
        let boxes =
            |step| nested(step).map(|at| Sprite::rounded_box([90.0 - 2.0 * at; 2], 3.0, 0.0).at([at; 2])).collect();
        assert_eq!(route(DrawPath::Auto, &[boxes(5.0)]), [(false, 5)]);
        assert_eq!(route(DrawPath::Auto, &[boxes(0.1)]), [(true, 5)]);
    }

    #[test]
    fn triangles_split_an_item_only_where_its_quads_are_composited() {
        let quads = |count: usize| vec![Sprite::new(&HARD); count];
        let mixed = [[quads(1), vec![triangle(); 2], quads(5000), vec![triangle()], quads(2)].concat()];
        assert_eq!(route(DrawPath::Auto, &mixed), [(false, 3), (true, 5000), (false, 3)]);
        assert_eq!(route(DrawPath::Compute, &mixed), [(true, 1), (false, 2), (true, 5000), (false, 1), (true, 2)]);
    }

    #[test]
    fn sprites_between_two_with_a_depth_keep_their_path() {
        let tested = vec![Sprite::new(&HARD).depth(0.5)];
        let lists = [tested.clone(), vec![Sprite::new(&HARD); 5000], tested];
        assert_eq!(route(DrawPath::Auto, &lists), [(false, 1), (true, 5000), (false, 1)]);
    }

    #[test]
    fn an_empty_scene_still_has_a_batch_to_clear_the_target() {
        assert_eq!(route(DrawPath::Compute, &[]), [(false, 0)]);
    }
}
