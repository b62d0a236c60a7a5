//! Saves screenshots on other threads, so that the picture does not stall.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use ashglow::gpu::{Frame, Image, Readback};
use ashglow::{Bitmap, Error, Result, assets};

use crate::console;

#[derive(Default)]
pub struct Screenshots {
    /// Each with the start of its file's name.
    reading: Vec<(OsString, Readback)>,
    writing: Vec<JoinHandle<Result<PathBuf>>>,
}

impl Screenshots {
    pub fn take(&mut self, frame: &mut Frame<'_>, picture: &Image, scene: &Path) -> Result<()> {
        let stem = OsString::from_iter([OsStr::new("ashglow-"), scene.file_stem().unwrap_or_default()]);
        self.reading.push((stem, frame.read_image(picture)?));
        Ok(())
    }

    /// What became of those that have been finished since the last call. Call it before any `take` of a frame.
    pub fn finished(&mut self) -> Vec<Result<PathBuf>> {
        self.start_writing();
        self.writing.extract_if(.., |writer| writer.is_finished()).filter_map(|writer| writer.join().ok()).collect()
    }

    fn start_writing(&mut self) {
        let write =
            |(stem, readback): (OsString, Readback)| thread::spawn(move || save_new(&stem, &readback.bitmap()?));
        self.writing.extend(self.reading.drain(..).map(write));
    }
}

/// Closing the window loses none.
impl Drop for Screenshots {
    fn drop(&mut self) {
        self.start_writing();
        for error in self.writing.drain(..).filter_map(|writer| writer.join().ok()?.err()) {
            console::note(format_args!("error: {error}"));
        }
    }
}

/// Saves to the first numbered name that is free. Only a whole file gets that name, and nothing is ever replaced.
fn save_new(stem: &OsStr, picture: &Bitmap) -> Result<PathBuf> {
    let numbered = |number: u64| PathBuf::from(OsString::from_iter([stem, OsStr::new(&format!("-{number:03}.png"))]));
    let unwritable = |path: &Path, error: std::io::Error| {
        Error::file(path, format!("cannot be written: {error}; start the demo in a folder that can be written to"))
    };
    // `File::create_new` gives the usual permissions, where a temporary file would be private.
    let draft = tempfile::Builder::new().prefix(".ashglow-").suffix(".png").make_in(".", |name| File::create_new(name));
    let mut draft = draft.map_err(|error| unwritable(&numbered(1), error))?.into_temp_path();
    assets::save_image(&draft, picture).map_err(|error| match error {
        Error::File { problem, .. } => Error::file(numbered(1), problem),
        other => other,
    })?;
    let mut number = 1;
    loop {
        match draft.persist_noclobber(numbered(number)) {
            Ok(()) => return Ok(numbered(number)),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => draft = failure.path,
            Err(failure) => return Err(unwritable(&numbered(number), failure.error)),
        }
        number += 1;
    }
}
