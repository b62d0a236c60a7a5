//! Finds Aseprite's timeline in a sheet that it exported.
//!
//! Tags and slices count the timeline's frames, but "Ignore Empty" leaves some out of the sheet, and "Split Layers" gives
//! each once for every layer. Only the frames' names tell.

use std::collections::HashSet;
use std::path::Path;

use super::builder::{Builder, title_of};
use super::frame_names::{has_default_form, layer_of, numbers_in};
use super::schema::Layer;
use super::timeline::{Tag, annotate, apply_slices, check_tags};
use crate::assets::aseprite::{BlendMode, Brush, blend_mode_named};
use crate::assets::pixels::{blank, check_drawn, check_size, within};
use crate::draw::{Animation, SheetFrame, Slice};
use crate::{Bitmap, Error, Extent, Rect};

/// The most layers times frames in a sheet of split layers.
const MAX_CELS: usize = 1 << 20;

pub(super) struct Export<'a> {
    pub path: &'a Path,
    pub tags: &'a [Tag],
    pub slices: &'a [Slice],
    /// From the bottom up. It is empty if they were not listed.
    pub layers: &'a [Layer],
}

/// The frames that one layer was split into.
struct SplitLayer {
    name: String,
    mode: BlendMode,
    /// Indices into the sheet's frames.
    frames: Vec<usize>,
}

