//! What to draw, as plain data.

use std::ops::Range;

use super::instance::{Features, Instance};
use super::retained::Kept;
use super::{Camera, Material, Retained, Sprite, SpriteBuffer};
use crate::error::misuse;
use crate::{Color, Error, Rect};

/// Which side of a mask's shape stays visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// Where the shape's alpha reaches the scene's threshold.
    Inside,
    /// Everywhere else.
    Outside,
}

/// All that applies to a sprite besides its own properties.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct State {
    pub camera: Camera,
    /// `None` is the whole target.
    pub viewport: Option<Rect>,
    pub scissor: Option<Rect>,
    pub mask: Option<usize>,
    pub material: Option<usize>,
    /// An index of `Scene::kept`. A span with this state has no sprites of its own, and stands for those.
    pub kept: Option<usize>,
}

/// What sprites must have in common to be drawn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Batch {
    /// An index of `Scene::states`.
    pub state: u32,
    /// See `Sprite::binding`.
    pub binding: u32,
    pub depth_tested: bool,
}

/// Sprites that were added one after another, with one layer and batch. It ends where the next begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: usize,
    pub layer: i32,
    pub batch: Batch,
    pub features: Features,
}

/// Sprites in the order that they were added.
#[derive(Clone, Debug, Default)]
pub(super) struct List {
    pub instances: Vec<Instance>,
    pub spans: Vec<Span>,
    /// The instances that are glyphs, for the painter to find textures for.
    #[cfg(feature = "text")]
    pub glyphs: Vec<(usize, std::sync::Arc<super::text::Picture>)>,
}

impl List {
    /// The instances of the span at `index`.
    pub fn range(&self, index: usize) -> Range<usize> {
        self.spans[index].start..self.spans.get(index + 1).map_or(self.instances.len(), |next| next.start)
    }

    fn clear(&mut self) {
        self.instances.clear();
        self.spans.clear();
        #[cfg(feature = "text")]
        self.glyphs.clear();
    }
}

#[derive(Clone, Debug)]
pub(super) struct MaskNode {
    /// The state around it, whose mask is its parent.
    pub outer: State,
    /// How many masks enclose its contents, itself included.
    depth: u8,
    /// How many of those show their inside. It is the stencil's value wherever they all let pixels through.
    pub level: u8,
    pub side: Mask,
    /// Its shape, in `Scene::shapes`.
    pub spans: Range<usize>,
}

impl MaskNode {
    /// The stencil value that its shape changes, and what it changes that to.
    ///
    /// An inside mask raises its shape to the next level. An outside mask parks its shape at a value of its own, counted
    /// down from 255. So neither touches any pixel but its shape's, and drawing the shape again undoes either.
    pub fn values(&self) -> [u8; 2] {
        match self.side {
            Mask::Inside => [self.level - 1, self.level],
            Mask::Outside => [self.level, u8::MAX - (self.depth - self.level - 1)],
        }
    }
}

/// A list of sprites to draw, with their cameras, masks and materials. It holds no commands, and can be built on any
/// thread and drawn any number of times.
///
/// Keep one and [`reset`](Self::reset) it each frame, and a steady frame allocates nothing.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) background: Option<Color>,
    pub(super) threshold: f32,
    pub(super) sprites: List,
    pub(super) shapes: List,
    pub(super) states: Vec<State>,
    pub(super) masks: Vec<MaskNode>,
    pub(super) materials: Vec<Material>,
    pub(super) kept: Vec<Kept>,
    /// The first mistake made in building it, which drawing it reports.
    pub(super) fault: Option<Error>,
    state: u32,
    in_shape: bool,
}

impl Scene {
    /// An empty scene. Drawing it first clears the target: its colour to `background`, and its other attachments to
    /// their own clear values. With `None`, it draws over what the target holds.
    pub fn new(background: impl Into<Option<Color>>) -> Self {
        Self {
            background: background.into(),
            threshold: 0.5,
            sprites: List::default(),
            shapes: List::default(),
            states: vec![State::default()],
            masks: Vec::new(),
            materials: Vec::new(),
            kept: Vec::new(),
            fault: None,
            state: 0,
            in_shape: false,
        }
    }

    /// Makes it as [`new`](Self::new) would, but keeps its memory.
    pub fn reset(&mut self, background: impl Into<Option<Color>>) {
        self.sprites.clear();
        self.shapes.clear();
        self.states.truncate(1);
        self.masks.clear();
        self.materials.clear();
        self.kept.clear();
        (self.background, self.threshold, self.fault, self.state) = (background.into(), 0.5, None, 0);
    }

    /// Adds a sprite.
    #[inline(always)]
    pub fn sprite(&mut self, sprite: Sprite) {
        let (instance, features) = sprite.pack();
        let batch = Batch { state: self.state, binding: sprite.binding(), depth_tested: sprite.is_depth_tested() };
        let list = &mut self.sprites;
        match list.spans.last_mut() {
            Some(span) if span.layer == sprite.layer && span.batch == batch => span.features |= features,
            _ => list.spans.push(Span { start: list.instances.len(), layer: sprite.layer, batch, features }),
        }
        list.instances.push(instance);
    }

    /// Adds all of `sprites` to this layer, as they are when the scene is drawn.
    pub fn retained(&mut self, sprites: &Retained, layer: i32) {
        self.keep(Kept::Retained(sprites.0.clone()), layer);
    }

    /// Adds all of `sprites` to this layer, as the GPU has them when the scene is drawn.
    pub fn sprite_buffer(&mut self, sprites: &SpriteBuffer, layer: i32) {
        self.keep(Kept::Buffer(sprites.clone()), layer);
    }

