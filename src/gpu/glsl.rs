//! GLSL compiled at run time.

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use super::{Shader, Stage};
use crate::{Error, Result};

/// What any shader may `#include`.
const LIBRARY: [(&str, &str); 5] = [
    ("ashglow/color.glsl", include_str!("../../shaders/include/ashglow/color.glsl")),
    ("ashglow/instance.glsl", include_str!("../../shaders/include/ashglow/instance.glsl")),
    ("ashglow/material.glsl", include_str!("../../shaders/include/ashglow/material.glsl")),
    ("ashglow/raster.glsl", include_str!("../../shaders/include/ashglow/raster.glsl")),
    ("ashglow/shading.glsl", include_str!("../../shaders/include/ashglow/shading.glsl")),
];

impl Shader {
    /// Compiles GLSL. An error has `label`, the line and the compiler's words.
    pub fn from_glsl(label: &str, stage: Stage, source: &str) -> Result<Self> {
        let failure = |error: shaderc::Error| match error {
            shaderc::Error::CompilationError(_, words) => Error::Shader(words.trim_end().into()),
            other => Error::Shader(format!("{label}: {other}")),
        };
        if source.contains('\0') || label.contains('\0') {
            return Err(Error::Shader(format!("{label}: it holds a NUL byte, so it is not GLSL; save it as UTF-8")));
        }
        let kind = match stage {
            Stage::Vertex => ShaderKind::Vertex,
            Stage::Fragment => ShaderKind::Fragment,
            Stage::Compute => ShaderKind::Compute,
        };
        let mut options = CompileOptions::new().map_err(failure)?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_include_callback(|name, _, _, _| {
            let (_, content) = LIBRARY.into_iter().find(|&(known, _)| known == name).ok_or("there is no such file")?;
            Ok(ResolvedInclude { resolved_name: name.into(), content: content.into() })
        });
        let compiler = Compiler::new().map_err(failure)?;
        let spirv = compiler.compile_into_spirv(source, kind, label, "main", Some(&options)).map_err(failure)?;
        Self::from_words(label, spirv.as_binary().to_vec())
    }
}
