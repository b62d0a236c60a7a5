//! The calls that fill a scene.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::finishes::FinishList;
use super::group::GroupNode;
use super::mask::{Mask, MaskNode};
use super::spans::{Content, DrawKey, Footing, FootingMode, SpanList, State};
use crate::draw::resident::{Material, Retained, SpriteBuffer, TileLayer};
use crate::draw::sprite::{Camera, Features, Finish, Instance, Sprite};
use crate::error::misuse;
use crate::{Color, Error, Rect, Result};

const DEFAULT_THRESHOLD: f32 = 0.5;
const DEFAULT_NAME: &str = "sprites";

/// A list of sprites to draw, with their cameras, masks and materials. It holds no commands, and can be built on any
/// thread and drawn any number of times.
///
/// Keep one and [`reset`](Self::reset) it each frame, and a steady frame allocates nothing.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) name: Cow<'static, str>,
    pub(crate) background: Option<Color>,
    pub(crate) threshold: f32,
    pub(crate) sprites: SpanList,
    pub(crate) mask_shapes: SpanList,
    pub(crate) states: Vec<State>,
    pub(crate) masks: Vec<MaskNode>,
    pub(crate) materials: Vec<Material>,
    /// The index of each of `materials`, no two of which are equal.
    material_indices: FxHashMap<Material, usize>,
    pub(crate) finishes: FinishList,
    pub(crate) contents: Vec<Content>,
    pub(crate) groups: Vec<GroupNode>,
    pub(super) footing: Footing,
    /// How many pixels outside the viewport the effects of the enclosing groups may read.
    pub(super) overscan: u32,
    /// The first mistake made in building it, which drawing it reports.
    error: Option<Error>,
    /// The index of the state that a sprite added now would get.
    state: u32,
    /// Whether a mask's shape is being added. The two lists have then changed places.
    pub(super) in_shape: bool,
}

impl Scene {
    /// An empty scene. Drawing it first clears the target: its colour to `background`, and its other attachments to
    /// their own clear values. With `None`, it draws over what the target holds.
    pub fn new(background: impl Into<Option<Color>>) -> Self {
        Self {
            name: DEFAULT_NAME.into(),
            background: background.into(),
            threshold: DEFAULT_THRESHOLD,
            sprites: SpanList::default(),
            mask_shapes: SpanList::default(),
            states: vec![State::default()],
            masks: Vec::new(),
            materials: Vec::new(),
            material_indices: FxHashMap::default(),
            finishes: FinishList::default(),
            contents: Vec::new(),
            groups: Vec::new(),
            footing: Footing::NONE,
            overscan: 0,
            error: None,
            state: 0,
            in_shape: false,
        }
    }

    /// Names the passes that draw it, in timings and debuggers. The default is `sprites`.
    pub fn set_name(&mut self, name: &str) {
        if self.name != name {
            self.name = name.to_owned().into();
        }
    }

    /// Makes it as [`new`](Self::new) would, but keeps its name and its memory. Memory that has gone unused for a second
    /// or two is freed.
    pub fn reset(&mut self, background: impl Into<Option<Color>>) {
        if self.sprites.clear() | self.mask_shapes.clear() {
            self.states = vec![State::default()];
            self.masks = Vec::new();
            self.materials = Vec::new();
            self.material_indices = FxHashMap::default();
            self.finishes = FinishList::default();
            self.contents = Vec::new();
            self.groups = Vec::new();
        }
        self.states.truncate(1);
        self.masks.clear();
        self.materials.clear();
        self.material_indices.clear();
        self.finishes.all.clear();
        self.contents.clear();
        self.groups.clear();
        self.footing = Footing::NONE;
        self.background = background.into();
        self.threshold = DEFAULT_THRESHOLD;
        self.error = None;
        self.state = 0;
    }

    /// Adds a sprite. If the host has no memory for it, drawing the scene reports that.
    #[inline(always)]
    pub fn sprite(&mut self, sprite: Sprite) {
        self.sprite_standing(sprite, |own| own);
    }

    /// Adds a sprite that stands where `foot` says, given its own. That is asked only while something is being y-sorted.
    ///
    /// All that takes `sprite` from here on is inlined. One call that is not would keep all of it in memory, which takes
    /// ten times as long.
    #[inline(always)]
    pub(super) fn sprite_standing(&mut self, sprite: Sprite, foot: impl FnOnce(f32) -> f32) {
        let (instance, features) = self.pack(&sprite);
        let key = DrawKey { state: self.state, binding: sprite.binding(), depth_tested: sprite.is_depth_tested() };
        if self.footing.mode != FootingMode::None {
            self.note_foot(sprite.layer, key, foot(sprite.foot(&instance)));
        }
        self.sprites.push(instance, sprite.layer, key, features);
    }

    /// The sprite's compact form, and what a draw needs for it. Its finish joins the scene's.
    #[inline(always)]
    pub(super) fn pack(&mut self, sprite: &Sprite) -> (Instance, Features) {
        let (instance, features) = sprite.pack();
        match sprite.packed_finish(&instance) {
            None => (instance, features),
            Some(finish) => (instance.with_finish(self.number_of(&finish)), features | finish.features()),
        }
    }

    #[cold]
    fn number_of(&mut self, finish: &Finish) -> u32 {
        self.finishes.number_of(finish).unwrap_or_else(|error| {
            self.fail(error);
            0
        })
    }

