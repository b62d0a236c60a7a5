//! Every example runs to its end under validation.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::desktop::Desktop;
use crate::support::*;

#[test]
fn every_example_runs() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let built = Path::new(env!("CARGO_BIN_EXE_ashglow")).with_file_name("examples");
    let mut count = 0;
    for source in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap().map(|entry| entry.unwrap().path())
    {
        if source.extension().is_some_and(|extension| extension == "rs") || source.join("main.rs").exists() {
            let example = built.join(source.file_stem().unwrap());
            assert!(example.exists(), "{} is not built; run cargo build --examples", example.display());
            let mut command = Command::new(&example);
            command.current_dir(folder.path("")).envs([("ASHGLOW_FRAMES", "4"), ("ASHGLOW_VALIDATE", "1")]);
            // An example that makes its own instance gets the layer from the loader, which prints to standard output.
            if source.ends_with("embed.rs") {
                command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
            }
            let output = desktop.attach(&mut command).output().unwrap();
            let messages = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
            let silent = !messages.contains("validation layer reported") && !messages.contains("Validation Error");
            assert!(output.status.success() && silent, "{}: {messages}", example.display());
            count += 1;
        }
    }
    assert!(count > 0);
}
