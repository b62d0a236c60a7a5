//! What the readers of sheets share: finding images, and making frames of pixels.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::DVec2;
use rustc_hash::FxBuildHasher;

use crate::assets::file::{asked_for, base64, exists, resolve};
use crate::assets::picture::{self, Orient};
use crate::assets::pixels::{MAX_IMAGE_PIXELS, ink_bounds, within};
use crate::draw::{SheetData, SheetFrame};
use crate::{Bitmap, Error, Extent, Rect, Result};

#[derive(Default)]
pub(super) struct Builder {
    pub sheet: SheetData,
    /// The images that were made for frames, by the hash of their pixels.
    made: HashMap<u64, usize>,
    made_pixels: u64,
}

/// The name of an animation that its file does not name.
pub(super) fn title_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Builder {
    /// Reads the image that the file at `path` calls `name`, and returns its index.
    pub fn add_page(&mut self, path: &Path, name: &str, is_only_page: bool) -> Result<usize> {
        let bitmap = match name.strip_prefix("data:").and_then(|uri| uri.split_once(";base64,")) {
            Some((_, data)) => base64(data)
                .and_then(|bytes| picture::decode(Cursor::new(bytes), Orient::AsStored))
                .map_err(|problem| Error::file(path, format!("the image inside it: {problem}")))?,
            None => {
                let image = self.find_page(path, name, is_only_page);
                picture::read(&image, Orient::AsStored).map_err(|problem| asked_for(&image, path, problem))?
            }
        };
        self.sheet.images.push(bitmap);
        Ok(self.sheet.images.len() - 1)
    }

    /// Sheets are renamed and moved together with their images, and keep the name from the day of their export.
    fn find_page(&mut self, path: &Path, name: &str, is_only_page: bool) -> PathBuf {
        // Aseprite leaves the name out when the image is exported apart.
        if name.is_empty() {
            return path.with_extension("png");
        }
        let named = resolve(path, name);
        if exists(&named) {
            return named;
        }
        let mut others = vec![resolve(path, name.rsplit(['/', '\\']).next().unwrap_or(name))];
        if is_only_page {
            others.extend(named.extension().map(|extension| path.with_extension(extension)));
            others.push(path.with_extension("png"));
        }
        let Some(found) = others.into_iter().find(|other| other != path && exists(other)) else { return named };
        let problem = format!("its image \"{name}\" is not there, so {} is used", found.display());
        self.sheet.stale.push(Error::file(path, problem));
        found
    }

    /// A frame of the page at index `image`, from its x, y, width and height there.
    ///
    /// Packers that scale their output give fractions. Each edge goes to the nearest pixel, so that neighbours neither
    /// overlap nor part.
    pub fn cut(&self, name: &str, image: usize, [x, y, width, height]: [f64; 4]) -> Result<SheetFrame, String> {
        let extent = self.sheet.images[image].extent();
        let page = extent.as_vec2().as_dvec2();
        let size = DVec2::new(width, height);
        let low = DVec2::new(x, y);
        let high = low + size;
        if !(low.min(size).cmpge(DVec2::ZERO).all() && high.cmplt(page + 1.0).all()) {
            let area = format!("{width}x{height} at ({x}, {y})");
            return Err(format!("frame \"{name}\" is {area}, outside its {extent} image; export both files again"));
        }
        let least = size.ceil().min(DVec2::ONE);
        let first = low.round().min(page - least);
        let size = (high.round().min(page) - first).max(least).as_uvec2();
        Ok(SheetFrame { image, ..SheetFrame::new(name, Rect::new(first.x as i32, first.y as i32, size.x, size.y)) })
    }

    /// A frame that shows `picture`. Its empty margins take no memory, and equal pictures share an image.
    pub fn frame_of(&mut self, name: String, picture: &Bitmap) -> Result<SheetFrame, String> {
        let Some(ink) = ink_bounds(picture) else { return self.blank_frame(name, picture.extent()) };
        let image = self.intern(Bitmap::from_fn(ink.extent(), |x, y| within(picture, ink, x, y)))?;
        let frame = SheetFrame::new(name, ink.extent().rect());
        Ok(SheetFrame { image, size: picture.extent(), offset: ink.origin(), ..frame })
    }

    pub fn blank_frame(&mut self, name: String, size: Extent) -> Result<SheetFrame, String> {
        let pixel = Extent::new(1, 1);
        let image = self.intern(crate::assets::pixels::blank(pixel))?;
        Ok(SheetFrame { image, size, ..SheetFrame::new(name, pixel.rect()) })
    }

    /// Returns its index.
    pub fn push(&mut self, frame: SheetFrame) -> usize {
        self.sheet.frames.push(frame);
        self.sheet.frames.len() - 1
    }

    fn intern(&mut self, bitmap: Bitmap) -> Result<usize, String> {
        let hash = FxBuildHasher.hash_one(bitmap.pixels().as_flattened());
        if let Some(&index) = self.made.get(&hash).filter(|&&index| self.sheet.images[index] == bitmap) {
            return Ok(index);
        }
        self.made_pixels += bitmap.extent().area();
        if self.made_pixels > MAX_IMAGE_PIXELS {
            return Err(format!("its frames have more than the limit of {MAX_IMAGE_PIXELS} pixels; split it"));
        }
        self.made.insert(hash, self.sheet.images.len());
        self.sheet.images.push(bitmap);
        Ok(self.sheet.images.len() - 1)
    }
}
