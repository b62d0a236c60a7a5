//! The renderers: how each is built and started, and on which driver.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Vulkan,
    OpenGl,
    Software,
}

/// One way to run one program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peer {
    pub name: &'static str,
    /// The folder of its source. The binary is `peer-` and this.
    pub program: &'static str,
    flags: &'static [&'static str],
    pub api: Api,
}

const fn peer(name: &'static str, program: &'static str, flags: &'static [&'static str], api: Api) -> Peer {
    Peer { name, program, flags, api }
}

pub const PEERS: [Peer; 19] = [
    peer("ashglow", "ashglow", &[], Api::Vulkan),
    peer("ashglow-ids", "ashglow", &["--ids"], Api::Vulkan),
    peer("ashglow-raster", "ashglow", &["--raster"], Api::Vulkan),
    peer("ashglow-raster-ids", "ashglow", &["--raster", "--ids"], Api::Vulkan),
    peer("ashglow-compute", "ashglow", &["--compute"], Api::Vulkan),
    peer("ashglow-compute-ids", "ashglow", &["--compute", "--ids"], Api::Vulkan),
    peer("ashglow-retained", "ashglow", &["--retained"], Api::Vulkan),
    peer("ashglow-map", "ashglow", &["--map"], Api::Vulkan),
    peer("ashglow-large-map", "ashglow", &["--large-map"], Api::Vulkan),
    peer("wgpu", "wgpu", &[], Api::Vulkan),
    peer("wgpu-pull", "wgpu", &["--pull"], Api::Vulkan),
    peer("wgpu-ids", "wgpu", &["--ids"], Api::Vulkan),
    peer("sdl3-vulkan", "sdl3", &["--driver", "vulkan"], Api::Vulkan),
    peer("sdl3-gpu", "sdl3", &["--driver", "gpu"], Api::Vulkan),
    peer("bevy", "bevy", &[], Api::Vulkan),
    peer("sdl3-opengl", "sdl3", &["--driver", "opengl"], Api::OpenGl),
    peer("macroquad", "macroquad", &[], Api::OpenGl),
    peer("sdl3-software", "sdl3", &["--driver", "software"], Api::Software),
    peer("sdl3-software-geometry", "sdl3", &["--driver", "software", "--geometry"], Api::Software),
];

impl Peer {
    pub fn is_ours(&self) -> bool {
        self.program == "ashglow"
    }

    pub fn writes_ids(&self) -> bool {
        self.flags.contains(&"--ids")
    }

    /// Whether it draws only scenes that are one screen of tiles.
    pub fn needs_tiles(&self) -> bool {
        self.name.ends_with("-map")
    }

    /// Whether it has a second binary, for the pass benchmarks.
    pub fn runs_passes(&self) -> bool {
        matches!(self.name, "ashglow" | "wgpu")
    }

    /// The command that runs it on a scene's folder or, with `passes`, on the pass benchmark of that name.
    pub fn command(&self, folders: &Folders, scene: &Path, passes: bool, limit_s: u32) -> Result<Command> {
        let binary = folders.binaries.join(format!("peer-{}{}", self.program, if passes { "-passes" } else { "" }));
        ensure!(binary.exists(), "{} is missing", binary.display());
        // `timeout` stops the whole process group, and so the X server too.
        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &limit_s.to_string()]);
        // These two draw off screen like the rest, but cannot start without a window.
        if matches!(self.program, "sdl3" | "macroquad")
            && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty())
        {
            command.args(["xvfb-run", "-a"]);
        }
        command.arg(binary).arg(scene).args(self.flags);
        Ok(command)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Driver {
    /// Whatever the Vulkan loader finds: the GPU, where there is one
    Default,
    /// The system's lavapipe
    System,
    /// conda-forge's lavapipe
    Conda,
}

impl Driver {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The manifest to which the loader is to be held, if any.
    pub fn manifest(self, folders: &Folders) -> Result<Option<PathBuf>> {
        let (prefix, cure) = match self {
            Self::Default => return Ok(None),
            Self::System => (Path::new("/usr"), "scripts/setup run"),
            Self::Conda => (folders.conda.as_path(), "scripts/setup conda"),
        };
        let folder = prefix.join("share/vulkan/icd.d");
        let names = [format!("lvp_icd.{ARCH}.json"), "lvp_icd.json".into()];
        let found = names.into_iter().map(|name| folder.join(name)).find(|path| path.exists());
        found.map(Some).with_context(|| format!("there is no lavapipe in {}; `{cure}` installs it", folder.display()))
    }
}

pub struct Folders {
    pub scenes: PathBuf,
    pub binaries: PathBuf,
    conda: PathBuf,
    target: PathBuf,
    /// `benches/peers`. Only building needs it to exist.
    source: PathBuf,
}

impl Folders {
    pub fn new(prebuilt: Option<&Path>) -> Result<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = cache.context("there is no home folder; set XDG_CACHE_HOME")?.join("ashglow");
        let target = std::path::absolute(variable("CARGO_TARGET_DIR").unwrap_or_else(|| cache.join("peers")))?;
        // `cargo run` names the checkout that it runs from, which need not be the one that built this binary.
        let runner = variable("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
        Ok(Self {
            scenes: cache.join("scenes"),
            binaries: prebuilt.map_or_else(|| target.join("release"), Path::to_owned),
            conda: cache.join("conda"),
            target,
            source: runner.join(".."),
        })
    }

    /// Installs one of the parts that `scripts/setup` knows.
    pub fn set_up(&self, part: &str) -> Result<()> {
        run(Command::new(self.source.join("../../scripts/setup")).arg(part))
    }

    /// Builds a program into the folder of binaries.
    pub fn build(&self, program: &str) -> Result<()> {
        let source = self.source.join(program);
        let binary = self.binaries.join(format!("peer-{program}"));
        let cargo = |target: &Path| {
            let manifest = source.join("Cargo.toml");
            ensure!(manifest.exists(), "{} is missing", manifest.display());
            run(Command::new("cargo").args(["build", "--release", "--target-dir"]).arg(target).current_dir(&source))
        };
        fs::create_dir_all(&self.binaries)?;
        match program {
            "sdl3" => {
                self.set_up("sdl3")?;
                let libraries = self.conda.join("lib");
                let mut cc = Command::new("cc");
                cc.args(["-O2", "-Wall", "-Wextra"]).arg(source.join("main.c")).arg("-o").arg(binary);
                cc.arg("-I").arg(self.conda.join("include")).arg("-L").arg(&libraries).args(["-lSDL3", "-lm"]);
                run(cc.arg(format!("-Wl,-rpath,{}:$ORIGIN", libraries.display())))
            }
            // In a folder of its own, so that its long build does not lock the others out.
            "bevy" => {
                let target = self.target.join("bevy");
                cargo(&target)?;
                fs::remove_file(&binary).ok();
                Ok(fs::hard_link(target.join("release/peer-bevy"), binary)?)
            }
            "macroquad" => self.set_up("opengl").and_then(|()| cargo(&self.target)),
            _ => cargo(&self.target),
        }
    }
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    // Standard output is for the tables.
    let status = command.stdout(std::io::stderr()).status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