    fn keep(&mut self, kept: Kept, layer: i32) {
        if self.in_shape {
            return self
                .fail(misuse!(Order, "a mask's shape cannot be sprites that stay on the GPU; add them one by one"));
        }
        let batch = Batch { state: self.states.len() as u32, binding: 0, depth_tested: false };
        self.states.push(State { kept: Some(self.kept.len()), ..self.current() });
        self.kept.push(kept);
        self.sprites.spans.push(Span {
            start: self.sprites.instances.len(),
            layer,
            batch,
            features: Features::empty(),
        });
    }

    /// The alpha, after tint, from which a pixel of a sprite writes its id and depth, or counts as inside a mask. It
    /// holds for the whole scene, runs from 0 to 1, and is 0.5 by default. At 0, all of a sprite's rectangle counts.
    pub fn set_threshold(&mut self, alpha: f32) {
        self.threshold = alpha;
        if !(0.0..=1.0).contains(&alpha) {
            self.fail(misuse!(Value, "the scene's alpha threshold is {alpha}; it must be from 0 to 1"));
        }
    }

    /// The camera for the sprites added from now on, up to the end of any enclosing `with_` call.
    pub fn set_camera(&mut self, camera: Camera) {
        if !camera.is_valid() {
            self.fail(misuse!(Value, "{camera:?} shows nothing; its numbers must be finite, and its zoom above 0"));
        }
        self.enter(State { camera, ..self.current() });
    }

    /// The camera that a sprite added now would get.
    pub fn camera(&self) -> Camera {
        self.current().camera
    }

    /// The viewport that a sprite added now would get. `None` is the whole target.
    pub fn viewport(&self) -> Option<Rect> {
        self.current().viewport
    }

    /// Shows what `add` adds through another camera.
    pub fn with_camera<T>(&mut self, camera: Camera, add: impl FnOnce(&mut Self) -> T) -> T {
        self.with(self.current(), |scene| {
            scene.set_camera(camera);
            add(scene)
        })
    }

    /// Shows what `add` adds in these pixels of the target, as if they were all of it.
    pub fn with_viewport<T>(&mut self, viewport: Rect, add: impl FnOnce(&mut Self) -> T) -> T {
        self.with_scissor(viewport, |scene| scene.with(State { viewport: Some(viewport), ..scene.current() }, add))
    }

    /// Clips what `add` adds to these pixels of the target. Scissors nest.
    pub fn with_scissor<T>(&mut self, pixels: Rect, add: impl FnOnce(&mut Self) -> T) -> T {
        let scissor = Some(self.current().scissor.map_or(pixels, |outer| outer.intersect(pixels)));
        self.with(State { scissor, ..self.current() }, add)
    }

    /// Shades what `add` adds with `material`.
    pub fn with_material<T>(&mut self, material: &Material, add: impl FnOnce(&mut Self) -> T) -> T {
        self.materials.push(material.clone());
        self.with(State { material: Some(self.materials.len() - 1), ..self.current() }, add)
    }

    /// Clips the colours and ids of what `add` adds to one side of what `shape` adds. The shape itself is not shown.
    ///
    /// Masks nest, up to 255 deep. They need a target with a stencil, and replace what that held.
    pub fn with_mask<T>(&mut self, side: Mask, shape: impl FnOnce(&mut Self), add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.current();
        let (depth, level) = outer.mask.map_or((0, 0), |parent| (self.masks[parent].depth, self.masks[parent].level));
        let Some(depth) = depth.checked_add(1).filter(|_| !self.in_shape) else {
            self.fail(match self.in_shape {
                true => misuse!(Order, "a mask's shape cannot itself be masked; nest the two masks instead"),
                false => Error::Limit("masks are nested more than 255 deep, which is all that a stencil holds".into()),
            });
            return add(self);
        };
        // A state of its own keeps the shape from joining the last span of the shape before it.
        let first = self.shapes.spans.len();
        self.states.push(outer);
        let resume = std::mem::replace(&mut self.state, self.states.len() as u32 - 1);
        self.swap_lists();
        shape(self);
        self.swap_lists();
        self.state = resume;
        self.masks.push(MaskNode {
            outer,
            depth,
            level: level + u8::from(side == Mask::Inside),
            side,
            spans: first..self.shapes.spans.len(),
        });
        self.with(State { mask: Some(self.masks.len() - 1), ..outer }, add)
    }

    fn swap_lists(&mut self) {
        std::mem::swap(&mut self.sprites, &mut self.shapes);
        self.in_shape = !self.in_shape;
    }

    pub(super) fn current(&self) -> State {
        self.states.get(self.state as usize).copied().unwrap_or_default()
    }

    fn enter(&mut self, state: State) {
        if state != self.current() {
            self.state = self.states.len() as u32;
            self.states.push(state);
        }
    }

    fn with<T>(&mut self, state: State, add: impl FnOnce(&mut Self) -> T) -> T {
        let resume = self.state;
        self.enter(state);
        let result = add(self);
        // `add` may have reset the scene.
        self.state = if (resume as usize) < self.states.len() { resume } else { 0 };
        result
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error);
    }
}

impl Extend<Sprite> for Scene {
    fn extend<I: IntoIterator<Item = Sprite>>(&mut self, sprites: I) {
        let sprites = sprites.into_iter();
        self.sprites.instances.reserve(sprites.size_hint().0);
        sprites.for_each(|sprite| self.sprite(sprite));
    }
}
