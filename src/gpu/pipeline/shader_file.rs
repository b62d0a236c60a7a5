//! A shader on disk, which may change while the program runs.

use std::path::{Path, PathBuf};

use super::glsl::Glsl;
use super::include::Watched;
use super::reflect::Stage;
use super::shader::Shader;
use crate::error::{Error, Result};

/// A GLSL or SPIR-V file. It knows when it, or a file that it includes, has changed.
///
/// An `#include` is relative to the file that holds it. A name that ends in `.spv` means SPIR-V.
///
/// ```no_run
/// use ashglow::gpu::{ShaderFile, Stage};
///
/// let mut file = ShaderFile::new("water.comp");
/// let mut shader = file.load(Stage::Compute)?;
/// // On every frame:
/// if file.changed() {
///     match file.load(Stage::Compute) {
///         Ok(new) => shader = new,
///         Err(error) => eprintln!("{error}"),
///     }
/// }
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
pub struct ShaderFile {
    path: PathBuf,
    watched: Watched,
}

impl ShaderFile {
    /// Names the file, and does not read it yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), watched: Watched::default() }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is SPIR-V, going by its name.
    pub fn is_spirv(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv"))
    }

    /// Reads it, and compiles it if it is GLSL, as [`Shader::from_glsl`] does.
    pub fn load(&mut self, stage: Stage) -> Result<Shader> {
        if !self.is_spirv() {
            return self.with_glsl(|glsl, watched| glsl.compile(stage, watched));
        }
        self.watched = Watched::default();
        let bytes = self.watched.read(&self.path).map_err(|error| self.unreadable(error))?;
        let shader = Shader::from_spirv(&self.path.to_string_lossy(), &bytes)?;
        match shader.stage() {
            found if found == stage => Ok(shader),
            found => Err(Error::file(&self.path, format!("it is a {found:?} shader, but a {stage:?} one is needed"))),
        }
    }

    /// Reads it as GLSL, and does as [`Shader::preprocess_glsl`].
    pub fn preprocess(&mut self) -> Result<String> {
        self.with_glsl(|glsl, watched| glsl.preprocess(watched))
    }

    /// Whether any file that the last read needed has changed since, whether or not that read succeeded. It costs a
    /// `stat` for each.
    pub fn changed(&self) -> bool {
        self.watched.changed()
    }

    fn with_glsl<T>(&mut self, job: impl FnOnce(&Glsl<'_>, &mut Watched) -> Result<T>) -> Result<T> {
        self.watched = Watched::default();
        let source = &self.watched.read_text(&self.path).map_err(|error| self.unreadable(error))?;
        job(&Glsl { label: &self.path.to_string_lossy(), source, path: Some(&self.path) }, &mut self.watched)
    }

    fn unreadable(&self, error: std::io::Error) -> Error {
        Error::file(&self.path, format!("cannot be read: {error}"))
    }
}
