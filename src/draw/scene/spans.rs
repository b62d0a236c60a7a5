//! How a scene stores its sprites: in the order that they came, in spans that have all else in common.

use std::ops::Range;
use std::sync::Arc;

use crate::draw::resident::Glyph;
use crate::draw::resident::{SharedLayer, SpriteBuffer, TileLayer};
use crate::draw::sprite::{Camera, Features, Instance, Texture, View};
use crate::gpu::host_memory::out_of_host_memory;
use crate::gpu::idle::{IdleClock, Moment};
use crate::{Extent, Rect, Result};

/// Room for four times this many sprites is always kept.
const FEW_SPRITES: u64 = 1 << 14;

/// All that applies to a sprite besides its own properties. Each index is of the scene's list of that name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub camera: Camera,
    /// See [`Scene::set_snapping`](crate::draw::Scene::set_snapping).
    pub snapping: bool,
    /// `None` is the whole target.
    pub viewport: Option<Rect>,
    pub scissor: Option<Rect>,
    pub mask: Option<usize>,
    pub material: Option<usize>,
    /// The innermost group.
    pub group: Option<usize>,
    /// Spans that have one number here are sorted among themselves by their feet.
    pub y_sort: Option<u32>,
    /// A span with this state has no sprites of its own, and stands for that content.
    pub content: Option<usize>,
}

impl State {
    /// Its view, clipped to `room` in place of the target. `None` if it leaves no pixel of that.
    pub fn view_within(&self, room: Rect, target: Extent) -> Option<View> {
        let moved = |pixels: Rect| pixels.translated(-room.corner());
        let viewport = moved(self.viewport.unwrap_or(target.rect()));
        let new = if self.snapping { View::snapping } else { View::new };
        let view = new(&self.camera, Some(viewport), self.scissor.map(moved), room.extent())?;
        Some(view.translated(room.corner()))
    }

    /// Its camera, moved to whole pixels if it snaps. The pivot can be moved only if the viewport is known.
    pub fn snapped_camera(&self) -> Camera {
        match (self.snapping, self.viewport) {
            (false, _) => self.camera,
            (true, Some(viewport)) => self.camera.snapped(viewport),
            (true, None) => Camera { position: self.camera.snap(self.camera.position), ..self.camera },
        }
    }
}

/// What a scene shows but does not hold.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Retained(SharedLayer),
    /// A retained layer whose sprites are y-sorted one by one. They get the state of this index, and are seen so many
    /// pixels beyond the target.
    SortedRetained {
        layer: SharedLayer,
        state: u32,
        overscan: u32,
    },
    Buffer(SpriteBuffer),
    Tiles(TileLayer),
    /// An index of the scene's groups.
    Group(usize),
}

/// What becomes of the foot of a sprite that is added now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FootingMode {
    /// Nothing is being sorted.
    None,
    /// The sprite is sorted by it.
    Own,
    /// The sprite is part of something that stands as one.
    Shared,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub mode: FootingMode,
    /// The greatest foot so far of the innermost thing that stands as one.
    pub lowest: f32,
}

impl Footing {
    pub const NONE: Self = Self { mode: FootingMode::None, lowest: Self::BEHIND_ALL };
    pub const BEHIND_ALL: f32 = f32::NEG_INFINITY;
}

/// What sprites must have in common to be drawn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DrawKey {
    /// An index of the scene's states.
    pub state: u32,
    /// See [`Texture::binding`].
    pub binding: u32,
    pub depth_tested: bool,
}

/// Sprites that were added one after another, with one layer and key. It ends where the next begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    start: usize,
    pub layer: i32,
    pub key: DrawKey,
    pub features: Features,
    /// The y in the world at which it stands, if it is y-sorted. Content that was given none has NaN.
    pub foot: f32,
}

impl Span {
    /// A span in the same layer, for a sprite that is not among the scene's own.
    pub fn for_loose(&self, key: DrawKey, features: Features, foot: f32) -> Self {
        Self { key, features, foot, ..*self }
    }

