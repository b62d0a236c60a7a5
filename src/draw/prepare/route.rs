//! Decides which items the compositor draws, and which are rasterised.

use std::ops::Range;

use super::overlap::Overlap;
use super::rounding::rounding_would_show;
use crate::draw::list::{Batch, HostInstances, InstanceSource, Item, ItemKind};
use crate::draw::resident::{LayerFlags, Textures};
use crate::draw::sprite::{BlendMode, Features};
use crate::gpu::Quirks;
use crate::gpu::host_memory::try_reserve;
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
    /// What it cannot do is still rasterised, in order: triangles, materials, masks, depth, repeating
    /// textures, and targets that are multisampled or not [`Rgba8`](crate::gpu::Format::Rgba8) or
    /// [`Rgba16Float`](crate::gpu::Format::Rgba16Float).
    Compute,
}

/// All that the choice depends on, besides the items.
pub(super) struct Policy<'a> {
    /// It is `Raster` if the compositor cannot write the target.
    pub path: DrawPath,
    pub quirks: Quirks,
    pub target: Extent,
    pub textures: &'a Textures,
}

#[derive(Default)]
pub(super) struct Router {
    pub items: Vec<Item>,
    pub batches: Vec<Batch>,
    overlap: Overlap,
}

/// How the compositor would draw an item. It takes neighbours together if this and their image are the same.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Sprites,
    /// A software driver is slow at binning for itself, so these are kept from the sprites that the host can bin.
    SpritesOnDevice,
    TileLayer,
}

impl Router {
    /// Takes all of `items`, and groups them in batches. `clears` says that the scene has a background.
    pub fn route(
        &mut self,
        items: &mut Vec<Item>,
        instances: HostInstances<'_>,
        policy: &Policy<'_>,
        clears: bool,
    ) -> Result<()> {
        self.items.clear();
        self.batches.clear();
        try_reserve(&mut self.items, items.len(), "a scene's draws")?;
        for item in items.drain(..) {
            match policy.path != DrawPath::Raster && item.features.contains(Features::TRIANGLES) {
                true => self.split_off_quads(item, instances, policy),
                false => self.items.push(item),
            }
        }

        let together = |a: &Item, b: &Item| {
            let method = policy.method(a);
            method == policy.method(b) && (method.is_none() || share_sampler(a, b))
        };
        let mut end = 0;
        for stretch in self.items.chunk_by(together) {
            let range = end..end + stretch.len();
            end = range.end;
            let replaces_clear = clears && stretch.len() == self.items.len();
            let composited = policy.composites(stretch, instances, replaces_clear, &mut self.overlap);
            match self.batches.last_mut() {
                Some(last) if !last.composited && !composited => last.items.end = end,
                _ => self.batches.push(Batch { composited, items: range }),
            }
        }
        if self.batches.is_empty() {
            self.batches.push(Batch { composited: false, items: 0..0 });
        }
        Ok(())
    }

    /// Adds `item`, with each stretch that has no triangles as an item of its own if that will be composited.
    fn split_off_quads(&mut self, item: Item, instances: HostInstances<'_>, policy: &Policy<'_>) {
        let whole = item.range();
        let mut quads = [item.with_range(whole.clone(), item.features - Features::TRIANGLES)];
        if policy.method(&quads[0]).is_none() || item.on_device().is_some() {
            return self.items.push(item);
        }
        let mut added = whole.start;
        let mut end = whole.start;
        for alike in instances.of(&item).chunk_by(|a, b| a.is_triangle() == b.is_triangle()) {
            let range = end..end + alike.len();
            end = range.end;
            set_range(&mut quads[0], range.clone());
            if !alike[0].is_triangle() && policy.composites(&quads, instances, false, &mut self.overlap) {
                self.items.extend((added < range.start).then(|| item.with_range(added..range.start, item.features)));
                self.items.push(quads[0].clone());
                added = end;
            }
        }
        self.items.extend((added < end).then(|| item.with_range(added..end, item.features)));
    }
}

