//! A retained layer as the host holds it.

use std::convert::identity;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec2;
use parking_lot::Mutex;

use super::spatial_index::SpatialIndex;
use crate::draw::resident::finish_set::FinishSet;
use crate::draw::resident::mirror::Mirror;
use crate::draw::resident::styles::{PAGE_LEN, StyleRun, Styles};
use crate::draw::sprite::{Finish, Instance, Sprite};
use crate::error::misuse;
use crate::gpu::host_memory::try_reserve;
use crate::gpu::{Buffer, Frame};
use crate::{Error, Result};

/// Culling pays once less than one sprite in this many is in view. It also bounds the memory for those that are.
const CULL_BELOW: usize = 16;
/// A layer this small is always drawn whole.
const SMALL: usize = 1024;
/// In `RetainedLayer::owners`, a slot whose sprite was removed.
const VACANT: u32 = u32::MAX;

static LAYERS: AtomicU32 = AtomicU32::new(0);

/// A layer as its owner and the scenes that show it share it.
pub(crate) type SharedLayer = Arc<Mutex<RetainedLayer>>;

/// Names a sprite in a [`Retained`] layer until that sprite is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpriteHandle {
    layer: u32,
    index: u32,
    generation: u32,
}

/// Sprites that stay on the GPU, and are drawn in the order that they were inserted.
///
/// Only changes are uploaded, and a frame costs what is in view, however much is not.
///
/// ```
/// use ashglow::draw::{Retained, Scene, Sprite};
/// use ashglow::Color;
///
/// let dot = Sprite::rounded_box([8.0, 8.0], 4.0, 0.0);
/// let mut stars = Retained::new();
/// let first = stars.insert(dot.at([10.0, 10.0]))?;
/// let second = stars.insert(dot.at([90_000.0, 10.0]))?;
///
/// let mut scene = Scene::new(Color::BLACK);
/// scene.retained(&stars, 0);
///
/// // The scene shows the layer as it is when the scene is drawn.
/// stars.set(first, dot.at([20.0, 10.0]))?;
/// stars.remove(second)?;
/// assert_eq!(stars.len(), 1);
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Retained(pub(crate) SharedLayer);

impl Retained {
    /// The most sprites in one layer.
    pub const MAX_SPRITES: usize = 1 << 28;

    /// A layer with no sprites.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sprite in front of the others. It may not have a layer or a depth of its own.
    pub fn insert(&mut self, sprite: Sprite) -> Result<SpriteHandle> {
        self.0.lock().insert(sprite)
    }

    /// Replaces a sprite. It keeps its place in the order.
    pub fn set(&mut self, handle: SpriteHandle, sprite: Sprite) -> Result<()> {
        let layer = &mut *self.0.lock();
        let slot = layer.slot_of(handle)?;
        let instance = layer.pack(sprite)?;
        layer.replace(slot, instance);
        Ok(())
    }

    /// Takes a sprite out.
    pub fn remove(&mut self, handle: SpriteHandle) -> Result<()> {
        let layer = &mut *self.0.lock();
        let slot = layer.slot_of(handle)?;
        let old = layer.sprites[slot as usize];
        layer.replace(slot, Instance { center: Vec2::NAN, key: old.key & !Instance::HAS_FINISH, ..old });
        layer.owners[slot as usize] = VACANT;
        layer.handles[handle.index as usize].generation = handle.generation.wrapping_add(1);
        layer.free.push(handle.index);
        Ok(())
    }

    /// Takes all the sprites out.
    pub fn clear(&mut self) {
        *self.0.lock() = RetainedLayer::default();
    }

    /// Whether the handle names one of its sprites.
    pub fn contains(&self, handle: SpriteHandle) -> bool {
        self.0.lock().slot_of(handle).is_ok()
    }

    /// The number of sprites.
    pub fn len(&self) -> usize {
        self.0.lock().len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy, Debug)]
struct Handle {
    slot: u32,
    generation: u32,
}

/// The order of the slots is the drawing order. So a removed sprite leaves a gap, and handles outlive their closing.
#[derive(Debug)]
pub(crate) struct RetainedLayer {
    id: u32,
    /// A painter shares it only while it draws.
    pub sprites: Arc<Vec<Instance>>,
    styles: Styles,
    finishes: FinishSet,
    /// The greatest [`Instance::texel_side`] that any sprite has had.
    pub largest_texel: f32,
    /// The index of each slot's handle.
    owners: Vec<u32>,
    handles: Vec<Handle>,
    free: Vec<u32>,
    /// Its items are the indices of handles.
    index: SpatialIndex,
    /// There is none until the layer is drawn from the GPU's memory, which a software driver's compositor never does.
    mirror: Option<Mirror<Instance>>,
}

