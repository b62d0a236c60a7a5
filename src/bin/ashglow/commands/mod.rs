//! One module for each command.

pub mod bench;
pub mod compare;
pub mod demo;
pub mod diff;
mod frames;
pub mod info;
pub mod render;
mod sweep;

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::console;

/// Why a command stopped. Each is one message, and exit code 2.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] ashglow::Error),
    /// Errors with files are the library's, and name the file. This is for standard output alone.
    #[error("cannot write to standard output: {0}")]
    Output(#[from] std::io::Error),
}

pub type Outcome = Result<ExitCode, Failure>;

/// Prints `findings` and ends with `code`, even if the reader has gone: a gate must not pass because of a `head`.
fn conclude(findings: &impl Display, code: u8) -> Outcome {
    console::print(findings)?;
    Ok(code.into())
}

/// Whether two paths lead to one file, which need not exist yet.
fn same_file(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    resolve(a) == resolve(b)
}