    /// Adds `sprite` in nine slices: at any [size](Sprite::size) its corners keep theirs, and its edges stretch along
    /// their length. `center` is the part that stretches both ways, in texels from the picture's top left corner.
    ///
    /// [`Sprite::scale`] scales the corners too. In a sprite too small for its corners, they shrink to fit.
    pub fn nine_slice(&mut self, sprite: Sprite, center: Rect) {
        match sprite.nine_slices(center) {
            Ok(slices) => {
                let foot = sprite.foot(&sprite.pack().0);
                slices.for_each(|slice| self.sprite_standing(slice, |_| foot));
            }
            Err(error) => self.fail(error),
        }
    }

    /// Adds all of `sprites` to this layer, as they are when the scene is drawn.
    pub fn retained(&mut self, sprites: &Retained, layer: i32) {
        let shared = sprites.0.clone();
        let content = match self.footing.mode {
            FootingMode::Own => Content::SortedRetained { layer: shared, state: self.state, overscan: self.overscan },
            _ => Content::Retained(shared),
        };
        self.resident_sprites(content, layer);
    }

    /// Adds all of `sprites` to this layer, as the GPU has them when the scene is drawn.
    pub fn sprite_buffer(&mut self, sprites: &SpriteBuffer, layer: i32) {
        self.resident_sprites(Content::Buffer(sprites.clone()), layer);
    }

    pub(super) fn tile_layer(&mut self, tiles: TileLayer, layer: i32) {
        self.content(Content::Tiles(tiles), layer);
    }

    fn resident_sprites(&mut self, content: Content, layer: i32) {
        if self.in_shape {
            self.fail(misuse!(Order, "a mask's shape cannot be sprites that stay on the GPU; add them one by one"));
        } else {
            self.content(content, layer);
        }
    }

    /// How far in the world the material of `state` reaches past sprites whose texels are up to `texel_side` long.
    pub(crate) fn overhang(&self, state: &State, texel_side: f32, zoom: f32) -> f32 {
        state.material.map_or(0.0, |index| self.materials[index].overhang(texel_side, zoom))
    }

    fn note_foot(&mut self, layer: i32, key: DrawKey, foot: f32) {
        if self.in_shape {
            return;
        }
        self.footing.lowest = self.footing.lowest.max(foot);
        if self.footing.mode == FootingMode::Own {
            self.sprites.stand_next(layer, key, foot);
        }
    }

    pub(super) fn content(&mut self, content: Content, layer: i32) {
        self.sprites.push_content(layer, self.states.len() as u32);
        self.states.push(State { content: Some(self.contents.len()), ..self.current() });
        self.contents.push(content);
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

    /// Whether cameras move in whole pixels, for the sprites added from now on, up to the end of any enclosing `with_`
    /// call. All that they show then moves as one, and keeps its distances as they glide. Upright rectangles and
    /// rounded boxes are moved to whole pixels too, so neighbours have no seam.
    ///
    /// [`Camera::snapped`] gives the camera to convert points with.
    pub fn set_snapping(&mut self, snapping: bool) {
        self.enter(State { snapping, ..self.current() });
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
        let index = self.material_indices.get(material).copied().unwrap_or_else(|| {
            self.material_indices.insert(material.clone(), self.materials.len());
            self.materials.push(material.clone());
            self.materials.len() - 1
        });
        self.with(State { material: Some(index), ..self.current() }, add)
    }

    /// Clips the colours and ids of what `add` adds to one side of what `shape` adds. The shape itself is not shown.
    ///
    /// Masks nest, up to 255 deep. They need a target with a stencil, and replace what that held.
    pub fn with_mask<T>(&mut self, side: Mask, shape: impl FnOnce(&mut Self), add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.current();
        if self.in_shape {
            self.fail(misuse!(Order, "a mask's shape cannot itself be masked; nest the two masks instead"));
            return add(self);
        }
        let Some(mut mask) = MaskNode::new(side, outer.mask, &self.masks) else {
            self.fail(Error::Limit("masks are nested more than 255 deep, which is all that a stencil holds".into()));
            return add(self);
        };
        mask.spans.start = self.mask_shapes.spans.len();
        self.swap_lists();
        self.apart(outer, shape);
        self.swap_lists();
        mask.spans.end = self.mask_shapes.spans.len();
        self.masks.push(mask);
        self.with(State { mask: Some(self.masks.len() - 1), ..outer }, add)
    }

    /// Reports the first mistake that was made in building it, or that the host ran out of memory for it.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        self.sprites.check()?;
        self.mask_shapes.check()?;
        self.materials.iter().try_for_each(Material::check)
    }

    fn swap_lists(&mut self) {
        std::mem::swap(&mut self.sprites, &mut self.mask_shapes);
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

    pub(super) fn with<T>(&mut self, state: State, add: impl FnOnce(&mut Self) -> T) -> T {
        let resume = self.state;
        self.enter(state);
        self.resuming(resume, add)
    }

    /// Like [`with`](Self::with), but what `add` adds shares no span with what comes before or after.
    pub(super) fn apart<T>(&mut self, state: State, add: impl FnOnce(&mut Self) -> T) -> T {
        let resume = std::mem::replace(&mut self.state, self.states.len() as u32);
        self.states.push(state);
        self.resuming(resume, add)
    }

    fn resuming<T>(&mut self, resume: u32, add: impl FnOnce(&mut Self) -> T) -> T {
        let result = add(self);
        // `add` may have reset the scene.
        self.state = if (resume as usize) < self.states.len() { resume } else { 0 };
        result
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

impl Extend<Sprite> for Scene {
    fn extend<I: IntoIterator<Item = Sprite>>(&mut self, sprites: I) {
        let sprites = sprites.into_iter();
        if self.sprites.reserve(sprites.size_hint().0) {
            sprites.for_each(|sprite| self.sprite(sprite));
        }
    }
}
