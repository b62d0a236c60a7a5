//! The JSON that TexturePacker and Aseprite write, and the packers that copy them.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use glam::Vec2;
use serde::Deserialize;

use super::builder::Builder;
use super::numbering::Export;
use super::schema::{self, Document, FrameEntry, SliceKey};
use super::timeline::{Tag, link_keys};
use crate::assets::file::{asked_for, read_text, resolve};
use crate::draw::{Animation, SheetFrame, Slice};
use crate::{Error, Extent, Rect, Result};

pub(super) fn read(builder: &mut Builder, path: &Path) -> Result<()> {
    let document = parse(path).map_err(|problem| Error::file(path, problem))?;
    add(builder, path, &document)?;
    let mut named = document.animations.0;
    for pack in &document.meta.related_multi_packs {
        let pack = resolve(path, pack);
        let related = parse(&pack).map_err(|problem| asked_for(&pack, path, problem))?;
        add(builder, &pack, &related)?;
        named.extend(related.animations.0);
    }
    add_animations(builder, path, named).map_err(|problem| Error::file(path, problem))
}

fn parse(path: &Path) -> Result<Document, String> {
    const FIX: &str = "export it from TexturePacker or Aseprite as JSON, hash or array";
    let document: Document = serde_json::from_str(&read_text(path)?)
        .map_err(|error| format!("is not a whole sprite sheet ({error}); {FIX}"))?;
    if document.frames.0.is_empty() && document.textures.iter().all(|page| page.frames.0.is_empty()) {
        return Err(format!("has no frames, so it is not a sprite sheet; {FIX}"));
    }
    Ok(document)
}

/// Adds one file's frames, tags and slices.
fn add(builder: &mut Builder, path: &Path, document: &Document) -> Result<()> {
    let fault = |problem| Error::file(path, problem);
    let meta = &document.meta;
    let pages = [(&meta.image, &document.frames)].into_iter();
    let pages = pages.chain(document.textures.iter().map(|page| (&page.image, &page.frames)));
    let pages: Vec<_> = pages.filter(|(_, frames)| !frames.0.is_empty()).collect();
    let mut frames = Vec::new();
    for (image, entries) in &pages {
        let image = builder.add_page(path, image.as_deref().unwrap_or_default(), pages.len() == 1)?;
        for (name, entry) in &entries.0 {
            frames.push(frame(builder, name, image, entry).map_err(fault)?);
        }
    }
    let tags: Vec<Tag> = meta.frame_tags.iter().map(tag).collect::<Result<_, _>>().map_err(fault)?;
    let slices: Vec<Slice> = meta.slices.iter().flat_map(slice).collect();
    let layers = Vec::<schema::Layer>::deserialize(&meta.layers).unwrap_or_default();
    Export { path, tags: &tags, slices: &slices, layers: &layers }.add(builder, frames).map_err(fault)
}

/// TexturePacker's animations name their frames, which may be in any of the sheet's files.
fn add_animations(builder: &mut Builder, path: &Path, named: Vec<(String, Vec<String>)>) -> Result<(), String> {
    let frames = builder.sheet.frames.iter().enumerate();
    let mut indices: HashMap<String, usize> = frames.map(|(index, frame)| (frame.name.clone(), index)).collect();
    for (name, shown) in named {
        let mut frames = Vec::new();
        for frame in shown {
            if !indices.contains_key(&frame) {
                let problem = format!("animation \"{name}\" shows \"{frame}\", which is no frame");
                builder.sheet.stale.push(Error::file(path, problem));
                let blank = builder.blank_frame(frame.clone(), Extent::new(1, 1))?;
                indices.insert(frame.clone(), builder.push(blank));
            }
            frames.push(indices[&frame]);
        }
        builder.sheet.animations.push(Animation::looping(name, frames));
    }
    Ok(())
}

fn frame(builder: &Builder, name: &str, image: usize, entry: &FrameEntry) -> Result<SheetFrame, String> {
    if entry.triangles.is_some() {
        return Err(format!("frame \"{name}\" is packed as a polygon, which is not supported; set Trim mode to Trim"));
    }
    let schema::Area { x, y, w, h } = entry.frame;
    let plain = builder.cut(name, image, if entry.rotated { [x, y, h, w] } else { [x, y, w, h] })?;
    let upright = plain.source.extent().upright(entry.rotated);
    let size = entry.source_size.map_or(upright, Extent::from);
    let center = entry.borders.map(|edge| {
        let schema::Borders { left, top, right, bottom } = edge;
        let (w, h) = (f64::from(size.width) - left - right, f64::from(size.height) - top - bottom);
        schema::Area { x: left, y: top, w, h }
    });
    let duration =
        |ms: f64| Duration::try_from_secs_f64(ms / 1e3).map_err(|_| format!("frame \"{name}\" lasts {ms} ms"));
    Ok(SheetFrame {
        rotated: entry.rotated,
        size,
        offset: entry.sprite_source_size.map_or(Vec2::ZERO, Vec2::from),
        pivot: entry.pivot.or(entry.anchor).map_or(Vec2::ZERO, Vec2::from) * size.as_vec2(),
        duration: entry.duration.map_or(Ok(plain.duration), duration)?,
        center: center.or(entry.scale9_borders).map(Rect::from),
        ..plain
    })
}

fn slice(slice: &schema::Slice) -> Vec<Slice> {
    let key = |key: &SliceKey| Slice {
        name: slice.name.clone(),
        frames: key.frame..usize::MAX,
        bounds: key.bounds.into(),
        center: key.center.map(Rect::from),
        pivot: key.pivot.map(Vec2::from),
    };
    link_keys(slice.keys.iter().map(key).collect())
}

fn tag(tag: &schema::Tag) -> Result<Tag, String> {
    let name = tag.name.clone();
    let (backward, bounces) = match tag.direction.as_deref().unwrap_or("forward") {
        "forward" => (false, false),
        "reverse" => (true, false),
        "pingpong" => (false, true),
        "pingpong_reverse" => (true, true),
        other => return Err(format!("tag \"{name}\" has the direction \"{other}\", which is not supported")),
    };
    // Aseprite writes the count as a string.
    let repeat = tag.repeat.as_ref().map(|count| count.as_str().map_or_else(|| count.to_string(), str::to_owned));
    let repeat =
        repeat.map_or(Ok(0), |count| count.parse().map_err(|_| format!("tag \"{name}\" repeats {count} times")))?;
    Ok(Tag { name, from: tag.from, to: tag.to, backward, bounces, repeat })
}
