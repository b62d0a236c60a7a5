//! A folder of files that a test makes.

use std::path::PathBuf;

use crate::draw::SheetData;
use crate::{Bitmap, Extent, Rect};

pub(super) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// An image whose every pixel holds its own x and y.
    pub fn image(&self, name: &str, width: u32, height: u32) -> PathBuf {
        let bitmap = Bitmap::from_fn(Extent::new(width, height), |x, y| [x as u8, y as u8, 0, 255]);
        self.write(name, super::encode_png(&bitmap).unwrap())
    }
}

#[track_caller]
pub(super) fn assert_refused<T: std::fmt::Debug>(result: crate::Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message} lacks one of {words:?}");
}

/// A frame as it was before packing.
pub(super) fn picture_of(sheet: &SheetData, index: usize) -> Bitmap {
    let frame = &sheet.frames[index];
    let source = frame.source;
    Bitmap::from_fn(frame.size, |x, y| {
        let (x, y) = (x as i32 - frame.offset.x as i32, y as i32 - frame.offset.y as i32);
        let (x, y) = if frame.rotated { (source.width as i32 - 1 - y, x) } else { (x, y) };
        match source.extent().rect().contains(Rect::new(x, y, 1, 1)) {
            true => sheet.images[frame.image].get((source.x + x) as u32, (source.y + y) as u32).unwrap(),
            false => [0; 4],
        }
    })
}

/// Asserts that there is one stale reference for each of `words`, which its message has.
#[track_caller]
pub(super) fn assert_stale(stale: &[crate::Error], words: &[&str]) {
    let matches = stale.iter().zip(words).all(|(error, word)| error.to_string().contains(word));
    assert!(matches && stale.len() == words.len(), "{stale:?} is not {words:?}");
}