impl Export<'_> {
    /// Adds a file's frames with its tags and slices. A sheet from any other packer comes through unchanged.
    pub fn add(&self, builder: &mut Builder, frames: Vec<SheetFrame>) -> Result<(), String> {
        let layers = self.split(&frames, builder.sheet.frames.len());
        check_tags(self.tags, layers.len() + 1)?;
        if !layers.is_empty() {
            builder.sheet.frames.extend(frames);
            return self.merge_layers(builder, &layers);
        }
        let timeline = self.add_whole(builder, frames)?;
        annotate(&mut builder.sheet, self.tags, self.slices, &timeline);
        Ok(())
    }

    /// How many frames the tags need.
    fn tagged(&self) -> usize {
        self.tags.iter().map(|tag| tag.to + 1).max().unwrap_or(0)
    }

    /// Adds the frames, and blank ones for those that were left out. Returns the timeline.
    fn add_whole(&self, builder: &mut Builder, frames: Vec<SheetFrame>) -> Result<Vec<usize>, String> {
        let names: Vec<&str> = frames.iter().map(|frame| &*frame.name).collect();
        let trusted = names.iter().all(|name| has_default_form(name)) || self.tagged() > frames.len();
        let numbers =
            numbers_in(&names).filter(|_| trusted).map(|numbers| self.counted_from_zero(vec![numbers]).concat());
        if numbers.is_none() {
            for Tag { name, to, .. } in self.tags.iter().filter(|tag| tag.to >= frames.len()) {
                let problem = format!("tag \"{name}\" runs to frame {to}, but there are {}", frames.len());
                builder.sheet.stale.push(Error::file(self.path, problem));
            }
        }
        let numbers = numbers.unwrap_or_else(|| (0..frames.len()).collect());
        let length = self.tagged().max(numbers.last().map_or(0, |last| last + 1));
        let mut frames = frames.into_iter().zip(numbers).peekable();
        let mut timeline = Vec::new();
        for number in 0..length {
            let frame = match frames.next_if(|&(_, own)| own == number) {
                Some((frame, _)) => frame,
                None => {
                    // The file does not say how long an empty frame lasts, so it takes after a neighbour.
                    let earlier = timeline.last().map(|&index: &usize| &builder.sheet.frames[index]);
                    let like = earlier.or(frames.peek().map(|(frame, _)| frame));
                    let (size, duration) = like.map(|frame| (frame.size, frame.duration)).unwrap_or_default();
                    SheetFrame { duration, ..builder.blank_frame(number.to_string(), size)? }
                }
            };
            timeline.push(builder.push(frame));
        }
        Ok(timeline)
    }

    /// Names may count from 1, which shows when the last is one past the last of the tags, or none is missing.
    fn counted_from_zero(&self, mut layers: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        let least = layers.iter().flatten().min().copied().unwrap_or(0);
        let greatest = layers.iter().flatten().max().copied().unwrap_or(0);
        let is_whole = layers.iter().all(|numbers| numbers.len() == greatest);
        if least > 0 && (greatest == self.tagged() || (is_whole && self.tagged() <= greatest)) {
            layers.iter_mut().flatten().for_each(|number| *number -= 1);
        }
        layers
    }

    /// The layers from the bottom up, or none if the sheet was not split. The frames will start at index `first`.
    fn split(&self, frames: &[SheetFrame], first: usize) -> Vec<SplitLayer> {
        let mut layers: Vec<SplitLayer> = Vec::new();
        let mut titles = HashSet::new();
        for (frame, index) in frames.iter().zip(first..) {
            let Some(name) = layer_of(&frame.name, self.layers, self.tags).filter(|_| !frame.rotated) else {
                return Vec::new();
            };
            titles.extend(frame.name.split_once(" (").map(|(title, _)| title));
            match layers.iter_mut().rfind(|layer| layer.name == name) {
                Some(layer) => layer.frames.push(index),
                None => {
                    let listed = self.layers.iter().find(|layer| layer.name == name);
                    let mode = listed.and_then(|layer| blend_mode_named(layer.blend_mode.as_deref()?));
                    layers.push(SplitLayer {
                        name: name.into(),
                        mode: mode.unwrap_or(BlendMode::Normal),
                        frames: vec![index],
                    });
                }
            }
        }
        // Several titles are several sprites.
        if layers.len() < 2 || titles.len() > 1 {
            return Vec::new();
        }
        layers.sort_by_cached_key(|layer| self.layers.iter().position(|listed| listed.name == layer.name));
        layers
    }

    /// Adds a frame that shows all layers for each of the timeline's. Each tag plays those, and then each layer alone.
    fn merge_layers(&self, builder: &mut Builder, layers: &[SplitLayer]) -> Result<(), String> {
        let numbered = |layer: &SplitLayer| {
            let without_layer = |&index: &usize| builder.sheet.frames[index].name.replacen(&layer.name, "", 1);
            numbers_in(&layer.frames.iter().map(without_layer).collect::<Vec<_>>())
        };
        let numbers = match layers.iter().map(numbered).collect() {
            Some(numbers) => self.counted_from_zero(numbers),
            None => layers.iter().map(|layer| (0..layer.frames.len()).collect()).collect(),
        };
        let length = numbers.iter().flatten().map(|number| number + 1).fold(self.tagged(), usize::max);
        if length * layers.len() > MAX_CELS {
            return Err(format!("its layers have more than the limit of {MAX_CELS} frames; split it"));
        }
        let mut cels: Vec<Vec<Option<usize>>> = vec![vec![None; length]; layers.len()];
        for ((cels, layer), numbers) in cels.iter_mut().zip(layers).zip(numbers) {
            numbers.iter().zip(&layer.frames).for_each(|(&number, &frame)| cels[number] = Some(frame));
        }
        let sizes = cels.iter().flatten().flatten().map(|&index| builder.sheet.frames[index].size);
        let size = sizes.fold(Extent::new(1, 1), |a, b| Extent::new(a.width.max(b.width), a.height.max(b.height)));
        check_size(size)?;
        check_drawn(size.area() * (length * layers.len()) as u64)?;

        let mut merged = Vec::new();
        let mut duration = builder.sheet.frames[layers[0].frames[0]].duration;
        for number in 0..length {
            let mut canvas = blank(size);
            for (layer, index) in layers.iter().zip(&cels).filter_map(|(layer, cels)| Some((layer, cels[number]?))) {
                let frame = &builder.sheet.frames[index];
                lay_frame(&mut canvas, &builder.sheet.images[frame.image], frame, layer.mode);
                duration = frame.duration;
            }
            let frame = builder.frame_of(number.to_string(), &canvas)?;
            merged.push(builder.push(SheetFrame { duration, ..frame }));
        }
        annotate(&mut builder.sheet, self.tags, self.slices, &merged);
        if self.tags.is_empty() {
            builder.sheet.animations.push(Animation::looping(title_of(self.path), merged.clone()));
        }
        layers.iter().zip(cels).try_for_each(|(layer, cels)| self.add_layer_alone(builder, &layer.name, &cels, &merged))
    }

    fn add_layer_alone(
        &self,
        builder: &mut Builder,
        layer: &str,
        cels: &[Option<usize>],
        merged: &[usize],
    ) -> Result<(), String> {
        let mut timeline = Vec::new();
        for (cel, &whole) in cels.iter().zip(merged) {
            let SheetFrame { name, size, duration, .. } = builder.sheet.frames[whole].clone();
            timeline.push(match *cel {
                Some(index) => index,
                None => {
                    let blank = builder.blank_frame(format!("({layer}) {name}"), size)?;
                    builder.push(SheetFrame { duration, ..blank })
                }
            });
        }
        apply_slices(&mut builder.sheet.frames, self.slices, &timeline);
        let mut animations: Vec<Animation> = self.tags.iter().filter_map(|tag| tag.animation(&timeline)).collect();
        if self.tags.is_empty() {
            animations.push(Animation::looping(title_of(self.path), timeline));
        }
        let alone = |animation: Animation| Animation { name: format!("{} ({layer})", animation.name), ..animation };
        builder.sheet.animations.extend(animations.into_iter().map(alone));
        Ok(())
    }
}

/// A layer's opacity is already in its exported pixels, but its blend mode is not.
fn lay_frame(canvas: &mut Bitmap, page: &Bitmap, frame: &SheetFrame, mode: BlendMode) {
    let placed = Rect { x: frame.offset.x as i32, y: frame.offset.y as i32, ..frame.source };
    Brush { canvas, mode, opacity: u8::MAX }.paint(placed, |x, y| within(page, frame.source, x, y));
}
