//! The feedback scenes, the user's shaders, and streaming.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use ashglow::{Bitmap, Extent};

use crate::desktop::Desktop;
use crate::support::*;

fn cells(side: u32, alive: &[(u32, u32)]) -> Bitmap {
    Bitmap::from_fn(Extent::new(side, side), |x, y| if alive.contains(&(x, y)) { [255; 4] } else { [0, 0, 0, 255] })
}

#[test]
fn fade_writes_its_exact_levels_at_every_depth() {
    let folder = Folder::new();
    for buffers in 2..=4 {
        folder
            .run(&format!("render fade --frames 11 --every-frame --format ppm --buffers {buffers} --validate --out ."));
        for (number, level) in (1..).zip([204, 163, 130, 104, 83, 66, 52, 41, 32, 25, 20]) {
            let wanted = [b"P6\n64 64\n255\n".to_vec(), vec![level; 64 * 64 * 3]].concat();
            assert!(fs::read(folder.path(&format!("frame-{number:04}.ppm"))).unwrap() == wanted, "frame {number}");
        }
    }
}

#[test]
fn a_glider_crosses_the_torus_and_returns() {
    let (folder, glider) = (Folder::new(), [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
    folder.save("glider.png", &cells(16, &glider));
    folder.run("render life --image glider.png --frames 64 --every-frame --validate --out .");
    assert_eq!(folder.picture("frame-0004.png"), cells(16, &glider.map(|(x, y)| (x + 1, y + 1))));
    assert_eq!(folder.picture("color0.png"), cells(16, &glider));
}

#[test]
fn a_small_start_lies_in_the_middle_of_a_larger_world() {
    let folder = Folder::new();
    folder.save("r.png", &cells(3, &[(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]));
    folder.run("render life --image r.png --size 128x128 --frames 100 --buffers 3 --out .");
    assert_eq!(folder.picture("color0.png").pixels().iter().filter(|&&pixel| pixel == [255; 4]).count(), 121);
}

#[test]
fn more_buffers_give_a_smoother_trail() {
    let folder = Folder::new();
    let roughness = [2, 3, 4].map(|buffers| {
        folder.run(&format!("render trails --size 320x180 --frames 40 --buffers {buffers} --validate --out ."));
        let picture = folder.picture("color0.png");
        picture.pixels().windows(2).map(|pair| u32::from(pair[0][1].abs_diff(pair[1][1])).pow(2)).sum::<u32>()
    });
    assert!(roughness[0] > roughness[1] && roughness[1] > roughness[2] && roughness[2] > 0, "{roughness:?}");
}

#[test]
fn ripples_need_three_buffers_and_do_not_depend_on_more_or_on_the_frame_rate() {
    let folder = Folder::new();
    let render = |options: &str| {
        folder.run(&format!("render ripples --size 100x70 --validate --out . {options}"));
        folder.picture("color0.png")
    };
    let half_a_second = render("--frames 30");
    assert_eq!(render("--frames 5 --fps 10 --buffers 5"), half_a_second);
    assert_ne!(render("--frames 20"), half_a_second);
    folder.refuses("render ripples --buffers 2 --out .", &["--buffers 2", "3 or more"]);
}

#[test]
fn no_scene_strobes() {
    let folder = Folder::new();
    for scene in ["trails", "bloom", "ripples"] {
        let output = folder.command(&format!("render {scene} --size 160x90 --frames 60 --validate --out -")).output();
        let frames = output.unwrap().stdout;
        let mean = |frame: &[u8]| frame.iter().map(|&level| f64::from(level)).sum::<f64>() / frame.len() as f64;
        let means: Vec<f64> = frames.chunks(160 * 90 * 4).map(mean).collect();
        assert!(means.len() == 60 && means[59] > 66.0, "{scene}: {means:?}");
        assert!(means.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 3.0), "{scene}: {means:?}");
    }
}

#[test]
fn a_shader_file_is_a_scene_that_takes_an_image_and_settings() {
    let folder = Folder::new();
    let toy = "uniform vec2 gain = vec2(1);\nvoid mainImage(out vec4 c, vec2 p) {
        vec2 uv = p / iResolution.xy;
        c = vec4(texture(iChannel0, uv).xy + gain / 255.0, texture(iChannel1, uv).b, 0);\n}";
    fs::write(folder.path("my.frag"), toy).unwrap();
    folder.save("start.png", &cells(2, &[(1, 0)]));
    folder.run("render my.frag --image start.png --frames 10 --set gain=vec2(2,0.4) --validate --out .");
    assert_eq!(folder.picture("color0.png").pixels(), [0, 255, 0, 0].map(|blue| [20, 4, blue, 255]));
    folder.run("render my.frag --size 1x1 --frames 10 --set gain=2,0.4 --history rgba8 --out .");
    assert_eq!(folder.picture("color0.png").pixels(), [[20, 0, 0, 255]]);
    assert!(folder.run("bench my.frag --size 8x8 --frames 3 --warmup 0 --set gain=1,2").contains("shader"));

    folder.refuses("render my.frag --set gian=1 --out .", &["--set gian", "my.frag", "vec2 gain"]);
    folder.refuses("render my.frag --set gain=1 --out .", &["--set gain", "2 number(s)"]);
    folder.refuses("render my.frag --set gain=1,x --out .", &["--set", "'x' is not a number"]);
    folder.refuses("render my.frag --set gain --out .", &["--set", "speed=2"]);
    folder.refuses("render life --set gain=1 --out .", &["--set gain", "shader file"]);
    fs::write(folder.path("my.frag"), toy.replace("iResolution", "iSize")).unwrap();
    folder.refuses("render my.frag --out .", &["my.frag:3:", "'iSize' : undeclared identifier"]);
}

#[test]
fn a_stream_holds_the_frames_in_order_and_nothing_else() {
    let folder = Folder::new();
    let arguments = "render sprites --size 33x21 --count 30 --frames 12 --explain --pick 1,1";
    let printed = folder.run(&format!("{arguments} --every-frame --out files"));
    let output = folder.command(&format!("{arguments} --validate --out -")).output().unwrap();
    let files = (1..=12).flat_map(|number| folder.picture(&format!("files/frame-{number:04}.png")).pixels().concat());
    assert!(output.status.success() && files.eq(output.stdout) && !folder.path("-").exists());
    assert!(String::from_utf8(output.stderr).unwrap().ends_with(&printed));
    folder.refuses("render fade --out - --format ppm", &["--format", "raw RGBA"]);
}

#[test]
fn a_render_stops_when_its_frames_have_nowhere_to_go() {
    let folder = Folder::new();
    let mut command = folder.command("render fade --frames 10000000 --out -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    assert!(child.wait().unwrap().success());

    fs::create_dir(folder.path("frame-0002.png")).unwrap();
    folder.refuses("render fade --frames 10000000 --every-frame --out .", &["frame-0002.png", "cannot be written"]);
}

#[test]
fn a_window_reloads_a_shader_and_outlives_a_broken_one() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let save = |body: &str| {
        fs::write(folder.path("my.frag"), format!("void mainImage(out vec4 c, vec2 p) {{\n{body}\n}}")).unwrap();
    };
    save("c = iFrame == 0 ? vec4(1, 0, 0, 1) : texture(iChannel0, vec2(0));");
    let mut window = desktop.open(&mut folder.command("demo my.frag --size 300x200 --no-overlay --validate"));
    window.wait_for("red", |window| (window.screenshot()?.get(9, 9)? == [255, 0, 0, 255]).then_some(()));
    save("c = oops;");
    window.wait_for_title("my.frag:2: error");
    save("c = vec4(texture(iChannel0, vec2(0)).rr, 0, 1);");
    window.wait_for("yellow", |window| (window.screenshot()?.get(9, 9)? == [255, 255, 0, 255]).then_some(()));
    assert!(window.close().contains("'oops' : undeclared identifier"));
}

#[test]
fn the_mouse_draws_life_and_a_key_changes_the_trails() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("empty.png", &cells(256, &[]));
    let mut window = desktop.open(&mut folder.command("demo life --image empty.png --no-overlay --validate"));
    window.xdotool("mousemove --window %w 100 60 mousedown 1");
    window.wait_for("a cell", |window| (window.screenshot()?.get(100, 60)? == [255; 4]).then_some(()));
    window.xdotool("mouseup 1");
    window.close();

    let mut window = desktop.open(&mut folder.command("demo trails --size 256x144 --no-overlay --validate"));
    for (key, words) in [("b", "blending 4"), ("2", "blending 2")] {
        window.xdotool(&format!("key {key}"));
        window.wait_for_title(words);
    }
    window.close();
}
