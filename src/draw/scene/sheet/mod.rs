//! Sprite sheets and their animations.

mod data;

use std::collections::HashMap;

pub(super) use self::data::step_at;
pub use self::data::{Animation, SheetData, SheetFrame, Slice};
use crate::Result;
use crate::draw::resident::Textures;
use crate::draw::sprite::{Packing, Sprite, Texture, TextureDesc};
use crate::error::{ensure, misuse};

/// A sprite sheet whose images a painter holds.
///
/// Its sprites are placed by their frame's pivot. Their size, origin and flips apply to the frame's box as it was before
/// packing, so trimmed and rotated frames never jump.
///
/// ```no_run
/// # use ashglow::draw::*;
/// # fn draw(painter: &mut Painter, scene: &mut Scene, data: SheetData, seconds: f64) -> ashglow::Result<()> {
/// let hero = Sheet::new(painter, data, &TextureDesc::NEAREST)?;
/// scene.sprite(hero.play("walk", seconds)?.at([100.0, 80.0]).flip(true, false));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Sheet {
    textures: Vec<Texture>,
    frames: Vec<SheetFrame>,
    animations: Vec<Animation>,
    slices: Vec<Slice>,
    by_name: HashMap<String, usize>,
}

impl Sheet {
    /// See [`Sheet::new`].
    pub(crate) fn load(store: &mut Textures, data: SheetData, desc: &TextureDesc) -> Result<Self> {
        let SheetData { images, frames, animations, slices, .. } = data;
        frames.iter().try_for_each(|frame| frame.check(&images))?;
        for Animation { name, frames: shown, .. } in &animations {
            let known = shown.iter().all(|&frame| frame < frames.len());
            ensure!(known, OutOfBounds, "animation \"{name}\" shows a frame past the sheet's {}", frames.len());
        }
        let by_name = frames.iter().enumerate().rev().map(|(index, frame)| (frame.name.clone(), index)).collect();
        let textures = store.add_all(images.iter().map(|image| (image, *desc)))?;
        Ok(Self { textures, frames, animations, slices, by_name })
    }

    /// The frames, in the order of the file.
    pub fn frames(&self) -> &[SheetFrame] {
        &self.frames
    }

    /// The animations, in the order of the file.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// The texture of each image, to remove from the painter once the sheet is done with.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// The frame at `index`.
    pub fn sprite(&self, index: usize) -> Result<Sprite> {
        self.frame(index).map(|frame| self.sprite_of(frame))
    }

    /// The slice called `name` as it is in the frame at `index`, if that frame has it.
    pub fn slice(&self, name: &str, index: usize) -> Option<&Slice> {
        self.slices.iter().find(|slice| slice.name == name && slice.frames.contains(&index))
    }

    /// The part of the frame at `index` that the slice called `name` marks, placed by that slice's pivot.
    pub fn slice_sprite(&self, name: &str, index: usize) -> Result<Sprite> {
        let frame = self.frame(index)?;
        let names = self.slices.iter().map(|slice| &slice.name);
        let slice =
            self.slice(name, index).ok_or_else(|| unknown(&format!("slice in frame {index} called"), name, names))?;
        Ok(self.sprite_of(&frame.cut(slice)))
    }

    fn frame(&self, index: usize) -> Result<&SheetFrame> {
        let missing = || misuse!(OutOfBounds, "the sheet has no frame {index}, only {}", self.frames.len());
        self.frames.get(index).ok_or_else(missing)
    }

    fn sprite_of(&self, frame: &SheetFrame) -> Sprite {
        let sprite = Sprite::new(&self.textures[frame.image]).source(frame.source);
        let packing =
            Packing { size: frame.size.as_vec2().max(glam::Vec2::ONE), offset: frame.offset, turned: frame.rotated };
        sprite.packed(packing).origin(frame.pivot / packing.size)
    }

    /// The frame called `name`.
    pub fn named(&self, name: &str) -> Result<Sprite> {
        self.sprite(*self.by_name.get(name).ok_or_else(|| unknown("frame", name, self.frames.iter().map(|f| &f.name)))?)
    }

    /// The frame that the animation called `name` shows `seconds` after its start.
    pub fn play(&self, name: &str, seconds: f64) -> Result<Sprite> {
        let names = self.animations.iter().map(|animation| &animation.name);
        let animation = self.animations.iter().find(|animation| animation.name == name);
        let frame = animation.ok_or_else(|| unknown("animation", name, names))?.frame_at(&self.frames, seconds);
        self.sprite(frame.ok_or_else(|| misuse!(Empty, "animation \"{name}\" has no frames"))?)
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl ExactSizeIterator<Item = &'a String>) -> crate::Error {
    let count = known.len();
    let some: Vec<_> = known.take(8).collect();
    misuse!(Value, "the sheet has no {kind} \"{name}\"; its {count} start with {some:?}")
}
