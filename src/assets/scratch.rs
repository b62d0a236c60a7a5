//! A folder of files that a test makes.

use std::path::PathBuf;

use crate::{Bitmap, Extent};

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
