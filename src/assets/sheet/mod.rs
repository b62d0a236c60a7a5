//! Sprite sheets in the JSON that TexturePacker and Aseprite write.

mod schema;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::Vec2;

use self::schema::{Document, FrameEntry, Slice, Tag};
use super::file::{asked_for, read_text, resolve};
use super::picture::{self, Orient};
use crate::draw::{Animation, SheetData, SheetFrame};
use crate::{Error, Extent, Rect, Result};

/// Reads a TexturePacker or Aseprite sheet, saved as a JSON hash or array, with its images.
///
/// ```no_run
/// let sheet = ashglow::assets::sheet("hero.json")?;
/// let names: Vec<_> = sheet.animations.iter().map(|animation| &animation.name).collect();
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn sheet(path: impl AsRef<Path>) -> Result<SheetData> {
    let path = path.as_ref();
    let mut sheet = SheetData::default();
    let mut document = read(path).map_err(|problem| Error::file(path, problem))?;
    let mut named = add(&mut sheet, path, &mut document)?;
    for pack in &document.meta.related_multi_packs {
        let pack = resolve(path, pack);
        let mut related = read(&pack).map_err(|problem| asked_for(&pack, path, problem))?;
        named.extend(add(&mut sheet, &pack, &mut related)?);
    }

    let indices: HashMap<_, _> = sheet.frames.iter().enumerate().map(|(index, frame)| (&frame.name, index)).collect();
    for (name, frames) in named {
        let missing = |frame| Error::file(path, format!("animation \"{name}\" shows \"{frame}\", which is no frame"));
        let frames = frames.iter().map(|frame| indices.get(frame).copied().ok_or_else(|| missing(frame)));
        sheet.animations.push(Animation::looping(&name, frames.collect::<Result<Vec<_>>>()?));
    }
    Ok(sheet)
}

fn read(path: &Path) -> Result<Document, String> {
    const FIX: &str = "export it from TexturePacker or Aseprite as JSON, hash or array";
    let document: Document = serde_json::from_str(&read_text(path)?)
        .map_err(|error| format!("is not a whole sprite sheet ({error}); {FIX}"))?;
    if document.frames.0.is_empty() && document.textures.iter().all(|page| page.frames.0.is_empty()) {
        return Err(format!("has no frames, so it is not a sprite sheet; {FIX}"));
    }
    Ok(document)
}

/// Adds one file's frames and tags, and returns its animations by name, whose frames may be in another file.
fn add(sheet: &mut SheetData, path: &Path, document: &mut Document) -> Result<Vec<(String, Vec<String>)>> {
    let fault = |problem| Error::file(path, problem);
    let first = sheet.frames.len();
    let own = [(&document.meta.image, &document.frames)];
    let pages = own.into_iter().chain(document.textures.iter().map(|page| (&page.image, &page.frames)));
    for (image, frames) in pages.filter(|(_, frames)| !frames.0.is_empty()) {
        let image = image_path(path, image.as_deref());
        let bitmap = picture::read(&image, Orient::AsStored).map_err(|problem| asked_for(&image, path, problem))?;
        for (name, stored) in &frames.0 {
            let frame = frame(name, stored, bitmap.extent()).map_err(fault)?;
            sheet.frames.push(SheetFrame { image: sheet.images.len(), ..frame });
        }
        sheet.images.push(bitmap);
    }
    // Where several slices give a pivot, the first wins.
    document.meta.slices.iter().rev().for_each(|slice| apply_slice(slice, &mut sheet.frames[first..]));
    for tag in &document.meta.frame_tags {
        sheet.animations.push(animation(tag, first, sheet.frames.len() - first).map_err(fault)?);
    }
    Ok(std::mem::take(&mut document.animations.0))
}

fn image_path(sheet: &Path, image: Option<&str>) -> PathBuf {
    match image {
        // Aseprite leaves the name out when the image is exported apart, and its older versions write a path from the
        // root of the artist's own disk.
        None | Some("") => sheet.with_extension("png"),
        Some(name) if (name.starts_with('/') || name.contains(':')) && !Path::new(name).exists() => {
            resolve(sheet, name.rsplit(['/', '\\']).next().unwrap_or(name))
        }
        Some(name) => resolve(sheet, name),
    }
}

