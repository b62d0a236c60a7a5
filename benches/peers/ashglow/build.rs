//! Compiles the pass benchmarks' shaders, so that the programs need no compiler where they run.

use std::process::Command;
use std::{env, path};

fn main() {
    println!("cargo::rerun-if-changed=../passes");
    compile(&["fullscreen.vert", "mrt.frag", "feedback.frag", "dot.vert", "dot.frag"], &[]);
    compile(&["dot.vert"], &["-DPUSH", "-o", "dot_push.vert.spv"]);
}

fn compile(names: &[&str], options: &[&str]) {
    let shaders = names.iter().map(|name| path::absolute("../passes").unwrap().join(name));
    let mut glslc = Command::new(env::var_os("GLSLC").unwrap_or("glslc".into()));
    glslc.current_dir(env::var("OUT_DIR").unwrap()).args(["-c", "--target-env=vulkan1.2"]).args(options).args(shaders);
    assert!(glslc.status().expect("glslc is installed").success());
}
