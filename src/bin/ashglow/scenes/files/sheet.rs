//! A sprite sheet: each animation playing, and then the frames that are in none.

use std::collections::HashSet;

use ashglow::assets::HoldsTextures;
use ashglow::draw::{Animation, Painter, Scene, Sheet, SheetData, Texture, TextureDesc};
use ashglow::glam::Vec2;
use ashglow::{Error, Extent, Rect, Result};

use super::view::Content;
use crate::scenes::interface::Tick;

const GAP: f32 = 2.0;

pub struct Player {
    sheet: Sheet,
    /// Each with the place of its pivot.
    shown: Vec<(Animation, Vec2)>,
    extent: Extent,
}

impl HoldsTextures for Player {
    fn held_textures(&self) -> &[Texture] {
        self.sheet.textures()
    }
}

impl Content for Player {
    type Data = SheetData;

    fn stale(data: &SheetData) -> &[Error] {
        &data.stale
    }

    fn new(painter: &mut Painter, data: SheetData, _: bool) -> Result<Self> {
        let sheet = Sheet::new(painter, data, &TextureDesc::NEAREST)?;
        let frames = sheet.frames();
        let mut animations = sheet.animations().to_vec();
        animations.retain(|animation| !animation.frames.is_empty());
        // Frames of one size with no tags are one animation, as in Aseprite.
        if animations.is_empty() && frames.windows(2).all(|pair| pair[0].size == pair[1].size) {
            animations.push(Animation::looping("", 0..frames.len()));
        }
        let played: HashSet<_> = animations.iter().flat_map(|animation| animation.frames.clone()).collect();
        animations.extend(
            (0..frames.len()).filter(|frame| !played.contains(frame)).map(|frame| Animation::looping("", [frame])),
        );

        // The box about the pivot that holds all of an animation's frames.
        let room = |animation: &Animation| {
            let boxes = animation.frames.iter().map(|&frame| (-frames[frame].pivot, frames[frame].size.as_vec2()));
            let (low, high) =
                boxes.fold((Vec2::MAX, Vec2::MIN), |(low, high), (at, size)| (low.min(at), high.max(at + size)));
            (low, (high - low - 1e-3).ceil())
        };
        let area: f32 = animations.iter().map(|animation| (room(animation).1 + GAP).element_product()).sum();
        let mut shown = Vec::new();
        let mut pen = Vec2::ZERO;
        let mut used = Vec2::ZERO;
        for animation in animations {
            let (low, size) = room(&animation);
            if pen.x > (1.5 * area).sqrt() {
                pen = Vec2::new(0.0, used.y + GAP);
            }
            shown.push((animation, pen - low));
            used = used.max(pen + size);
            pen.x += size.x + GAP;
        }
        Ok(Self { sheet, shown, extent: Extent::new(used.x as u32, used.y as u32) })
    }

    fn bounds(&self) -> Rect {
        self.extent.rect()
    }

    fn show(&mut self, scene: &mut Scene, _: Extent, tick: &Tick<'_>) -> Result<()> {
        for (animation, pivot) in &self.shown {
            if let Some(frame) = animation.frame_at(self.sheet.frames(), tick.time) {
                scene.sprite(self.sheet.sprite(frame)?.at(*pivot).id(frame as i32));
            }
        }
        Ok(())
    }

    fn name(&self, id: i32) -> Option<String> {
        let frame = usize::try_from(id).ok()?;
        let within = self.sheet.animations().iter().find(|animation| animation.frames.contains(&frame));
        let within = within.map_or(String::new(), |animation| format!("{}: ", animation.name));
        Some(format!("{within}{}", self.sheet.frames().get(frame)?.name))
    }
}
