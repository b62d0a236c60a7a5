//! Aseprite's tags and slices, which count the frames of its timeline.

use crate::draw::{Animation, SheetData, SheetFrame, Slice};

/// Aseprite numbers its frames with 16 bits.
pub(super) const MAX_FRAMES: usize = 1 << 16;
/// The most frames in all of a sheet's animations.
const MAX_STEPS: usize = 1 << 24;

pub(super) struct Tag {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub backward: bool,
    pub bounces: bool,
    /// 0 is for ever. Each way of a ping-pong counts as one.
    pub repeat: u32,
}

impl Tag {
    /// `timeline` has the sheet's frame for each of Aseprite's.
    pub fn animation(&self, timeline: &[usize]) -> Option<Animation> {
        let mut frames = timeline.get(self.from..=self.to).filter(|frames| !frames.is_empty())?.to_vec();
        if self.backward {
            frames.reverse();
        }
        let length = frames.len() as u64;
        if self.bounces && length > 2 {
            frames = frames.iter().chain(frames[1..frames.len() - 1].iter().rev()).copied().collect();
        }
        let repeat = u64::from(self.repeat);
        let steps = (repeat > 0).then(|| if self.bounces { 1 + repeat * (length - 1) } else { repeat * length });
        Some(Animation { name: self.name.clone(), frames, steps })
    }
}

/// Refuses tags that would take too much memory if each became `copies` animations.
pub(super) fn check_tags(tags: &[Tag], copies: usize) -> Result<(), String> {
    if let Some(Tag { name, from, to, .. }) = tags.iter().find(|tag| tag.from > tag.to || tag.to >= MAX_FRAMES) {
        return Err(format!("tag \"{name}\" runs from frame {from} to {to}; export the sheet again"));
    }
    let steps: usize = tags.iter().map(|tag| tag.to - tag.from + 1).sum();
    if steps.saturating_mul(copies) > MAX_STEPS {
        return Err(format!("its tags have more than the limit of {MAX_STEPS} frames; split it"));
    }
    Ok(())
}

/// Makes each key of one slice hold from its own frame until the next key's.
pub(super) fn link_keys(mut keys: Vec<Slice>) -> Vec<Slice> {
    keys.sort_by_key(|key| key.frames.start);
    let mut end = usize::MAX;
    for key in keys.iter_mut().rev() {
        key.frames.end = std::mem::replace(&mut end, key.frames.start);
    }
    // A key of no size hides the slice.
    keys.retain(|key| !key.bounds.is_empty());
    keys
}

/// Gives frames the pivots of slices, of which the first wins, and the centre of a slice that covers them.
pub(super) fn apply_slices(frames: &mut [SheetFrame], slices: &[Slice], timeline: &[usize]) {
    for slice in slices.iter().rev().filter(|slice| slice.pivot.is_some() || slice.center.is_some()) {
        for &index in timeline.iter().take(slice.frames.end).skip(slice.frames.start) {
            let frame = &mut frames[index];
            frame.pivot = slice.pivot.map_or(frame.pivot, |pivot| slice.bounds.origin() + pivot);
            if slice.bounds == frame.size.rect() {
                frame.center = slice.center.or(frame.center);
            }
        }
    }
}

/// Adds the tags and slices of a timeline whose frames follow each other in the sheet.
pub(super) fn annotate(sheet: &mut SheetData, tags: &[Tag], slices: &[Slice], timeline: &[usize]) {
    sheet.animations.extend(tags.iter().filter_map(|tag| tag.animation(timeline)));
    apply_slices(&mut sheet.frames, slices, timeline);
    for slice in slices {
        let Some(&first) = timeline.get(slice.frames.start) else { continue };
        let count = slice.frames.end.min(timeline.len()) - slice.frames.start;
        sheet.slices.push(Slice { frames: first..first + count, ..slice.clone() });
    }
}