fn set_range(item: &mut Item, range: Range<usize>) {
    if let ItemKind::Sprites(sprites) = &mut item.kind {
        sprites.range = range;
    }
}

/// Whether one sampler serves both. The user's image may be two textures, and a format may have no linear filter.
fn share_sampler(a: &Item, b: &Item) -> bool {
    let same_filter = !a.features.contains(Features::UNBOUNDED) || a.features.filter() == b.features.filter();
    a.texels.image == b.texels.image && same_filter
}

impl Policy<'_> {
    /// `None` if the item must be rasterised.
    fn method(&self, item: &Item) -> Option<Method> {
        let beyond = Features::TRIANGLES | Features::REPEATS;
        if self.path == DrawPath::Raster || item.depth_tested || item.mask.is_some() || item.features.intersects(beyond)
        {
            return None;
        }
        match &item.kind {
            ItemKind::Tiles(tiles) => {
                let plain = tiles.blend == BlendMode::Normal && tiles.uniforms.has(LayerFlags::FILLS_CELLS);
                (plain && self.quirks.compute_tile_layers).then_some(Method::TileLayer)
            }
            ItemKind::Group(_) => None,
            ItemKind::Sprites(sprites) if sprites.material.is_some() => None,
            ItemKind::Sprites(sprites) => match sprites.source {
                // The host cannot tell how deep these lie. So the choice goes by the buffer alone, and never changes.
                InstanceSource::Device { median_area, .. } if self.quirks.bins_on_host => {
                    let pays = median_area >= self.quirks.compute_costs.least_area_binned_on_device;
                    (pays || self.path == DrawPath::Compute).then_some(Method::SpritesOnDevice)
                }
                _ => Some(Method::Sprites),
            },
        }
    }

    /// Whether to composite items that have one method. With `replaces_clear`, that would save clearing the target.
    fn composites(
        &self,
        items: &[Item],
        instances: HostInstances<'_>,
        replaces_clear: bool,
        overlap: &mut Overlap,
    ) -> bool {
        match self.method(&items[0]) {
            None => false,
            Some(Method::TileLayer | Method::SpritesOnDevice) => true,
            Some(Method::Sprites) => {
                self.path == DrawPath::Compute
                    || self.is_faster_composited(items, instances, replaces_clear)
                    || rounding_would_show(items, instances, self.textures, overlap)
            }
        }
    }

    /// Every cost is in the pixels that a rasteriser could shade in that time.
    fn is_faster_composited(&self, items: &[Item], instances: HostInstances<'_>, replaces_clear: bool) -> bool {
        let costs = &self.quirks.compute_costs;
        let target = self.target.area() as f32;
        let sweeps = if replaces_clear { costs.target_sweeps_in_place_of_clear } else { costs.target_sweeps };
        let mut cost = costs.start + costs.each_view * items.len() as f32 + sweeps * target;
        for item in items {
            cost -= costs.saved_on_each_sprite * item.range().len() as f32;
        }
        let mut sprites =
            items.iter().flat_map(|item| instances.of(item).iter().map(|sprite| (sprite, item.view.zoom)));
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
                texels: Texels { image: image.clone(), wrap: Wrap::Clamp },
                features: sprites.iter().map(|sprite| sprite.pack().1).collect(),
                first_finish: 0,
                kind: ItemKind::Sprites(Sprites { source: InstanceSource::Scene, range, material: None }),
            }
        };
        let mut items = lists.iter().map(item_of).collect();
        let mut adapter: Adapter = device.adapter().clone();
        adapter.kind = AdapterKind::Discrete;
        let policy =
            Policy { path, quirks: Quirks::of(&adapter), target: TARGET, textures: &Textures::new(&device).unwrap() };
        let mut router = Router::default();
        router.route(&mut items, HostInstances { sprites: &instances, mask_shapes: &[] }, &policy, false).unwrap();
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
