//! What the readers of images, maps and sheets share.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;

use crate::Error;
use crate::watch::Versions;

/// The most bytes in a map, tileset, template, sheet or font file.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

thread_local! {
    /// The files that each [`recording`] under way has needed, from the outermost.
    static RECORDINGS: RefCell<Vec<Versions>> = const { RefCell::new(Vec::new()) };
}

/// Runs `read`, which may be a user's code that calls any readers, and returns the files that it needed.
pub(super) fn recording<T>(read: impl FnOnce() -> T) -> (T, Versions) {
    let depth = RECORDINGS.with_borrow(Vec::len);
    RECORDINGS.with_borrow_mut(|recordings| recordings.push(Versions::default()));
    let value = read();
    (value, RECORDINGS.with_borrow_mut(|recordings| recordings.drain(depth..).next().unwrap_or_default()))
}

/// Notes that the result depends on this file or folder, or on its absence.
pub(super) fn depend_on(path: &Path) {
    RECORDINGS.with_borrow_mut(|recordings| recordings.iter_mut().for_each(|files| files.note(path)));
}

pub(super) fn exists(path: &Path) -> bool {
    depend_on(path);
    path.is_file()
}

/// The file, or why it cannot be read.
pub(crate) fn open(path: &Path) -> Result<File, String> {
    depend_on(path);
    if path.is_dir() {
        return Err("this is a folder; give the name of a file".into());
    }
    File::open(path).map_err(|error| format!("cannot be read: {error}"))
}

/// A file's bytes, or what is wrong with it.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let file = open(path)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > MAX_FILE_BYTES {
        return Err(format!("has {length} bytes, and the limit is {MAX_FILE_BYTES}; split it or compress its layers"));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(|error| unreadable(error.into()))?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(&read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) if text.contains('\0') => Err("is a binary file, where text is needed".into()),
        (_, encoding, true) => Err(format!("is not {} text; save it as UTF-8", encoding.name())),
    }
}

/// The file that `from` means by `reference`, which a tool on Windows may have written with backslashes.
pub(super) fn resolve(from: &Path, reference: &str) -> PathBuf {
    from.parent().unwrap_or(from).join(reference.replace('\\', "/"))
}

/// An error in `path`, which `from` refers to.
pub(super) fn asked_for(path: &Path, from: &Path, problem: impl std::fmt::Display) -> Error {
    Error::file(path, format!("{problem} ({} asks for this file)", from.display()))
}

pub(super) fn base64(text: &str) -> Result<Vec<u8>, String> {
    let joined: String = text.split_ascii_whitespace().collect();
    base64::prelude::BASE64_STANDARD.decode(joined).map_err(|error| format!("its Base64 data is damaged ({error})"))
}
