//! Sprites that the user's own shaders move.

use std::sync::Arc;

use super::finish_set::FinishSet;
use super::styles::{PAGE_LEN, StyleRun, Styles};
use crate::Result;
use crate::draw::sprite::{Features, Finish, Instance, Sprite};
use crate::gpu::{Buffer, Device};

/// The sprites whose sizes stand for all of a buffer's.
const SAMPLE: usize = 1 << 16;

/// Sprites that exist only on the GPU, where your compute shaders can change them. Clones share them.
///
/// [`Scene::sprite_buffer`](crate::draw::Scene::sprite_buffer) draws them as they then are, ids and all. A shader sees
/// each of the [`parts`](Self::parts) as an array of `Instance`:
///
/// ```glsl
/// #include "ashglow/instance.glsl"
/// layout(local_size_x = 64) in;
/// layout(binding = 0) buffer Sprites { Instance sprites[]; };
///
/// void main() {
///     uint i = gl_GlobalInvocationID.x;
///     if (i < sprites.length()) {
///         sprites[i].center.x += 1.0;
///     }
/// }
/// ```
///
/// It may change `center`, `size`, `rotation`, `tint`, `source` and `id`. A size of zero hides a sprite. If the
/// sprite has a flash, an added colour, a bright tint, a palette, a gradient or data, only the alpha of its `tint` may change.
#[derive(Clone, Debug)]
pub struct SpriteBuffer(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    device: Device,
    parts: Vec<Buffer>,
    /// The runs of each part.
    runs: Vec<Vec<StyleRun>>,
    median_area: f32,
    finishes: Vec<Finish>,
}

impl SpriteBuffer {
    /// The most sprites in one part.
    pub const PART_LEN: usize = PAGE_LEN;
    /// The bytes of one sprite.
    pub const SPRITE_BYTES: u64 = size_of::<Instance>() as u64;

    /// Uploads `sprites`, which are drawn in this order. They may not have a layer or a depth.
    pub fn new(device: &Device, sprites: impl IntoIterator<Item = Sprite>) -> Result<Self> {
        let mut sprites = sprites.into_iter().peekable();
        let mut parts = Vec::new();
        let mut runs = Vec::new();
        let mut areas = Vec::new();
        let mut finishes = FinishSet::default();
        while sprites.peek().is_some() {
            let mut styles = Styles::default();
            let instances =
                sprites.by_ref().take(PAGE_LEN).map(|sprite| styles.pack(sprite, &mut finishes, after_any_change));
            let instances = instances.collect::<Result<Vec<_>>>()?;
            parts.push(Buffer::with_data(device, "sprites", &instances)?);
            runs.push(styles.runs(instances.iter()).collect());
            let quads = instances.iter().filter(|sprite| sprite.is_drawable() && !sprite.is_triangle());
            areas.extend(quads.take(SAMPLE - areas.len()).map(Instance::area));
        }
        areas.sort_unstable_by(f32::total_cmp);
        let median_area = areas.get(areas.len() / 2).copied().unwrap_or(0.0);
        Ok(Self(Arc::new(Inner { device: device.clone(), parts, runs, median_area, finishes: finishes.all })))
    }

    /// The number of sprites.
    pub fn len(&self) -> usize {
        self.parts().iter().map(|part| (part.size() / Self::SPRITE_BYTES) as usize).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.parts().is_empty()
    }

    /// The buffers that hold the sprites, in order. All but the last have [`PART_LEN`](Self::PART_LEN), which every
    /// device can bind, and can cover with one dispatch of 64 to a workgroup.
    pub fn parts(&self) -> &[Buffer] {
        &self.0.parts
    }

    /// The median area of its first quads and boxes, as they were at first.
    pub(crate) fn median_area(&self) -> f32 {
        self.0.median_area
    }

    /// By the numbers that its sprites have.
    pub(crate) fn finishes(&self) -> &[Finish] {
        &self.0.finishes
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    /// Each run, in order, with the part that it is in.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&Buffer, &StyleRun)> {
        self.0.parts.iter().zip(&self.0.runs).flat_map(|(part, runs)| runs.iter().map(move |run| (part, run)))
    }
}

/// What a sprite that has these features may need once a shader has changed it.
fn after_any_change(features: Features) -> Features {
    let mut all = features | Features::ROTATED | Features::TINTED | Features::TRANSLUCENT;
    all.set(Features::MIPMAPPED_FRAMES, features.contains(Features::MIPMAPS) && !features.contains(Features::REPEATS));
    all
}
