//! What the readers of maps and sheets share.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;

/// The most bytes in a map, tileset, template, sheet or font file.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// A file's bytes, or what is wrong with it.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > MAX_FILE_BYTES {
        return Err(format!("has {length} bytes, and the limit is {MAX_FILE_BYTES}; split it or compress its layers"));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(&read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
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
