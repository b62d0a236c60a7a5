//! Compiles every shader under `shaders/` to `$OUT_DIR/spirv/<its path>.spv`, with shaderc. A variant has `+` and each of
//! its defines after the path.
//!
//! It runs shaderc's `glslc` rather than linking its library, because Debian 12's library cannot be linked without
//! extra arguments, and nothing can give a build script those.

use std::error::Error;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// The shaders that are compiled once for each combination of some defines. They change the shader's bindings, so
/// they cannot be specialization constants. shaders/include/ashglow/finish.glsl explains `UNFINISHED`.
const VARIANTS: [(&str, &[&str]); 6] = [
    ("raster/sprite.frag", &["UNFINISHED"]),
    ("raster/tile_layer.frag", &["UNFINISHED"]),
    ("compositor/gpu/composite.comp", &["HALF", "IDS", "UNFINISHED", "GATED"]),
    ("compositor/software/composite.comp", &["HALF", "IDS", "UNFINISHED", "GATED", "TEXEL_BUFFERS"]),
    ("compositor/tile_layer.comp", &["HALF", "IDS", "UNFINISHED"]),
    ("raster/group.frag", &["IDS"]),
];

const NO_GLSLC: &str = "ashglow needs glslc to build: install the Vulkan SDK, or the package glslc (Debian, Ubuntu, \
                        Fedora) or shaderc (Arch, Homebrew), or set GLSLC to its path";

fn main() {
    if let Err(error) = build() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-env-changed=GLSLC");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    let shaders = env::current_dir()?.join("shaders");
    let includes = shaders.join("include");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let spirv = out.join("spirv");
    compile_folder(&shaders, &includes, &spirv)?;
    std::thread::scope(|scope| {
        let (shaders, includes, spirv) = (&shaders, &includes, &spirv);
        let jobs = VARIANTS
            .map(|(path, defines)| scope.spawn(move || compile_variants(shaders, path, defines, includes, spirv)));
        jobs.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    if env::var_os("CARGO_FEATURE_GLSL").is_some() && shaderc_lacks_its_dependencies(&out) {
        // The static libraries come earlier on the linker's command line, so the shared one goes unused.
        let glslang =
            ["SPIRV", "glslang", "MachineIndependent", "GenericCodeGen", "HLSL", "OGLCompiler", "OSDependent"];
        for library in
            ["shaderc_combined"].into_iter().chain(glslang).chain(["SPIRV-Tools-opt", "SPIRV-Tools", "stdc++"])
        {
            println!("cargo::rustc-link-lib={library}");
        }
    }
    Ok(())
}

fn compile_folder(from: &Path, includes: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    let mut sources = Vec::new();
    let mut outputs = Vec::new();
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let path = entry.path();
        let out = to.join(entry.file_name());
        if path.is_dir() {
            compile_folder(&path, includes, &out)?;
        } else if path.extension().is_some_and(|extension| ["vert", "frag", "comp"].iter().any(|e| extension == *e)) {
            sources.push(path);
            outputs.push(out.with_added_extension("spv"));
        }
    }
    // One run for the whole folder, since glslc takes longer to start than to compile.
    if sources.is_empty() { Ok(()) } else { run(glslc(includes).current_dir(to).args(sources), &outputs) }
}

fn compile_variants(shaders: &Path, path: &str, defines: &[&str], includes: &Path, spirv: &Path) -> Result<()> {
    // Each bit stands for a define. The variant with none is compiled with its folder.
    for chosen in 1..1 << defines.len() {
        let defines: Vec<&str> =
            (0..defines.len()).filter(|bit| chosen & (1 << bit) != 0).map(|bit| defines[bit]).collect();
        // It is for the plainest cases, and would double the others.
        if defines.contains(&"UNFINISHED") && !defines.ends_with(&["UNFINISHED"]) {
            continue;
        }
        let output = spirv.join(format!("{path}+{}.spv", defines.join("+")));
        let options = defines.iter().map(|define| format!("-D{define}"));
        run(
            glslc(includes).args(options).arg("-o").arg(&output).arg(shaders.join(path)),
            std::slice::from_ref(&output),
        )?;
    }
    Ok(())
}

fn glslc(includes: &Path) -> Command {
    let mut glslc = Command::new(env::var_os("GLSLC").unwrap_or("glslc".into()));
    // For Vulkan 1.3, what `discard` and `local_size` become depends on the compiler's version. For 1.2 it does not.
    glslc.args(["-c", "-Werror", "--target-env=vulkan1.2", "-I"]).arg(includes);
    glslc
}

/// Runs a command that makes `outputs`.
fn run(glslc: &mut Command, outputs: &[PathBuf]) -> Result<()> {
    // docs.rs has no glslc, and documentation runs no shader.
    if env::var_os("DOCS_RS").is_some() {
        return Ok(outputs.iter().try_for_each(|output| fs::write(output, []))?);
    }
    match glslc.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(NO_GLSLC.into()),
        Err(error) => Err(error.into()),
    }
}

/// Whether the system's `libshaderc.so` is there, but does not name the libraries that it needs, as on Debian 12.
fn shaderc_lacks_its_dependencies(out: &Path) -> bool {
    let source = out.join("probe.c");
    let links = |argument: &str| {
        let mut cc = Command::new("cc");
        cc.arg(&source).arg("-o").arg(out.join("probe")).args(["-Wl,--no-as-needed", argument, "-lshaderc"]);
        cc.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    env::var("HOST") == env::var("TARGET")
        && fs::write(&source, "int main(void) { return 0; }").is_ok()
        && links("-Wl,--allow-shlib-undefined")
        && !links("-Wl,--no-allow-shlib-undefined")
}
