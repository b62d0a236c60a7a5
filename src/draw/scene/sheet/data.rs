//! A sprite sheet as plain data.

use std::ops::Range;
use std::time::Duration;

use glam::Vec2;

use crate::error::ensure;
use crate::{Bitmap, Error, Extent, Rect, Result};

/// Everything in a sprite sheet. A [`Sheet`](super::Sheet) draws it.
#[derive(Clone, Debug, Default)]
pub struct SheetData {
    /// The pictures that frames are cut from.
    pub images: Vec<Bitmap>,
    /// The frames, in the order of the file.
    pub frames: Vec<SheetFrame>,
    /// Aseprite's tags, or TexturePacker's animations.
    pub animations: Vec<Animation>,
    /// Aseprite's slices, once for each run of frames in which one stays the same.
    pub slices: Vec<Slice>,
    /// What its file refers to that is no longer there, each as an [`Error::File`]. Nothing is drawn for these.
    pub stale: Vec<Error>,
}

impl SheetData {
    /// A sheet of equal frames, row by row, named by their numbers from 0.
    pub fn grid(image: Bitmap, size: Extent, duration: Duration) -> Self {
        let frame =
            |(number, source): (usize, Rect)| SheetFrame { duration, ..SheetFrame::new(number.to_string(), source) };
        let frames = image.extent().tiles(size, 0, 0).enumerate().map(frame).collect();
        Self { images: vec![image], frames, ..Self::default() }
    }
}

/// One picture of a sheet.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetFrame {
    /// Its name in the file.
    pub name: String,
    /// An index into [`SheetData::images`].
    pub image: usize,
    /// Its pixels, as they lie in that image.
    pub source: Rect,
    /// Whether they lie turned a quarter clockwise.
    pub rotated: bool,
    /// The size of its box: the picture before its empty margins were trimmed.
    pub size: Extent,
    /// Where its pixels start in that box.
    pub offset: Vec2,
    /// The point that it is placed by and turns about, in pixels from the box's top left corner.
    pub pivot: Vec2,
    /// How long an animation shows it.
    pub duration: Duration,
    /// The part of the box that stretches when it is drawn in nine slices, if the file gives one.
    pub center: Option<Rect>,
}

impl SheetFrame {
    /// An untrimmed frame of the first image, placed by its top left corner and shown for a tenth of a second.
    pub fn new(name: impl Into<String>, source: Rect) -> Self {
        Self {
            name: name.into(),
            image: 0,
            source,
            rotated: false,
            size: source.extent(),
            offset: Vec2::ZERO,
            pivot: Vec2::ZERO,
            duration: Duration::from_millis(100),
            center: None,
        }
    }

    /// The part of it that `slice` marks, as a frame.
    pub(super) fn cut(&self, slice: &Slice) -> Self {
        let Rect { x, y, width, .. } = self.source;
        let upright = self.source.extent().upright(self.rotated);
        // What trimming left of the slice, within the upright source.
        let corner = (slice.bounds.origin() - self.offset).round();
        let kept = Rect { x: corner.x as i32, y: corner.y as i32, ..slice.bounds }.intersect(upright.rect());
        let source = match self.rotated {
            _ if kept.is_empty() => Rect::new(x, y, 0, 0),
            true => Rect::new(x + (width as i32 - kept.bottom() as i32), y + kept.x, kept.height, kept.width),
            false => Rect::new(x + kept.x, y + kept.y, kept.width, kept.height),
        };
        Self {
            image: self.image,
            rotated: self.rotated,
            size: slice.bounds.extent(),
            offset: kept.origin() - corner,
            pivot: slice.pivot.unwrap_or_default(),
            ..Self::new(String::new(), source)
        }
    }

    pub(super) fn check(&self, images: &[Bitmap]) -> Result<()> {
        let Self { name, source, image, .. } = self;
        let inside = images.get(*image).is_some_and(|image| image.extent().rect().contains(*source));
        ensure!(inside, OutOfBounds, "frame \"{name}\" is {source} of image {image}, which the sheet does not have");
        Ok(())
    }
}

/// A named rectangle of some frames: a hit box, or one piece of a sheet of controls.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// Its name in the file.
    pub name: String,
    /// The frames that it holds for, as indices into [`SheetData::frames`].
    pub frames: Range<usize>,
    /// Where it is in a frame's box.
    pub bounds: Rect,
    /// The part that stretches when it is drawn in nine slices, from its own top left corner.
    pub center: Option<Rect>,
    /// Its pivot, from its own top left corner.
    pub pivot: Option<Vec2>,
}

/// Frames shown one after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Animation {
    /// Its name in the file.
    pub name: String,
    /// One cycle, as indices into [`SheetData::frames`].
    pub frames: Vec<usize>,
    /// How many frames it shows in all before it rests on the last of them. With `None` it never ends.
    pub steps: Option<u64>,
}

impl Animation {
    /// An animation that shows `frames` over and over.
    pub fn looping(name: impl Into<String>, frames: impl IntoIterator<Item = usize>) -> Self {
        Self { name: name.into(), frames: frames.into_iter().collect(), steps: None }
    }

    /// The index of the frame on show `seconds` after the start, or `None` if it has no frames.
    pub fn frame_at(&self, frames: &[SheetFrame], seconds: f64) -> Option<usize> {
        let durations = self.frames.iter().map(|&frame| frames.get(frame).map_or(Duration::ZERO, |f| f.duration));
        let step = step_at(durations, seconds).min(self.steps.map_or(u64::MAX, |steps| steps.saturating_sub(1)));
        Some(self.frames[step.checked_rem(self.frames.len() as u64)? as usize])
    }
}

/// How many steps of a cycle of `durations` have ended after `seconds`.
pub fn step_at(durations: impl Iterator<Item = Duration> + Clone, seconds: f64) -> u64 {
    // Whole microseconds, so that a time such as 15 × 1/60 falls on the step that starts at 250 ms.
    let (count, cycle) =
        durations.clone().fold((0, 0u64), |(n, sum), d| (n + 1, sum.saturating_add(d.as_micros() as u64)));
    let now = (seconds * 1e6).round() as u64;
    let Some(mut left) = now.checked_rem(cycle) else { return 0 };
    let ended = durations.map_while(|duration| left.checked_sub(duration.as_micros() as u64).map(|rest| left = rest));
    (now / cycle).saturating_mul(count).saturating_add(ended.count() as u64)
}