fn frame(name: &str, frame: &FrameEntry, image: Extent) -> Result<SheetFrame, String> {
    if frame.triangles.is_some() {
        return Err(format!("frame \"{name}\" is packed as a polygon, which is not supported; set Trim mode to Trim"));
    }
    let upright = Rect::from(frame.frame);
    let source = if frame.rotated { Rect { width: upright.height, height: upright.width, ..upright } } else { upright };
    if !image.rect().contains(source) {
        return Err(format!("frame \"{name}\" is {source}, outside its {image} image; export both files again"));
    }
    let size = frame.source_size.map_or(upright.extent(), |size| Extent::new(size.w, size.h));
    let center = frame.borders.map(|edge| {
        let inner = |whole: u32, a: u16, b: u16| whole.saturating_sub(u32::from(a) + u32::from(b));
        let (width, height) = (inner(size.width, edge.left, edge.right), inner(size.height, edge.top, edge.bottom));
        Rect::new(edge.left.into(), edge.top.into(), width, height)
    });
    let plain = SheetFrame::new(name, source);
    let duration =
        |ms: f64| Duration::try_from_secs_f64(ms / 1e3).map_err(|_| format!("frame \"{name}\" lasts {ms} ms"));
    Ok(SheetFrame {
        rotated: frame.rotated,
        size,
        offset: frame.sprite_source_size.map_or(Vec2::ZERO, Vec2::from),
        pivot: frame.pivot.or(frame.anchor).map_or(Vec2::ZERO, Vec2::from) * size.as_vec2(),
        duration: frame.duration.map_or(Ok(plain.duration), duration)?,
        center: center.or(frame.scale9_borders.map(Rect::from)),
        ..plain
    })
}

/// Aseprite keeps pivots and nine-slice centres in slices. Each key holds from its frame until the next.
fn apply_slice(slice: &Slice, frames: &mut [SheetFrame]) {
    let ends = slice.keys.iter().skip(1).map(|key| key.frame).chain([usize::MAX]);
    for (key, end) in slice.keys.iter().zip(ends) {
        let bounds = Rect::from(key.bounds);
        for frame in frames.iter_mut().take(end).skip(key.frame) {
            frame.pivot = key.pivot.map_or(frame.pivot, |pivot| bounds.origin() + Vec2::from(pivot));
            if bounds == frame.size.rect() {
                frame.center = key.center.map(Rect::from).or(frame.center);
            }
        }
    }
}

fn animation(tag: &Tag, first: usize, count: usize) -> Result<Animation, String> {
    let Tag { name, from, to, .. } = tag;
    if from > to || *to >= count {
        return Err(format!(
            "tag \"{name}\" runs from frame {from} to {to}, but there are {count}; export all frames, even empty ones"
        ));
    }
    let mut frames: Vec<_> = (first + from..=first + to).collect();
    let (backward, bounces) = match tag.direction.as_deref().unwrap_or("forward") {
        "forward" => (false, false),
        "reverse" => (true, false),
        "pingpong" => (false, true),
        "pingpong_reverse" => (true, true),
        other => return Err(format!("tag \"{name}\" has the direction \"{other}\", which is not supported")),
    };
    if backward {
        frames.reverse();
    }
    let length = frames.len() as u64;
    if bounces && length > 2 {
        frames = frames.iter().chain(frames[1..frames.len() - 1].iter().rev()).copied().collect();
    }
    // Aseprite writes the count as a string, and counts each way of a ping-pong as one.
    let repeat = tag.repeat.as_ref().map(|count| count.as_str().map_or_else(|| count.to_string(), str::to_owned));
    let repeat = repeat
        .map_or(Ok(0), |count| count.parse::<u32>().map_err(|_| format!("tag \"{name}\" repeats {count} times")))?;
    let steps =
        (repeat > 0).then(|| if bounces { 1 + u64::from(repeat) * (length - 1) } else { u64::from(repeat) * length });
    Ok(Animation { name: name.clone(), frames, steps })
}

#[cfg(test)]
mod tests;
