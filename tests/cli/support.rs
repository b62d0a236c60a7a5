//! Runs the program in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use ashglow::harness::npy::{Array, Values};
use ashglow::{Bitmap, assets};

/// The working folder of one test. It is removed afterwards.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program with these arguments, split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ashglow"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs the program, asserts that it succeeds, and returns its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    /// Asserts that the program exits with 2, and with one message that has each of `words`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        refused(self.command(arguments).output().unwrap(), words);
    }

    pub fn picture(&self, name: &str) -> Bitmap {
        assets::image(self.path(name)).unwrap()
    }

    pub fn save(&self, name: &str, bitmap: &Bitmap) {
        assets::save_image(self.path(name), bitmap).unwrap();
    }

    pub fn array(&self, name: &str) -> Array {
        Array::load(self.path(name)).unwrap()
    }

    pub fn ids(&self, name: &str) -> Vec<i32> {
        match self.array(name).values() {
            Values::I32(ids) => ids.clone(),
            other => panic!("{name} holds {other:?}"),
        }
    }
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn refused(output: Output, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(
        output.stdout.is_empty() && message.matches("error: ").count() >= 1 && !message.contains("panicked"),
        "{message}"
    );
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}
