//! The one way in which a file is written: whole, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Fails if [`write()`] could not start at `path`, and changes nothing.
#[cfg(feature = "harness")]
pub(crate) fn check(path: &Path) -> Result<()> {
    draft_for(path).map(drop).map_err(|error| unwritable(path, &error))
}

/// Saves what `fill` writes. A failure, a crash or a full disk leaves any earlier file as it was.
pub(crate) fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill_file = |file: &File| {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    let written = draft_for(path).and_then(|draft| match draft {
        Some((draft, target)) => {
            fill_file(draft.as_file())?;
            draft.as_file().sync_all()?;
            draft.persist(target).map(drop).map_err(|failure| failure.error)
        }
        None => fill_file(&File::options().append(true).open(path)?),
    });
    written.map_err(|error| unwritable(path, &error))
}

/// A draft beside the file that it will replace, or nothing for a pipe or a device, which must not be replaced.
fn draft_for(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        Some(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(found) if !found.is_file() => return Ok(None),
        Some(found) if found.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        // Renaming over a link would replace the link, not the file that it names.
        Some(_) => fs::canonicalize(path)?,
        None => end_of_links(path)?,
    };
    let folder = target.parent().unwrap_or(&target);
    // `File::create_new` gives the usual permissions, where a temporary file would be private.
    let draft = tempfile::Builder::new().prefix(".ashglow-").make_in(folder, |name| File::create_new(name))?;
    if let Some(found) = existing {
        draft.as_file().set_permissions(found.permissions())?;
    }
    Ok(Some((draft, target)))
}

/// Where a file that does not exist yet will be. `path` may be a link to it.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let problem = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist; create it, or choose another path".into(),
        io::ErrorKind::IsADirectory => "this is a folder; give the name of a file".into(),
        kind @ io::ErrorKind::PermissionDenied => format!("{kind}; choose another path"),
        _ => error.to_string(),
    };
    Error::file(path, format!("cannot be written: {problem}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.json");
        write(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failed.unwrap_err().to_string().contains("kept.json"));
        #[cfg(feature = "harness")]
        check(&folder.path().join("new.json")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn paths_that_cannot_be_written_say_why() {
        let folder = tempfile::tempdir().unwrap();
        let problem = |path: &Path| write(path, |_| Ok(())).unwrap_err().to_string();
        assert!(problem(folder.path()).contains("is a folder"));
        assert!(problem(&folder.path().join("no/a.json")).contains("does not exist"));
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let link = folder.path().join("link");
        symlink("file", &link).unwrap();
        write(&link, |out| out.write_all(b"old")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        write(&link, |out| out.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