    pub(super) fn stand_unless_standing(&mut self, foot: f32) {
        if self.foot.is_nan() {
            // `max` turns NaN into a number.
            self.foot = foot.max(Footing::BEHIND_ALL);
        }
    }
}

/// Sprites in the order that they were added.
#[derive(Clone, Debug)]
pub(crate) struct SpanList {
    pub instances: Vec<Instance>,
    pub spans: Vec<Span>,
    /// The instances that are glyphs, for the painter to find textures for.
    pub glyphs: Vec<(usize, Arc<Glyph>)>,
    /// The host had no memory for some sprite.
    incomplete: bool,
    /// When it was last cleared. Each clearing counts as a frame.
    cleared: Moment,
    oversized: IdleClock,
}

impl Default for SpanList {
    fn default() -> Self {
        Self {
            instances: Vec::new(),
            spans: Vec::new(),
            glyphs: Vec::new(),
            incomplete: false,
            cleared: Moment::first(),
            oversized: IdleClock::default(),
        }
    }
}

impl SpanList {
    /// The instances of the span at `index`.
    pub fn range(&self, index: usize) -> Range<usize> {
        self.spans[index].start..self.spans.get(index + 1).map_or(self.instances.len(), |next| next.start)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, instance: Instance, layer: i32, key: DrawKey, features: Features) {
        match self.spans.last_mut() {
            Some(span) if span.layer == layer && span.key == key => span.features |= features,
            _ => self.begin_span(layer, key, features),
        }
        if self.instances.len() < self.instances.capacity() || self.reserve(1) {
            self.instances.push(instance);
        }
    }

    /// Makes the next sprite with this layer and key stand at `foot`.
    #[inline]
    pub(super) fn stand_next(&mut self, layer: i32, key: DrawKey, foot: f32) {
        if !self.spans.last().is_some_and(|span| span.foot == foot && span.layer == layer && span.key == key) {
            self.begin_span(layer, key, Features::empty());
            self.spans.last_mut().into_iter().for_each(|span| span.stand_unless_standing(foot));
        }
    }

    /// Adds a span that stands for the content of `state`.
    pub(super) fn push_content(&mut self, layer: i32, state: u32) {
        self.begin_span(layer, DrawKey { state, binding: Texture::ATLAS, depth_tested: false }, Features::empty());
    }

    #[cfg(feature = "text")]
    pub(super) fn mark_last_as_glyph(&mut self, glyph: Arc<Glyph>) {
        self.incomplete = self.incomplete || self.glyphs.try_reserve(1).is_err();
        if !self.incomplete {
            self.glyphs.push((self.instances.len() - 1, glyph));
        }
    }

    /// Makes room for so many more sprites, and says whether the host had it.
    #[cold]
    pub(super) fn reserve(&mut self, sprites: usize) -> bool {
        self.incomplete = self.incomplete || self.instances.try_reserve(sprites).is_err();
        !self.incomplete
    }

    /// Fails if a sprite was left out.
    pub(super) fn check(&self) -> Result<()> {
        if self.incomplete { Err(out_of_host_memory("a scene's sprites")) } else { Ok(()) }
    }

    /// Empties it. If it has been far too large for a while, it frees its memory too, and returns true.
    pub(super) fn clear(&mut self) -> bool {
        self.cleared = self.cleared.next();
        let used = (self.instances.len() as u64).max(FEW_SPRITES);
        let oversized = self.oversized.should_shrink(used, self.instances.capacity() as u64, self.cleared);
        if oversized {
            *self = Self::default();
        }
        self.instances.clear();
        self.spans.clear();
        self.glyphs.clear();
        self.incomplete = false;
        oversized
    }

    #[inline]
    fn begin_span(&mut self, layer: i32, key: DrawKey, features: Features) {
        self.incomplete = self.incomplete || self.spans.try_reserve(1).is_err();
        if !self.incomplete {
            self.spans.push(Span { start: self.instances.len(), layer, key, features, foot: f32::NAN });
        }
    }
}
