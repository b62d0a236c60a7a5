//! What the operating system may do to a run: a full disk, closed outputs, little memory, and names that are not text.

#![cfg(target_os = "linux")]

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use ashglow::{Bitmap, Extent};

use crate::support::*;

/// A write past the limit fails as it does on a full disk. The driver's cache must not meet the limit first.
const FULL: &str = "export MESA_SHADER_CACHE_DISABLE=true; trap '' XFSZ; ulimit -f 1";

/// Runs the program after these shell commands.
fn run_after(folder: &Folder, setup: &str, arguments: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_ashglow")]);
    shell.args(arguments.split_whitespace()).current_dir(folder.path("")).output().unwrap()
}

/// Lavapipe 26 maps device memory from a file, and checks neither that it grew nor that it was mapped. A limit on
/// files or on addresses then kills the process inside the driver, even if the program writes no file.
fn driver_maps_a_file(folder: &Folder) -> bool {
    const SIGBUS: i32 = 7;
    run_after(folder, FULL, "render fade --size 64x64 --out -").status.signal() == Some(SIGBUS)
}

/// Each file's name and bytes.
fn contents(folder: &Folder, name: &str) -> Vec<(OsString, Vec<u8>)> {
    let entries = fs::read_dir(folder.path(name)).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn a_full_disk_leaves_every_earlier_file_as_it_was() {
    let folder = Folder::new();
    let can_draw = !driver_maps_a_file(&folder);
    let mut random = fastrand::Rng::with_seed(1);
    folder.save("noise.png", &Bitmap::from_fn(Extent::new(200, 200), |_, _| random.u32(..).to_le_bytes()));
    fs::create_dir(folder.path("out")).unwrap();
    for (arguments, file) in [
        ("render noise.png --out out", "color0.png"),
        ("render noise.png --out out --format ppm", "color0.ppm"),
        ("render noise.png --out out --every-frame", "frame-0001.png"),
        ("diff noise.png noise.png --out out/difference.png", "difference.png"),
        ("bench fade --frames 9 --warmup 0 --json out/report.json", "report.json"),
    ] {
        if !can_draw && !arguments.starts_with("diff") {
            continue;
        }
        folder.run(arguments);
        let before = contents(&folder, "out");
        let output = run_after(&folder, FULL, arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(file), "{arguments}: {message}");
        assert!(contents(&folder, "out") == before, "{arguments}");
    }
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full_device() -> Stdio {
    File::options().write(true).open("/dev/full").unwrap().into()
}

#[test]
fn an_output_that_takes_nothing_gives_the_documented_exit_code() {
    let folder = Folder::new();
    folder.save("a.png", &Bitmap::from_fn(Extent::new(1, 1), |_, _| [0, 0, 0, 255]));
    folder.save("b.png", &Bitmap::from_fn(Extent::new(1, 1), |_, _| [255; 4]));
    folder.run("render fade --out stale --frames 2 --every-frame");
    folder.run("bench fade --frames 5 --warmup 0 --json report.json");
    for (arguments, code, prints_result) in [
        ("render nonesuch --out out", 2, false),
        ("render --nonesuch", 2, false),
        ("demo", 2, false),
        ("info --device nonesuch", 2, true),
        ("render fade --out stale", 0, false),
        ("render fade --out - --explain", 0, true),
        ("render a.png --out out --pick 0,0", 0, true),
        ("bench fade --frames 2 --warmup 0", 0, true),
        ("compare report.json report.json", 0, true),
        ("diff a.png b.png", 1, true),
        ("info", 0, true),
        ("--help", 0, true),
    ] {
        let exit_code = |stdout: Stdio, stderr: Stdio| {
            folder.command(arguments).stdout(stdout).stderr(stderr).status().unwrap().code()
        };
        assert_eq!(exit_code(closed_pipe(), closed_pipe()), Some(code), "{arguments}, to closed pipes");
        assert_eq!(exit_code(Stdio::null(), full_device()), Some(code), "{arguments}, with no room for errors");
        let code = if prints_result { 2 } else { code };
        assert_eq!(exit_code(full_device(), full_device()), Some(code), "{arguments}, with no room at all");
    }
}

#[test]
fn files_open_whatever_bytes_their_names_have() {
    let folder = Folder::new();
    // Latin-1, which is not UTF-8. A `%` stands for it.
    let odd =
        |text: &str| OsString::from_vec(text.bytes().map(|byte| if byte == b'%' { 0xe9 } else { byte }).collect());
    let path = |name: &str| folder.path("").join(odd(name));
    let art = Bitmap::from_fn(Extent::new(2, 2), |_, _| [255, 0, 0, 255]);
    fs::create_dir(path("%")).unwrap();
    for name in ["%/%.png", "%/art.png"] {
        ashglow::assets::save_image(path(name), &art).unwrap();
    }
    let tileset = r#"<tileset name="t" tilewidth="2" tileheight="2" tilecount="1" columns="1">
        <image source="art.png" width="2" height="2"/></tileset>"#;
    let map = r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="2" tileheight="2">
        <tileset firstgid="1" source="art.tsx"/><layer width="1" height="1"><data encoding="csv">1</data></layer></map>"#;
    let sheet = r#"{"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 2, "h": 2}}}, "meta": {"image": "art.png"}}"#;
    let shader = "#include \"red.glsl\"\nout vec4 color; void main() { color = RED; }";
    let red = "#define RED vec4(1, 0, 0, 1)\n";
    for (name, text) in
        [("%/art.tsx", tileset), ("%/%.tmx", map), ("%/%.json", sheet), ("%/%.frag", shader), ("%/red.glsl", red)]
    {
        fs::write(path(name), text).unwrap();
    }

    let run = |arguments: &str| succeeded(folder.command("").args(arguments.split(' ').map(odd)).output().unwrap());
    for scene in ["%/%.png", "%/%.tmx", "%/%.json", "%/%.frag", "mrt --image %/%.png"] {
        run(&format!("render {scene} --size 2x2 --out %/out%"));
        assert_eq!(ashglow::assets::image(path("%/out%/color0.png")).unwrap(), art, "{scene}");
    }
    run("diff %/%.png %/out%/color0.png --out %/diff%.png");
    assert!(run("bench %/%.png --frames 5 --warmup 0 --json %/report%").contains("\u{fffd}.png"));
    run("bench mrt --sweep image=%/%.png,%/art.png --frames 2 --warmup 0");
    run("compare %/report% %/report%");
}

#[test]
fn a_folder_in_place_of_a_file_is_named_as_one() {
    let folder = Folder::new();
    for name in ["levels", "cave.tmx", "glow.frag", "ids.npy"] {
        fs::create_dir(folder.path(name)).unwrap();
        for command in
            ["render % --out out", "demo %", "bench %", "render mrt --image % --out out", "diff % %", "compare % %"]
        {
            folder.refuses(&command.replace('%', name), &[name, "is a folder"]);
        }
    }
}

#[test]
fn a_count_or_a_size_past_the_memory_is_an_error() {
    // The driver's threads and the allocator's arenas take address space in proportion to the cores.
    const LITTLE: &str = "export LP_NUM_THREADS=1 RAYON_NUM_THREADS=1 MALLOC_ARENA_MAX=1; ulimit -v 700000";
    let folder = Folder::new();
    if !folder.run("info").lines().any(|line| line.contains("llvmpipe") && line.contains("(chosen)")) {
        // A GPU's driver reserves more than this only to start.
        return;
    }
    succeeded(run_after(&folder, LITTLE, "render sprites --count 100 --size 64x64 --out out"));
    let refuses = |scene: &str| refused(run_after(&folder, LITTLE, &format!("render {scene} --out out")), &["memory"]);
    for scene in ["sprites", "tiles", "picking", "mrt", "world"] {
        refuses(&format!("{scene} --count 20000000"));
    }
    // These run out of the device's memory first.
    if !driver_maps_a_file(&folder) {
        refuses("swarm --count 20000000");
        for scene in ["sprites", "life", "bloom"] {
            refuses(&format!("{scene} --size 16000x16000"));
        }
    }
}
