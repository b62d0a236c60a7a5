//! Notices that files have been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What changes when a file is saved: its time and its length. A file that is missing has none, and may yet appear.
type Version = Option<(SystemTime, u64)>;

fn version_of(path: &Path) -> Version {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Files as they were when they were read.
#[derive(Debug, Default)]
pub(crate) struct Versions(BTreeMap<PathBuf, Version>);

impl Versions {
    /// Call this before reading the file, so that a save during the read shows as a change.
    pub fn note(&mut self, path: &Path) {
        self.0.entry(path.to_owned()).or_insert_with(|| version_of(path));
    }

    /// Whether any has changed, of at most `count` files from the one at index `first`. It costs a `stat` for each.
    pub fn changed(&self, first: usize, count: usize) -> bool {
        self.0.iter().skip(first).take(count).any(|(path, version)| version_of(path) != *version)
    }

    /// How many files there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
