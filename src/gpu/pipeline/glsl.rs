//! GLSL compiled at run time.

use std::cell::RefCell;
use std::path::Path;

use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, TargetEnv};

use super::include::{Includes, Watched, clean, printable};
use super::reflect::Stage;
use super::shader::Shader;
use crate::error::{Error, Result};

impl Shader {
    /// Compiles GLSL. An error has `label`, the line and the compiler's words.
    ///
    /// It is compiled as version 460 for Vulkan, whatever its `#version` line says, and needs none. It may `#include`
    /// the files under `ashglow/`. For a file with includes of its own, see [`ShaderFile`](crate::gpu::ShaderFile).
    pub fn from_glsl(label: &str, stage: Stage, source: &str) -> Result<Self> {
        Glsl { label, source, path: None }.compile(stage, &mut Watched::default())
    }

    /// Expands the includes and macros of GLSL and drops its comments, for code that goes on to change it.
    /// [`from_glsl`](Self::from_glsl) reports errors in the result at their first files and lines.
    pub fn preprocess_glsl(label: &str, source: &str) -> Result<String> {
        Glsl { label, source, path: None }.preprocess(&mut Watched::default())
    }
}

pub(super) struct Glsl<'a> {
    pub label: &'a str,
    pub source: &'a str,
    /// The file that it came from, which its includes are relative to.
    pub path: Option<&'a Path>,
}

impl Glsl<'_> {
    pub fn compile(&self, stage: Stage, watched: &mut Watched) -> Result<Shader> {
        let kind = match stage {
            Stage::Vertex => ShaderKind::Vertex,
            Stage::Fragment => ShaderKind::Fragment,
            Stage::Compute => ShaderKind::Compute,
        };
        let bytes = self.run(watched, |compiler, source, name, options| {
            Ok(compiler.compile_into_spirv(source, kind, name, "main", Some(options))?.as_binary_u8().to_vec())
        })?;
        Shader::from_spirv(self.label, &bytes)
    }

    pub fn preprocess(&self, watched: &mut Watched) -> Result<String> {
        self.run(watched, |compiler, source, name, options| {
            let output = compiler.preprocess(source, name, "main", Some(options))?;
            Ok(output.as_text())
        })
    }

    fn run<T>(
        &self,
        watched: &mut Watched,
        job: impl FnOnce(&Compiler, &str, &str, &CompileOptions<'_>) -> shaderc::Result<T>,
    ) -> Result<T> {
        let name = printable(self.label);
        let failure = |error: shaderc::Error| match error {
            shaderc::Error::CompilationError(_, words) => Error::Shader(words.trim_end().into()),
            other => Error::Shader(format!("{name}: {other}")),
        };
        let source = clean(self.source).map_err(|problem| Error::Shader(format!("{name}: {problem}")))?;
        let includes = RefCell::new(Includes::new(self.path, watched));
        let mut options = CompileOptions::new().map_err(failure)?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_auto_map_locations(true);
        options.set_suppress_warnings();
        options.set_include_callback(|name, _, _, depth| includes.borrow_mut().resolve(name, depth));
        let compiler = Compiler::new().map_err(failure)?;
        job(&compiler, &format!("#version 460\n#line 1\n{source}"), &name, &options).map_err(failure)
    }
}
