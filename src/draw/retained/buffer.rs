//! Sprites that the user's own shaders move.

use std::sync::Arc;

use super::styles::Styles;
use super::{PAGE, on_device};
use crate::Result;
use crate::draw::Sprite;
use crate::draw::instance::{Features, Instance};
use crate::draw::plan::Run;
use crate::draw::scene::Batch;
use crate::gpu::{Buffer, Device};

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
/// It may change `center`, `size`, `rotation`, `tint`, `source` and `id`. A size of zero hides a sprite.
#[derive(Clone, Debug)]
pub struct SpriteBuffer(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    device: Device,
    parts: Vec<Buffer>,
    runs: Vec<Run>,
    /// That of all the sprites, as they were at first.
    area: f32,
}

impl SpriteBuffer {
    /// The most sprites in one part.
    pub const PART_LEN: usize = PAGE;
    /// The bytes of one sprite.
    pub const SPRITE_BYTES: u64 = size_of::<Instance>() as u64;

    /// Uploads `sprites`, which are drawn in this order. They may not have a layer or a depth.
    pub fn new(device: &Device, sprites: impl IntoIterator<Item = Sprite>) -> Result<Self> {
        let changeable = Features::ROTATED | Features::TINTED | Features::SOFT;
        let (mut sprites, mut parts, mut runs) = (sprites.into_iter().peekable(), Vec::new(), Vec::new());
        let mut area = 0.0;
        while sprites.peek().is_some() {
            let mut styles = Styles::default();
            let instances = sprites.by_ref().take(PAGE).map(|sprite| styles.pack(sprite, changeable));
            let instances = instances.collect::<Result<Vec<_>>>()?;
            let part = Buffer::with_data(device, "sprites", &instances)?;
            runs.extend(styles.runs(0, instances.iter(), on_device(&part)));
            parts.push(part);
            area += instances.iter().map(|sprite| f64::from(sprite.area())).sum::<f64>();
        }
        Ok(Self(Arc::new(Inner { device: device.clone(), parts, runs, area: area as f32 })))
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

    pub(in crate::draw) fn area(&self) -> f32 {
        self.0.area
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn runs(&self, state: u32) -> impl Iterator<Item = Run> {
        self.0.runs.iter().map(move |run| Run { batch: Batch { state, ..run.batch }, ..run.clone() })
    }
}