impl Default for RetainedLayer {
    fn default() -> Self {
        Self {
            id: LAYERS.fetch_add(1, Ordering::Relaxed),
            sprites: Arc::default(),
            styles: Styles::default(),
            finishes: FinishSet::default(),
            largest_texel: 0.0,
            owners: Vec::new(),
            handles: Vec::new(),
            free: Vec::new(),
            index: SpatialIndex::default(),
            mirror: None,
        }
    }
}

impl RetainedLayer {
    pub fn len(&self) -> usize {
        self.handles.len() - self.free.len()
    }

    /// By the numbers that its sprites have.
    pub fn finishes(&self) -> &[Finish] {
        &self.finishes.all
    }

    #[inline(always)]
    fn pack(&mut self, sprite: Sprite) -> Result<Instance> {
        let instance = self.styles.pack(sprite, &mut self.finishes, identity)?;
        self.largest_texel = self.largest_texel.max(instance.texel_side());
        Ok(instance)
    }

    fn insert(&mut self, sprite: Sprite) -> Result<SpriteHandle> {
        if self.len() == Retained::MAX_SPRITES {
            return Err(Error::Limit(format!(
                "a retained layer holds at most {} sprites; use several",
                Retained::MAX_SPRITES
            )));
        }
        try_reserve(Arc::make_mut(&mut self.sprites), 1, "a retained layer")?;
        try_reserve(&mut self.owners, 1, "a retained layer")?;
        try_reserve(&mut self.handles, 1, "a retained layer")?;
        let instance = self.pack(sprite)?;
        if self.sprites.len() - self.len() > (self.sprites.len() / 8).max(SMALL) {
            self.close_gaps();
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.handles.push(Handle { slot: 0, generation: 0 });
            self.handles.len() as u32 - 1
        });
        self.handles[index as usize].slot = self.sprites.len() as u32;
        Arc::make_mut(&mut self.sprites).push(instance);
        self.owners.push(index);
        if let Some(mirror) = &mut self.mirror {
            mirror.set(self.sprites.len() - 1, instance);
        }
        self.index.update(index, None, Some(&instance));
        Ok(SpriteHandle { layer: self.id, index, generation: self.handles[index as usize].generation })
    }

    fn replace(&mut self, slot: u32, instance: Instance) {
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.sprites)[slot as usize], instance);
        self.finishes.release(&old);
        self.index.update(self.owners[slot as usize], Some(&old), Some(&instance));
        if let Some(mirror) = &mut self.mirror {
            mirror.set(slot as usize, instance);
        }
    }

    fn close_gaps(&mut self) {
        let mut owners = self.owners.iter();
        Arc::make_mut(&mut self.sprites).retain(|_| owners.next() != Some(&VACANT));
        self.owners.retain(|&owner| owner != VACANT);
        (0..).zip(&self.owners).for_each(|(slot, &owner)| self.handles[owner as usize].slot = slot);
        self.mirror = None;
    }

    fn slot_of(&self, handle: SpriteHandle) -> Result<u32> {
        let known = self.handles.get(handle.index as usize);
        let known = known.filter(|known| handle.layer == self.id && known.generation == handle.generation);
        known.map(|known| known.slot).ok_or_else(|| misuse!(Stale, "the sprite was removed, or is another layer's"))
    }

    /// Fills `slots` with those of the sprites that may touch `region`, in order, or returns false if it is better to
    /// draw them all.
    pub fn cull(&self, region: [Vec2; 2], slots: &mut Vec<u32>) -> bool {
        slots.clear();
        if self.sprites.len() <= SMALL || !self.index.search(region, slots, self.sprites.len() / CULL_BELOW) {
            return false;
        }
        slots.iter_mut().for_each(|item| *item = self.handles[*item as usize].slot);
        slots.retain(|&slot| self.sprites[slot as usize].touches(region));
        slots.sort_unstable();
        true
    }

    /// The runs of some of its sprites.
    pub fn runs<'a>(&self, sprites: impl ExactSizeIterator<Item = &'a Instance>) -> impl Iterator<Item = StyleRun> {
        self.styles.runs(sprites)
    }

    /// The GPU's copy, in buffers of [`PAGE_LEN`] sprites, first brought up to date within `frame`.
    pub fn pages(&mut self, frame: &mut Frame<'_>) -> Result<Arc<[Buffer]>> {
        let mirror = match self.mirror.take().filter(|mirror| mirror.device() == frame.device()) {
            Some(mirror) => mirror,
            None => Mirror::paged(frame.device(), "retained sprites", &self.sprites, PAGE_LEN)?,
        };
        self.mirror.insert(mirror).sync(frame)
    }
}
