//! Bad input gets one message that names the cause, and exit code 2.

use std::fs;

use crate::support::*;

#[test]
fn a_bad_option_is_named_with_its_limit() {
    let folder = Folder::new();
    for (option, words) in [
        ("--size 0x10", "1 to 16384"),
        ("--size 99999x1", "1 to 16384"),
        ("--size big", "1280x720"),
        ("--count 4000000000", "20000000"),
        ("--count -1", "20000000"),
        ("--path fast", "auto, raster, compute"),
        ("--buffers 1", "2..=16"),
        ("--samples 3", "1, 2, 4 or 8"),
        ("--frames 0", "1..="),
        ("--fps 0", "1..="),
        ("--pick 3", "640,360"),
    ] {
        folder.refuses(&format!("render sprites --out out {option}"), &[option.split(' ').next().unwrap(), words]);
    }
    folder.refuses("render sprties --out out", &["sprties", "sprites, "]);
    folder.refuses("render tiles --out out --pick 1,1", &["--pick", "no ids"]);
    folder.refuses("render sprites --out out --device nonesuch", &["nonesuch", "choose from 0: "]);
    folder.refuses("bench fade --json -", &["standard output"]);
    assert!(!folder.path("out").exists() && !folder.path("-").exists());
}

#[test]
fn a_bad_file_is_named() {
    let folder = Folder::new();
    fs::write(folder.path("notes.png"), "not a picture").unwrap();
    fs::write(folder.path("vast.ppm"), "P6 90000 90000 255\n").unwrap();
    folder.refuses("render sprites --out out --image absent.png", &["absent.png"]);
    folder.refuses("render sprites --out out --image notes.png", &["notes.png", "PNG"]);
    folder.refuses("render sprites --out out --image vast.ppm", &["vast.ppm", "90000"]);
    folder.refuses("render tiles --out notes.png", &["notes.png", "folder"]);
}

#[test]
fn what_the_machine_lacks_is_named_with_the_fix() {
    let folder = Folder::new();
    let without = |variables: &[&str], arguments: &str| {
        folder.command(arguments).envs(variables.iter().map(|&name| (name, "nonesuch"))).output().unwrap()
    };
    refused(without(&["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], "info"), &["no Vulkan driver", "mesa-vulkan-drivers"]);
    refused(without(&["VK_LAYER_PATH"], "render tiles --out out --validate"), &["layer", "vulkan-validationlayers"]);
    refused(without(&["ASHGLOW_DEVICE"], "render tiles --out out"), &["'nonesuch' (from ASHGLOW_DEVICE)"]);
    folder.refuses("demo", &["cannot open a window", "DISPLAY"]);
}
