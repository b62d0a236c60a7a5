//! Saves screenshots on other threads, so that the picture does not stall.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use ashglow::gpu::{Frame, Image, Readback};
use ashglow::{Error, Result, assets};

#[derive(Default)]
pub struct Screenshots {
    /// Each with the start of its file's name.
    reading: Vec<(String, Readback)>,
    writing: Vec<JoinHandle<Result<PathBuf>>>,
}

impl Screenshots {
    pub fn take(&mut self, frame: &mut Frame<'_>, picture: &Image, scene: &str) -> Result<()> {
        let scene = Path::new(scene).file_stem().unwrap_or_default().to_string_lossy();
        self.reading.push((format!("ashglow-{scene}"), frame.read_image(picture)?));
        Ok(())
    }

    /// What became of those that have been finished since the last call. Call it before any `take` of a frame.
    pub fn finished(&mut self) -> Vec<Result<PathBuf>> {
        self.start_writing();
        self.writing.extract_if(.., |writer| writer.is_finished()).filter_map(|writer| writer.join().ok()).collect()
    }

    fn start_writing(&mut self) {
        let write = |(stem, readback): (String, Readback)| {
            thread::spawn(move || save_new(&stem, &assets::encode_png(&readback.bitmap()?)?))
        };
        self.writing.extend(self.reading.drain(..).map(write));
    }
}

/// Closing the window loses none.
impl Drop for Screenshots {
    fn drop(&mut self) {
        self.start_writing();
        for error in self.writing.drain(..).filter_map(|writer| writer.join().ok()?.err()) {
            eprintln!("error: {error}");
        }
    }
}

/// Writes to the first numbered name that is free. Creating the file is the test, so nothing is ever replaced.
fn save_new(stem: &str, png: &[u8]) -> Result<PathBuf> {
    let mut number = 0u64;
    loop {
        number += 1;
        let path = PathBuf::from(format!("{stem}-{number:03}.png"));
        let written = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            Err(error) => Err(error),
            Ok(mut file) => file.write_all(png).inspect_err(|_| drop(fs::remove_file(&path))),
        };
        let cure = "start the demo in a folder that can be written to";
        return written
            .map_err(|error| Error::file(&path, format!("cannot be written: {error}; {cure}")))
            .map(|()| path);
    }
}
