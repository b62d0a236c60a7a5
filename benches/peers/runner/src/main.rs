//! Builds the renderers, times them back to back on the same scenes, and prints the tables.

mod art;
mod peers;
mod pictures;
mod report;
mod scenes;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use peer_common::PassBenchmark;

use peers::{Api, Driver, Folders, PEERS, Peer};
use report::{Report, Times};

/// Times ashglow and other renderers back to back, and prints Markdown tables.
///
/// Lists are separated by commas. The exit code is 1 if a peer failed, and 2 if the run could not start.
#[derive(Parser)]
#[command(bin_name = "benches/peers/run")]
struct Options {
    /// Scenes, paths of scene folders, or the groups main, extra, tilemap, passes and all
    #[arg(short, long, value_delimiter = ',', default_value = "main")]
    scenes: Vec<String>,
    /// Peers, or the groups ours, vulkan and all
    #[arg(short, long, value_delimiter = ',', default_value = "ashglow,vulkan")]
    peers: Vec<String>,
    /// Vulkan drivers
    #[arg(short, long, value_delimiter = ',', default_value = "default")]
    drivers: Vec<Driver>,
    /// How many times each peer is started on each scene
    #[arg(short, long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How long a peer is timed for each time, though for at least 5 frames
    #[arg(short = 't', long, default_value_t = 2.0)]
    seconds: f64,
    /// Time exactly this many frames instead
    #[arg(short, long, conflicts_with = "seconds", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Seconds after which a peer is stopped, and counts as failed
    #[arg(long, default_value_t = 300)]
    limit: u32,
    /// The seed of the scenes and their art
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Save each peer's last frame here, and compare it with the first peer's
    #[arg(long, value_name = "DIR", requires = "frames")]
    pictures: Option<PathBuf>,
    /// Build and install nothing: take the binaries from this folder
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
    /// Build the peers and write the scenes, but time nothing
    #[arg(long)]
    prepare: bool,
}

struct Scene {
    name: String,
    /// The peer's first argument.
    path: PathBuf,
    passes: bool,
}

impl Scene {
    fn suits(&self, peer: &Peer) -> bool {
        (!self.passes || peer.runs_passes()) && (!peer.needs_tiles() || scenes::TILEMAP.contains(&&*self.name))
    }
}

fn choose_peers(words: &[String]) -> Result<Vec<Peer>> {
    let mut chosen = Vec::new();
    for word in words {
        let is_meant = |peer: &Peer| match word.as_str() {
            "all" => true,
            "ours" => peer.is_ours(),
            "vulkan" => peer.api == Api::Vulkan && !peer.is_ours() && !peer.writes_ids(),
            name => peer.name == name,
        };
        let names = PEERS.map(|peer| peer.name).join(", ");
        ensure!(PEERS.iter().any(is_meant), "there is no peer '{word}'; the peers are {names}");
        let new: Vec<Peer> = PEERS.into_iter().filter(|peer| is_meant(peer) && !chosen.contains(peer)).collect();
        chosen.extend(new);
    }
    Ok(chosen)
}

/// Also writes those that are generated.
fn choose_scenes(options: &Options, folders: &Folders) -> Result<Vec<Scene>> {
    let passes = PassBenchmark::ALL.map(|benchmark| benchmark.name);
    let all = [&scenes::MAIN[..], &scenes::EXTRA, &scenes::TILEMAP, &passes].concat();
    let names = options.scenes.iter().flat_map(|word| match word.as_str() {
        "main" => scenes::MAIN.to_vec(),
        "extra" => scenes::EXTRA.to_vec(),
        "tilemap" => scenes::TILEMAP.to_vec(),
        "passes" => passes.to_vec(),
        "all" => all.clone(),
        name => vec![name],
    });
    let mut chosen: Vec<Scene> = Vec::new();
    for name in names {
        let passes = passes.contains(&name);
        let generated = !passes && all.contains(&name);
        let path = if generated { folders.scenes.join(name) } else { name.into() };
        if generated {
            scenes::write(name, options.seed, &path)?;
        } else if !passes && !path.join("scene.txt").exists() {
            bail!("'{name}' is neither a folder with a scene.txt nor one of {}", all.join(", "));
        }
        let name = path.file_name().unwrap_or(path.as_os_str()).display().to_string();
        match chosen.iter().find(|scene| scene.name == name) {
            Some(twin) => ensure!(twin.path == path, "two scenes are called '{name}'; rename a folder"),
            None => chosen.push(Scene { name, path, passes }),
        }
    }
    Ok(chosen)
}

/// The timings on one driver.
struct Run<'a> {
    options: &'a Options,
    folders: &'a Folders,
    driver: Driver,
    manifest: Option<PathBuf>,
    /// Why a program could not be built. An older binary of it must not be timed in its place.
    unbuilt: &'a HashMap<&'a str, String>,
    report: Report,
}

