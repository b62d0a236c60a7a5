//! Files that hold whole frames: Aseprite's own, and GIF.

use std::io::BufReader;
use std::path::Path;
use std::time::Duration;

use aseprite_loader::binary::chunks::slice::{SliceChunk, SliceKey};
use aseprite_loader::binary::chunks::tags::{self, AnimationDirection};
use glam::Vec2;
use image::codecs::gif::GifDecoder;
use image::metadata::LoopCount;
use image::{AnimationDecoder, ImageDecoder, ImageFormat};

use super::builder::{Builder, title_of};
use super::timeline::{MAX_FRAMES, Tag, annotate, check_tags, link_keys};
use crate::assets::aseprite::{Document, Flattener};
use crate::assets::pixels::{check_drawn, check_size, from_rgba};
use crate::assets::{file, picture};
use crate::draw::{Animation, SheetFrame, Slice};
use crate::{Error, Extent, Rect};

pub(super) fn read_aseprite(builder: &mut Builder, path: &Path) -> Result<(), String> {
    let bytes = file::read(path)?;
    let document = Document::parse(&bytes)?;
    let count = document.frames.len();
    let mut tags: Vec<Tag> = document.tags.iter().map(tag).collect();
    check_tags(&tags, 1)?;
    let mut flattener = Flattener::new(&document, count)?;
    let mut timeline = Vec::new();
    for (number, stored) in document.frames.iter().enumerate() {
        let frame = builder.frame_of(number.to_string(), &flattener.next_picture()?)?;
        timeline.push(builder.push(SheetFrame { duration: stored.duration, ..frame }));
    }

    // Aseprite plays as much of a tag as there is.
    for tag in tags.iter_mut().filter(|tag| tag.to >= count) {
        let problem = format!("tag \"{}\" runs to frame {}, but there are {count}", tag.name, tag.to + 1);
        builder.sheet.stale.push(Error::file(path, problem));
        tag.to = count - 1;
    }
    let slices: Vec<Slice> = document.slices.iter().flat_map(slice).collect();
    annotate(&mut builder.sheet, &tags, &slices, &timeline);
    if tags.is_empty() {
        builder.sheet.animations.push(Animation::looping(title_of(path), timeline));
    }
    Ok(())
}

fn tag(tag: &tags::Tag<'_>) -> Tag {
    use AnimationDirection::{PingPong, PingPongReverse, Reverse};
    Tag {
        name: tag.name.to_owned(),
        from: (*tag.frames.start()).into(),
        to: (*tag.frames.end()).into(),
        backward: matches!(tag.animation_direction, Reverse | PingPongReverse),
        bounces: matches!(tag.animation_direction, PingPong | PingPongReverse),
        repeat: tag.animation_repeat.into(),
    }
}

fn slice(chunk: &SliceChunk<'_>) -> Vec<Slice> {
    let key = |key: &SliceKey| Slice {
        name: chunk.name.to_owned(),
        frames: key.frame_number as usize..usize::MAX,
        bounds: Rect::new(key.x, key.y, key.width, key.height),
        center: key.nine_patch.map(|center| Rect::new(center.x, center.y, center.width, center.height)),
        pivot: key.pivot.map(|pivot| Vec2::new(pivot.x as f32, pivot.y as f32)),
    };
    link_keys(chunk.slice_keys.iter().map(key).collect())
}

pub(super) fn read_gif(builder: &mut Builder, path: &Path) -> Result<(), String> {
    /// Browsers take a shorter delay to mean that none was set.
    const SHORTEST_DELAY: Duration = Duration::from_millis(20);

    let explain = |error| picture::explain(ImageFormat::Gif, error);
    let mut decoder = GifDecoder::new(BufReader::new(file::open(path)?)).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let extent = Extent::new(width, height);
    check_size(extent)?;
    decoder.set_limits(picture::limits()).map_err(explain)?;
    let loops = decoder.loop_count();
    for (number, stored) in decoder.into_frames().enumerate() {
        if number == MAX_FRAMES {
            return Err(format!("has more than the limit of {MAX_FRAMES} frames; split it"));
        }
        check_drawn(extent.area() * (number as u64 + 1))?;
        let stored = stored.map_err(explain)?;
        let delay = Some(Duration::from(stored.delay())).filter(|&delay| delay >= SHORTEST_DELAY);
        let frame = builder.frame_of(number.to_string(), &from_rgba(stored.into_buffer())?)?;
        builder.push(SheetFrame { duration: delay.unwrap_or(frame.duration), ..frame });
    }
    let count = builder.sheet.frames.len();
    let steps = match loops {
        LoopCount::Infinite => None,
        // The count is of the times after the first.
        LoopCount::Finite(repeats) => Some((u64::from(repeats.get()) + 1) * count as u64),
    };
    builder.sheet.animations.push(Animation { steps, ..Animation::looping(title_of(path), 0..count) });
    Ok(())
}
