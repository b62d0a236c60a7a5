//! One module for each command.

pub mod demo;
pub mod info;
pub mod render;

use std::process::ExitCode;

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