impl Run<'_> {
    fn picture(&self, peer: &Peer, scene: &Scene) -> Option<PathBuf> {
        let name = format!("{}-{}-{}.png", scene.name, peer.name, self.driver.name());
        Some(self.options.pictures.as_ref()?.join(name))
    }

    fn time_once(&mut self, peer: &Peer, scene: &Scene) -> Result<Times> {
        if let Some(reason) = self.unbuilt.get(peer.program) {
            bail!("not built: {reason}");
        }
        let mut command = peer.command(self.folders, &scene.path, scene.passes, self.options.limit)?;
        match self.options.frames {
            Some(frames) => command.args(["--frames", &frames.to_string()]),
            None => command.args(["--seconds", &self.options.seconds.to_string()]),
        };
        if let Some(path) = self.picture(peer, scene) {
            command.arg("--png").arg(path);
        }
        if let Some(manifest) = &self.manifest {
            command.env("VK_ICD_FILENAMES", manifest).env("VK_DRIVER_FILES", manifest).env_remove("ASHGLOW_DEVICE");
        }
        let output = command.output().context("cannot start `timeout`")?;
        // Some versions of xvfb-run merge the two streams.
        let text = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
        self.report.devices.extend(text.lines().filter_map(|line| line.strip_prefix("device: ")).map(String::from));
        ensure!(output.status.code() != Some(124), "stopped after {} s; --limit allows more", self.options.limit);
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let last_words = lines[lines.len().saturating_sub(4)..].join(" / ");
        ensure!(output.status.success(), "{}: {last_words}", output.status);
        let result =
            lines.iter().rev().filter(|line| line.starts_with(peer.program)).find_map(|line| Times::parse(line));
        result.with_context(|| format!("no result line: {last_words}"))
    }

    /// All rounds of a scene are taken together, so that the figures in a column are close in time.
    fn time_scene(&mut self, scene: &Scene) {
        let peers: Vec<Peer> = self.report.peers.iter().copied().filter(|peer| scene.suits(peer)).collect();
        for round in 0..self.options.rounds as usize {
            // Each round starts one peer later, so that none always follows the same other.
            for peer in peers.iter().cycle().skip(round).take(peers.len()) {
                if self.report.cell(peer, &scene.name).failure.is_some() {
                    continue;
                }
                let outcome = self.time_once(peer, scene);
                let cell = self.report.cell(peer, &scene.name);
                eprint!("{} {} {}: ", self.driver.name(), scene.name, peer.name);
                match outcome {
                    Ok(times) => {
                        eprintln!("{} ms", times.frame);
                        cell.rounds.push(times);
                    }
                    Err(error) => eprintln!("FAILED: {}", cell.failure.insert(format!("{error:#}"))),
                }
            }
        }
        self.compare_pictures(&peers, scene);
    }

    fn compare_pictures(&mut self, peers: &[Peer], scene: &Scene) {
        let mut first = None;
        for peer in peers {
            let picture = self.picture(peer, scene);
            let cell = self.report.cell(peer, &scene.name);
            let (Some(picture), None) = (picture, &cell.failure) else { continue };
            match first.as_deref().map(|first: &Path| pictures::difference(first, &picture)) {
                Some(Ok(difference)) => cell.difference = Some(difference),
                Some(Err(error)) => cell.failure = Some(format!("{error:#}")),
                None => (first, cell.difference) = (Some(picture), Some("reference".into())),
            }
        }
    }
}

/// Says whether every peer worked.
fn compare(options: &Options) -> Result<bool> {
    ensure!(options.seconds.is_finite() && options.seconds >= 0.0, "--seconds must be 0 or more");
    let folders = &Folders::new(options.bin.as_deref())?;
    let mut peers = choose_peers(&options.peers)?;
    let scenes = choose_scenes(options, folders)?;
    peers.retain(|peer| scenes.iter().any(|scene| scene.suits(peer)));
    ensure!(!peers.is_empty(), "only the peers ashglow and wgpu run the pass benchmarks");
    if let Some(folder) = &options.pictures {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }

    let mut unbuilt = HashMap::new();
    if options.bin.is_none() {
        if options.drivers.contains(&Driver::Conda) {
            folders.set_up("conda")?;
        }
        let mut programs: Vec<&str> = peers.iter().map(|peer| peer.program).collect();
        programs.sort_unstable();
        programs.dedup();
        for program in programs {
            if let Err(error) = folders.build(program) {
                eprintln!("{program} was not built: {error:#}");
                unbuilt.insert(program, format!("{error:#}"));
            }
        }
    }
    let mut all_worked = unbuilt.is_empty();
    if options.prepare {
        eprintln!("The binaries are in {}, the scenes in {}", folders.binaries.display(), folders.scenes.display());
        return Ok(all_worked);
    }

    let manifests: Vec<_> = options.drivers.iter().map(|driver| driver.manifest(folders)).collect::<Result<_>>()?;
    for (&driver, manifest) in options.drivers.iter().zip(manifests) {
        let report = Report::new(peers.clone(), scenes.iter().map(|scene| scene.name.clone()).collect());
        let mut run = Run { options, folders, driver, manifest, unbuilt: &unbuilt, report };
        scenes.iter().for_each(|scene| run.time_scene(scene));
        println!("\n## Driver: {}\n\nRounds: {}. Seed: {}.", driver.name(), options.rounds, options.seed);
        print!("{}", run.report.markdown());
        all_worked &= !run.report.has_failures();
        // The rest do not use the Vulkan driver, so once is enough.
        peers.retain(|peer| peer.api == Api::Vulkan);
    }
    Ok(all_worked)
}

fn main() -> ExitCode {
    match compare(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
