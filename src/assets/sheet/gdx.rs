//! The text atlases of libGDX and Spine, in both the old form and the short one.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use glam::Vec2;

use super::builder::Builder;
use crate::assets::file::read_text;
use crate::assets::pixels::{check_drawn, within};
use crate::draw::{Animation, SheetFrame};
use crate::{Bitmap, Error, Extent, Rect, Result};

/// A line that names a page or a region, and the `key: value` lines under it.
struct Section<'a> {
    name: &'a str,
    line: usize,
    fields: HashMap<&'a str, &'a str>,
}

pub(super) fn read(builder: &mut Builder, path: &Path) -> Result<()> {
    let fault = |problem| Error::file(path, problem);
    let text = read_text(path).map_err(fault)?.replace("\r\n", "\n").replace('\r', "\n");
    let mut pages = parse(&text);
    pages.retain(|sections| sections.len() > 1);
    // The frames of each name that has indices, by those.
    let mut indexed: BTreeMap<&str, BTreeMap<u32, usize>> = BTreeMap::new();
    let mut turned_pixels = 0;
    for sections in &pages {
        let page = &sections[0];
        let image = builder.add_page(path, page.name, pages.len() == 1)?;
        if page.fields.get("pma") == Some(&"true") {
            let stored = &mut builder.sheet.images[image];
            *stored = Bitmap::from_premultiplied(stored.extent(), stored.pixels().to_vec())?;
        }
        for region in &sections[1..] {
            let at_line = |problem| fault(format!("line {}: {problem}", region.line));
            let index = region.numbers("index").map_err(at_line)?.filter(|&[index]| index >= 0.0);
            let index = index.map(|[index]| index as u32);
            // The packer took the index from the end of the file's name.
            let name = index.map_or(region.name.into(), |index| format!("{}_{index}", region.name));
            let frame = frame(builder, &name, image, region, &mut turned_pixels).map_err(at_line)?;
            let frame = builder.push(frame);
            if let Some(index) = index {
                indexed.entry(region.name).or_default().insert(index, frame);
            }
        }
    }
    let animations = indexed.into_iter().map(|(name, frames)| Animation::looping(name, frames.into_values()));
    builder.sheet.animations.extend(animations);
    Ok(())
}

/// Each page, followed by its regions. A blank line ends a page.
fn parse(text: &str) -> Vec<Vec<Section<'_>>> {
    let mut pages = Vec::new();
    let mut sections: Vec<Section<'_>> = Vec::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        match (line.split_once(':'), sections.last_mut()) {
            _ if line.is_empty() => pages.push(std::mem::take(&mut sections)),
            (Some((key, value)), Some(section)) => _ = section.fields.insert(key.trim(), value.trim()),
            _ => sections.push(Section { name: line, line: number, fields: HashMap::new() }),
        }
    }
    pages.push(sections);
    pages
}

impl Section<'_> {
    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, String> {
        let Some(value) = self.fields.get(key) else { return Ok(None) };
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let numbers: Option<Vec<f64>> = value.split(',').map(number).collect();
        let wrong = || format!("\"{}\" has {key}: {value}, where {N} number(s) are needed", self.name);
        numbers.and_then(|numbers| numbers.try_into().ok()).map(Some).ok_or_else(wrong)
    }

    /// A rectangle, which the old form gives as two pairs.
    fn rectangle(&self, key: &str, [corner, size]: [&str; 2]) -> Result<Option<[f64; 4]>, String> {
        let [x, y] = self.numbers(corner)?.unwrap_or_default();
        Ok(self.numbers(key)?.or(self.numbers(size)?.map(|[width, height]| [x, y, width, height])))
    }

    /// How many quarter turns anticlockwise it lies at.
    fn quarter_turns(&self) -> Result<u32, String> {
        match self.fields.get("rotate").copied().unwrap_or("false") {
            "false" | "0" => Ok(0),
            "true" | "90" => Ok(1),
            "180" => Ok(2),
            "270" => Ok(3),
            other => Err(format!("\"{}\" has rotate: {other}, which is not a quarter turn", self.name)),
        }
    }
}

fn frame(
    builder: &mut Builder,
    name: &str,
    image: usize,
    region: &Section<'_>,
    turned_pixels: &mut u64,
) -> Result<SheetFrame, String> {
    let bounds = region.rectangle("bounds", ["xy", "size"])?;
    let [x, y, width, height] = bounds.ok_or_else(|| format!("\"{name}\" has no bounds; export the atlas again"))?;
    let turns = region.quarter_turns()?;
    let sideways = turns % 2 == 1;
    let mut frame = builder.cut(name, image, if sideways { [x, y, height, width] } else { [x, y, width, height] })?;
    let source = frame.source;
    let upright = source.extent().upright(sideways);
    match turns {
        0 => {}
        3 => frame.rotated = true,
        // A frame can lie only upright or clockwise, so these get a copy.
        _ => {
            *turned_pixels += upright.area();
            check_drawn(*turned_pixels)?;
            let page = &builder.sheet.images[image];
            let picture = Bitmap::from_fn(upright, |x, y| match sideways {
                true => within(page, source, y, source.height - 1 - x),
                false => within(page, source, source.width - 1 - x, source.height - 1 - y),
            });
            frame = builder.frame_of(name.into(), &picture)?;
        }
    }

    frame.size = upright;
    let untrimmed = region.rectangle("offsets", ["offset", "orig"])?;
    if let Some([left, bottom, whole_width, whole_height]) = untrimmed.filter(|&[.., w, h]| w > 0.0 && h > 0.0) {
        frame.size = Extent::new(whole_width.round() as u32, whole_height.round() as u32);
        frame.offset += Vec2::new(left as f32, (whole_height - height - bottom) as f32);
    }
    frame.center = region.numbers("split")?.map(|[left, right, top, bottom]| {
        Rect::new(left as i32, top as i32, (width - left - right) as u32, (height - top - bottom) as u32)
    });
    Ok(frame)
}
